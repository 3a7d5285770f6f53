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

// fromCumulative is the cell averages of a distribution function.
func fromCumulative(grid histogram.Grid, cdf func(x float64) float64) histogram.Density {
	d := histogram.NewDensity(grid, 0)
	for i := range d.Values {
		d.Values[i] = (cdf(grid.Edge(i+1)) - cdf(grid.Edge(i))) / grid.Width()
	}
	return d
}

// With D = (1 + x²)/2, y = asinh x is an Ornstein-Uhlenbeck process if the drift makes up for the convention.
func TestEachConventionAgainstATransformedGaussian(t *testing.T) {
	grid := histogram.Grid{Min: -8, Max: 12, Cells: 600}
	for convention, share := range map[langevin.Convention]float64{langevin.Ito: 0.5, langevin.Stratonovich: 0, langevin.Isothermal: -0.5} {
		curved := langevin.System{
			Drift:     langevin.Func(func(x float64) float64 { return -math.Asinh(x)*math.Hypot(1, x) + share*x }),
			Diffusion: langevin.Func(func(x float64) float64 { return (1 + x*x) / 2 }), Convention: convention, Start: langevin.Start{X: math.Sinh(2)},
		}
		for _, d := range solve(t, curved, grid, 0.01, 0.3, 3) {
			y := distuv.Normal{Mu: 2 * math.Exp(-d.T), Sigma: math.Sqrt(-math.Expm1(-2*d.T) / 2)}
			assert.Less(t, histogram.L1(fromCumulative(grid, func(x float64) float64 { return y.CDF(math.Asinh(x)) }), d), allowed)
		}
	}
}

func TestFieldsThatDependOnTime(t *testing.T) {
	grid := histogram.Grid{Min: -4, Max: 6, Cells: 600}
	ramp := system(t, "t", "0.5", 0, open)
	ramp.Start.T = 2
	const k = 1e3
	for name, c := range map[string]struct {
		system            langevin.System
		t, mean, variance float64
	}{
		"ramp from t = 2":   {ramp, 2.1, 0.205, 0.1},
		"growing diffusion": {system(t, "0", "t", 0, open), 1, 0, 1},
		"stiff moving trap": {system(t, "-1e3*(x - sin(t))", "20", 0, open), 5, k * (k*math.Sin(5) - math.Cos(5)) / (k*k + 1), 0.02},
		"a late switch":     {system(t, "2*step(t - 18.777) - x", "0.5", 0, open), 20, -2 * math.Expm1(-1.223), 0.5},
	} {
		want := fokkerplanck.Gaussian{Mean: c.mean, Std: math.Sqrt(c.variance)}
		assert.Less(t, histogram.L1(want.Density(grid), solve(t, c.system, grid, c.t)[0]), allowed, name)
	}
}

func TestARingMatchesTheWrappedGaussian(t *testing.T) {
	for _, std := range []float64{0, 0.4} {
		for _, grid := range []histogram.Grid{{Max: 1, Cells: 200}, {Min: -0.77, Max: 1.9, Cells: 333}} {
			ring := system(t, "2", "0.05", 0, langevin.Ring(0, 1))
			ring.Start.Std = std
			for _, d := range solve(t, ring, grid, 0.002, 0.45, 3) {
				free := distuv.Normal{Mu: 2 * d.T, Sigma: math.Hypot(std, math.Sqrt(0.1*d.T))}
				want := fromCumulative(grid, func(x float64) (sum float64) {
					for turn := -9.0; turn < 19; turn++ {
						sum += free.CDF(min(max(x, 0), 1) + turn)
					}
					return sum
				})
				assert.Less(t, histogram.L1(want, d), allowed, "std %v on %v at t = %v", std, grid, d.T)
			}
		}
	}
}

func TestStartsOfADensityAndOfPositions(t *testing.T) {
	unit := histogram.Grid{Max: 1, Cells: 500}
	box := system(t, "0", "1", 0, langevin.Box(0, 1))
	box.Start.Density = averages(histogram.Grid{Max: 1, Cells: 37}, func(x float64) float64 { return 7 * (1 + 0.5*math.Cos(math.Pi*x)) })
	assert.InDelta(t, 1.186354, solve(t, box, unit, 0.1)[0].Values[0], 1e-4)

	pair := free(0.5, 0.01)
	pair.Start.Positions = []float64{0.2001, 0.6, 0.6}
	for _, d := range solve(t, pair, unit, 0, 0.004, 0.3) {
		want := histogram.NewDensity(unit, 0)
		for _, x := range pair.Start.Positions {
			for i, value := range (fokkerplanck.Gaussian{Mean: x + d.T/2, Std: math.Sqrt(0.02 * d.T)}).Density(unit).Values {
				want.Values[i] += value / 3
			}
		}
		assert.Less(t, histogram.L1(want, d), allowed)
	}
}

func TestHardSystemsAreResolved(t *testing.T) {
	t.Run("drift dominates a cell", func(t *testing.T) {
		d := solve(t, system(t, "1", "0.01", 0.5, langevin.Box(0, 1)), histogram.Grid{Max: 1, Cells: 10}, 1e6)[0]
		assert.InDelta(t, 0.9999546, d.Masses()[9], 1e-6)
	})
	t.Run("a heavy tail", func(t *testing.T) {
		grid, want := histogram.Grid{Max: 10, Cells: 600}, distuv.LogNormal{Mu: -0.2, Sigma: math.Sqrt(0.8)}
		assert.Less(t, histogram.L1(fromCumulative(grid, want.CDF), solve(t, system(t, "0.1*x", "0.2*x^2", 1, open), grid, 2)[0]), allowed)
	})
	t.Run("a diffusion that vanishes within a cell", func(t *testing.T) {
		grid, want := histogram.Grid{Min: -0.33, Max: 6, Cells: 600}, distuv.Gamma{Alpha: 2, Beta: 2}
		assert.Less(t, histogram.L1(fromCumulative(grid, want.CDF), solve(t, system(t, "1 - x", "x/2", 0.4, open), grid, 30)[0]), allowed)
	})
	t.Run("a barrier far narrower than a cell", func(t *testing.T) {
		fenced := system(t, "0", "1", 0, langevin.Box(-1, 1))
		fenced.Drift, fenced.Potential = nil, system(t, "20*exp(-((x - 0.333)/0.01)^2)", "1", 0, open).Drift
		d := solve(t, fenced, histogram.Grid{Min: -1, Max: 1, Cells: 3}, 5)[0]
		assert.Less(t, d.Masses()[2], 1e-4)
	})
	t.Run("escape over 36 kT", func(t *testing.T) {
		kramers := system(t, "x - x^3", "0.25/36", -1, goal)
		s := solver(t, kramers, histogram.Grid{Min: -2, Max: 1, Cells: 100})
		passage, err := s.FirstPassage(t.Context())
		require.NoError(t, err)
		assert.InEpsilon(t, math.Sqrt2*math.Pi*math.Exp(36), passage.MeanTime, 0.02) // Kramers' formula is good to about 1/36
		for frame, err := range s.Frames(t.Context(), []float64{passage.MeanTime}) {
			require.NoError(t, err)
			assert.InDelta(t, 1/math.E, frame.Inside, allowed)
		}
	})
}

func TestSimulationAgreesWithTheSolver(t *testing.T) {
	const n = 40_000
	grid := histogram.Grid{Min: -1.5, Max: 1, Cells: 25}
	for name, c := range map[string]struct {
		convention langevin.Convention
		walls      langevin.Walls
	}{
		"box":        {langevin.Ito, langevin.Box(-1.5, 1)},
		"ring":       {langevin.Stratonovich, langevin.Ring(-1.5, 1)},
		"absorbing":  {langevin.Isothermal, langevin.Interval(-1.5, 1)},
		"one of two": {langevin.Stratonovich, langevin.Walls{Left: langevin.Wall{Kind: langevin.Reflecting, At: -1.5}, Right: goal.Right}},
	} {
		driven := system(t, "x - x^3 + sin(4*t)", "0.5 + 0.25*sin(0.8*pi*x)", 0.5, c.walls)
		driven.Convention, driven.Start.Std = c.convention, 0.6
		settings := langevin.Settings{Particles: n, Steps: 250, SaveEvery: 250, Dt: 2e-3, Seed: 1, Scheme: langevin.Weak2}
		counts, err := langevin.Histograms(t.Context(), driven, settings, grid)
		require.NoError(t, err)
		for k, d := range solve(t, driven, grid, 0, 0.5) {
			var chiSquare float64
			for i, mass := range d.Masses() {
				chiSquare += math.Pow(float64(counts[k].Cells()[i])-n*mass, 2) / (n * mass)
			}
			assert.Less(t, chiSquare, distuv.ChiSquared{K: 25}.Quantile(0.9999), "%s at t = %v", name, d.T)
		}
	}
}
