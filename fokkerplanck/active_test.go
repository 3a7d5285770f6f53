package fokkerplanck_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/driftwell-sci/driftwell/fokkerplanck"
	"github.com/driftwell-sci/driftwell/histogram"
	"github.com/driftwell-sci/driftwell/langevin"
)

var activeKinds = map[string]langevin.ActiveKind{"run-and-tumble": langevin.RunAndTumble, "2D": langevin.Brownian2D, "3D": langevin.Brownian3D}

func swimming(system langevin.System, kind langevin.ActiveKind, speed, rate float64) langevin.System {
	system.Active = langevin.Activity{Kind: kind, Speed: speed, Rate: rate}
	return system
}

func TestARunningParticleGathersAtTheWalls(t *testing.T) {
	box := swimming(system(t, "0", "0.1", 0, langevin.Box(-1, 1)), langevin.RunAndTumble, 1, 1)
	const sliver = 1e-5
	for x, want := range map[float64]float64{0: 0.3433639268, 0.9: 0.9172921585, 1: 2.0598235030} {
		assert.InEpsilon(t, want, stationary(t, box, histogram.Grid{Min: x - sliver, Max: x, Cells: 1}).Values[0], 3e-4, "at %v", x)
	}
}

func TestMeanSquareDisplacementOfSwimmers(t *testing.T) {
	grid := histogram.Grid{Min: -1.5, Max: 1.5, Cells: 300}
	for name, want := range map[string]float64{"run-and-tumble": 0.567668, "2D": 0.735759 / 2, "3D": 0.567668 / 3} {
		still := swimming(free(0, 0), activeKinds[name], 1, 1)
		still.Start.Std = 0.1
		assert.InEpsilon(t, want+0.01, solve(t, still, grid, 1)[0].Variance(), 1e-3, name)
	}
}

func TestEffectiveDiffusionOfSwimmers(t *testing.T) {
	for name, want := range map[string]float64{"run-and-tumble": 0.3 + 1./4, "2D": 0.3 + 1./4, "3D": 0.3 + 1./12} {
		seen := solve(t, swimming(free(0.1, 0.3), activeKinds[name], 1, 2), histogram.Grid{Min: -30, Max: 30, Cells: 300}, 8, 16)
		assert.InEpsilon(t, want, (seen[1].Variance()-seen[0].Variance())/16, 1e-3, name)
	}
}

// decayFarAbove solves for the λ in exp(-λx) with the orientation in Fourier or Legendre modes, where the solver has nodes.
func decayFarAbove(v, d float64, a langevin.Activity) float64 {
	modes := map[langevin.ActiveKind]int{langevin.RunAndTumble: 2, langevin.Brownian2D: 20, langevin.Brownian3D: 20}[a.Kind]
	growth := func(lambda float64) float64 {
		matrix := mat.NewSymDense(modes, nil)
		for k := 1; k < modes; k++ {
			n := float64(k)
			decay, coupling := n*(n+1), n/math.Sqrt(4*n*n-1)
			if modes == 2 {
				coupling = 1
			}
			if a.Kind == langevin.Brownian2D {
				decay, coupling = n*n, math.Sqrt(max(2/n, 1))/2
			}
			matrix.SetSym(k, k, -a.Rate*decay)
			matrix.SetSym(k-1, k, a.Speed*lambda*coupling)
		}
		var eigen mat.EigenSym
		eigen.Factorize(matrix, false)
		return slices.Max(eigen.Values(nil)) + v*lambda + d*lambda*lambda
	}
	low, high := 1e-3, -v/d
	for range 50 {
		if middle := (low + high) / 2; growth(middle) < 0 {
			low = middle
		} else {
			high = middle
		}
	}
	return low
}

func TestSedimentingSwimmers(t *testing.T) {
	const v, d = -0.4, 0.1
	grid := histogram.Grid{Max: 10, Cells: 250}
	for name, kind := range activeKinds {
		sinking := swimming(system(t, "-0.4", "0.1", 2, langevin.Box(0, 10)), kind, 1, 1)
		got, lambda := stationary(t, sinking, grid), decayFarAbove(v, d, sinking.Active)
		assert.InEpsilon(t, lambda, math.Log(got.Values[100]/got.Values[150])/2, 2e-3, name)
		// No current flows, so the swimmers face upwards by just enough.
		assert.InEpsilon(t, -v-d*lambda, got.Polarisation[125]/got.Values[125], 2e-3, name)

		sum := make([]float64, grid.Cells)
		for _, part := range got.Facing {
			floats.Add(sum, part)
		}
		assert.InDeltaSlice(t, got.Values, sum, 1e-9, name)
	}
}

func TestSimulatedSwimmersMatchTheSolver(t *testing.T) {
	grid := histogram.Grid{Max: 4, Cells: 40}
	for name, passive := range map[string]langevin.System{
		"sedimenting":         system(t, "-0.5", "0.1", 1, langevin.Box(0, 4)),
		"absorbed, varying D": system(t, "2 - x", "0.2 + 0.05*x", 1, langevin.Interval(0, 4)),
		"shaken on a ring":    system(t, "sin(2*t) + cos(pi*x/2)", "0.2", 1, langevin.Ring(0, 4)),
	} {
		for kindName, kind := range activeKinds {
			if testing.Short() && kind != langevin.RunAndTumble {
				continue
			}
			const particles = 100_000
			passive.Start.Std = 0.2
			active := swimming(passive, kind, 1, 1)
			counts, err := langevin.Histograms(t.Context(), active, langevin.Settings{Particles: particles, Steps: 400, SaveEvery: 400, Dt: 0.005, Seed: 1, Scheme: langevin.Weak2}, grid)
			require.NoError(t, err)
			var chiSquare, cells float64
			seen := counts[1].Density(2).Masses()
			for i, want := range solve(t, active, grid, 2)[0].Masses() {
				if want*particles > 10 {
					chiSquare, cells = chiSquare+particles*(seen[i]-want)*(seen[i]-want)/want, cells+1
				}
			}
			assert.Less(t, chiSquare, cells+4*math.Sqrt(2*cells), "%s, %s", name, kindName)
		}
	}
}

// From the middle of [-a, a], with no diffusion, the mean time is a/speed + rate·(a/speed)².
func TestFirstPassageOfARunningParticle(t *testing.T) {
	running := swimming(system(t, "0", "0", 0, langevin.Interval(-1, 1)), langevin.RunAndTumble, 2, 3)
	passage, err := solver(t, running, histogram.Grid{Min: -1, Max: 1, Cells: 200}).FirstPassage(t.Context())
	require.NoError(t, err)
	assert.InEpsilon(t, 0.5+3*0.25, passage.MeanTime, 1e-3)
	assert.InDelta(t, 0.5, passage.Right, 1e-3)
}

func TestResumingRebuildsTheOrientations(t *testing.T) {
	box, grid := swimming(system(t, "-0.3", "0.1", 1, langevin.Box(0, 2)), langevin.RunAndTumble, 1, 0.5), histogram.Grid{Max: 2, Cells: 100}
	want, s := solve(t, box, grid, 0.7, 1.2), solver(t, box, grid)
	miss := func(s *fokkerplanck.Solver) float64 {
		state, err := s.Start(want[0])
		require.NoError(t, err)
		require.NoError(t, state.Advance(t.Context(), 0.5))
		return histogram.L1(want[1], state.Density())
	}
	assert.Less(t, miss(s), allowed)
	box.Start.T = 0.7
	assert.Greater(t, miss(solver(t, box, grid)), 0.05, "position alone is not Markovian")

	_, err := s.Rates(t.Context(), 1)
	assert.ErrorIs(t, err, fokkerplanck.ErrActive)
}

func TestSwimmersDoNotDependOnWorkers(t *testing.T) {
	ring := swimming(system(t, "cos(pi*x)", "0.05", 1, langevin.Ring(0, 2)), langevin.Brownian2D, 1, 1)
	ring.Start.Std = 0.3
	run := func(workers int) []histogram.Density {
		s, err := fokkerplanck.NewSolver(ring, histogram.Grid{Max: 2, Cells: 1500}, fokkerplanck.Settings{Workers: workers})
		require.NoError(t, err)
		frames, err := s.Reference(t.Context(), []float64{0.002})
		require.NoError(t, err)
		return frames
	}
	assert.Equal(t, run(1), run(3))
}

// The open end makes the lattice long, and so its cells wide beside the layer.
func TestTheLayerAtASingleWallIsResolved(t *testing.T) {
	floor, grid := langevin.Walls{Left: langevin.Wall{Kind: langevin.Reflecting}}, histogram.Grid{Max: 7.5, Cells: 250}
	open := swimming(system(t, "-0.25", "0.05", 3, floor), langevin.Brownian3D, 1, 1)
	lidded := open
	lidded.Walls = langevin.Box(0, 12) // out of reach by then
	s, err := fokkerplanck.NewSolver(lidded, grid, fokkerplanck.Settings{Tolerance: 5e-5})
	require.NoError(t, err)
	want, err := s.Reference(t.Context(), []float64{3, 6})
	require.NoError(t, err)
	for k, got := range solve(t, open, grid, 3, 6) {
		assert.Less(t, histogram.L1(want[k], got), 1e-3)
	}
}
