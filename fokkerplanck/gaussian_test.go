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
)

var standard = histogram.Grid{Min: -25, Max: 50, Cells: 600}

func free(v, d float64) langevin.System {
	return langevin.System{Drift: langevin.Constant(v), Diffusion: langevin.Constant(d)}
}

// averages integrates a density over each cell.
func averages(grid histogram.Grid, density func(float64) float64) histogram.Density {
	d := histogram.NewDensity(grid, 0)
	for i := range d.Values {
		d.Values[i] = quad.Fixed(density, grid.Edge(i), grid.Edge(i+1), 20, nil, 0) / grid.Width()
	}
	return d
}

func TestFreeGaussianCountsFromItsStart(t *testing.T) {
	system := free(-2, 4)
	system.Start = langevin.Start{X: 7, Std: 3, T: 10}
	g, ok := fokkerplanck.FreeGaussian(system, 12)
	require.True(t, ok)
	assert.Equal(t, fokkerplanck.Gaussian{T: 12, Mean: 3, Std: 5}, g)
	assert.InEpsilon(t, math.Exp(-0.5)/(5*math.Sqrt(2*math.Pi)), g.At(8), 1e-15)
}

func TestFreeGaussianKnowsWhereItHolds(t *testing.T) {
	walled := func(left, right float64) langevin.System {
		system := free(1, 1)
		system.Walls = langevin.Box(left, right)
		return system
	}
	for name, c := range map[string]struct {
		system langevin.System
		t      float64
		holds  bool
	}{
		"far walls":              {walled(-300, 300), 10, true},
		"a wall ahead":           {walled(-300, 30), 10, false},
		"a wall left far behind": {walled(-5, 1e6), 1e4, false},
		"before the start":       {free(1, 1), -1, false},
		"a linear drift":         {langevin.System{Drift: langevin.Polynomial{0, -1}, Diffusion: langevin.Constant(1)}, 1, false},
		"a constant polynomial":  {langevin.System{Drift: langevin.Polynomial{2, 0}, Diffusion: langevin.Constant(1)}, 1, true},
	} {
		_, ok := fokkerplanck.FreeGaussian(c.system, c.t)
		assert.Equal(t, c.holds, ok, name)
	}
}

func TestCellAveragesKeepRelativeAccuracyInBothTails(t *testing.T) {
	for _, mean := range []float64{12.5, 12.3} {
		g := fokkerplanck.Gaussian{Mean: mean, Std: 1.3}
		assert.InEpsilonSlice(t, averages(standard, g.At).Values, g.Density(standard).Values, 1e-11)
	}
	point := fokkerplanck.Gaussian{}
	assert.InDelta(t, 8, point.Density(standard).Values[200], 0)
	assert.Equal(t, []float64{math.Inf(1), 0}, []float64{point.At(0), point.At(1)})
}
