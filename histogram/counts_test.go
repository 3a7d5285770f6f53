package histogram_test

import (
	"math"
	"sort"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/driftwell-sci/driftwell/histogram"
	"github.com/driftwell-sci/driftwell/internal/proptest"
)

func count(t require.TestingT, grid histogram.Grid, x ...float64) *histogram.Counts {
	counts, err := histogram.NewCounts(grid)
	require.NoError(t, err)
	counts.Add(x)
	return counts
}

func TestPositionsOnEdges(t *testing.T) {
	whole, ones := make([]float64, 49), make([]int64, 49)
	for i := range whole {
		whole[i], ones[i] = float64(i), 1
	}
	for name, c := range map[string]struct {
		grid histogram.Grid
		x    []float64
		want []int64
	}{
		"whole numbers":      {histogram.Grid{Max: 49, Cells: 49}, whole, ones},
		"just under the top": {histogram.Grid{Max: 1, Cells: 3}, []float64{0.9999999999999999}, []int64{0, 0, 1}},
		"both ends":          {histogram.Grid{Max: 1, Cells: 3}, []float64{0, 1}, []int64{1, 0, 1}},
		"decimals":           {histogram.Grid{Max: 1, Cells: 10}, []float64{0.3, 0.6, 0.7}, []int64{0, 0, 0, 1, 0, 0, 1, 1, 0, 0}},
	} {
		assert.Equal(t, c.want, count(t, c.grid, c.x...).Cells(), name)
	}
}

func TestOutliersAreCountedApart(t *testing.T) {
	c := count(t, histogram.Grid{Max: 1, Cells: 2}, -1e-300, math.Inf(-1), -3, 0.2, math.NaN(), math.Nextafter(1, 2), math.Inf(1), 0.7)
	assert.Equal(t, []int64{3, 2, 1, 8}, []int64{c.Below(), c.Above(), c.NaN(), c.Total()})
	assert.Equal(t, []float64{0.25, 0.25}, c.Density(0).Values)

	c.Merge(count(t, c.Grid(), 0.1, math.NaN()))
	assert.Equal(t, []int64{2, 1, 2, 10}, append(c.Cells(), c.NaN(), c.Total()))
	assert.Equal(t, []float64{0, 0}, count(t, c.Grid()).Density(0).Values)
}

func TestBinningAgreesWithASearchOfTheEdges(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		unit := math.Pow10(rapid.IntRange(-12, 12).Draw(t, "unit"))
		low := unit * rapid.Float64Range(-1e8, 1e8).Draw(t, "low")
		grid := histogram.Grid{Min: low, Max: low + unit*rapid.Float64Range(0.1, 100).Draw(t, "span"), Cells: rapid.IntRange(1, 700).Draw(t, "cells")}
		edges, want := grid.Edges(), make([]int64, grid.Cells)
		var x []float64
		for i, edge := range edges[:grid.Cells] {
			x = append(x, edge, math.Nextafter(edge, math.Inf(1)), grid.Centre(i), math.Nextafter(edges[i+1], math.Inf(-1)))
		}
		for _, position := range x {
			want[sort.Search(len(edges), func(i int) bool { return edges[i] > position })-1]++
		}
		require.Equal(t, want, count(t, grid, x...).Cells())
	})
}

func TestBinTreatsEachFrameAlone(t *testing.T) {
	grid := histogram.Grid{Max: 2, Cells: 2}
	counts, err := histogram.Bin(t.Context(), grid, [][]float64{{0.5}, {}, {1.5, 1.6}}, 0)
	require.NoError(t, err)
	assert.Equal(t, []*histogram.Counts{count(t, grid, 0.5), count(t, grid), count(t, grid, 1.5, 1.6)}, counts)
}

func TestBadGridsAreRefused(t *testing.T) {
	for grid, want := range map[histogram.Grid]string{
		{Max: 1}:                             "not 0",
		{Max: 1, Cells: 1e9}:                 "not 1000000000",
		{Min: 1, Max: 1, Cells: 3}:           "from low to high",
		{Min: math.NaN(), Max: 1, Cells: 3}:  "from low to high",
		{Max: math.Inf(1), Cells: 3}:         "finite",
		{Min: 1e16, Max: 1e16 + 4, Cells: 9}: "cannot resolve",
	} {
		_, err := histogram.NewCounts(grid)
		assert.ErrorContains(t, err, want)
	}
}
