package fokkerplanck_test

import (
	"context"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"pgregory.net/rapid"

	"github.com/driftwell-sci/driftwell/fokkerplanck"
	"github.com/driftwell-sci/driftwell/histogram"
	"github.com/driftwell-sci/driftwell/internal/proptest"
	"github.com/driftwell-sci/driftwell/langevin"
)

// allowed is twice the default tolerance, which steers an estimate and is not a bound.
const allowed = 2e-4

func solver(t require.TestingT, system langevin.System, grid histogram.Grid) *fokkerplanck.Solver {
	s, err := fokkerplanck.NewSolver(system, grid, fokkerplanck.Settings{})
	require.NoError(t, err)
	return s
}

func solve(t *testing.T, system langevin.System, grid histogram.Grid, times ...float64) (frames []histogram.Density) {
	t.Helper()
	for d, err := range solver(t, system, grid).Solve(t.Context(), times) {
		require.NoError(t, err)
		require.NoError(t, d.Validate())
		frames = append(frames, d)
	}
	return frames
}

func TestSolveMatchesTheGaussianFromAPoint(t *testing.T) {
	at := func(x, t float64, system langevin.System) langevin.System {
		system.Start = langevin.Start{X: x, T: t}
		return system
	}
	for name, c := range map[string]struct {
		system langevin.System
		grid   histogram.Grid
	}{
		"standard":        {free(1, 1), standard},
		"drift dominates": {free(-2, 0.02), standard},
		"no drift":        {at(0.07, 5, free(0, 3)), standard},
		"narrow window":   {free(1, 1), histogram.Grid{Min: 1, Max: 4, Cells: 7}},
		"very fine grid":  {free(1, 1), histogram.Grid{Min: -25, Max: 50, Cells: 50_000}},
		"SI units":        {free(1e-7, 1e-14), histogram.Grid{Min: -25e-7, Max: 50e-7, Cells: 600}},
		"far origin":      {at(1e8, 0, free(1, 1)), histogram.Grid{Min: 1e8 - 25, Max: 1e8 + 50, Cells: 600}},
	} {
		t.Run(name, func(t *testing.T) {
			times := []float64{0, 0.001, 0.01, 0.3, 2.5, 10}
			floats.AddConst(c.system.Start.T, times)
			for i, d := range solve(t, c.system, c.grid, times...) {
				want, _ := fokkerplanck.FreeGaussian(c.system, times[i])
				assert.Less(t, histogram.L1(want.Density(c.grid), d), allowed, "t = %v", d.T)
			}
		})
	}
}

// The values are those of the noncentral χ² density of the Cox-Ingersoll-Ross process.
func TestSolveWhereTheDiffusionVanishesNearby(t *testing.T) {
	system := langevin.System{Drift: langevin.Polynomial{0.9, -3}, Diffusion: langevin.Polynomial{0, 0.02}, Start: langevin.Start{X: 0.4}}
	frames := solve(t, system, histogram.Grid{Min: -0.0005, Max: 0.9995, Cells: 1000}, 0.25, 5)
	d := frames[0].Values
	assert.InEpsilonSlice(t, []float64{5.4798647804, 9.0895787127, 4.1119784948}, []float64{d[300], d[350], d[400]}, allowed)
	assert.InDelta(t, 0.3, frames[1].Mean(), 1e-6)
}

func TestSteadyStates(t *testing.T) {
	box := func(system langevin.System, std float64) langevin.System {
		system.Walls, system.Start.Std = langevin.Box(0, 1), std
		return system
	}
	unit := histogram.Grid{Max: 1, Cells: 10}
	for name, c := range map[string]struct {
		system langevin.System
		grid   histogram.Grid
		weight func(float64) float64
	}{
		"double well": {
			langevin.System{Drift: langevin.Polynomial{0, 1, 0, -1}, Diffusion: langevin.Constant(0.25)},
			standard, func(x float64) float64 { return math.Exp(2*x*x - x*x*x*x) },
		},
		"graded diffusion":       {box(langevin.System{Drift: langevin.Constant(0), Diffusion: langevin.Polynomial{1, 1}}, 0), unit, func(x float64) float64 { return 1 / (1 + x) }},
		"drift dominates a cell": {box(free(1, 0.01), 0.1), unit, func(x float64) float64 { return math.Exp(100 * x) }},
		"wide start":             {box(free(0, 1), 50), unit, func(float64) float64 { return 1 }},
	} {
		want := averages(c.grid, c.weight)
		floats.Scale(1/want.Mass(), want.Values)
		got := solve(t, c.system, c.grid, 8)[0]
		assert.Less(t, histogram.L1(want, got), allowed, name)
		assert.InDelta(t, 1, got.Mass(), 1e-9, name)
		assert.Less(t, histogram.L1(want, stationary(t, c.system, c.grid).Density), 1e-8, name)
	}
}

func TestAnOpenEndIsNotAWall(t *testing.T) {
	// A sixth of the mass starts beyond the window, and the drift carries it in.
	grid := histogram.Grid{Min: 0, Max: 20, Cells: 100}
	state, err := solver(t, free(1, 1), grid).Start(fokkerplanck.Gaussian{T: 2, Mean: 2, Std: 2}.Density(grid))
	require.NoError(t, err)
	require.NoError(t, state.Advance(t.Context(), 16))
	got := state.Density()
	assert.InDelta(t, 18, got.T, 0)
	assert.Less(t, histogram.L1(fokkerplanck.Gaussian{Mean: 18, Std: 6}.Density(grid), got), allowed)
}

func TestRoughStartsKeepMassAndSign(t *testing.T) {
	grid := histogram.Grid{Min: -2, Max: 2, Cells: 12}
	system := varying
	system.Walls = langevin.Box(-2, 2)
	s, err := fokkerplanck.NewSolver(system, grid, fokkerplanck.Settings{Tolerance: 1e-3})
	require.NoError(t, err)
	proptest.Check(t, func(t *rapid.T) {
		start := histogram.Density{Grid: grid, Values: rapid.SliceOfN(rapid.OneOf(rapid.Just(0.0), rapid.Float64Range(0, 9)), 12, 12).Draw(t, "start")}
		start.Values[rapid.IntRange(0, 11).Draw(t, "spike")]++
		state, err := s.Start(start)
		require.NoError(t, err)
		require.Less(t, histogram.L1(start, state.Density()), 1e-12)
		require.NoError(t, state.Advance(t.Context(), rapid.Float64Range(0, 1).Draw(t, "dt")))
		require.NoError(t, state.Density().Validate())
		require.InEpsilon(t, start.Mass(), state.Density().Mass(), 1e-11)
	})
}

func TestReferenceAndTabulate(t *testing.T) {
	times, g := []float64{1, 2}, fokkerplanck.Gaussian{T: 2, Mean: 2, Std: 2}
	disguised := langevin.System{Drift: langevin.Func(func(float64) float64 { return 1 }), Diffusion: langevin.Constant(1)}
	for system, miss := range map[*langevin.System]float64{new(free(1, 1)): 1e-15, &disguised: allowed} {
		frames, err := solver(t, *system, standard).Reference(t.Context(), times)
		require.NoError(t, err)
		assert.Less(t, histogram.L1(g.Density(standard), frames[1]), miss)
		var last histogram.Density
		for last, err = range solver(t, *system, standard).Tabulate(t.Context(), times) {
			require.NoError(t, err)
		}
		assert.InDelta(t, g.At(standard.Centre(220)), last.Values[220], miss)
	}
}

func TestSolverErrors(t *testing.T) {
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	reference := func(ctx context.Context, system langevin.System, tolerance float64, times ...float64) error {
		s, err := fokkerplanck.NewSolver(system, standard, fokkerplanck.Settings{Tolerance: tolerance})
		if err == nil {
			_, err = s.Reference(ctx, times)
		}
		return err
	}
	start := func(d histogram.Density) error {
		system := free(1, 1)
		system.Walls = langevin.Box(-1, 1)
		_, err := solver(t, system, standard).Start(d)
		return err
	}
	for want, err := range map[string]error{
		"diffusion above 0":  reference(t.Context(), free(1, 0), 0, 1),
		"Tolerance":          reference(t.Context(), free(1, 1), -1, 1),
		"must not decrease":  reference(t.Context(), varying, 0, 2, 1),
		"canceled":           reference(cancelled, varying, 0, 1),
		"the diffusion is -": reference(t.Context(), langevin.System{Drift: langevin.Constant(1), Diffusion: langevin.Polynomial{1, -0.1, -1}, Start: langevin.Start{X: 2}}, 0, 5),
		"over the limit":     reference(t.Context(), langevin.System{Drift: langevin.Polynomial{1, 1, 1}, Diffusion: langevin.Constant(1e-20)}, 0, 1),
		"at x = 0.99":        reference(t.Context(), system(t, "0", "1 - x^2/4 - t/5", 0, langevin.Box(0, 1)), 0, 5),
		"no mass":            start(histogram.NewDensity(standard, 0)),
		"beyond the walls":   start(fokkerplanck.Gaussian{Std: 1}.Density(standard)),
	} {
		assert.ErrorContains(t, err, want)
	}
}
