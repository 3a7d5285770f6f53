package pinn_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"

	"github.com/driftwell-sci/driftwell/fokkerplanck"
	"github.com/driftwell-sci/driftwell/histogram"
	"github.com/driftwell-sci/driftwell/langevin"
	"github.com/driftwell-sci/driftwell/pinn"
)

var (
	doubleWell = langevin.System{
		Drift: langevin.Polynomial{0, 1, 0, -1}, Diffusion: langevin.Func(func(x float64) float64 { return 0.5 + 0.25*math.Sin(2*x) }), Start: langevin.Start{Std: 0.7},
	}
	trap = langevin.System{Drift: langevin.Polynomial{0, -2}, Diffusion: langevin.Constant(1), Start: langevin.Start{Std: math.Sqrt(0.5)}}
)

// A recording says how a system is filmed, in steps of tick.
type recording struct {
	tracks, frames, ticks int // ticks from frame to frame
	exposed               int // of those
	noise, missing        float64
	seed                  uint64
}

const tick = 0.002

func (r recording) film(t *testing.T, system langevin.System) langevin.Tracks {
	t.Helper()
	tracks, sums, random := make(langevin.Tracks, r.tracks), make([]float64, r.tracks), rand.New(rand.NewPCG(r.seed, 7))
	exposed := max(r.exposed, 1)
	for frame, err := range langevin.Frames(t.Context(), system, langevin.Settings{Particles: r.tracks, Steps: r.frames*r.ticks - 1, Dt: tick, Seed: r.seed, Scheme: langevin.Weak2}) {
		require.NoError(t, err)
		for i := 0; i < r.tracks && frame.Step%r.ticks < exposed; i++ {
			if sums[i] += frame.X[i] / float64(exposed); frame.Step%r.ticks == exposed-1 {
				if random.Float64() >= r.missing {
					tracks[i].T, tracks[i].X = append(tracks[i].T, frame.T), append(tracks[i].X, sums[i]+r.noise*random.NormFloat64())
				}
				sums[i] = 0
			}
		}
	}
	return tracks
}

func learn(t *testing.T, problem pinn.TrackProblem) *pinn.Estimate {
	t.Helper()
	estimate, err := pinn.LearnTracks(t.Context(), problem, pinn.FitSettings{})
	require.NoError(t, err)
	return estimate
}

// misses returns, for the drift and the diffusion at nine positions, the errors and their standard errors.
func misses(t *testing.T, estimate *pinn.Estimate, system langevin.System, low, high float64) (errors, standard [2][]float64) {
	t.Helper()
	p, err := estimate.Profile(histogram.Grid{Min: low, Max: high, Cells: 9})
	require.NoError(t, err)
	errors = [2][]float64{make([]float64, 9), make([]float64, 9)}
	require.NoError(t, system.Law(1).Eval(errors[0], errors[1], p.X, 0))
	for i := range p.X {
		errors[0][i], errors[1][i] = p.Drift[i]-errors[0][i], p.Diffusion[i]-errors[1][i]
	}
	return errors, [2][]float64{p.DriftError, p.DiffusionError}
}

// assertLaw checks both fields to four of their standard errors, and that those are at most the given sizes.
func assertLaw(t *testing.T, estimate *pinn.Estimate, system langevin.System, low, high float64, sizes [2]float64) {
	t.Helper()
	errors, standard := misses(t, estimate, system, low, high)
	for field := range errors {
		for i, miss := range errors[field] {
			assert.Less(t, math.Abs(miss), 4*standard[field][i], "field %d at point %d", field, i)
		}
		assert.Less(t, slices.Max(standard[field]), sizes[field], "field %d", field)
	}
	assert.True(t, estimate.Verdict.Markovian, estimate.Verdict)
}

func TestTracksGiveTheLaw(t *testing.T) {
	between := func(system langevin.System, walls langevin.Walls) langevin.System {
		system.Walls, system.Start.Std = walls, 0.2
		return system
	}
	washboard := langevin.System{Drift: langevin.Func(func(x float64) float64 { return 1 - math.Sin(math.Pi*x) }), Diffusion: langevin.Constant(0.5)}
	for name, c := range map[string]struct {
		system langevin.System
		recording
		sizes [2]float64
		slow  bool
	}{
		"a double well":       {doubleWell, recording{tracks: 200, frames: 500, ticks: 10}, [2]float64{0.08, 0.015}, false},
		"a long interval":     {doubleWell, recording{tracks: 200, frames: 100, ticks: 150}, [2]float64{0.08, 0.04}, true},
		"noise and gaps":      {doubleWell, recording{tracks: 200, frames: 500, ticks: 10, noise: 0.1, missing: 0.2}, [2]float64{0.1, 0.025}, true},
		"many short tracks":   {doubleWell, recording{tracks: 10_000, frames: 4, ticks: 25}, [2]float64{0.1, 0.03}, true},
		"one long track":      {trap, recording{tracks: 1, frames: 50_000, ticks: 10}, [2]float64{0.1, 0.03}, false},
		"motion blur":         {trap, recording{tracks: 100, frames: 400, ticks: 25, exposed: 25, noise: 0.05}, [2]float64{0.1, 0.03}, false},
		"uneven intervals":    {trap, recording{tracks: 100, frames: 4000, ticks: 2, missing: 0.9}, [2]float64{0.1, 0.025}, true},
		"reflecting walls":    {between(trap, langevin.Box(-0.9, 0.9)), recording{tracks: 100, frames: 500, ticks: 5, noise: 0.05}, [2]float64{0.3, 0.03}, false},
		"absorbing walls":     {between(trap, langevin.Interval(-1.2, 1.2)), recording{tracks: 1000, frames: 200, ticks: 5}, [2]float64{0.2, 0.02}, false},
		"a washboard, a ring": {between(washboard, langevin.Ring(-1, 1)), recording{tracks: 100, frames: 500, ticks: 10}, [2]float64{0.12, 0.01}, false},
	} {
		t.Run(name, func(t *testing.T) {
			if c.slow && testing.Short() {
				t.Skip("takes long without vector kernels")
			}
			estimate := learn(t, pinn.TrackProblem{Tracks: c.film(t, c.system), Walls: c.system.Walls, Exposure: float64(c.exposed) * tick})
			assertLaw(t, estimate, c.system, -0.9, 0.9, c.sizes)
			assert.InDelta(t, c.noise, estimate.Noise, 4*estimate.NoiseError)
		})
	}
}

func TestALawWithManyRipplesHasHonestErrorBarsAndTameEnds(t *testing.T) {
	if testing.Short() {
		t.Skip("takes long without vector kernels")
	}
	rippled := doubleWell
	rippled.Drift = langevin.Func(func(x float64) float64 { return -0.5*x + 2*math.Sin(4*x) })
	estimate := learn(t, pinn.TrackProblem{Tracks: recording{tracks: 1000, frames: 1000, ticks: 25, noise: 0.07, missing: 0.1}.film(t, rippled)})
	assertLaw(t, estimate, rippled, -2.5, 2.5, [2]float64{0.2, 0.03})
	// Beyond the data, the miss stays below the ripples' own height from trough to crest.
	errors, _ := misses(t, estimate, rippled, -5, 5)
	assert.Less(t, floats.Norm(errors[0], math.Inf(1)), 4.0)
}

func TestFaultsOfSimplerEstimators(t *testing.T) {
	alternating := recording{tracks: 100, frames: 1000, ticks: 5}.film(t, free(0, 1))
	for _, track := range alternating {
		for i := range track.X {
			if i%4 > 1 { // leaves intervals of 0.01 and 0.03
				track.X[i] = math.NaN()
			}
		}
	}
	for name, tracks := range map[string]langevin.Tracks{
		"uneven sampling is not a larger D": alternating,
		"noise is not diffusion":            recording{tracks: 100, frames: 500, ticks: 5, noise: 0.1}.film(t, free(0, 1)),
		"a gap is not one step":             recording{tracks: 100, frames: 1000, ticks: 5, missing: 0.5}.film(t, free(0, 1)),
	} {
		t.Run(name, func(t *testing.T) {
			assertLaw(t, learn(t, pinn.TrackProblem{Tracks: tracks}), free(0, 1), -2, 2, [2]float64{0.15, 0.03})
		})
	}
}

func TestArtefactsOfTheRecording(t *testing.T) {
	each := func(tracks langevin.Tracks, f func(float64) float64) langevin.Tracks {
		for _, track := range tracks {
			for i, x := range track.X {
				track.X[i] = f(x)
			}
		}
		return tracks
	}
	film := recording{tracks: 100, frames: 300, ticks: 10}
	pixels := func(size float64) langevin.Tracks {
		return each(film.film(t, trap), func(x float64) float64 { return size * math.Round(x/size) })
	}
	rounded := learn(t, pinn.TrackProblem{Tracks: pixels(0.3)})
	assertLaw(t, rounded, trap, -0.9, 0.9, [2]float64{0.2, 0.06})
	assert.InEpsilon(t, 0.3/math.Sqrt(12), rounded.Noise, 0.1)

	boxed := free(0, 1)
	boxed.Walls = langevin.Box(-1, 1)
	found := learn(t, pinn.TrackProblem{Tracks: film.film(t, boxed)})
	assertLaw(t, found, boxed, -1, 1, [2]float64{0.3, 0.03})
	assert.InDelta(t, 1, found.System().Walls.Right.At, 1e-3)

	for want, tracks := range map[string]langevin.Tracks{
		"rounded to 1":        pixels(1),
		"give periodic walls": each(film.film(t, free(1, 1)), langevin.Ring(0, 2*math.Pi).Wrap),
	} {
		_, err := pinn.LearnTracks(t.Context(), pinn.TrackProblem{Tracks: tracks}, pinn.FitSettings{})
		assert.ErrorContains(t, err, want)
	}
}

func TestTheLawDoesNotDependOnUnitsOriginWorkersOrRowsOfNaN(t *testing.T) {
	tracks := recording{tracks: 50, frames: 200, ticks: 10, noise: 0.08}.film(t, doubleWell)
	profile := func(length, time, origin float64, workers int, holes bool) []float64 {
		changed := make(langevin.Tracks, len(tracks))
		for k, track := range tracks {
			for i, x := range track.X {
				changed[k].T, changed[k].X = append(changed[k].T, time*track.T[i]), append(changed[k].X, origin+length*x)
				if holes {
					changed[k].T, changed[k].X = append(changed[k].T, time*(track.T[i]+tick)), append(changed[k].X, math.NaN())
				}
			}
		}
		estimate, err := pinn.LearnTracks(t.Context(), pinn.TrackProblem{Tracks: changed}, pinn.FitSettings{Workers: workers})
		require.NoError(t, err)
		grid := histogram.Grid{Min: origin - length, Max: origin + length, Cells: 3}
		markov, err := estimate.Markov(grid)
		require.NoError(t, err)
		v, d := make([]float64, 3), make([]float64, 3)
		require.NoError(t, reload(t, markov, pinn.LoadMarkov).System().Law(length).Eval(v, d, grid.Centres(), 0))
		return []float64{v[0] * time / length, v[2] * time / length, d[0] * time / length / length, d[2] * time / length / length, estimate.Noise / length}
	}
	want := profile(1, 1, 0, 1, false)
	assert.Equal(t, want, profile(1, 1, 0, 3, true))
	assert.InDeltaSlice(t, want, profile(1e-7, 1e-3, 0, 0, false), 1e-3)
	assert.InDeltaSlice(t, want, profile(1, 1, 1e8, 0, false), 1e-3)
}

// Two standard errors should cover 95%. The points of one fit move together, so the count is that of the fits.
func TestErrorBarsCoverTheTruth(t *testing.T) {
	fits := 24
	if testing.Short() {
		fits = 4
	}
	start, grid := langevin.Start{X: 0.8}, histogram.Grid{Min: -1, Max: 1.25, Cells: 9}
	truth := doubleWell
	truth.Start = start
	want := reference(t, truth, grid, []float64{0.5})[0]
	var covered, squares [3]float64
	for seed := range uint64(fits) {
		estimate := learn(t, pinn.TrackProblem{Tracks: recording{tracks: 40, frames: 300, ticks: 25, seed: seed}.film(t, doubleWell), Noise: new(0.0)})
		errors, standard := misses(t, estimate, doubleWell, -1.35, 1.35)
		bands, err := estimate.Forecast(t.Context(), start, grid, []float64{0.5})
		require.NoError(t, err)
		for i := range 9 {
			for k, z := range []float64{errors[0][i] / standard[0][i], errors[1][i] / standard[1][i], (bands[0].Values[i] - want.Values[i]) / bands[0].Error[i]} {
				if squares[k] += z * z / float64(9*fits); math.Abs(z) < 2 {
					covered[k] += 1 / float64(9*fits)
				}
			}
		}
		if seed == 0 {
			_, beyond := misses(t, estimate, doubleWell, 2.5, 3.5)
			assert.Greater(t, slices.Min(beyond[0]), 4*slices.Min(standard[0]), "where no particle went")
			assert.Greater(t, slices.Min(beyond[1]), 4*slices.Min(standard[1]))
		}
	}
	for k := range covered {
		assert.Greater(t, covered[k], 0.95-3*math.Sqrt(0.95*0.05/float64(fits)), "quantity %d", k)
		assert.Greater(t, squares[k], 0.25, "quantity %d has bars twice too wide", k)
	}
}

func TestWhatIsNotADiffusionIsCalledSo(t *testing.T) {
	spoil := func(change func(random *rand.Rand, particle int, track langevin.Track)) langevin.Tracks {
		tracks, random := recording{tracks: 60, frames: 400, ticks: 10}.film(t, trap), rand.New(rand.NewPCG(1, 1))
		for k, track := range tracks {
			change(random, k, track)
		}
		return tracks
	}
	inertia := spoil(func(_ *rand.Rand, _ int, track langevin.Track) {
		for i := 1; i < len(track.X); i++ {
			track.X[i] = (track.X[i] + track.X[i-1]) / 2
		}
	})
	for want, tracks := range map[string]langevin.Tracks{
		"remembers": inertia,
		"wrong shape": spoil(func(_ *rand.Rand, particle int, track langevin.Track) {
			for i := range track.X {
				track.X[i] = track.X[i]*float64(1+2*(particle%2)) + 2*float64(particle%5)
			}
		}),
		"long steps follow": spoil(func(_ *rand.Rand, particle int, track langevin.Track) {
			for i := range track.X {
				track.X[i] *= 1 + 0.7*float64(particle%2)
			}
		}),
		"drifts in time": spoil(func(_ *rand.Rand, _ int, track langevin.Track) {
			for i := range track.X {
				track.X[i] += 0.7 * math.Sin(track.T[i])
			}
		}),
	} {
		estimate := learn(t, pinn.TrackProblem{Tracks: tracks})
		assert.False(t, estimate.Verdict.Markovian)
		assert.Contains(t, estimate.Verdict.String(), want)
	}
	// The estimate moves with the lag, and the error bars reach as far.
	estimate := learn(t, pinn.TrackProblem{Tracks: inertia})
	errors, standard := misses(t, estimate, trap, -0.1, 0.1)
	assert.Less(t, math.Abs(errors[1][4]), 2.5*standard[1][4])
}

func TestSnapshotsGiveTheLaw(t *testing.T) {
	system := doubleWell
	system.Start = langevin.Start{X: 0.3, Std: 0.2}
	var frames []langevin.Frame
	for k := 1; k <= 40; k++ { // a fresh ensemble in each
		settings := langevin.Settings{Particles: 5000, Steps: 3 * k, SaveEvery: 3 * k, Dt: 0.015, Stream: uint64(k), Scheme: langevin.Weak2}
		for frame, err := range langevin.Frames(t.Context(), system, settings) {
			if require.NoError(t, err); frame.Step > 0 {
				frames = append(frames, langevin.Frame{T: frame.T, X: slices.Clone(frame.X)})
			}
		}
	}
	estimate, err := pinn.LearnSnapshots(t.Context(), pinn.SnapshotProblem{Frames: frames}, pinn.FitSettings{})
	require.NoError(t, err)
	assertLaw(t, estimate, system, -0.9, 1.2, [2]float64{0.12, 0.05})

	grid := histogram.Grid{Min: -2.5, Max: 2.5, Cells: 20}
	observed, predicted, err := estimate.Compare(t.Context(), grid)
	require.NoError(t, err)
	assert.Less(t, histogram.L1(observed[len(observed)-1], predicted[len(observed)-1]), 0.08) // twice the sampling noise

	steady := slices.Repeat(frames[39:], 5)
	for k := range steady {
		steady[k].T = float64(k)
	}
	for want, frames := range map[string][]langevin.Frame{"a steady density": steady, "too little data": frames[:2], "out of order": {frames[1], frames[0]}} {
		_, err := pinn.LearnSnapshots(t.Context(), pinn.SnapshotProblem{Frames: frames}, pinn.FitSettings{})
		assert.ErrorContains(t, err, want)
	}
}

func TestAForecastFromTracks(t *testing.T) {
	tracks := recording{tracks: 5000, frames: 50, ticks: 25}.film(t, free(1, 1))
	estimate := learn(t, pinn.TrackProblem{Tracks: tracks})
	_, last := tracks.Ends()
	grid, err := estimate.Window(t.Context(), estimate.StartAt(last), 10)
	require.NoError(t, err)
	bands, err := estimate.Forecast(t.Context(), estimate.StartAt(last), grid, []float64{10})
	require.NoError(t, err)
	assert.Greater(t, bands[0].Mass(), 0.998)
	// The mean is off by 10 times the drift's error of 0.013, which costs 0.023 in L1.
	assert.Less(t, histogram.L1(fokkerplanck.Gaussian{Mean: 10, Std: math.Sqrt(20)}.Density(grid), bands[0].Density), 4*0.023)

	markov, err := estimate.Markov(grid)
	require.NoError(t, err)
	_, constant := langevin.ConstantValue(reload(t, markov, pinn.LoadMarkov).System().Diffusion)
	assert.True(t, constant)
}

func TestBadTracksAreRefused(t *testing.T) {
	series := func(n int, x func(i int) float64) langevin.Tracks {
		var track langevin.Track
		for i := range n {
			track.T, track.X = append(track.T, float64(i)), append(track.X, x(i))
		}
		return langevin.Tracks{track}
	}
	random := rand.New(rand.NewPCG(1, 1))
	for want, tracks := range map[string]langevin.Tracks{
		"too little data":      series(20, func(int) float64 { return random.Float64() }),
		"position is constant": series(500, func(int) float64 { return 3 }),
		"no random part":       series(500, func(i int) float64 { return 0.1 * float64(i) }),
		"unrelated":            series(5000, func(int) float64 { return random.NormFloat64() }),
		"out of order":         {{T: []float64{1, 1}, X: []float64{0, 0}}},
		"x = +Inf":             series(500, func(int) float64 { return math.Inf(1) }),
	} {
		_, err := pinn.LearnTracks(t.Context(), pinn.TrackProblem{Tracks: tracks}, pinn.FitSettings{})
		assert.ErrorContains(t, err, want)
	}
}
