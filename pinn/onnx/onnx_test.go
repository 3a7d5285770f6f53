package onnx

import (
	"bytes"
	"io"
	"math"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"

	"github.com/driftwell-sci/driftwell/fokkerplanck"
	"github.com/driftwell-sci/driftwell/histogram"
	"github.com/driftwell-sci/driftwell/internal/fulldisk"
	"github.com/driftwell-sci/driftwell/internal/onnxgraph"
	"github.com/driftwell-sci/driftwell/internal/onnxread"
	"github.com/driftwell-sci/driftwell/internal/onnxtest"
	"github.com/driftwell-sci/driftwell/langevin"
	"github.com/driftwell-sci/driftwell/pinn"
)

// storedGrid is that of the stored models, which hold from t = 2 to 3 for v = D = 1.
var storedGrid = histogram.Grid{Min: -8, Max: 12, Cells: 30}

func stored[M *pinn.Predictor | *pinn.Dense | *pinn.Markov | *pinn.Solution](t *testing.T, kind string, load func(io.Reader) (M, error)) M {
	t.Helper()
	file, err := os.ReadFile("../testdata/version1-" + kind + ".model")
	require.NoError(t, err)
	model, err := load(bytes.NewReader(file))
	require.NoError(t, err)
	return model
}

// gaussian has values that float32 holds, so that a graph and its model get the same input.
func gaussian(grid histogram.Grid, t, mean, std float64) histogram.Density {
	d := fokkerplanck.Gaussian{T: t, Mean: mean, Std: std}.Density(grid)
	for i, value := range d.Values {
		d.Values[i] = float64(float32(value))
	}
	return d
}

func l1(grid histogram.Grid, a, b []float64) float64 { return floats.Distance(a, b, 1) * grid.Width() }

func assertPorts(t *testing.T, graph onnxtest.Graph, element onnxgraph.Type, names []string, widths ...int) {
	t.Helper()
	var want []onnxread.Port
	for i, name := range names {
		want = append(want, onnxtest.Port(name, element, widths[i]))
	}
	assert.Equal(t, want, slices.Concat(graph.Inputs, graph.Outputs))
}

func TestPredictorAndDenseGraphs(t *testing.T) {
	predictor, dense := stored(t, "predictor", pinn.LoadPredictor), stored(t, "dense", pinn.LoadDense)
	predict := onnxtest.Load(t, func(w io.Writer) error { return WritePredictor(w, predictor) })
	step := onnxtest.Load(t, func(w io.Writer) error { return WriteDense(w, dense) })
	assertPorts(t, predict, onnxgraph.Float32, []string{"histogram", "t", "density"}, 30, 1, 30)
	assertPorts(t, step, onnxgraph.Float32, []string{"density", "dt", "next"}, 30, 1, 30)

	var densities, times, steps, predicted, stepped []float64
	for i, d := range []histogram.Density{
		gaussian(storedGrid, 2, 2, 2),
		gaussian(storedGrid, 2.5, 2.5, math.Sqrt(5)),
		gaussian(storedGrid, 2.5, -3, 0.1), // it contradicts the network, and has empty cells
		gaussian(storedGrid, 2.75, 11, 2),  // much of it is outside
		histogram.NewDensity(storedGrid, 2.25),
	} {
		dt := float64(i) / 32
		smooth, err := predictor.Predict(d)
		require.NoError(t, err)
		next, err := dense.Step(d, dt)
		require.NoError(t, err)
		densities, times, steps = append(densities, d.Values...), append(times, d.T), append(steps, dt)
		predicted, stepped = append(predicted, smooth.Values...), append(stepped, next.Values...)
	}
	assert.Less(t, l1(storedGrid, predicted, predict.Run(densities, times)[0]), 1e-5)
	assert.Less(t, l1(storedGrid, stepped, step.Run(densities, steps)[0]), 1e-5)
	assert.Equal(t, predict.Run(densities[:30], []float64{2}), predict.Run(densities[:30], []float64{-1}))
}

func TestSolutionGraphs(t *testing.T) {
	train := func(v, d, x float64, walls langevin.Walls, until float64) *pinn.Solution {
		system := langevin.System{Drift: langevin.Constant(v), Diffusion: langevin.Constant(d), Start: langevin.Start{X: x, T: 2}, Walls: walls}
		solution, err := pinn.TrainSolution(t.Context(), system, until, pinn.SolutionSettings{Tolerance: 1e-3, Widths: []int{6, 6}})
		require.NoError(t, err)
		return solution
	}
	for name, c := range map[string]struct {
		solution  *pinn.Solution
		low, high float64
	}{
		"absorbing walls": {stored(t, "solution", pinn.LoadSolution), -0.5, 1.5},
		"all absorbed":    {train(0, 1, 0.5, langevin.Interval(0, 1), 10), -0.5, 1.5},
		"round a ring":    {train(-1, 0.1, 0, langevin.Ring(0, 2), 3), -1, 3},
		"SI units":        {train(1e-7, 1e-14, 0, langevin.Walls{}, 3), -1e-6, 1e-6},
		"a far origin":    {train(1, 1, 1e8, langevin.Walls{}, 3), 1e8 - 10, 1e8 + 10},
	} {
		t.Run(name, func(t *testing.T) {
			graph := onnxtest.Load(t, func(w io.Writer) error { return WriteSolution(w, c.solution) })
			assertPorts(t, graph, onnxgraph.Float64, []string{"points", "density"}, 2, 1)
			first, last := c.solution.Times()
			x := histogram.Grid{Min: c.low, Max: c.high, Cells: 40}.Edges()
			var points, want []float64
			for _, share := range []float64{1, 0, 0.6, 0.001, 0.03, 0.2} {
				when := first + share*(last-first)
				values, err := c.solution.At(x, when)
				require.NoError(t, err)
				for i, position := range x {
					points, want = append(points, position, when), append(want, values[i])
				}
			}
			for i, got := range graph.Run(points)[0] {
				assert.InDelta(t, want[i], got, 1e-10*want[i], "at %v", points[2*i:2*i+2])
			}
		})
	}
}

func TestAFailedWriteIsAnError(t *testing.T) {
	dense := stored(t, "dense", pinn.LoadDense)
	fulldisk.Check(t, func(w io.Writer) error { return WriteDense(w, dense) })
}
