package chain

import (
	"context"
	"errors"

	"gonum.org/v1/gonum/floats"

	"github.com/driftwell-sci/driftwell/internal/kernel"
)

// An Operator is a chain that does not change with time. It is a [Generator].
type Operator struct {
	Chain
	// rate is the fastest at which any state is left. The rest are the diagonals
	// of the stochastic matrix I + L/rate, by the state that they lead to.
	rate                      float64
	fromLeft, stay, fromRight []float64
	fromBelow, fromAbove      []float64 // between each orientation and the next
	leaks, uniform            bool
}

// Set makes the operator that of c, and reuses its memory.
func (o *Operator) Set(c Chain) {
	n := len(c.Left)
	if len(o.stay) != n {
		o.fromLeft, o.stay, o.fromRight = kernel.Aligned[float64](n), kernel.Aligned[float64](n), kernel.Aligned[float64](n)
	}
	kernel.Add(o.stay, c.Left, c.Right)
	for k := range c.up {
		floats.AddConst(c.up[k]+c.down[k], c.Facing(k, o.stay))
	}
	o.Chain, o.rate = c, max(floats.Max(o.stay), 1e-300)
	floats.ScaleTo(o.fromLeft[1:], 1/o.rate, c.Right[:n-1])
	floats.ScaleTo(o.fromRight[:n-1], 1/o.rate, c.Left[1:])
	o.leaks = false
	for first, cells := 0, n/c.Count(); first < n; first += cells {
		o.leaks = o.leaks || !c.Ring && c.Left[first]+c.Right[first+cells-1] > 0
		o.fromLeft[first], o.fromRight[first+cells-1] = 0, 0
	}
	o.uniform = c.isUniform()
	o.fromBelow, o.fromAbove = o.fromBelow[:0], o.fromAbove[:0]
	for k := range len(c.up) - 1 {
		o.fromBelow, o.fromAbove = append(o.fromBelow, c.up[k]/o.rate), append(o.fromAbove, c.down[k+1]/o.rate)
	}
	for i, leaving := range o.stay {
		o.stay[i] = 1 - leaving/o.rate
	}
}

// Rate is the fastest at which any state is left.
func (o *Operator) Rate() float64 { return o.rate }

// bandRows is the number of orientations that hop together. It does not depend on the workers, so neither does any rounding.
const bandRows = 8

func (o *Operator) bands() int { return max(o.Count()/bandRows, 1) }

// hopsBetweenChecks is how often an exponential asks whether it was cancelled.
const hopsBetweenChecks = 64

// together is the most hops that [Operator.hop] takes at once: one, if anything must be done between them.
func (o *Operator) together() int {
	if o.leaks || o.Ring || o.Count() > 1 {
		return 1
	}
	return hopsBetweenChecks
}

// hop sets one band of the states of the vector dst to (I + L/rate)·p + weight·source.
// With several weights, it goes back and forth between the vectors as [kernel.Hop] does.
func (o *Operator) hop(dst, p, source, weights []float64, band int) {
	masses, next := Cells(p), Cells(dst)
	n, low, high := len(source)/o.Count(), band*o.Count()/o.bands(), (band+1)*o.Count()/o.bands()
	from, to := low*n, high*n
	if o.Count() == 1 {
		kernel.Hop(dst, p, o.fromLeft, o.stay, o.fromRight, source, weights)
	} else {
		kernel.HopAndTurn(next[from:to], p[from:to+2], o.fromLeft[from:to], o.stay[from:to], o.fromRight[from:to], source[from:to],
			o.fromBelow[low:high-1], o.fromAbove[low:high-1], weights[0])
	}
	if low > 0 {
		kernel.Float64.AddScaled(next[from:from+n], masses[from-n:from], o.fromBelow[low-1])
	}
	if high < o.Count() {
		kernel.Float64.AddScaled(next[to-n:to], masses[to:to+n], o.fromAbove[high-1])
	}
	for first, last := from, from+n-1; o.Ring && first < to; first, last = first+n, last+n {
		next[first] += o.Right[last] * masses[last] / o.rate
		next[last] += o.Left[first] * masses[first] / o.rate
	}
}

// At implements [Generator].
func (o *Operator) At(float64) (*Chain, error) { return &o.Chain, nil }

// Fixed implements [Generator].
func (o *Operator) Fixed() *Operator { return o }

// Vanished is the mass below which all counts as absorbed.
const Vanished = 1e-150

// Run replaces the vector p with exp(t·L)·p. It appends its steps to taken, and returns that.
func (n *Integrator) Run(ctx context.Context, o *Operator, p []float64, t float64, taken []Step) ([]Step, error) {
	for t > 0 && floats.Sum(Cells(p)) > Vanished {
		next, step, err := n.Advance(ctx, o, p, 0, t)
		if err != nil {
			return nil, err
		}
		if n.MostWork > 0 && n.Work > n.MostWork {
			return nil, errors.New("the law is too stiff to run")
		}
		copy(p, next)
		t, taken = t-step.Dt, append(taken, step)
	}
	return taken, nil
}

// Replay is [Integrator.Run] with the steps of a like run. Two runs on slightly different chains then differ smoothly.
func (n *Integrator) Replay(ctx context.Context, o *Operator, p []float64, steps []Step) error {
	for _, step := range steps {
		next, err := n.take(ctx, o, p, 0, step)
		if err != nil {
			return err
		}
		copy(p, next)
	}
	return nil
}
