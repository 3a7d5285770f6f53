package langevin_test

import (
	"context"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/stat"
	"pgregory.net/rapid"

	"github.com/driftwell-sci/driftwell/histogram"
	"github.com/driftwell-sci/driftwell/internal/proptest"
	"github.com/driftwell-sci/driftwell/langevin"
)

func free(v, d float64) langevin.System {
	return langevin.System{Drift: langevin.Constant(v), Diffusion: langevin.Constant(d)}
}

var well = langevin.System{Drift: langevin.Polynomial{0, 1, 0, -1}, Diffusion: langevin.Constant(0.5)}

func frames(t require.TestingT, system langevin.System, settings langevin.Settings) []langevin.Frame {
	var all []langevin.Frame
	for frame, err := range langevin.Frames(context.Background(), system, settings) {
		require.NoError(t, err)
		frame.X = slices.Clone(frame.X)
		all = append(all, frame)
	}
	return all
}

func final(t require.TestingT, system langevin.System, settings langevin.Settings) []float64 {
	settings.SaveEvery = settings.Steps
	return frames(t, system, settings)[1].X
}

// assertMean checks the mean of f(x) to four standard errors.
func assertMean(t *testing.T, want float64, x []float64, f func(float64) float64) {
	t.Helper()
	values := make([]float64, len(x))
	for i := range x {
		values[i] = f(x[i])
	}
	mean, std := stat.MeanStdDev(values, nil)
	assert.InDelta(t, want, mean, 4*std/math.Sqrt(float64(len(x))))
}

func TestMeanAndVariance(t *testing.T) {
	for name, c := range map[string]struct {
		system    langevin.System
		steps     int
		dt        float64
		mean, std float64
	}{
		"constant":       {free(-1.5, 0.3), 200, 0.01, -3, math.Sqrt(1.2)},
		"Gaussian start": {langevin.System{Drift: langevin.Constant(1), Diffusion: langevin.Constant(1), Start: langevin.Start{X: 2, Std: 3}}, 8, 1, 10, 5},
		"SI units":       {free(1e-7, 1e-13), 50, 0.01, 5e-8, math.Sqrt(1e-13)},
		"far origin":     {langevin.System{Drift: langevin.Constant(1), Diffusion: langevin.Constant(1), Start: langevin.Start{X: 1e8}}, 50, 0.01, 1e8 + 0.5, 1},
		// From patrickbwarren/python3-adaptive-BD.
		"Ornstein-Uhlenbeck": {langevin.System{Drift: langevin.Polynomial{0, -0.1}, Diffusion: langevin.Constant(1), Start: langevin.Start{X: 25}}, 2000, 0.01, 3.3834, 3.1332},
		"drift of t from 2":  {langevin.System{Drift: langevin.TimeFunc(func(_, t float64) float64 { return t }), Diffusion: langevin.Constant(0.5), Start: langevin.Start{T: 2}}, 100, 0.001, 0.205, math.Sqrt(0.1)},
	} {
		t.Run(name, func(t *testing.T) {
			x := final(t, c.system, langevin.Settings{Particles: 50_000, Steps: c.steps, Dt: c.dt, Seed: 1})
			assertMean(t, 0, x, func(x float64) float64 { return x - c.mean })
			assertMean(t, c.std*c.std, x, func(x float64) float64 { return (x - c.mean) * (x - c.mean) })
		})
	}
}

func TestEquilibria(t *testing.T) {
	settings := langevin.Settings{Particles: 10_000, Steps: 20_000, Dt: 4e-4, Seed: 2}
	boltzmann := func(power float64) float64 {
		return quad.Fixed(func(x float64) float64 { return math.Pow(x, power) * math.Exp(x*x-x*x*x*x/2) }, -4, 4, 100, nil, 0)
	}
	assertMean(t, boltzmann(2)/boltzmann(0), final(t, well, settings), func(x float64) float64 { return x * x })
}

func TestFramesIncludeTheFirstAndLastStep(t *testing.T) {
	got := frames(t, free(1, 0), langevin.Settings{Particles: 1, Steps: 3, Dt: 0.1})
	require.Len(t, got, 4)
	for k, want := range []float64{0, 0.1, 0.2, 0.3} {
		assert.InDelta(t, want, got[k].T, 0)
		assert.InDelta(t, want, got[k].X[0], 1e-16)
	}
	var steps []int
	for _, frame := range frames(t, free(1, 0), langevin.Settings{Particles: 1, Steps: 25, SaveEvery: 10, Dt: 0.3}) {
		steps = append(steps, frame.Step)
	}
	assert.Equal(t, []int{0, 10, 20, 25}, steps)
}

func TestReflection(t *testing.T) {
	for landing, want := range map[float64]float64{2.3: 0.3, -1.2: 0.8, 1.25: 0.75, -0.25: 0.25, 41.5: 0.5, -7.1: 0.9, 1: 1} {
		system := free(landing, 0)
		system.Walls = langevin.Box(0, 1)
		assert.InDelta(t, want, final(t, system, langevin.Settings{Particles: 1, Steps: 1, Dt: 1})[0], 1e-14, "from %v", landing)
	}
	// A reflected Brownian motion is the absolute value of a free one.
	system := free(0, 0.5)
	system.Walls.Left.Kind = langevin.Reflecting
	assertMean(t, math.Sqrt(2/math.Pi), final(t, system, langevin.Settings{Particles: 50_000, Steps: 10, Dt: 0.1}), func(x float64) float64 { return x })
}

func TestAPathDependsOnSeedStreamAndIndexAlone(t *testing.T) {
	walled := well
	walled.Walls, walled.Start.Std, walled.Diffusion = langevin.Box(-0.1, 0.2), 0.1, langevin.Polynomial{1, 1}
	for _, system := range []langevin.System{well, walled} {
		base := langevin.Settings{Particles: 5000, Steps: 130, Dt: 0.01, Seed: 3, Stream: 4, Workers: 1}
		want := final(t, system, base)
		assert.Len(t, slices.Compact(slices.Sorted(slices.Values(want))), len(want), "all paths differ")
		proptest.Check(t, func(t *rapid.T) {
			s := base
			s.Particles, s.Workers = rapid.IntRange(1, base.Particles).Draw(t, "particles"), rapid.SampledFrom([]int{1, 3, 16}).Draw(t, "workers")
			s.SaveEvery = rapid.IntRange(0, 200).Draw(t, "saveEvery")
			got := frames(t, system, s)
			require.True(t, slices.Equal(want[:s.Particles], got[len(got)-1].X))
		})
	}
}

func TestTheThreeWaysToRunAgree(t *testing.T) {
	var progress []float64
	settings := langevin.Settings{Particles: 3001, Steps: 995, SaveEvery: 10, Dt: 0.01, Seed: 5, Workers: 3}
	settings.Progress = func(fraction float64) { progress = append(progress, fraction) }
	grid := histogram.Grid{Min: -1, Max: 1.5, Cells: 37}
	counts, err := langevin.Histograms(t.Context(), well, settings, grid)
	require.NoError(t, err)
	assert.True(t, slices.IsSorted(progress))
	assert.InDelta(t, 1, progress[len(progress)-1], 0)

	doubles, singles := make([]float64, settings.Frames()*settings.Particles), make([]float32, settings.Frames()*settings.Particles)
	require.NoError(t, langevin.Record(t.Context(), doubles, well, settings))
	require.NoError(t, langevin.Record(t.Context(), singles, well, settings))
	for k, frame := range frames(t, well, settings) {
		require.Equal(t, frame.X, doubles[k*settings.Particles:][:settings.Particles])
		require.InDelta(t, float32(frame.X[3000]), singles[k*settings.Particles+3000], 0)
		want, err := histogram.Bin(t.Context(), grid, [][]float64{frame.X}, 1)
		require.NoError(t, err)
		require.Equal(t, want[0], counts[k])
	}
}

func TestAFunctionGivesThePathsOfItsPolynomial(t *testing.T) {
	settings := langevin.Settings{Particles: 100, Steps: 100, Dt: 0.01}
	general := langevin.System{Drift: langevin.Func(func(x float64) float64 { return x - x*x*x }), Diffusion: langevin.Func(func(float64) float64 { return 0.5 })}
	assert.InDeltaSlice(t, final(t, well, settings), final(t, general, settings), 1e-13)
}

func TestSteppingDoesNotAllocate(t *testing.T) {
	allocations := func(steps int) float64 {
		settings := langevin.Settings{Particles: 100, Steps: steps, Dt: 0.01, Workers: 1}
		dst := make([]float32, settings.Frames()*settings.Particles)
		return testing.AllocsPerRun(3, func() { require.NoError(t, langevin.Record(t.Context(), dst, well, settings)) })
	}
	assert.InDelta(t, allocations(10), allocations(1000), 0)
}

func TestFailuresNameTheirCause(t *testing.T) {
	type change = func(*langevin.System, *langevin.Settings)
	for want, spoil := range map[string]change{
		"Particles must":               func(_ *langevin.System, s *langevin.Settings) { s.Particles = 0 },
		"Steps must":                   func(_ *langevin.System, s *langevin.Settings) { s.Steps = -1 },
		"SaveEvery must":               func(_ *langevin.System, s *langevin.Settings) { s.SaveEvery = -1 },
		"Dt must":                      func(_ *langevin.System, s *langevin.Settings) { s.Dt = math.NaN() },
		"over the limit of 1e+16":      func(_ *langevin.System, s *langevin.Settings) { s.Steps, s.Particles = 1e9, 1e9 },
		"for whole frames":             func(_ *langevin.System, s *langevin.Settings) { s.Particles = 1e9 },
		"needs both":                   func(s *langevin.System, _ *langevin.Settings) { s.Drift = nil },
		"drift must be finite":         func(s *langevin.System, _ *langevin.Settings) { s.Drift = langevin.Polynomial{1, math.NaN()} },
		"diffusion must be at least 0": func(s *langevin.System, _ *langevin.Settings) { s.Diffusion = langevin.Constant(-1) },
		"start must be finite":         func(s *langevin.System, _ *langevin.Settings) { s.Start.Std = -1 },
		"outside the walls":            func(s *langevin.System, _ *langevin.Settings) { s.Walls = langevin.Box(1, 2) },
		"must be below":                func(s *langevin.System, _ *langevin.Settings) { s.Walls = langevin.Box(1, -1) },
		"has no Kind":                  func(s *langevin.System, _ *langevin.Settings) { s.Walls.Right.At = 3 },
		"blew up":                      func(s *langevin.System, _ *langevin.Settings) { s.Start.X = 100 },
		"diffusion is -1 at x = 2, t = 0": func(s *langevin.System, _ *langevin.Settings) {
			s.Diffusion, s.Start.X = langevin.Polynomial{1, -1}, 2
		},
		"drift is NaN at x = -1": func(s *langevin.System, _ *langevin.Settings) { s.Drift, s.Start.X = langevin.Func(math.Sqrt), -1 },
	} {
		system, settings := well, langevin.Settings{Particles: 10, Steps: 100, Dt: 0.01}
		spoil(&system, &settings)
		var last error
		for frame, err := range langevin.Frames(t.Context(), system, settings) {
			last = err
			assert.False(t, slices.ContainsFunc(frame.X, math.IsNaN))
		}
		assert.ErrorContains(t, last, want)
	}

	short := langevin.Settings{Particles: 1, Steps: 1, Dt: 1}
	assert.ErrorContains(t, langevin.Record(t.Context(), make([]float32, 2), free(1e50, 0), short), "blew up (x = 1e+50)")
	assert.Panics(t, func() { _ = langevin.Record(t.Context(), make([]float32, 3), well, short) })
	_, err := langevin.Histograms(t.Context(), well, langevin.Settings{Particles: 1, Steps: 1e9, Dt: 1}, histogram.Grid{Max: 1, Cells: 9})
	assert.ErrorContains(t, err, "over the limit")
}

func TestCancellationStopsWithinAFrame(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	endless := langevin.Settings{Particles: 1000, Steps: 1e9, SaveEvery: 1e9, Dt: 1e-3, Progress: func(float64) { cancel() }}
	_, err := langevin.Histograms(ctx, well, endless, histogram.Grid{Max: 1, Cells: 1})
	assert.ErrorIs(t, err, context.Canceled)
}

func TestRecordTracksHoldsTheFrames(t *testing.T) {
	settings := langevin.Settings{Particles: 700, Steps: 25, SaveEvery: 10, Dt: 0.01, Seed: 3}
	tracks, err := langevin.RecordTracks(t.Context(), well, settings)
	require.NoError(t, err)
	for k, frame := range frames(t, well, settings) {
		for i, x := range frame.X {
			require.Equal(t, []float64{frame.T, x}, []float64{tracks[i].T[k], tracks[i].X[k]})
		}
	}
}
