package onnx

import (
	"context"
	"io"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"

	"github.com/driftwell-sci/driftwell/fokkerplanck"
	"github.com/driftwell-sci/driftwell/histogram"
	"github.com/driftwell-sci/driftwell/internal/onnxgraph"
	"github.com/driftwell-sci/driftwell/internal/onnxtest"
	"github.com/driftwell-sci/driftwell/internal/transfer"
	"github.com/driftwell-sci/driftwell/langevin"
	"github.com/driftwell-sci/driftwell/pinn"
)

func free(v, d float64, walls langevin.Walls) langevin.System {
	return langevin.System{Drift: langevin.Constant(v), Diffusion: langevin.Constant(d), Walls: walls}
}

func problem(system langevin.System, low, high float64, cells int, interval float64) transfer.Problem {
	system.Start.X = (low + high) / 2
	return transfer.Problem{System: system, Grid: histogram.Grid{Min: low, Max: high, Cells: cells}, Interval: interval, Low: low, High: high}
}

// loop feeds a graph its own outputs.
func loop(graph onnxtest.Graph, density []float64, steps int) (next, hidden []float64) {
	state := [][]float64{density, make([]float64, len(density)/graph.Inputs[0].Shape[1]*graph.Inputs[1].Shape[1])}
	for range steps {
		state = graph.Run(state...)
	}
	return state[0], state[1]
}

func TestMarkovGraphStaysOnTheExactDensity(t *testing.T) {
	markov := stored(t, "markov", pinn.LoadMarkov)
	graph := onnxtest.Load(t, func(w io.Writer) error { return WriteMarkov(t.Context(), w, markov) })
	hidden := graph.Inputs[1].Shape[1]
	assertPorts(t, graph, onnxgraph.Float32, []string{"density", "hidden", "next", "next_hidden"}, 30, hidden, 30, hidden)

	got, _ := loop(graph, gaussian(storedGrid, 0, 1, 1.5).Values, 500)
	assert.Less(t, l1(storedGrid, gaussian(storedGrid, 0, 6, math.Sqrt(1.5*1.5+10)).Values, got), 0.005)
}

func TestStepsOfEachKindOfSystem(t *testing.T) {
	const steps = 20
	var open langevin.Walls
	varying := langevin.System{Drift: langevin.Polynomial{0, 1, 0, -1}, Diffusion: langevin.Func(func(x float64) float64 { return 0.5 + 0.25*math.Sin(2*x) })}
	washboard := langevin.System{Drift: langevin.Func(func(x float64) float64 { return 2 + math.Sin(x) }), Diffusion: langevin.Constant(0.2), Walls: langevin.Ring(0, 2*math.Pi)}
	wild := problem(langevin.System{Drift: langevin.Polynomial{0, -0.5, 0, -0.02}, Diffusion: langevin.Func(func(x float64) float64 { return 0.1 * math.Exp(math.Tanh(x/4)) })}, -20, 20, 320, 0.02)
	wild.Low, wild.High = -4, 4
	for name, c := range map[string]struct {
		transfer.Problem
		std float64
	}{
		"mass leaves and returns":  {problem(free(0, 1, open), -3, 3, 60, 0.1), 0.4},
		"the drift dominates":      {problem(free(-3, 0.03, open), -4, 4, 64, 0.02), 0.5},
		"both fields vary":         {problem(varying, -3, 3, 80, 0.02), 0.3},
		"a wild law past the data": {wild, 0.5},
		"a wall within a cell":     {problem(free(-2, 0.5, langevin.Walls{Left: langevin.Wall{Kind: langevin.Reflecting, At: 0.013}}), -1, 7, 100, 0.05), 0.4},
		"walls beyond the grid":    {problem(free(1, 1, langevin.Box(-300, 3.5)), -3, 3, 60, 0.1), 0.4},
		"absorbing walls":          {problem(free(0.4, 0.5, langevin.Interval(0.01, 4.1)), -1, 5, 90, 0.03), 0.25},
		"round a ring":             {problem(washboard, -1, 7, 80, 0.1), 0.4},
		"a step as wide as a ring": {problem(free(1, 1, langevin.Ring(0, 6)), 0, 6, 60, 0.5), 0.4},
		"a fine grid":              {problem(free(1, 1, open), -6, 6, 2000, 0.1), 0.7},
		"SI units":                 {problem(free(1e-7, 1e-14, open), -1e-6, 1e-6, 80, 0.1), 1e-7},
		"a far origin":             {problem(free(1, 1, open), 1e8-10, 1e8+10, 80, 0.1), 1},
	} {
		t.Run(name, func(t *testing.T) {
			graph := onnxtest.Load(t, func(w io.Writer) error { return writeStep(t.Context(), w, c.Problem) })
			start, spike := gaussian(c.Grid, 0, c.System.Start.X, c.std), make([]float64, c.Grid.Cells)
			spike[c.Grid.Cells/2] = 1 / c.Grid.Width()
			solver, err := fokkerplanck.NewSolver(c.System, c.Grid, fokkerplanck.Settings{Tolerance: 2e-6})
			require.NoError(t, err)
			for _, count := range []int{1, steps} {
				state, err := solver.Start(start)
				require.NoError(t, err)
				require.NoError(t, state.Advance(t.Context(), float64(count)*c.Interval))
				next, hidden := loop(graph, slices.Concat(start.Values, spike), count)
				assert.Less(t, l1(c.Grid, state.Density().Values, next[:c.Grid.Cells]), 1e-5, "after %d", count)
				assert.GreaterOrEqual(t, slices.Min(next), 0.0)
				if !c.System.Walls.Has(langevin.Absorbing) {
					assert.InDelta(t, 2, (floats.Sum(next)+floats.Sum(hidden))*c.Grid.Width(), 3e-7)
				}
			}
		})
	}
}

func TestStepsOfSwimmers(t *testing.T) {
	for kind, walls := range map[langevin.ActiveKind]langevin.Walls{langevin.RunAndTumble: langevin.Ring(0, 3), langevin.Brownian2D: langevin.Interval(0, 3), langevin.Brownian3D: langevin.Box(0, 3)} {
		p := problem(free(-0.5, 0.2, walls), 0, 3, 40, 0.02)
		p.System.Active, p.System.Start.Std = langevin.Activity{Kind: kind, Speed: 1, Rate: 1}, 0.3
		graph := onnxtest.Load(t, func(w io.Writer) error { return writeStep(t.Context(), w, p) })
		solver, err := fokkerplanck.NewSolver(p.System, p.Grid, fokkerplanck.Settings{})
		require.NoError(t, err)
		want, err := solver.Reference(t.Context(), []float64{0, 0.6})
		require.NoError(t, err)
		next, _ := loop(graph, want[0].Values, 30)
		assert.Less(t, l1(p.Grid, want[1].Values, next), 0.002, "kind %d", kind)
	}
}

func TestADiffusionThatOverflowsPastTheData(t *testing.T) {
	steep := langevin.Func(func(x float64) float64 { return math.Exp(30 * (x - min(max(x, -4), 4))) })
	p := problem(langevin.System{Drift: langevin.Constant(0), Diffusion: steep}, -4.5, 4.5, 72, 0.001)
	p.Low, p.High = -4, 4
	graph := onnxtest.Load(t, func(w io.Writer) error { return writeStep(t.Context(), w, p) })
	next, _ := loop(graph, gaussian(p.Grid, 0, 0, 0.5).Values, 5)
	assert.Less(t, l1(p.Grid, gaussian(p.Grid, 0, 0, math.Sqrt(0.26)).Values, next), 1e-5)
}

func TestAnUnresolvedJumpAddsNoMassToTheGrid(t *testing.T) {
	p := problem(free(1, 1, langevin.Box(0, 8)), 0, 8, 8, 1e-8)
	graph := onnxtest.Load(t, func(w io.Writer) error { return writeStep(t.Context(), w, p) })
	next, _ := loop(graph, []float64{0, 0, 0, 1, 0, 0, 0, 0}, 3)
	assert.InDelta(t, 1, floats.Sum(next), 1e-7)
}

func TestStepErrors(t *testing.T) {
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	var open langevin.Walls
	for want, err := range map[string]error{
		"canceled":              writeStep(cancelled, io.Discard, problem(free(1, 1, open), 0, 1, 8, 0.01)),
		"drift is too strong":   writeStep(t.Context(), io.Discard, problem(free(100, 1e-4, open), 0, 10, 100, 0.01)),
		"diffusion is 0":        writeStep(t.Context(), io.Discard, problem(free(1, 0, open), 0, 1, 8, 0.01)),
		"over 200000 cells":     writeStep(t.Context(), io.Discard, problem(free(0, 1e-12, open), 0, 1, 1_000_000, 0.01)),
		"lies beyond the walls": writeStep(t.Context(), io.Discard, problem(free(1, 1, langevin.Box(2, 3)), 0, 1, 8, 0.01)),
	} {
		assert.ErrorContains(t, err, want)
	}
}
