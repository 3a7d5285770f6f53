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
	x            []float64 // their centres
	h            float64
	ends         [2]langevin.WallKind
	added        float64 // to the diffusion
	orientations int     // 0 means the usual number
}

// A setup is where an experiment takes place, and what it observed.
type setup struct {
	lattice
	observed []float64
	// variance is that of each observation. If it is nil, they are counts, with Poisson's likelihood.
	variance []float64
	// blocks, if it has rows, divides the counts among nearly independent parts of the data.
	blocks linalg.Matrix
	// ignores, if not nil, names the extra weights that have no effect.
	ignores func(extra int) bool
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
	gaps, vector, spare, marginal []float64
	passive                       chain.Chain
	features, slopes, along, rows linalg.Matrix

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
func (w *workspace) prepare(l *lattice, a langevin.Activity) error {
	w.operator.Compass = chain.NewCompass(a, max(l.orientations, fitOrientations))
	states := len(l.x) * w.operator.Count()
	if cap(w.vector) < states+2 {
		w.vector = chain.NewVector(states)
	}
	w.gaps, w.vector = resized(w.gaps, len(l.x)+1), w.vector[:states+2]
	kernel.Fill(w.gaps, l.h)
	clear(w.vector)
	floats.AddConst(l.added, w.fields[Diffusion])
	w.operator.SetRates(w.fields[Drift], w.fields[Diffusion], w.gaps, l.ends)
	if err := w.operator.CheckFinite(l.h); err != nil {
		return err
	}
	w.operator.Set(w.operator.Chain)
	w.Forget()
	if w.Tolerance, w.Tail, w.played = 1e-6, 1e-11, 0; !w.replay {
		w.steps = nil
	}
	return nil
}

// masses are those of the vector's cells, whatever the orientation.
func (w *workspace) masses() []float64 {
	if w.operator.Count() == 1 {
		return chain.Cells(w.vector)
	}
	w.marginal = w.operator.Marginal(w.marginal, chain.Cells(w.vector))
	return w.marginal
}

// advance carries the workspace's vector on by dt.
func (w *workspace) advance(ctx context.Context, dt float64) error {
	if w.played++; w.replay {
		return w.Replay(ctx, &w.operator, w.vector, w.steps[w.played-1])
	}
	// A wild law must fail quickly. A sound one takes some tens of implicit steps, or hops enough to cross the lattice a few times.
	cells := float64(len(w.vector))
	w.Work, w.MostWork = 0, cells*(5e4*math.Sqrt(float64(w.operator.Count()))+20*cells)
	steps, err := w.Run(ctx, &w.operator, w.vector, dt, nil)
	w.steps = append(w.steps, steps)
	return err
}

// predict takes the fields in the workspace, and the weights that follow theirs.
func (t *trial) predict(ctx context.Context, w *workspace, dst, others []float64) error {
	if err := w.prepare(&t.setup().lattice, t.basis.activity(others)); err != nil {
		return err
	}
	return t.expect(ctx, w, dst, others[lawWeights-fieldWeights:])
}

func (w *workspace) setFields(fields [2][]float64) {
	for k := range fields {
		w.fields[k] = append(w.fields[k][:0], fields[k]...)
	}
}

// A trial is an experiment's prediction, from which its derivatives can be taken until its workspace makes another.
type trial struct {
	experiment
	basis            *Basis
	features         linalg.Matrix
	fields, gains    [2][]float64
	others, expected []float64
	first            workspace // as the first run left it
}

func (w *workspace) newTrial(ctx context.Context, e experiment, basis *Basis, weights []float64) (*trial, error) {
	s := e.setup()
	basis.setFeatures(&w.features, s.x)
	t := &trial{experiment: e, basis: basis, features: w.features, others: weights[fieldWeights:], expected: make([]float64, len(s.observed))}
	t.fields, t.gains = basis.fieldsAndGains(t.features, weights)
	w.setFields(t.fields)
	w.replay = false
	err := t.predict(ctx, w, t.expected, t.others)
	t.first = workspace{steps: w.steps, start: w.start, blur: w.blur, noise: w.noise}
	return t, err
}
