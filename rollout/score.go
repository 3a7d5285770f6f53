package rollout

import (
	"fmt"
	"math"
	"sort"

	"github.com/driftwell-sci/driftwell/histogram"
)

// Moments summarises a density, in the sense of the methods of [histogram.Density].
type Moments struct{ Mass, Mean, Variance float64 }

// A Score compares one frame with the reference.
type Score struct {
	T                float64
	L1, L2           float64
	Model, Reference Moments
}

// Scores is the score of each frame of a run.
type Scores []Score

// Compare scores each frame against the reference frame of the same time. The
// reference is in order of time, and may have more frames.
func Compare(frames, reference []histogram.Density) (Scores, error) {
	moments := func(d histogram.Density) Moments { return Moments{d.Mass(), d.Mean(), d.Variance()} }
	scores := make(Scores, len(frames))
	for i, d := range frames {
		slack := 1e-14 * math.Abs(d.T)
		k := sort.Search(len(reference), func(k int) bool { return reference[k].T >= d.T-slack })
		if k == len(reference) || reference[k].T > d.T+slack {
			return nil, fmt.Errorf("the reference has no frame at t = %v", d.T)
		}
		want := reference[k]
		if want.Grid != d.Grid {
			return nil, fmt.Errorf("at t = %v the frame has %v, but the reference has %v", d.T, d.Grid, want.Grid)
		}
		scores[i] = Score{T: d.T, L1: histogram.L1(d, want), L2: histogram.L2(d, want), Model: moments(d), Reference: moments(want)}
	}
	return scores, nil
}

// MeanL1 is the mean L1 error, or 0 if there are no scores.
func (s Scores) MeanL1() (mean float64) {
	for _, score := range s {
		mean += score.L1 / float64(len(s))
	}
	return mean
}

// WorstL1 is the largest L1 error, or 0 if there are no scores.
func (s Scores) WorstL1() (worst float64) {
	for _, score := range s {
		worst = max(worst, score.L1)
	}
	return worst
}
