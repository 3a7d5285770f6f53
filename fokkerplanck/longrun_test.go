package fokkerplanck_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/driftwell-sci/driftwell/fokkerplanck"
	"github.com/driftwell-sci/driftwell/histogram"
	"github.com/driftwell-sci/driftwell/langevin"
)

func stationary(t *testing.T, system langevin.System, grid histogram.Grid) fokkerplanck.Stationary {
	t.Helper()
	s, err := solver(t, system, grid).Stationary(t.Context())
	require.NoError(t, err)
	return s
}

func TestStationaryDensities(t *testing.T) {
	for convention, mean := range map[langevin.Convention]float64{langevin.Ito: 0.442695, langevin.Stratonovich: 0.471405, langevin.Isothermal: 0.5} {
		graded := system(t, "0", "1 + x", 0, langevin.Box(0, 1))
		graded.Convention = convention
		assert.InDelta(t, mean, stationary(t, graded, histogram.Grid{Max: 1, Cells: 2000}).Mean(), 1e-6)
	}
	window := histogram.Grid{Min: -1.01, Max: 3, Cells: 77}
	for name, c := range map[string]struct {
		system langevin.System
		cdf    func(float64) float64
	}{
		"a heavy tail":          {system(t, "-x", "1 + x^2/2", 0, open), distuv.StudentsT{Sigma: math.Sqrt(2. / 3), Nu: 3}.CDF},
		"a pole at a zero of D": {system(t, "0.5 - x", "x", 1, open), distuv.Gamma{Alpha: 0.5, Beta: 1}.CDF},
		"a kink":                {system(t, "-sign(x - 0.1)", "0.5", 1, open), distuv.Laplace{Mu: 0.1, Scale: 0.5}.CDF},
		"far from the start":    {system(t, "-1e4*(x - 2)", "1", -500, open), distuv.Normal{Mu: 2, Sigma: 0.01}.CDF},
	} {
		assert.Less(t, histogram.L1(fromCumulative(window, c.cdf), stationary(t, c.system, window).Density), 1e-7, name)
	}
	split := stationary(t, system(t, "x - x^3", "1e-4", 1, open), histogram.Grid{Min: -2, Max: 2, Cells: 2})
	assert.InDeltaSlice(t, []float64{0.5, 0.5}, split.Masses(), 1e-7, "2,500 kT apart")

	for _, restless := range []langevin.System{
		free(0, 1), system(t, "x", "1", 0, open), system(t, "-sin(x)", "1", 0, open), system(t, "1", "1", 0, floor),
		system(t, "-x", "1", 0, goal), system(t, "0", "x^2", 1, langevin.Box(0, 2)),
	} {
		_, err := solver(t, restless, window).Stationary(t.Context())
		require.ErrorIs(t, err, fokkerplanck.ErrNotStationary)
	}
	_, err := solver(t, system(t, "t - x", "1", 0, open), window).Stationary(t.Context())
	assert.ErrorIs(t, err, fokkerplanck.ErrTimeDependent)
}

// The values follow from the formulas of Reimann et al., Phys. Rev. Lett. 87, 010602 (2001).
func TestTiltedWashboard(t *testing.T) {
	ring, grid := langevin.Ring(0, 2*math.Pi), histogram.Grid{Max: 2 * math.Pi, Cells: 300}
	for _, c := range []struct {
		drift, diffusion string
		velocity         float64
	}{{"1 - sin(x)", "1", 0.7747184253}, {"1 - sin(x)", "0.1", 0.3689532458}, {"-1 - sin(x)", "0.1", -0.3689532458}, {"-sin(x)", "1", 0}} {
		washboard := system(t, c.drift, c.diffusion, 0, ring)
		s := stationary(t, washboard, grid)
		assert.InDelta(t, c.velocity, s.Velocity, 1e-9)
		assert.InDelta(t, c.velocity/(2*math.Pi), s.Current, 1e-9)
		assert.Less(t, histogram.L1(s.Density, solve(t, washboard, grid, 1000)[0]), allowed)
	}
	frames := solve(t, system(t, "1 - sin(x)", "0.1", 0, open), histogram.Grid{Min: -20, Max: 100, Cells: 2000}, 40, 80)
	assert.InEpsilon(t, 0.411130, (frames[1].Variance()-frames[0].Variance())/80, 1e-3)
}

func TestRates(t *testing.T) {
	const pi2 = math.Pi * math.Pi
	for name, c := range map[string]struct {
		system langevin.System
		want   []float64
	}{
		"double well, D = 1":    {system(t, "x - x^3", "1", 0, open), []float64{0.7920884}},
		"double well, D = 0.5":  {system(t, "x - x^3", "0.5", 0, open), []float64{0.4229446}},
		"double well, D = 0.25": {system(t, "x - x^3", "0.25", 0, open), []float64{0.1871704}},
		"double well, D = 0.1":  {system(t, "x - x^3", "0.1", 0, open), []float64{0.03354529}},
		"a stiff trap":          {system(t, "-1e6*x", "1", 1, open), []float64{1e6, 2e6, 3e6}},
		"Cox-Ingersoll-Ross":    {system(t, "0.9 - 3*x", "0.02*x", 0.4, open), []float64{3, 6, 9}},
		"absorbing walls":       {system(t, "0", "1", 0.5, langevin.Interval(0, 1)), []float64{pi2, 4 * pi2}},
		"a strong drift":        {system(t, "100", "1", 0.5, langevin.Box(0, 1)), []float64{2500 + pi2, 2500 + 4*pi2}},
		"a ring":                {system(t, "3", "1", 0.5, langevin.Ring(0, 1)), []float64{4 * pi2, 4 * pi2, 16 * pi2}},
	} {
		got, err := solver(t, c.system, standard).Rates(t.Context(), len(c.want))
		require.NoError(t, err, name)
		assert.InEpsilonSlice(t, c.want, got, 3e-7, name)
	}
	_, err := solver(t, free(1, 1), standard).Rates(t.Context(), 1)
	require.ErrorContains(t, err, "nothing confines")
	_, err = solver(t, system(t, "-3*x/(1 + x^2)", "1", 0, open), standard).Rates(t.Context(), 1)
	assert.ErrorContains(t, err, "a power of time")
}

func TestFirstPassage(t *testing.T) {
	spread := system(t, "0", "0.5", 0, langevin.Interval(-1, 1))
	spread.Start = langevin.Start{Std: 0.1, T: 3}
	si := system(t, "0", "0.5e-14", 0.5e-7, langevin.Interval(-1e-7, 1e-7))
	drifting := math.Expm1(-1) / math.Expm1(-4)
	for name, c := range map[string]struct {
		system langevin.System
		want   fokkerplanck.Passage
	}{
		"drifting":         {system(t, "1", "0.5", -0.5, langevin.Interval(-1, 1)), fokkerplanck.Passage{MeanTime: 2*drifting - 0.5, Left: 1 - drifting, Right: drifting}},
		"a Gaussian start": {spread, fokkerplanck.Passage{MeanTime: 3.99, Left: 0.5, Right: 0.5}},
		"SI units":         {si, fokkerplanck.Passage{MeanTime: 0.75, Left: 0.25, Right: 0.75}},
		"on the wall":      {system(t, "1", "1", 1, goal), fokkerplanck.Passage{Right: 1}},
		"towards one wall": {system(t, "0.5", "1", 0, goal), fokkerplanck.Passage{MeanTime: 2, Right: 1}},
		"away from it":     {system(t, "-1", "1", 0, goal), fokkerplanck.Passage{MeanTime: math.Inf(1), Right: 1 / math.E}},
		"with no drift":    {system(t, "0", "1", 0, goal), fokkerplanck.Passage{MeanTime: math.Inf(1), Right: 1}},
	} {
		got, err := solver(t, c.system, standard).FirstPassage(t.Context())
		require.NoError(t, err, name)
		assert.InDeltaSlice(t, []float64{1 / (1 + c.want.MeanTime), c.want.Left, c.want.Right}, []float64{1 / (1 + got.MeanTime), got.Left, got.Right}, 1e-7, name)
	}
}
