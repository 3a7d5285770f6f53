package langevin_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/driftwell-sci/driftwell/langevin"
)

func exits(t *testing.T, system langevin.System, settings langevin.Settings) (all []langevin.Exit, tally langevin.Tally) {
	t.Helper()
	for exit, err := range langevin.Exits(t.Context(), system, settings) {
		if err != nil || exit.Particle != len(all) {
			require.FailNow(t, "bad exit", "%v, %v", exit, err)
		}
		all = append(all, exit)
		tally.Add(exit)
	}
	return all, tally
}

func between(system langevin.System, x float64, walls langevin.Walls) langevin.System {
	system.Start.X, system.Walls = x, walls
	return system
}

func TestMeanExitTimeAndSplitting(t *testing.T) {
	drifting := math.Expm1(-2*0.5) / math.Expm1(-2*2)
	graded := langevin.System{Drift: langevin.Constant(0), Diffusion: langevin.Polynomial{1, 0.5}}
	xLogX := func(d float64) float64 { return 4 * d * math.Log(d) } // its second derivative in x is 1/D
	lidded := langevin.Walls{Left: langevin.Wall{Kind: langevin.Reflecting}, Right: langevin.Wall{Kind: langevin.Absorbing, At: 1}}
	for name, c := range map[string]struct {
		system      langevin.System
		scheme      langevin.Scheme
		mean, right float64
	}{
		"free":             {between(free(0, 0.5), 0, langevin.Interval(-1, 1)), langevin.Euler, 1, 0.5},
		"drifting":         {between(free(1, 0.5), -0.5, langevin.Interval(-1, 1)), langevin.Euler, 2*drifting - 0.5, drifting},
		"graded":           {between(graded, 0, langevin.Interval(-1, 1)), langevin.Weak2, (xLogX(0.5) + xLogX(1.5)) / 2, 0.5},
		"against the flow": {between(free(-1, 0.5), 0, lidded), langevin.Euler, (math.Exp(2)-1)/2 - 1, 1},
	} {
		t.Run(name, func(t *testing.T) {
			const n = 150_000
			_, tally := exits(t, c.system, langevin.Settings{Particles: n, Dt: 0.01, Seed: 1, Scheme: c.scheme})
			mean, standardError, err := tally.MeanTime()
			require.NoError(t, err)
			assert.InDelta(t, c.mean, mean, 4*standardError)
			assert.InDelta(t, c.right, float64(tally.Right)/n, 4*math.Sqrt(c.right*(1-c.right)/n))
		})
	}
}

// The values are the inverse Gaussian's, from the tests of the R package statmod. One step spans them all.
func TestExitTimesAreDrawnWithinAStep(t *testing.T) {
	for _, c := range []struct{ mean, shape, by, chance float64 }{{1, 1, 1, 0.6681020012}, {3, 2, 1, 0.2854596328}, {2, 2, 0.1, 2.057306477e-05}} {
		system := free(1/c.mean, 0.5/c.shape)
		system.Walls.Right = langevin.Wall{Kind: langevin.Absorbing, At: 1}
		all, _ := exits(t, system, langevin.Settings{Particles: 500_000, Steps: 1, Dt: 2.7})
		var share float64
		for _, exit := range all {
			share += indicator(exit.T <= c.by) / float64(len(all))
		}
		assert.InDelta(t, c.chance, share, 4*math.Sqrt(c.chance*(1-c.chance)/float64(len(all))))
	}
}

func TestExitsAgreeWithFramesAndLeaveOtherPathsAlone(t *testing.T) {
	system := between(well, 0.2, langevin.Interval(-1, 1.1))
	system.Start.Std = 0.4
	settings := langevin.Settings{Particles: 1201, Steps: 300, SaveEvery: 20, Dt: 0.01, Workers: 3}
	all, tally := exits(t, system, settings)
	walled, open := frames(t, system, settings), frames(t, between(system, 0.2, langevin.Walls{}), settings)
	for k, frame := range walled {
		for i, x := range frame.X {
			if all[i].Wall != langevin.None && all[i].T <= frame.T {
				require.True(t, math.IsNaN(x))
			} else {
				require.InDelta(t, open[k].X[i], x, 0)
			}
		}
	}
	require.Positive(t, tally.Inside)
	_, _, err := tally.MeanTime()
	require.ErrorContains(t, err, "of 1201 particles are still inside")

	settings.Particles, settings.Workers, settings.Steps = 77, 1, 0
	few, _ := exits(t, system, settings)
	for i, exit := range few {
		if assert.NotEqual(t, langevin.None, exit.Wall); all[i].Wall != langevin.None {
			assert.Equal(t, all[i], exit)
		}
	}
}

func TestExitsWithoutNoiseOrWall(t *testing.T) {
	all, _ := exits(t, between(free(-2, 0), 0.5, langevin.Interval(0, 1)), langevin.Settings{Particles: 1, Dt: 0.1})
	assert.InDelta(t, 0.25, all[0].T, 1e-15)
	all, _ = exits(t, between(free(0, 1), 1, langevin.Interval(0, 1)), langevin.Settings{Particles: 1, Dt: 0.1})
	assert.Equal(t, []langevin.Exit{{Wall: langevin.Right}}, all)
	for _, err := range langevin.Exits(t.Context(), well, langevin.Settings{Particles: 1, Dt: 0.1}) {
		assert.ErrorContains(t, err, "no absorbing wall")
	}
}

func TestPeriodicWalls(t *testing.T) {
	for landing, want := range map[float64]float64{-5e-17: 0, 1: 0, 2.25: 0.25, -0.25: 0.75, -41.25: 0.75} {
		x := final(t, between(free(landing, 0), 0, langevin.Ring(0, 1)), langevin.Settings{Particles: 1, Steps: 1, Dt: 1})[0]
		assert.InDelta(t, want, x, 0, "from %v", landing)
	}
	x := final(t, between(free(1, 0.5), 0, langevin.Ring(0, 2*math.Pi)), langevin.Settings{Particles: 20_000, Steps: 20, Dt: 0.1})
	assertMean(t, math.Cos(2)/math.E, x, math.Cos)
	assert.ErrorContains(t, langevin.Walls{Left: langevin.Wall{Kind: langevin.Periodic}}.Validate(), "the other must be too")
}

// The values follow from the formulas of Reimann et al., Phys. Rev. Lett. 87, 010602 (2001).
func TestTiltedWashboard(t *testing.T) {
	system := langevin.System{Drift: langevin.Func(func(x float64) float64 { return 1 - math.Sin(x) }), Diffusion: langevin.Constant(0.1)}
	all := frames(t, system, langevin.Settings{Particles: 2000, Steps: 4000, SaveEvery: 1000, Dt: 0.1, Scheme: langevin.Weak2})
	moves := all[4].X
	for i := range moves {
		moves[i] -= all[1].X[i] + 300*0.3689532458
	}
	assertMean(t, 0, moves, identity)
	assertMean(t, 0.411130, moves, func(x float64) float64 { return x * x / 600 })
}
