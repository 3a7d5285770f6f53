package pinn_test

import (
	"bytes"
	"context"
	"math"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/driftwell-sci/driftwell/fokkerplanck"
	"github.com/driftwell-sci/driftwell/histogram"
	"github.com/driftwell-sci/driftwell/langevin"
	"github.com/driftwell-sci/driftwell/pinn"
)

// quick is small and loose, so that the tests take seconds. An error may be three times the residual, which may be 2.5 times the tolerance.
var quick = pinn.SolutionSettings{Tolerance: 1e-4, Widths: []int{8, 8, 8}}

const quickError = 7.5e-4

func trainSolution(t *testing.T, system langevin.System, until float64, settings pinn.SolutionSettings) *pinn.Solution {
	t.Helper()
	solution, err := pinn.TrainSolution(t.Context(), system, until, settings)
	require.NoError(t, err)
	return solution
}

func densityAt(t *testing.T, solution *pinn.Solution, x, when float64) float64 {
	t.Helper()
	values, err := solution.At([]float64{x}, when)
	require.NoError(t, err)
	return values[0]
}

func relativeError(t *testing.T, solution *pinn.Solution, system langevin.System, grid histogram.Grid, times ...float64) (worst float64) {
	t.Helper()
	solver, err := fokkerplanck.NewSolver(system, grid, fokkerplanck.Settings{Tolerance: 3e-6})
	require.NoError(t, err)
	frames, err := solver.Reference(t.Context(), times)
	require.NoError(t, err)
	for _, want := range frames {
		got, err := solution.Density(grid, want.T)
		require.NoError(t, err)
		worst = max(worst, histogram.L2(want, got)/histogram.L2(want, histogram.NewDensity(grid, 0)))
	}
	return worst
}

func TestSolutionOfADoubleWellAtTheDefaults(t *testing.T) {
	if testing.Short() {
		t.Skip("takes a minute without vector kernels")
	}
	well := langevin.System{Drift: langevin.Polynomial{0, 1, 0, -1}, Diffusion: langevin.Constant(0.25), Start: langevin.Start{X: -1}}
	solution := trainSolution(t, well, 2, pinn.SolutionSettings{})
	assert.Less(t, relativeError(t, solution, well, histogram.Grid{Min: -3, Max: 3, Cells: 600}, 0, 0.002, 0.1, 0.5, 1, 2), 2e-5)
}

func TestSolutionsOfEachKindOfSystem(t *testing.T) {
	with := func(system langevin.System, start langevin.Start, walls langevin.Walls) langevin.System {
		system.Start, system.Walls = start, walls
		return system
	}
	driven := langevin.System{
		Drift:     langevin.TimeFunc(func(x, t float64) float64 { return math.Sin(2*t) - x }),
		Diffusion: langevin.Func(func(x float64) float64 { return 0.5 + 0.2*math.Tanh(x) }), Convention: langevin.Stratonovich,
	}
	for name, c := range map[string]struct {
		system    langevin.System
		low, high float64
	}{
		"driven from t = 2": {with(driven, langevin.Start{X: 1, Std: 0.2, T: 2}, langevin.Walls{}), -4, 4},
		"absorbing walls":   {with(free(0.4, 0.5), langevin.Start{X: 1.2}, langevin.Interval(0, 2.1)), 0, 2.1},
		"on a wall":         {with(free(-1, 1), langevin.Start{}, langevin.Walls{Left: langevin.Wall{Kind: langevin.Reflecting}}), -1, 8},
		"round a ring":      {with(free(1, 0.1), langevin.Start{}, langevin.Ring(0, 2)), -1, 3},
		"carried far":       {free(3, 0.05), -1, 5},
		"SI units":          {free(1e-7, 1e-14), -1e-6, 1e-6},
		"a far origin":      {with(free(1, 1), langevin.Start{X: 1e8}, langevin.Walls{}), 1e8 - 10, 1e8 + 10},
	} {
		t.Run(name, func(t *testing.T) {
			first := c.system.Start.T
			solution := trainSolution(t, c.system, first+1, quick)
			grid := histogram.Grid{Min: c.low, Max: c.high, Cells: 200}
			assert.Less(t, relativeError(t, solution, c.system, grid, first+0.01, first+0.3, first+1), quickError)

			var file bytes.Buffer
			require.NoError(t, solution.Save(&file))
			loaded, err := pinn.LoadSolution(&file)
			require.NoError(t, err)
			assert.InDelta(t, densityAt(t, solution, grid.Centre(90), first+0.7), densityAt(t, loaded, grid.Centre(90), first+0.7), 0)
		})
	}
}

func TestSolutionIsNeverZeroAndKeepsToItsStart(t *testing.T) {
	trap := langevin.System{Drift: langevin.Polynomial{0, -1}, Diffusion: langevin.Constant(1), Walls: langevin.Box(-6, 6)}
	settings := quick
	for settings.Seed = range 4 {
		solution := trainSolution(t, trap, 10, settings)
		whole, err := solution.Density(histogram.Grid{Min: -6, Max: 6, Cells: 1}, 10)
		require.NoError(t, err)
		assert.InDelta(t, 1, whole.Mass(), quickError)
		assert.InEpsilon(t, 0.398942, densityAt(t, solution, 0, 10), quickError)
	}

	box := free(0, 1)
	box.Walls, box.Start.Density = langevin.Box(0, 1), histogram.NewDensity(histogram.Grid{Max: 1, Cells: 500}, 0)
	for i, x := range box.Start.Density.Grid.Centres() {
		box.Start.Density.Values[i] = 1 + 0.5*math.Cos(math.Pi*x)
	}
	assert.InEpsilon(t, 1.186354, densityAt(t, trainSolution(t, box, 0.1, quick), 0, 0.1), quickError)
}

func TestSolutionDoesNotDependOnWorkers(t *testing.T) {
	value := func(workers int) float64 {
		settings := quick
		settings.Workers = workers
		return densityAt(t, trainSolution(t, free(1, 1), 1, settings), 0.3, 0.5)
	}
	assert.InDelta(t, value(1), value(3), 0)
}

func TestAStoredSolutionOpens(t *testing.T) {
	file, err := os.Open("testdata/version1-solution.model")
	require.NoError(t, err)
	defer file.Close()
	solution, err := pinn.LoadSolution(file)
	require.NoError(t, err)
	assert.InEpsilon(t, 0.745693, densityAt(t, solution, 0.5, 0.1), quickError)
	_, err = solution.At([]float64{0.5}, 0.2)
	assert.ErrorContains(t, err, "holds from t = 0 to 0.1")
}

func TestSolutionErrors(t *testing.T) {
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	train := func(ctx context.Context, system langevin.System, until float64, settings pinn.SolutionSettings) error {
		_, err := pinn.TrainSolution(ctx, system, until, settings)
		return err
	}
	several, fading := free(0, 1), free(0, 1)
	several.Start.Positions = []float64{0, 1}
	fading.Diffusion = langevin.TimeFunc(func(_, t float64) float64 { return 1 - t })
	for want, err := range map[string]error{
		"after the start":    train(t.Context(), free(1, 1), 0, quick),
		"Tolerance":          train(t.Context(), free(1, 1), 1, pinn.SolutionSettings{Tolerance: 1}),
		"Widths":             train(t.Context(), free(1, 1), 1, pinn.SolutionSettings{Widths: []int{1000}}),
		"not above 0":        train(t.Context(), free(1, 0), 1, quick),
		"several positions":  train(t.Context(), several, 1, quick),
		"the diffusion is -": train(t.Context(), fading, 2, quick),
		"canceled":           train(cancelled, free(1, 1), 1, quick),
	} {
		assert.ErrorContains(t, err, want)
	}
}
