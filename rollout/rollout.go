// Package rollout runs a propagator through time and scores it against a reference.
//
// In a closed loop the propagator is started once and then feeds on its own
// output, P̂(tₖ₊₁) = step(P̂(tₖ)). That is the test of a forecast. Under teacher
// forcing each step starts afresh from the reference, P̂(tₖ₊₁) = step(P(tₖ)),
// which measures only the error of a single step.
//
// Neither run smooths, shifts or renormalises anything, and [ClosedLoop] is not
// given the reference at all.
package rollout

import (
	"context"
	"fmt"
	"iter"
	"math"

	"github.com/driftwell-sci/driftwell/fokkerplanck"
	"github.com/driftwell-sci/driftwell/histogram"
	"github.com/driftwell-sci/driftwell/internal/clock"
)

// A State is a density on its way through time, with whatever else its propagator carries along.
type State = fokkerplanck.State

// A Propagator moves densities through time. The propagators of package pinn
// and a [fokkerplanck.Solver] are such.
type Propagator interface {
	// Start returns a state that begins as d, at d's time. It does not keep d.
	Start(d histogram.Density) (State, error)
}

// ClosedLoop starts p from start, and yields its density at each of the times,
// which must not decrease. A failure is yielded once, and ends the sequence.
func ClosedLoop(ctx context.Context, p Propagator, start histogram.Density, times []float64) iter.Seq2[histogram.Density, error] {
	return func(yield func(histogram.Density, error) bool) {
		state, err := p.Start(start)
		if err != nil {
			yield(histogram.Density{}, err)
			return
		}
		now := start.T
		for _, t := range times {
			d, err := advance(ctx, state, now, t)
			if !yield(d, err) || err != nil {
				return
			}
			now = t
		}
	}
}

// TeacherForced yields, for each reference frame after the first, what p makes
// of the frame before it. A failure is yielded once, and ends the sequence.
func TeacherForced(ctx context.Context, p Propagator, reference []histogram.Density) iter.Seq2[histogram.Density, error] {
	return func(yield func(histogram.Density, error) bool) {
		for k := 1; k < len(reference); k++ {
			for d, err := range ClosedLoop(ctx, p, reference[k-1], []float64{reference[k].T}) {
				if !yield(d, err) || err != nil {
					return
				}
			}
		}
	}
}

func advance(ctx context.Context, state State, from, to float64) (histogram.Density, error) {
	if err := ctx.Err(); err != nil {
		return histogram.Density{}, err
	}
	if !(to >= from) || math.IsInf(to, 0) {
		return histogram.Density{}, fmt.Errorf("a rollout cannot go from t = %v to %v", from, to)
	}
	if to > from {
		if err := state.Advance(ctx, to-from); err != nil {
			return histogram.Density{}, fmt.Errorf("stepping to t = %v: %w", to, err)
		}
	}
	d := state.Density()
	d.T = to // the state's own clock is a sum of rounded steps
	for _, value := range d.Values {
		if math.IsNaN(value) || math.IsInf(value, 0) {
			return histogram.Density{}, fmt.Errorf("the propagator's output is %v at t = %v", value, to)
		}
	}
	return d, nil
}

// Collect gathers the frames of a run, or returns its failure.
func Collect(run iter.Seq2[histogram.Density, error]) ([]histogram.Density, error) {
	var frames []histogram.Density
	for d, err := range run {
		if err != nil {
			return nil, err
		}
		frames = append(frames, d)
	}
	return frames, nil
}

// MaxTimes is the most times that [Every] lists.
const MaxTimes = 10_000_000

// Every lists the times from start in steps of interval, and then until itself.
func Every(start, interval, until float64) ([]float64, error) {
	if !(interval > 0 && until >= start) || math.IsInf(interval, 0) {
		return nil, fmt.Errorf("there are no times from %v to %v in steps of %v", start, until, interval)
	}
	steps := math.Ceil((until-start)/interval - 1e-9) // a step that lands on until, but for rounding, is until
	if !(steps < MaxTimes) {
		return nil, fmt.Errorf("from %v to %v in steps of %v is over the limit of %d times", start, until, interval, MaxTimes)
	}
	times := make([]float64, 0, int(steps)+1)
	for k := range int(steps) {
		times = append(times, clock.After(start, k, interval))
	}
	return append(times, until), nil
}

// Identity is the trivial propagator, which returns its input. A model is worth something only if it beats it.
type Identity struct{}

// Start implements [Propagator].
func (Identity) Start(d histogram.Density) (State, error) { return &unchanging{d.Clone()}, nil }

type unchanging struct{ density histogram.Density }

func (s *unchanging) Advance(_ context.Context, dt float64) error {
	s.density.T += dt
	return nil
}

func (s *unchanging) Density() histogram.Density { return s.density.Clone() }
