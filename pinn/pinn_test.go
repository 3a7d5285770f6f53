package pinn_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"iter"
	"math"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"

	"github.com/driftwell-sci/driftwell/fokkerplanck"
	"github.com/driftwell-sci/driftwell/histogram"
	"github.com/driftwell-sci/driftwell/langevin"
	"github.com/driftwell-sci/driftwell/nn"
	"github.com/driftwell-sci/driftwell/pinn"
	"github.com/driftwell-sci/driftwell/rollout"
)

func free(v, d float64) langevin.System {
	return langevin.System{Drift: langevin.Constant(v), Diffusion: langevin.Constant(d)}
}

// run is ten units of time in a thousand frames, of which a rollout starts at the 250th.
var run = langevin.Settings{Particles: 10_000, Steps: 1000, Dt: 0.01, Seed: 1}

const seedFrame = 250

func reference(t *testing.T, system langevin.System, grid histogram.Grid, times []float64) []histogram.Density {
	t.Helper()
	solver, err := fokkerplanck.NewSolver(system, grid, fokkerplanck.Settings{})
	require.NoError(t, err)
	frames, err := solver.Reference(t.Context(), times)
	require.NoError(t, err)
	return frames
}

func score(t *testing.T, frames iter.Seq2[histogram.Density, error], want []histogram.Density) rollout.Scores {
	t.Helper()
	got, err := rollout.Collect(frames)
	require.NoError(t, err)
	scores, err := rollout.Compare(got, want)
	require.NoError(t, err)
	return scores
}

// reload passes a model through its file.
func reload[M interface{ Save(io.Writer) error }](t *testing.T, model M, load func(io.Reader) (M, error)) M {
	t.Helper()
	var file bytes.Buffer
	require.NoError(t, model.Save(&file))
	_, err := load(bytes.NewReader(file.Bytes()[:file.Len()-1]))
	require.ErrorContains(t, err, "truncated")
	loaded, err := load(&file)
	require.NoError(t, err)
	return loaded
}

func TestSplit(t *testing.T) {
	items := nn.Range(5, 105)
	first, second := pinn.Split(items, 0.9, 1)
	assert.Len(t, first, 90)
	assert.True(t, slices.IsSorted(first) && slices.IsSorted(second))
	assert.ElementsMatch(t, items, slices.Concat(first, second))
	_, other := pinn.Split(items, 0.9, 2)
	assert.NotEqual(t, second, other)
	first, second = pinn.Split(items[:2], 0.99, 1)
	assert.Equal(t, []int{1, 1}, []int{len(first), len(second)})
}

func TestPredictor(t *testing.T) {
	// The density leaves this grid, and the first frame, which is unlike all others, is held out.
	system, grid, times := free(-1.5, 0.3), histogram.Grid{Min: -14, Max: 4, Cells: 80}, run.Times(0)
	counts, err := langevin.Histograms(t.Context(), system, run, grid)
	require.NoError(t, err)
	want := reference(t, system, grid, times)
	training, test := pinn.Split(nn.Range(2, len(times)), 0.9, 1)
	problem := pinn.PredictorProblem{Times: times[1:]}
	for _, k := range training {
		problem.Histograms, problem.Targets = append(problem.Histograms, counts[k].Density(times[k])), append(problem.Targets, want[k])
	}
	predictor, err := pinn.TrainPredictor(t.Context(), problem, pinn.NetworkSettings{})
	require.NoError(t, err)
	predictor = reload(t, predictor, pinn.LoadPredictor)

	var mean float64
	for _, k := range append(test, 1) {
		got, err := predictor.Predict(counts[k].Density(times[k]))
		require.NoError(t, err)
		mean += histogram.L1(want[k], got) / float64(len(test)+1)
	}
	assert.Less(t, mean, 0.002)

	// A histogram from another time contradicts the network, and wins.
	stranger := counts[100].Density(times[600])
	got, err := predictor.Predict(stranger)
	require.NoError(t, err)
	assert.Less(t, histogram.L1(stranger, got), 0.01)

	_, err = predictor.Predict(counts[100].Density(11))
	require.ErrorContains(t, err, "holds from t = 0.01 to 10")
	_, err = predictor.Predict(histogram.NewDensity(histogram.Grid{Max: 1, Cells: 80}, 1))
	require.ErrorContains(t, err, "but the model has 80 cells on [-14, 4]")
}

func TestDenseUnderTeacherForcing(t *testing.T) {
	system, grid := free(0.7, 0.5), histogram.Grid{Min: -8, Max: 14, Cells: 70}
	want := reference(t, system, grid, run.Times(0))
	training, test := pinn.Split(nn.Range(1, len(want)-1), 0.9, 1)
	for _, weight := range []float64{0, 0.1} {
		problem := pinn.PropagatorProblem{Frames: want, Starts: training, Weight: weight, Drift: system.Drift, Diffusion: system.Diffusion}
		dense, err := pinn.TrainDense(t.Context(), problem, pinn.NetworkSettings{})
		require.NoError(t, err)
		dense = reload(t, dense, pinn.LoadDense)

		var heldOut rollout.Scores
		for _, k := range test {
			if k >= seedFrame {
				heldOut = append(heldOut, score(t, rollout.TeacherForced(t.Context(), dense, want[k:k+2]), want)...)
			}
		}
		assert.Less(t, heldOut.MeanL1(), 1e-4, "λ = %v", weight)

		_, err = dense.Step(want[500], 0.2)
		require.ErrorContains(t, err, "steps from 0 to 0.15")
		_, err = dense.Step(want[1000], 0.01)
		require.ErrorContains(t, err, "holds from t = 0 to 10")
	}
}

func trainMarkov(t *testing.T, problem pinn.PropagatorProblem) *pinn.Markov {
	t.Helper()
	markov, err := pinn.TrainMarkov(t.Context(), problem, pinn.FitSettings{})
	require.NoError(t, err)
	return reload(t, markov, pinn.LoadMarkov)
}

func TestMarkovClosesTheLoopWithoutSeeingTheLaw(t *testing.T) {
	walled, distant := free(1, 1), free(1e-7, 1e-14)
	walled.Walls, distant.Start.X = langevin.Box(-3.03, 4), 10
	for name, c := range map[string]struct {
		system langevin.System
		grid   histogram.Grid
	}{
		"standard":              {free(1, 1), histogram.Grid{Min: -25, Max: 50, Cells: 600}},
		"four cells wide":       {free(-1, 0.1), histogram.Grid{Min: -16, Max: 4, Cells: 114}},
		"a tail cut off":        {free(1, 1), histogram.Grid{Max: 12, Cells: 100}},
		"walls inside cells":    {walled, histogram.Grid{Min: -5, Max: 5, Cells: 80}},
		"SI units, far from 0":  {distant, histogram.Grid{Min: 10 - 2e-6, Max: 10 + 4e-6, Cells: 200}},
		"into unvisited ground": {langevin.System{Drift: langevin.Polynomial{2, -0.1}, Diffusion: langevin.Constant(0.5)}, histogram.Grid{Min: -6, Max: 24, Cells: 150}},
	} {
		t.Run(name, func(t *testing.T) {
			times := run.Times(0)
			want := reference(t, c.system, c.grid, times)
			markov := trainMarkov(t, pinn.PropagatorProblem{Frames: want[:seedFrame+1], Walls: c.system.Walls})
			assert.Less(t, score(t, rollout.ClosedLoop(t.Context(), markov, want[seedFrame], times[seedFrame:]), want).WorstL1(), 1e-3)
		})
	}
}

func TestMarkovForecastsAnUnseenStart(t *testing.T) {
	grid := histogram.Grid{Min: -25, Max: 50, Cells: 600}
	humps := func(t float64) histogram.Density {
		d := fokkerplanck.Gaussian{T: t, Mean: -15 + t, Std: math.Sqrt(0.25 + 2*t)}.Density(grid)
		floats.Scale(0.3, d.Values)
		floats.AddScaled(d.Values, 0.7, fokkerplanck.Gaussian{Mean: 30 + t, Std: math.Sqrt(4 + 2*t)}.Density(grid).Values)
		return d
	}
	markov := trainMarkov(t, pinn.PropagatorProblem{Frames: reference(t, free(1, 1), grid, run.Times(0)[:seedFrame+1])})
	want := []histogram.Density{humps(0.003), humps(1), humps(15)}
	assert.Less(t, score(t, rollout.ClosedLoop(t.Context(), markov, humps(0), []float64{0.003, 1, 15}), want).WorstL1(), 1e-3)
}

func TestMarkovLearnsADoubleWell(t *testing.T) {
	system := langevin.System{
		Drift:     langevin.Polynomial{0, 1, 0, -1},
		Diffusion: langevin.Func(func(x float64) float64 { return 0.5 + 0.25*math.Sin(2*x) }),
		Start:     langevin.Start{X: 0.5, Std: 0.3}, Walls: langevin.Box(-1.75, 1.75),
	}
	times := run.Times(0)[:400]
	want := reference(t, system, histogram.Grid{Min: -1.75, Max: 1.75, Cells: 56}, times)
	markov := trainMarkov(t, pinn.PropagatorProblem{Frames: want[:100], Walls: system.Walls, Gap: 2})
	assert.Less(t, score(t, rollout.ClosedLoop(t.Context(), markov, want[99], times[100:]), want).WorstL1(), 1e-3)

	assert.InDelta(t, 5e-4, markov.TrainingError(), 4.99e-4)

	x := []float64{-1, -0.5, 0, 0.5, 1}
	fields := func(s langevin.System) []float64 {
		values := make([]float64, 2*len(x))
		require.NoError(t, s.Law(1).Eval(values[:len(x)], values[len(x):], x, 0))
		return values
	}
	assert.InDeltaSlice(t, fields(system), fields(markov.System()), 0.01)
}

func TestMarkovClosesTheLoopOverSeveralWells(t *testing.T) {
	if testing.Short() {
		t.Skip("takes long without vector kernels")
	}
	system := langevin.System{
		Drift:     langevin.Func(func(x float64) float64 { return 2*math.Sin(3*x) - 0.2*x }),
		Diffusion: langevin.Func(func(x float64) float64 { return 0.6 + 0.3*math.Cos(x) }),
		Start:     langevin.Start{X: 0.5}, Walls: langevin.Box(-4, 4),
	}
	times := run.Times(0)
	want := reference(t, system, histogram.Grid{Min: -4, Max: 4, Cells: 300}, times)
	markov := trainMarkov(t, pinn.PropagatorProblem{Frames: want[:seedFrame+1], Walls: system.Walls})
	assert.Less(t, score(t, rollout.ClosedLoop(t.Context(), markov, want[seedFrame], times[seedFrame:]), want).WorstL1(), 0.005)
}

func TestMarkovKeepsASimpleLawWhenTheGridIsAtFault(t *testing.T) {
	entering := free(5, 1)
	entering.Start.X = -30
	for name, frames := range map[string][]histogram.Density{
		"frames under a cell wide": reference(t, free(1, 1), histogram.Grid{Min: -25, Max: 50, Cells: 150}, run.Times(0)[:13]),
		"a start off the grid":     reference(t, entering, histogram.Grid{Min: -25, Max: 50, Cells: 300}, run.Times(0)[:seedFrame]),
	} {
		_, constant := langevin.ConstantValue(trainMarkov(t, pinn.PropagatorProblem{Frames: frames}).System().Drift)
		assert.True(t, constant, name)
	}
}

func TestASteadyDensityIsRefused(t *testing.T) {
	trap := langevin.System{Drift: langevin.Polynomial{0, -1}, Diffusion: langevin.Constant(1), Start: langevin.Start{Std: 1}}
	frames := reference(t, trap, histogram.Grid{Min: -6, Max: 6, Cells: 60}, run.Times(0)[:20])
	_, err := pinn.TrainMarkov(t.Context(), pinn.PropagatorProblem{Frames: frames}, pinn.FitSettings{})
	assert.ErrorContains(t, err, "a steady density")
}

func TestTheResidualPullsTheLawItsWay(t *testing.T) {
	// The frames say v = 1 and the residual says 2. Both terms have the same norm, so v = (1 + 2λ)/(1 + λ).
	frames := reference(t, free(1, 1), histogram.Grid{Min: -12, Max: 16, Cells: 140}, run.Times(0)[200:seedFrame])
	for _, weight := range []float64{0, 0.25, 3} {
		problem := pinn.PropagatorProblem{Frames: frames, Gap: 1, Weight: weight, Drift: langevin.Constant(2), Diffusion: langevin.Constant(1)}
		v := make([]float64, 1)
		trainMarkov(t, problem).System().Drift.Eval(v, []float64{2}, 0)
		assert.InDelta(t, (1+2*weight)/(1+weight), v[0], 0.01)
	}
}

func TestTrainingDoesNotDependOnWorkers(t *testing.T) {
	system := free(1, 1)
	frames := reference(t, system, histogram.Grid{Min: -6, Max: 8, Cells: 150}, run.Times(0)[1:100])
	problem := pinn.PropagatorProblem{Frames: frames, Weight: 0.1, Drift: system.Drift, Diffusion: system.Diffusion}
	var files [2]bytes.Buffer
	for i, workers := range []int{1, 5} {
		dense, err := pinn.TrainDense(t.Context(), problem, pinn.NetworkSettings{Dropout: 0.1, Training: nn.Settings{Epochs: 4, Workers: workers}})
		require.NoError(t, err)
		markov, err := pinn.TrainMarkov(t.Context(), problem, pinn.FitSettings{Workers: workers})
		require.NoError(t, err)
		require.NoError(t, errors.Join(dense.Save(&files[i]), markov.Save(&files[i])))
	}
	assert.True(t, bytes.Equal(files[0].Bytes(), files[1].Bytes()))
}

func TestBadProblemsAreRefused(t *testing.T) {
	frames := reference(t, free(1, 1), histogram.Grid{Min: -6, Max: 8, Cells: 40}, []float64{1, 1.1, 1.2})
	heavy := frames[2].Clone()
	floats.Scale(2, heavy.Values)
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for want, problem := range map[string]pinn.PropagatorProblem{
		"no frames":           {},
		"and a later one":     {Frames: frames[:1]},
		"out of order":        {Frames: []histogram.Density{frames[1], frames[0]}},
		"above 1":             {Frames: []histogram.Density{frames[1], heavy}},
		"Gap":                 {Frames: frames, Gap: -1},
		"Weight":              {Frames: frames, Weight: math.NaN()},
		"law of the residual": {Frames: frames, Weight: 1},
		"start 3":             {Frames: frames, Starts: []int{3}},
		"canceled":            {Frames: frames},
	} {
		_, err := pinn.TrainMarkov(cancelled, problem, pinn.FitSettings{})
		assert.ErrorContains(t, err, want)
		_, err = pinn.TrainDense(cancelled, problem, pinn.NetworkSettings{})
		assert.ErrorContains(t, err, want)
	}
	for want, problem := range map[string]pinn.PredictorProblem{
		"3 histograms for 2": {Histograms: frames, Targets: frames[:2]},
		"but its target":     {Histograms: frames[1:], Targets: frames[:2]},
		"after the Origin":   {Histograms: frames, Targets: frames, Origin: 1},
	} {
		_, err := pinn.TrainPredictor(t.Context(), problem, pinn.NetworkSettings{})
		assert.ErrorContains(t, err, want)
	}
}

// The files were trained on v = D = 1 from t = 2 to 3. What a release wrote, every later one must read.
func TestVersionOneFilesOpen(t *testing.T) {
	open := func(name string) io.Reader {
		file, err := os.ReadFile("testdata/version1-" + name + ".model")
		require.NoError(t, err)
		return bytes.NewReader(file)
	}
	want := reference(t, free(1, 1), histogram.Grid{Min: -8, Max: 12, Cells: 30}, []float64{2.5, 2.6})

	predictor, err := pinn.LoadPredictor(open("predictor"))
	require.NoError(t, err)
	noisy := want[0].Clone()
	noisy.Values[15] -= 0.01
	noisy.Values[16] += 0.01
	got, err := predictor.Predict(noisy)
	require.NoError(t, err)
	assert.Less(t, histogram.L1(want[0], got), 1e-3)

	dense, err := pinn.LoadDense(open("dense"))
	require.NoError(t, err)
	markov, err := pinn.LoadMarkov(open("markov"))
	require.NoError(t, err)
	for _, p := range []rollout.Propagator{dense, markov} {
		assert.Less(t, score(t, rollout.TeacherForced(t.Context(), p, want), want).WorstL1(), 1e-3)
	}
	_, err = pinn.LoadMarkov(open("dense"))
	assert.ErrorContains(t, err, "holds a dense model, not a markov model")
}
