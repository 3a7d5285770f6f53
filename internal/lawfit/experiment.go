package lawfit

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/driftwell-sci/driftwell/internal/chain"
	"github.com/driftwell-sci/driftwell/internal/kernel"
	"github.com/driftwell-sci/driftwell/internal/linalg"
	"github.com/driftwell-sci/driftwell/langevin"
)

// An experiment predicts what was observed from the fields on a lattice.
type experiment interface {
	setup() *setup
	// expect writes the prediction, from the fields and the operator in w and from the weights that follow the law's.
	expect(ctx context.Context, w *workspace, dst, extra []float64) error
}

// A lattice is equal cells.
type lattice struct {
	x    []float64 // their centres
	h    float64
	ends [2]langevin.WallKind
}

// A setup is where an experiment takes place, and what it observed.
type setup struct {
	lattice
	observed []float64
	// variance is that of each observation. If it is nil, they are counts, with Poisson's likelihood.
	variance []float64
	// blocks, if it has rows, divides the counts among nearly independent parts of the data.
	blocks linalg.Matrix
}

// loss is minus the log-likelihood, counted from that of a perfect prediction.
func (s *setup) loss(expected []float64) (sum float64) {
	for i, seen := range s.observed {
		miss := expected[i] - seen
		switch {
		case s.variance != nil:
			sum += miss * miss / (2 * s.variance[i])
		case seen > 0:
			sum += miss - seen*math.Log(expected[i]/seen)
		default:
			sum += miss
		}
	}
	return sum
}

// A workspace is one worker's memory for predictions.
type workspace struct {
	fields   [2][]float64
	operator chain.Operator
	chain.Integrator
	gaps, vector, spare []float64

	// A first run records its steps, and those with nudged weights replay them, so that their differences are smooth.
	steps  [][]chain.Step
	replay bool
	played int
	// start and blur are kept from a first run, for the replays that would only repeat them.
	start, blur []float64
	noise       float64
}

func resized(s []float64, n int) []float64 { return slices.Grow(s[:0], n)[:n] }

// prepare sets the operator from the workspace's fields, and empties its vector.
func (w *workspace) prepare(l *lattice) error {
	w.gaps, w.vector = resized(w.gaps, len(l.x)+1), resized(w.vector, len(l.x)+2)
	kernel.Fill(w.gaps, l.h)
	clear(w.vector)
	w.operator.SetRates(w.fields[Drift], w.fields[Diffusion], w.gaps, l.ends)
	if err := w.operator.CheckFinite(l.h); err != nil {
		return err
	}
	w.operator.Set(w.operator.Chain)
	w.Forget()
	if w.Tolerance, w.played = 1e-6, 0; !w.replay {
		w.steps = nil
	}
	return nil
}

// advance carries the workspace's vector on by dt.
func (w *workspace) advance(ctx context.Context, dt float64) error {
	if w.played++; w.replay {
		return w.Replay(ctx, &w.operator, w.vector, w.steps[w.played-1])
	}
	// A wild law must fail quickly. A sound one takes some tens of implicit steps, or hops enough to cross the lattice a few times.
	cells := float64(len(w.vector))
	w.Work, w.MostWork = 0, cells*(5e4+20*cells)
	steps, err := w.Run(ctx, &w.operator, w.vector, dt, nil)
	w.steps = append(w.steps, steps)
	return err
}

func (w *workspace) predict(ctx context.Context, e experiment, dst []float64, fields [2][]float64, extra []float64) error {
	for k := range fields {
		w.fields[k] = append(w.fields[k][:0], fields[k]...)
	}
	w.replay = false
	if err := w.prepare(&e.setup().lattice); err != nil {
		return err
	}
	return e.expect(ctx, w, dst, extra)
}

// A trial is an experiment's prediction, from which its derivatives can be taken.
type trial struct {
	experiment
	basis           *Basis
	features        linalg.Matrix
	fields, gains   [2][]float64
	extra, expected []float64
	first           workspace // as the first run left it
}

func (w *workspace) newTrial(ctx context.Context, e experiment, basis *Basis, weights []float64) (*trial, error) {
	s := e.setup()
	t := &trial{experiment: e, basis: basis, features: basis.features(s.x), extra: weights[lawWeights:], expected: make([]float64, len(s.observed))}
	t.fields, t.gains = basis.fieldsAndGains(t.features, weights)
	err := w.predict(ctx, e, t.expected, t.fields, t.extra)
	t.first = workspace{steps: w.steps, start: w.start, blur: w.blur, noise: w.noise}
	return t, err
}

// slope writes the derivative of the prediction as one field changes by the given shape, or as one extra weight does.
// A forward difference costs no more than a tangent would.
func (t *trial) slope(ctx context.Context, w *workspace, dst []float64, field int, shape []float64, extra int) error {
	const nudge = 1e-6
	for k := range t.fields {
		w.fields[k] = append(w.fields[k][:0], t.fields[k]...)
	}
	weights, step := t.extra, nudge
	if shape == nil {
		weights = slices.Clone(weights)
		weights[extra] += step
	} else {
		step /= max(floats.Max(shape), -floats.Min(shape), 1e-30)
		kernel.Float64.AddTriple(w.fields[field], shape, t.gains[field], t.features.Row(constant), step)
	}
	w.replay, w.steps, w.start, w.blur, w.noise = true, t.first.steps, t.first.start, t.first.blur, t.first.noise
	if err := w.prepare(&t.setup().lattice); err != nil {
		return err
	}
	err := t.expect(ctx, w, dst, weights)
	kernel.Sub(dst, dst, t.expected)
	floats.Scale(1/step, dst)
	return err
}
