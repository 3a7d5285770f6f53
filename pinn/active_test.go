package pinn_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/driftwell-sci/driftwell/histogram"
	"github.com/driftwell-sci/driftwell/langevin"
	"github.com/driftwell-sci/driftwell/pinn"
	"github.com/driftwell-sci/driftwell/rollout"
)

func sinking(kind langevin.ActiveKind) langevin.System {
	system := free(-0.5, 0.1)
	system.Walls, system.Start.X, system.Active = langevin.Box(0, 5), 2.5, langevin.Activity{Kind: kind, Speed: 1.2, Rate: 0.8}
	return system
}

func TestClosedLoopOfSedimentingSwimmers(t *testing.T) {
	grid, times := histogram.Grid{Max: 5, Cells: 250}, langevin.Settings{Steps: 200, Dt: 0.05}.Times(0)
	for kind := langevin.RunAndTumble; kind <= langevin.Brownian3D && (kind == langevin.RunAndTumble || !testing.Short()); kind++ {
		system := sinking(kind)
		frames := reference(t, system, grid, times)
		markov := reload(t, trainMarkov(t, pinn.PropagatorProblem{Frames: frames[:51], Walls: system.Walls, Active: kind, Origin: &system.Start}), pinn.LoadMarkov)
		assert.InEpsilon(t, 1.2, markov.System().Active.Speed, 0.005)
		assert.InEpsilon(t, 0.8, markov.System().Active.Rate, 0.005)

		_, err := markov.Start(frames[50])
		require.ErrorContains(t, err, "Markov.From")
		markov, err = markov.From(system.Start)
		require.NoError(t, err)
		assert.Less(t, score(t, rollout.ClosedLoop(t.Context(), markov, frames[50], times[50:]), frames[50:]).WorstL1(), 0.002)
	}
}

func TestClosedLoopOfASwimmerInFieldsThatVary(t *testing.T) {
	system := sinking(langevin.RunAndTumble)
	system.Drift, system.Diffusion = langevin.Func(func(x float64) float64 { return 0.3*math.Sin(2*x) - 0.5 }), langevin.Polynomial{0.1, 0.03}
	times := langevin.Settings{Steps: 200, Dt: 0.05}.Times(0)
	frames := reference(t, system, histogram.Grid{Max: 5, Cells: 250}, times)
	markov, err := pinn.TrainMarkov(t.Context(), pinn.PropagatorProblem{Frames: frames[:51], Walls: system.Walls, Active: langevin.RunAndTumble, Origin: &system.Start}, pinn.FitSettings{})
	require.NoError(t, err)
	assert.Less(t, score(t, rollout.ClosedLoop(t.Context(), markov, frames[50], times[50:]), frames[50:]).WorstL1(), 0.002)
}

func TestTracksGiveThePropulsion(t *testing.T) {
	system := free(0.2, 0.05)
	system.Active = langevin.Activity{Kind: langevin.RunAndTumble, Speed: 1.2, Rate: 0.8}
	film := recording{tracks: 1000, frames: 1000, ticks: 25, seed: 1}
	if testing.Short() {
		film.frames = 300
	}
	estimate := learn(t, pinn.TrackProblem{Tracks: film.film(t, system), Active: langevin.RunAndTumble})
	assert.InDelta(t, 1.2, estimate.Active.Speed, min(4*estimate.SpeedError, 0.05*1.2))
	assert.InDelta(t, 0.8, estimate.Active.Rate, 4*estimate.RateError)
	assert.Less(t, estimate.RateError, 0.04*0.8)
	assertLaw(t, estimate, system, 0, 5, [2]float64{0.03, 0.05 * 0.05})
}

// Over the longest lag, these run from well inside into a wall that few have reached before.
func TestSwimmersThatHaveJustReachedAWall(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes seconds")
	}
	system := free(-0.4, 0.03)
	system.Walls, system.Start = langevin.Box(0, 6), langevin.Start{X: 4, Std: 0.3}
	system.Active = langevin.Activity{Kind: langevin.Brownian2D, Speed: 1.5, Rate: 0.3}
	tracks, err := langevin.RecordTracks(t.Context(), system, langevin.Settings{Particles: 4000, Steps: 2500, SaveEvery: 10, Dt: 1e-3, Seed: 1})
	require.NoError(t, err)
	estimate := learn(t, pinn.TrackProblem{Tracks: tracks, Walls: system.Walls, Active: langevin.Brownian2D})
	assertLaw(t, estimate, system, 0, 0.5, [2]float64{0.2, 0.005})
}

func TestTheMeshFreeNetworkRefusesSwimmers(t *testing.T) {
	_, err := pinn.TrainSolution(t.Context(), sinking(langevin.RunAndTumble), 1, pinn.SolutionSettings{})
	assert.ErrorContains(t, err, "passive")
}
