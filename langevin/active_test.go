package langevin_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/driftwell-sci/driftwell/langevin"
)

var activeKinds = map[string]langevin.ActiveKind{"run-and-tumble": langevin.RunAndTumble, "2D": langevin.Brownian2D, "3D": langevin.Brownian3D}

func swimming(system langevin.System, kind langevin.ActiveKind, speed, rate float64) langevin.System {
	system.Active = langevin.Activity{Kind: kind, Speed: speed, Rate: rate}
	return system
}

func TestMeanSquareDisplacementOfSwimmers(t *testing.T) {
	for name, want := range map[string]float64{"run-and-tumble": 0.567668, "2D": 0.735759 / 2, "3D": 0.567668 / 3} {
		for _, steps := range []int{20, 200} {
			x := final(t, swimming(free(0, 0), activeKinds[name], 1, 1), langevin.Settings{Particles: 100_000, Steps: steps, Dt: 1 / float64(steps), Seed: 1})
			assertMean(t, want, x, func(x float64) float64 { return x * x })
			assertMean(t, 0, x, identity)
		}
	}
}

func TestEffectiveDiffusionOfSwimmers(t *testing.T) {
	const speed, rate, d, half = 1.5, 2, 0.1, 10
	for name, added := range map[string]float64{"run-and-tumble": speed * speed / (2 * rate), "2D": speed * speed / (2 * rate), "3D": speed * speed / (6 * rate)} {
		system := swimming(free(0, d), activeKinds[name], speed, rate)
		assert.InDelta(t, added, system.Active.Diffusion(), 1e-15, name)

		seen := frames(t, system, langevin.Settings{Particles: 50_000, Steps: 1000, SaveEvery: 500, Dt: half / 500., Seed: 2})
		growth := make([]float64, len(seen[1].X))
		for i, x := range seen[1].X {
			growth[i] = (seen[2].X[i]*seen[2].X[i] - x*x) / (2 * half)
		}
		assertMean(t, d+added, growth, identity)
	}
}

// From the middle of [-a, a], with no diffusion, the mean time is a/speed + rate·(a/speed)².
func TestExitTimeOfARunningParticle(t *testing.T) {
	system := swimming(between(free(0, 0), 0, langevin.Interval(-1, 1)), langevin.RunAndTumble, 2, 3)
	_, tally := exits(t, system, langevin.Settings{Particles: 50_000, Dt: 0.002, Seed: 1})
	mean, standardError, err := tally.MeanTime()
	require.NoError(t, err)
	assert.InDelta(t, 0.5+3*0.25, mean, 4*standardError)
}

func TestSwimmersDependOnNeitherWorkersNorShards(t *testing.T) {
	for name, kind := range activeKinds {
		system := swimming(between(well, 0.2, langevin.Box(-1, 1.5)), kind, 1, 2)
		whole := langevin.Settings{Particles: 2501, Steps: 101, Dt: 0.01, Seed: 5, Workers: 1}
		want := final(t, system, whole)

		whole.Workers = 3
		assert.Equal(t, want, frames(t, system, whole)[101].X, name)

		var joined []float64
		for index := range 3 {
			shard, err := whole.Shard(index, 3)
			require.NoError(t, err)
			joined = append(joined, final(t, system, shard)...)
		}
		assert.Equal(t, want, joined, name)
	}
}

func TestBadActivityIsNamed(t *testing.T) {
	for want, active := range map[string]langevin.Activity{
		"Speed must": {Kind: langevin.Brownian2D, Speed: -1}, "Rate must": {Kind: langevin.RunAndTumble, Rate: math.NaN()}, "unknown Kind": {Kind: 7}, "need a Kind": {Speed: 1},
	} {
		system := free(0, 1)
		system.Active = active
		assert.ErrorContains(t, system.Validate(), want)
	}
}
