package rollout_test

import (
	"context"
	"errors"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"

	"github.com/driftwell-sci/driftwell/histogram"
	"github.com/driftwell-sci/driftwell/rollout"
)

var grid = histogram.Grid{Max: 4, Cells: 2}

func frame(t float64, values ...float64) histogram.Density {
	return histogram.Density{Grid: grid, T: t, Values: values}
}

// growth multiplies a density by factor^dt, so that any renormalising or restarting would show.
type growth struct {
	factor  float64
	density histogram.Density
}

func (g growth) Start(d histogram.Density) (rollout.State, error) {
	if d.Grid != grid {
		return nil, errors.New("wrong grid")
	}
	return &growth{g.factor, d.Clone()}, nil
}

func (g growth) Advance(_ context.Context, dt float64) error {
	floats.Scale(math.Pow(g.factor, dt), g.density.Values)
	return nil
}

func (g growth) Density() histogram.Density { return g.density.Clone() }

func TestClosedLoopFeedsOnItsOwnOutputUntouched(t *testing.T) {
	got, err := rollout.Collect(rollout.ClosedLoop(t.Context(), growth{factor: 2}, frame(1, 1, -3), []float64{1, 2, 4}))
	require.NoError(t, err)
	assert.Equal(t, []histogram.Density{frame(1, 1, -3), frame(2, 2, -6), frame(4, 8, -24)}, got)
}

func TestTeacherForcingRestartsFromTheReference(t *testing.T) {
	reference := []histogram.Density{frame(0, 1, 0), frame(1, 0, 5), frame(3, 7, 7)}
	got, err := rollout.Collect(rollout.TeacherForced(t.Context(), growth{factor: 2}, reference))
	require.NoError(t, err)
	assert.Equal(t, []histogram.Density{frame(1, 2, 0), frame(3, 0, 20)}, got)

	got, err = rollout.Collect(rollout.TeacherForced(t.Context(), rollout.Identity{}, reference))
	require.NoError(t, err)
	assert.Equal(t, []histogram.Density{frame(1, 1, 0), frame(3, 0, 5)}, got)
}

func TestFailuresEndARun(t *testing.T) {
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for want, run := range map[string]func(func(histogram.Density, error) bool){
		"from t = 2 to 1":  rollout.ClosedLoop(t.Context(), growth{factor: 2}, frame(0, 1, 1), []float64{2, 1}),
		"is NaN at t = 2":  rollout.ClosedLoop(t.Context(), growth{factor: math.NaN()}, frame(0, 1, 1), []float64{2}),
		"wrong grid":       rollout.TeacherForced(t.Context(), growth{}, []histogram.Density{{}, {}, {}}),
		"context canceled": rollout.ClosedLoop(cancelled, rollout.Identity{}, frame(0, 1, 1), []float64{2}),
	} {
		_, err := rollout.Collect(run)
		assert.ErrorContains(t, err, want)
	}
}

func TestCompare(t *testing.T) {
	reference := []histogram.Density{frame(0, 9, 9), frame(0.3, 0.25, 0.25), frame(1, 0.5, 0)}
	scores, err := rollout.Compare([]histogram.Density{frame(0.1+0.2+4e-17, 0.25, 0), frame(1, 0.5, 0)}, reference)
	require.NoError(t, err)
	assert.Equal(t, rollout.Moments{Mass: 0.5, Mean: 1}, scores[0].Model)
	assert.Equal(t, rollout.Moments{Mass: 1, Mean: 2, Variance: 1}, scores[0].Reference)
	assert.InDeltaSlice(t, []float64{0.5, math.Sqrt(0.125), 0.25, 0.5}, []float64{scores[0].L1, scores[0].L2, scores.MeanL1(), scores.WorstL1()}, 1e-15)

	_, err = rollout.Compare([]histogram.Density{frame(0.5, 0, 0)}, reference)
	require.ErrorContains(t, err, "no frame at t = 0.5")
	_, err = rollout.Compare([]histogram.Density{{T: 1}}, reference)
	require.ErrorContains(t, err, "but the reference has 2 cells")
}

func TestEvery(t *testing.T) {
	for _, c := range []struct {
		interval, until float64
		want            []float64
	}{
		{0.1, 0.3, []float64{0, 0.1, 0.2, 0.3}},
		{0.1, 0.45, []float64{0, 0.1, 0.2, 0.3, 0.4, 0.45}},
		{0.7, 2.1, []float64{0, 0.7, 1.4, 2.1}},
		{5, 1, []float64{0, 1}},
		{1, 0, []float64{0}},
	} {
		got, err := rollout.Every(0, c.interval, c.until)
		require.NoError(t, err)
		assert.Equal(t, c.want, got)
	}
	for _, bad := range [][2]float64{{0, 1}, {1, -1}, {math.NaN(), 1}, {1, math.Inf(1)}, {1e-9, 1}} {
		_, err := rollout.Every(0, bad[0], bad[1])
		assert.Error(t, err, "%v", bad)
	}
}
