package fokkerplanck_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/integrate/quad"

	"github.com/driftwell-sci/driftwell/fokkerplanck"
	"github.com/driftwell-sci/driftwell/histogram"
	"github.com/driftwell-sci/driftwell/langevin"
	"github.com/driftwell-sci/driftwell/langevin/formula"
)

func system(t *testing.T, drift, diffusion string, x float64, walls langevin.Walls) langevin.System {
	t.Helper()
	parse := func(text string) langevin.Field {
		field, err := formula.Parse(text, nil)
		require.NoError(t, err)
		return field
	}
	return langevin.System{Drift: parse(drift), Diffusion: parse(diffusion), Start: langevin.Start{X: x}, Walls: walls}
}

var (
	open  langevin.Walls
	floor = langevin.Walls{Left: langevin.Wall{Kind: langevin.Reflecting}}
	goal  = langevin.Walls{Right: langevin.Wall{Kind: langevin.Absorbing, At: 1}}
)

// The means are from patrickbwarren/python3-adaptive-BD.
func TestKnownValuesOfTheClosedForms(t *testing.T) {
	g, ok := fokkerplanck.OrnsteinUhlenbeck(system(t, "-0.1*x", "1", 25, open), 20)
	require.True(t, ok)
	assert.InDeltaSlice(t, []float64{3.3834, 3.1332}, []float64{g.Mean, g.Std}, 5e-5)

	s, ok := fokkerplanck.Sedimentation(system(t, "-0.2", "1", 50, floor), 120)
	require.True(t, ok)
	assert.InDelta(t, 26.4337, quad.Fixed(func(x float64) float64 { return x * s.At(x) }, 0, 200, 200, nil, 0), 5e-5)
	s, _ = fokkerplanck.Sedimentation(system(t, "-1", "1", 1, floor), 0.5)
	assert.InDeltaSlice(t, []float64{1.012668192255, 0.641934219409, 0.424289183349, 0.132730179994}, []float64{s.At(0), s.At(0.5), s.At(1), s.At(2)}, 1e-12)

	a, ok := fokkerplanck.Absorption(system(t, "0", "1", 0.5, langevin.Interval(0, 1)), 0.1)
	require.True(t, ok)
	assert.InDeltaSlice(t, []float64{0.745693, 0.474487}, []float64{a.At(0.5), a.Survival()}, 5e-7)
}

// The values are from the tests of the R package statmod, and of Stan Math.
func TestKnownFirstPassageTimes(t *testing.T) {
	for _, c := range []struct{ t, mean, shape, gone float64 }{{1, 1, 1, 0.6681020012}, {1, 3, 2, 0.2854596328}, {0.1, 2, 2, 2.057306477e-05}} {
		drifting := free(1/c.mean, 0.5/c.shape)
		drifting.Walls = goal
		a, ok := fokkerplanck.Absorption(drifting, c.t)
		require.True(t, ok)
		assert.InEpsilon(t, c.gone, 1-a.Survival(), 1e-9)
		assert.Zero(t, a.ExitRate(langevin.Left))
	}
	for _, c := range []struct{ t, a, b, v, log float64 }{{0.8, 2.1, 0.55, 0.4, -0.892976431870503}, {1.5, 4.1, 0.05, 0.1, -5.28933922584833}} {
		drifting := free(c.v, 0.5)
		drifting.Start.X, drifting.Walls = c.a*c.b, langevin.Interval(0, c.a)
		a, _ := fokkerplanck.Absorption(drifting, c.t)
		assert.InDelta(t, c.log, math.Log(a.ExitRate(langevin.Right)), 1e-12)
	}
}

func TestTheSolverMatchesEveryClosedForm(t *testing.T) {
	ceiling := langevin.Walls{Right: langevin.Wall{Kind: langevin.Reflecting, At: 1}}
	for name, c := range map[string]struct {
		system    langevin.System
		low, high float64
	}{
		"trap":                     {system(t, "2 - 2*x", "0.5", 5, open), -25, 50},
		"hilltop":                  {system(t, "0.2*x", "1", 1, open), -25, 50},
		"sediment":                 {system(t, "-1", "1", 1, floor), 0, 8},
		"a wall within a cell":     {system(t, "-1", "1", 0, floor), -0.533, 8},
		"thin layer":               {system(t, "10", "0.05", 0, ceiling), -1, 1},
		"driven off a wall":        {system(t, "-3", "0.02", 1, ceiling), -20, 1},
		"one absorbing wall":       {system(t, "1", "0.1", 0, goal), -3, 1},
		"two absorbing walls":      {system(t, "0.4", "0.5", 1.155, langevin.Interval(0, 2.1)), 0, 2.1},
		"beside an absorbing wall": {system(t, "0", "1", 1e-3, langevin.Interval(0, 1)), -1, 2},
	} {
		t.Run(name, func(t *testing.T) {
			grid := histogram.Grid{Min: c.low, Max: c.high, Cells: 600}
			for frame, err := range solver(t, c.system, grid).Frames(t.Context(), []float64{0.001, 0.05, 0.099, 0.101, 0.85, 0.9, 5}) {
				require.NoError(t, err)
				require.NoError(t, frame.Validate())
				form, ok := fokkerplanck.Exact(c.system, frame.T)
				require.True(t, ok)
				assert.Less(t, histogram.L1(form.Density(grid), frame.Density), allowed, "t = %v", frame.T)
				assert.InDelta(t, 1, frame.Inside+frame.Left+frame.Right, 1e-10)
				if a, ok := form.(fokkerplanck.Absorbed); ok {
					assert.InDelta(t, a.Survival(), frame.Inside, allowed)
					assert.InDelta(t, a.ExitRate(langevin.Right), frame.RightRate, 5*allowed)
				}
			}
		})
	}
}

func TestNoClosedFormIsClaimedWrongly(t *testing.T) {
	spread := system(t, "-1", "1", 1, floor)
	spread.Start.Std = 0.5
	for _, other := range []langevin.System{
		spread, system(t, "-x", "1", 1, floor), system(t, "-t", "1", 1, open), system(t, "0", "1", 0.5, langevin.Box(0, 1)),
		system(t, "0", "1", 0.5, langevin.Ring(0, 1)), system(t, "0", "1", 0.5, langevin.Walls{Left: floor.Left, Right: goal.Right}),
		{Drift: langevin.Constant(0), Diffusion: langevin.Constant(1), Start: langevin.Start{Positions: []float64{1, 2}}},
	} {
		_, ok := fokkerplanck.Exact(other, 1)
		assert.False(t, ok, "%+v", other)
	}
}
