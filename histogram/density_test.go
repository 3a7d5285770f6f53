package histogram_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"
	"pgregory.net/rapid"

	"github.com/driftwell-sci/driftwell/histogram"
	"github.com/driftwell-sci/driftwell/internal/proptest"
)

func normal(grid histogram.Grid, mean, std float64) histogram.Density {
	d, law := histogram.NewDensity(grid, 0), distuv.Normal{Mu: mean, Sigma: std}
	for i := range d.Values {
		d.Values[i] = (law.CDF(grid.Edge(i+1)) - law.CDF(grid.Edge(i))) / grid.Width()
	}
	return d
}

func TestMomentsOfAGaussian(t *testing.T) {
	for _, origin := range []float64{0, 1e8} {
		d := normal(histogram.Grid{Min: origin - 25, Max: origin + 50, Cells: 600}, origin+3, 2)
		assert.InDelta(t, 1, d.Mass(), 1e-13)
		assert.InDelta(t, origin+3, d.Mean(), 1e-12)
		assert.InDelta(t, 4+0.125*0.125/12, d.Variance(), 1e-11)
		assert.InDelta(t, 0, d.CentralMoment(3), 1e-10)
	}
	empty := histogram.NewDensity(histogram.Grid{Max: 2, Cells: 5}, 0)
	assert.Equal(t, []float64{1, 0}, []float64{empty.Mean(), empty.Variance()})
}

func TestDistancesBetweenGaussians(t *testing.T) {
	grid := histogram.Grid{Min: -10, Max: 10, Cells: 4000}
	a, b := normal(grid, -0.5, 1), normal(grid, 0.5, 1)
	assert.InDelta(t, 2*math.Erf(0.5/math.Sqrt2), histogram.L1(a, b), 1e-12)
	assert.InDelta(t, math.Sqrt((1-math.Exp(-0.25))/math.SqrtPi), histogram.L2(a, b), 1e-6) // cell averages are second order
	assert.Panics(t, func() { histogram.L1(a, normal(histogram.Grid{Max: 1, Cells: 4000}, 0, 1)) })
}

func TestValidateNamesTheBadValue(t *testing.T) {
	grid := histogram.Grid{Max: 2, Cells: 2}
	for want, d := range map[string]histogram.Density{
		"1 values":          {Grid: grid, Values: []float64{1}},
		"-1 at x = 1.5":     {Grid: grid, Values: []float64{1, -1}},
		"NaN at x = 0.5":    {Grid: grid, Values: []float64{math.NaN(), 0}},
		"+Inf at x = 0.5":   {Grid: grid, Values: []float64{math.Inf(1), 0}},
		"time is NaN":       {Grid: grid, T: math.NaN(), Values: []float64{1, 0}},
		"a grid has from 1": {},
	} {
		assert.ErrorContains(t, d.Validate(), want)
	}
}

func TestRebinIsOfNinthOrder(t *testing.T) {
	fine := histogram.Grid{Min: -9.03, Max: 8.4, Cells: 3001}
	miss := func(cells int) float64 {
		coarse := normal(histogram.Grid{Min: -12, Max: 12, Cells: cells}, 0.1, 1)
		return histogram.L1(normal(fine, 0.1, 1), histogram.Rebin(fine, 0, coarse.Grid.Edges(), coarse.Masses()))
	}
	assert.Less(t, miss(96), 1e-6, "four cells to a standard deviation")
	assert.InDelta(t, 9, math.Log2(miss(160)/miss(320)), 0.2)
}

func TestRebinKeepsMassAndSign(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		masses := rapid.SliceOfN(rapid.OneOf(rapid.Just(0.0), rapid.Float64Range(0, 1)), 1, 30).Draw(t, "masses")
		edges := make([]float64, len(masses)+1)
		floats.CumSum(edges[1:], rapid.SliceOfN(rapid.Float64Range(0.01, 1), len(masses), len(masses)).Draw(t, "widths"))
		grid := histogram.Grid{Min: -rapid.Float64Range(0, 1).Draw(t, "margin"), Max: 30, Cells: rapid.IntRange(1, 900).Draw(t, "cells")}
		d := histogram.Rebin(grid, 0, edges, masses)
		require.NoError(t, d.Validate())
		require.InDelta(t, floats.Sum(masses), d.Mass(), 1e-12)
	})
}

func TestRebinDoesNotRingAtAJump(t *testing.T) {
	grid := histogram.Grid{Min: -10, Max: 20, Cells: 300}
	want := histogram.NewDensity(grid, 0)
	floats.AddConst(1, want.Values[100:200])
	uneven := histogram.Rebin(grid, 0, []float64{-30, -10, 0, 5, 10, 10.5, 11.5}, []float64{0, 0, 5, 5, 0, 0})
	assert.InDeltaSlice(t, want.Values, uneven.Values, 1e-12)
	even := slices.Concat(make([]float64, 10), slices.Repeat([]float64{1}, 10), make([]float64, 10))
	assert.InDeltaSlice(t, want.Values, histogram.Rebin(grid, 0, histogram.Grid{Min: -10, Max: 20, Cells: 30}.Edges(), even).Values, 0.002)
}

func TestRebinOnSharedEdgesIsExact(t *testing.T) {
	d := histogram.Rebin(histogram.Grid{Min: 1, Max: 5, Cells: 2}, 7, []float64{0, 1, 2, 3, 5, 6}, []float64{9, 1, 2, 4, 9})
	assert.Equal(t, []float64{3, 4}, d.Masses())
	assert.InDelta(t, 7.0, d.T, 0)
}
