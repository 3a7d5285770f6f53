package langevin_test

import (
	"encoding/binary"
	"hash/crc32"
	"math"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/driftwell-sci/driftwell/histogram"
	"github.com/driftwell-sci/driftwell/langevin"
)

// white forgets its position in each unit step, so its frames are the normal numbers themselves.
var white = langevin.System{Drift: langevin.Polynomial{0, -1}, Diffusion: langevin.Constant(0.5)}

// normals returns the numbers of each step in turn.
func normals(t *testing.T, particles, steps int, seed, stream uint64) []float64 {
	t.Helper()
	z := make([]float64, (steps+1)*particles)
	require.NoError(t, langevin.Record(t.Context(), z, white, langevin.Settings{Particles: particles, Steps: steps, Dt: 1, Seed: seed, Stream: stream}))
	return z[particles:]
}

func TestNormalMomentsToTheSixth(t *testing.T) {
	// The first step of many generators tests the seeding, and many steps of a few test the generator.
	for _, z := range [][]float64{normals(t, 4_000_000, 1, 1, 0), normals(t, 32, 125_000, 1, 0)} {
		powers := slices.Clone(z)
		for _, want := range []float64{0, 1, 0, 3, 0, 15} {
			assertMean(t, want, powers, func(x float64) float64 { return x })
			floats.Mul(powers, z)
		}
	}
}

func TestNormalsPassKolmogorovSmirnov(t *testing.T) {
	z := normals(t, 1000, 2000, 2, 0)
	slices.Sort(z)
	var gap float64
	n := float64(len(z))
	for i, x := range z {
		cdf := distuv.UnitNormal.CDF(x)
		gap = max(gap, cdf-float64(i)/n, float64(i+1)/n-cdf)
	}
	assert.Less(t, gap*math.Sqrt(n), 1.95, "the 0.1% point of Kolmogorov's distribution")
}

func TestNormalTailsPastFiveSigma(t *testing.T) {
	settings := langevin.Settings{Particles: 1_000_000, Steps: 400, Dt: 1, Seed: 3}
	grid := histogram.Grid{Min: -5, Max: 5, Cells: 40}
	counts, err := langevin.Histograms(t.Context(), white, settings, grid)
	require.NoError(t, err)
	all := counts[1]
	for _, c := range counts[2:] {
		all.Merge(c)
	}
	check := func(got int64, probability float64) {
		want := probability * float64(all.Total())
		assert.InDelta(t, want, got, 4*math.Sqrt(want))
	}
	check(all.Below(), distuv.UnitNormal.CDF(-5)) // 115 are expected in each tail
	check(all.Above(), distuv.UnitNormal.CDF(-5))
	for i, n := range all.Cells() {
		check(n, distuv.UnitNormal.CDF(grid.Edge(i+1))-distuv.UnitNormal.CDF(grid.Edge(i)))
	}
}

func TestNormalsAreUncorrelated(t *testing.T) {
	const particles, steps = 1024, 500
	z := normals(t, particles, steps, 4, 0)
	var even, odd []float64
	for pair := range slices.Chunk(z, 2) {
		even, odd = append(even, pair[0]), append(odd, pair[1])
	}
	pairs := map[string][2][]float64{
		"a pair":            {even, odd},
		"next step":         {z, z[particles:]},
		"second step":       {z, z[2*particles:]},
		"next seed":         {z, normals(t, particles, steps, 5, 0)},
		"next stream":       {z, normals(t, particles, steps, 4, 1)},
		"seed for stream":   {z, normals(t, particles, steps, 0, 4)},
		"next seed shifted": {z, normals(t, particles, steps, 5, 0)[2:]},
	}
	for _, lag := range []int{2, 3, 4, 8, 16, 32, 512} {
		pairs["lanes "+strconv.Itoa(lag)+" apart"] = [2][]float64{z, z[lag:]}
	}
	for name, pair := range pairs {
		a, b := slices.Clone(pair[0][:len(pair[1])]), slices.Clone(pair[1])
		limit := 4 / math.Sqrt(float64(len(a)))
		assert.InDelta(t, 0, stat.Correlation(a, b, nil), limit, name)
		floats.Mul(a, a)
		floats.Mul(b, b)
		assert.InDelta(t, 0, stat.Correlation(a, b, nil), limit, "%s, squared", name)
	}
}

// These values are the published stream: a change to them breaks every user's seeds.
func TestGoldenStream(t *testing.T) {
	z := normals(t, 1000, 3, 1, 2)
	for index, want := range map[int]float64{0: 0.7912021, 1: 1.0938515, 2: -0.4800386, 31: 1.2807146, 32: -0.0943015, 999: 0.5723759, 1000: -0.7192512, 2517: 0.5478401} {
		assert.InDelta(t, want, z[index], 1e-6, "number %d", index)
	}
	if langevin.Kernel() == "portable" {
		t.Skip("the portable kernel agrees only to rounding")
	}
	bytes, err := binary.Append(nil, binary.LittleEndian, final(t, well, langevin.Settings{Particles: 1000, Steps: 100, Dt: 0.01, Seed: 1}))
	require.NoError(t, err)
	assert.Equal(t, uint32(0x1d1c55b1), crc32.ChecksumIEEE(bytes))
}
