package histogram_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/driftwell-sci/driftwell/histogram"
)

func TestRestoreCounts(t *testing.T) {
	grid := histogram.Grid{Min: 0, Max: 2, Cells: 2}
	want, err := histogram.NewCounts(grid)
	require.NoError(t, err)
	want.Add([]float64{-1, 0.5, 3, 3, math.NaN(), math.NaN(), math.NaN()})
	got, err := histogram.RestoreCounts(grid, []int64{1, 0}, 1, 2, 3)
	require.NoError(t, err)
	assert.Equal(t, want, got)

	for message, cells := range map[string][]int64{"1 counts for 2 cells": {1}, "below 0": {1, -1}} {
		_, err := histogram.RestoreCounts(grid, cells, 0, 0, 0)
		assert.ErrorContains(t, err, message)
	}
}
