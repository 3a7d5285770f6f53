package lawfit

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/driftwell-sci/driftwell/internal/linalg"
)

// fitWaves mixes the units and the constant into standing waves across the data and a margin. Independent weights on
// those make a Gaussian process with any spectrum (Solin and Särkkä, Stat. Comput. 30, 419, 2020), which
// suits a smooth or a periodic field better than the units' own weights do.
func (b *Basis) fitWaves() {
	const points, margin, ridge = 256, 0.3, 1e-7
	x := floats.Span(make([]float64, points), b.Low, b.High)
	features, used := b.features(x), len(b.slopes)
	design, normal := linalg.New(points, used+1), linalg.New(used+1, used+1)
	for i := range x {
		for unit := range used {
			design.Row(i)[unit] = features.Row(unit)[i]
		}
		design.Row(i)[used] = 1
	}
	normal.AddGram(design, nil)
	for k := range used {
		normal.Row(k)[k] += ridge * points
	}
	normal.Cholesky(nil) // the ridge keeps it positive

	b.mixes = linalg.New(waves, used+1)
	for wave := range waves {
		values := floats.Span(make([]float64, points), margin, 1+margin)
		for i, place := range values {
			values[i] = math.Sin(float64(wave+1) * math.Pi * place / (1 + 2*margin))
		}
		copy(b.mixes.Row(wave), design.TransposeTimes(values))
		normal.Solve(b.mixes.Row(wave))
	}
}

// addWaves fills in the waves' features from the units'.
func (b *Basis) addWaves(features linalg.Matrix) {
	used := len(b.slopes)
	for wave := range b.mixes.Rows {
		floats.AddConst(b.mixes.Row(wave)[used], features.Row(firstWave+wave))
	}
	if b.mixes.Rows > 0 {
		features.Slice(firstWave, waves).AddProduct(b.mixes, features.Slice(0, used))
	}
}

// withoutWaves returns the same field with the waves' weights moved onto the units and the constant.
func (b *Basis) withoutWaves(weights []float64) []float64 {
	moved, used := append([]float64(nil), weights...), len(b.slopes)
	mixed := b.mixes.TransposeTimes(weights[firstWave:][:waves])
	floats.Add(moved[:used], mixed[:used])
	moved[constant] += mixed[used]
	clear(moved[firstWave:][:waves])
	return moved
}
