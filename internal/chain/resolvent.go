package chain

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/driftwell-sci/driftwell/internal/kernel"
)

// A Resolvent solves (shift - scale·L)·x = b on the states of a chain. Its pivots
// are found without a subtraction (Grassmann, Taksar and Heyman, Oper. Res. 33,
// 1107, 1985), so they keep their digits however stiff the chain is.
type Resolvent struct {
	*Chain
	scale                         float64
	forward, backward, reciprocal []float64
	// A ring is solved as a line, less its last cell. Spike is the line's response to a unit of mass in that cell.
	Spike    []float64
	spikeSum float64
	// With one orientation the system is tridiagonal, and the fields above hold it. With more, this does.
	banded banded
}

// floor keeps empty cells from decaying into denormal numbers, which are slow.
const floor = 1e-280

func resized(s []float64, n int) []float64 { return slices.Grow(s[:0], n)[:n] }

// Factor prepares to solve.
func (r *Resolvent) Factor(c *Chain, shift, scale float64) error {
	if r.Chain, r.scale = c, scale; c.Count() > 1 {
		return r.banded.factor(c, shift, scale)
	}
	r.FactorLine(c, shift, scale)
	return nil
}

// FactorLine is Factor for a chain with one orientation.
func (r *Resolvent) FactorLine(c *Chain, shift, scale float64) {
	n := len(c.Left)
	if c.Ring {
		n--
	}
	r.Chain, r.scale = c, scale
	r.forward, r.backward, r.reciprocal = resized(r.forward, n), resized(r.backward, n), resized(r.reciprocal, n)
	lost := 1.0 // the share of what hops left that never comes back
	for i := range n {
		excess, onward := shift+scale*c.Left[i]*lost, scale*c.Right[i]
		reciprocal := 1 / (excess + onward)
		r.reciprocal[i], r.forward[i], lost = reciprocal, onward*reciprocal, excess*reciprocal
		if i+1 < n {
			r.backward[i] = scale * c.Left[i+1] * reciprocal
		}
	}
	if c.Ring && n > 0 {
		r.Spike = resized(r.Spike, n)
		clear(r.Spike)
		r.Spike[0] += scale * c.Right[n]
		r.Spike[n-1] += scale * c.Left[n]
		r.SolveLine(r.Spike)
		r.spikeSum = floats.Sum(r.Spike)
	}
}

// SolveLine replaces b with x. Each sweep takes two cells at a time, which halves its chain of dependent operations.
func (r *Resolvent) SolveLine(b []float64) {
	forward, backward, reciprocal := r.forward[:len(b)], r.backward[:len(b)], r.reciprocal[:len(b)]
	carried, i := 0.0, 0
	for ; i+1 < len(b); i += 2 {
		own := b[i] + floor
		next := b[i+1] + forward[i]*own
		b[i], b[i+1] = (own+carried)*reciprocal[i], (next+forward[i]*carried)*reciprocal[i+1]
		carried = forward[i+1]*next + forward[i+1]*forward[i]*carried
	}
	if i < len(b) {
		b[i] = (b[i] + carried) * reciprocal[i]
	}
	above := b[len(b)-1]
	for i = len(b) - 2; i > 0; i -= 2 {
		own := b[i]
		b[i] = own + backward[i]*above
		above = b[i-1] + backward[i-1]*own + backward[i-1]*backward[i]*above
		b[i-1] = above
	}
	if i == 0 {
		b[0] += backward[0] * above
	}
}

// Solve replaces the vector b with x. The shift must be 1.
func (r *Resolvent) Solve(b []float64) {
	masses := Cells(b)
	last := len(masses) - 1
	switch {
	case r.Count() > 1:
		r.banded.solve(masses)
	case !r.Ring:
		r.SolveLine(masses)
	case last > 0:
		r.SolveLine(masses[:last])
		masses[last] = (masses[last] + r.scale*(r.Left[0]*masses[0]+r.Right[last-1]*masses[last-1])) / (1 + r.spikeSum)
		kernel.Float64.AddScaled(masses[:last], r.Spike, masses[last])
	}
	left, right := r.Leaks(masses)
	b[0], b[len(b)-1] = b[0]+r.scale*left, b[len(b)-1]+r.scale*right
}
