package lawfit

import (
	"math"
	"math/bits"
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"

	"github.com/driftwell-sci/driftwell/internal/kernel"
	"github.com/driftwell-sci/driftwell/internal/linalg"
	"github.com/driftwell-sci/driftwell/langevin"
	"github.com/driftwell-sci/driftwell/nn"
)

// The tanh units come in levels of 2, 4, … 64 ever narrower ones across the data.
// A field has a weight for each unit, then for each power of u, then for a constant, then for each wave.
// All weights are the drift's, then those of ln D, then the logarithms of factors on the speed and the rate, then any that an experiment adds.
const (
	levels       = 6
	units        = 2<<levels - 2
	powers       = 5
	constant     = units + powers
	firstWave    = constant + 1
	waves        = 28
	terms        = firstWave + waves
	fieldWeights = 2 * terms
	speedWeight  = fieldWeights
	rateWeight   = speedWeight + 1
	lawWeights   = rateWeight + 1
)

func unitLevel(unit int) int { return bits.Len(uint(unit+2)) - 2 }

// A warp is a coordinate from 0 to 1 across the data. It is half x and half the share
// of the data below x, so that what is even in it is closer together where there is more data.
type warp struct{ x, places []float64 }

// newWarp takes increasing positions, and the share of the data below each.
func newWarp(x, below []float64) warp {
	w := warp{x: x}
	for i := range x {
		w.places = append(w.places, ((x[i]-x[0])/(x[len(x)-1]-x[0])+below[i])/2)
	}
	return w
}

// at is the position of a place, which may be a little outside [0, 1].
func (w warp) at(place float64) float64 {
	last := len(w.x) - 1
	if over := place - min(max(place, 0), 1); over != 0 {
		return w.at(place-over) + over*math.Abs(w.at(place-over)-w.at(place-over-math.Copysign(0.1, over)))/0.1
	}
	i := min(max(sort.SearchFloat64s(w.places, place), 1), last)
	return w.x[i-1] + (w.x[i]-w.x[i-1])*(place-w.places[i-1])/max(w.places[i]-w.places[i-1], math.SmallestNonzeroFloat64)
}

// A Basis is a law's hidden layer.
type Basis struct {
	Scales
	slopes, biases []float64      // of the levels in use, which may not be all
	mixes          linalg.Matrix  // for each wave, its weights on the units and the constant
	walls          langevin.Walls // a lattice may run on round a ring
}

func newBasis(w warp, mean, std float64, levels int) *Basis {
	b := &Basis{Scales: Scales{Low: w.x[0], High: w.x[len(w.x)-1], Centre: mean, Spread: std, Beyond: new([2][2]float64)}}
	for unit := range 2<<levels - 2 {
		const overhang = 0.05
		count := 2 << unitLevel(unit)
		at := func(place float64) float64 {
			return b.input(w.at((1+2*overhang)*(float64(unit+2-count)+place)/float64(count) - overhang))
		}
		slope := 1 / (at(1) - at(0))
		b.slopes, b.biases = append(b.slopes, slope), append(b.biases, -slope*at(0.5))
	}
	b.fitWaves()
	return b
}

// features has a row for each term, with its value at each x.
func (b *Basis) features(x []float64) (f linalg.Matrix) {
	b.setFeatures(&f, x)
	return f
}

func (b *Basis) setFeatures(f *linalg.Matrix, x []float64) {
	f.Reset(terms, len(x))
	u, spare := f.Row(units), make([]float64, len(x))
	for i := range x {
		u[i] = b.input(b.held(b.walls.Wrap(x[i])))
	}
	for unit := range b.slopes {
		kernel.Polynomial(f.Row(unit), u, []float64{b.biases[unit], b.slopes[unit]})
		kernel.Float64.Tanh(kernel.Derivatives[float64]{Value: f.Row(unit), First: spare}, f.Row(unit))
	}
	for k := units + 1; k < constant; k++ {
		kernel.Float64.Mul(f.Row(k), f.Row(k-1), u)
	}
	kernel.Fill(f.Row(constant), 1)
	b.addWaves(*f)
}

func weightsOf(weights []float64, field int) []float64 { return weights[field*terms:][:terms] }

// fields evaluates v and D from features.
func (b *Basis) fields(features linalg.Matrix, weights []float64) [2][]float64 {
	fields, _ := b.fieldsAndGains(features, weights)
	return fields
}

// fieldsAndGains also returns the derivatives of each field in its output.
func (b *Basis) fieldsAndGains(features linalg.Matrix, weights []float64) (fields, gains [2][]float64) {
	v, d := features.TransposeTimes(weightsOf(weights, Drift)), features.TransposeTimes(weightsOf(weights, Diffusion))
	floats.Scale(b.Drift, v)
	return [2][]float64{v, d}, [2][]float64{slices.Repeat([]float64{b.Drift}, len(v)), b.diffusions(d)}
}

// Law returns the network with the given weights. Beyond the data, D stays as it is. So does
// the drift, unless it is a straight line or turns particles back, in which case it keeps its slope.
func (b *Basis) Law(weights []float64) (Law, error) {
	active := b.activity(weights[fieldWeights:])
	weights = slices.Concat(b.withoutWaves(weightsOf(weights, Drift)), b.withoutWaves(weightsOf(weights, Diffusion)))
	// The network leaves out the levels that have no weight.
	used := len(b.slopes)
	for used > 1 && weights[used-1] == 0 && weights[terms+used-1] == 0 {
		used--
	}
	network, err := nn.New(architecture(used, powers), nn.Options{Precision: nn.Float64})
	if err != nil {
		return Law{}, err
	}
	parameters := slices.Concat(b.slopes[:used], b.biases[:used])
	for _, term := range slices.Concat(nn.Range(0, used), nn.Range(units, firstWave)) {
		parameters = append(parameters, weights[term], weights[terms+term])
	}
	network.SetParameters(parameters)

	l, step := Law{b.Scales, network}, (b.High-b.Low)/20
	l.Beyond, l.Active = new([2][2]float64), active
	drift := weightsOf(weights, Drift)
	v := b.features([]float64{b.Low, b.Low + step, b.High - step, b.High}).TransposeTimes(drift)
	for end := range 2 {
		l.Beyond[Drift][end] = min((v[2*end+1]-v[2*end])*b.Spread/step, 0)
		if floats.Norm(drift[:constant], 1) == math.Abs(drift[units]) {
			l.Beyond[Drift][end] = drift[units]
		}
	}
	return l, nil
}
