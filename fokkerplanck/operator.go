package fokkerplanck

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/driftwell-sci/driftwell/histogram"
	"github.com/driftwell-sci/driftwell/internal/kernel"
	"github.com/driftwell-sci/driftwell/langevin"
)

// An Operator is the generator L of a chain of hops between the cells of a
// grid. From a cell of width h, the rates to the right and left are
//
//	D/h² ± v/2h,
//
// so the mean and variance of a hop are exactly those of the diffusion, and
// the density is right to second order. Where |v|h > 2D one rate would be
// negative; the chain then hops only downstream, at rate |v|/h, which is of first order.
//
// It is safe for concurrent use.
type Operator struct {
	chain
	// rate is the fastest at which any cell is left. The rest are the diagonals
	// of the stochastic matrix I + L/rate, by the cell that they lead to.
	rate                      float64
	fromLeft, stay, fromRight []float64
}

// ErrTimeDependent is the error of a call that needs fields which do not depend on time.
var ErrTimeDependent = errors.New("the fields must not depend on time")

// fixedLaw checks a system whose fields must not depend on time.
func fixedLaw(system langevin.System, grid histogram.Grid) (langevin.Law, error) {
	if err := errors.Join(system.Validate(), grid.Validate()); err != nil {
		return langevin.Law{}, err
	}
	if system.DependsOnTime() {
		return langevin.Law{}, ErrTimeDependent
	}
	return system.Law(grid.Width()), nil
}

// NewOperator returns the operator of the system's fields on exactly this
// grid. Unlike a [Solver], it neither refines nor extends it. The grid's ends
// act as the system's walls do, wherever those are, and an open one reflects.
func NewOperator(system langevin.System, grid histogram.Grid) (*Operator, error) {
	law, err := fixedLaw(system, grid)
	if err != nil {
		return nil, err
	}
	drift, diffusion := make([]float64, grid.Cells), make([]float64, grid.Cells)
	if err := law.Eval(drift, diffusion, grid.Centres(), system.Start.T); err != nil {
		return nil, err
	}
	var c chain
	c.setRates(drift, diffusion, slices.Repeat([]float64{grid.Width()}, grid.Cells+1), [2]langevin.WallKind{system.Walls.Left.Kind, system.Walls.Right.Kind})
	return newOperator(c), c.checkFinite(grid.Width())
}

func (c *chain) checkFinite(width float64) error {
	if !kernel.Within(c.left, 0, 1e300) || !kernel.Within(c.right, 0, 1e300) {
		return fmt.Errorf("the hop rates overflow on cells of width %.3g", width)
	}
	return nil
}

func newOperator(c chain) *Operator {
	n := len(c.left)
	o := &Operator{chain: c, fromLeft: kernel.Aligned[float64](n), stay: kernel.Aligned[float64](n), fromRight: kernel.Aligned[float64](n)}
	kernel.Add(o.stay, c.left, c.right)
	o.rate = max(floats.Max(o.stay), 1e-300)
	floats.ScaleTo(o.fromLeft[1:], 1/o.rate, c.right[:n-1])
	floats.ScaleTo(o.fromRight[:n-1], 1/o.rate, c.left[1:])
	if c.ring {
		o.fromLeft[0], o.fromRight[n-1] = c.right[n-1]/o.rate, c.left[0]/o.rate
	}
	for i, leaving := range o.stay {
		o.stay[i] = 1 - leaving/o.rate
	}
	return o
}

func (o *Operator) at(float64) (*chain, error) { return &o.chain, nil }
func (o *Operator) fixed() *Operator           { return o }

func (o *Operator) vector(p []float64) []float64 {
	vector := newVector(len(o.left))
	floats.ScaleTo(cellsOf(vector), 1, p) // unlike copy, it insists on the length
	return vector
}

// Apply sets dst to L·p. The two may be the same slice.
func (o *Operator) Apply(dst, p []float64) {
	change := newVector(len(dst))
	o.apply(change, o.vector(p), 1)
	copy(dst, cellsOf(change))
}

// Exp sets dst to exp(t·L)·p, to about 10⁻¹¹ of the mass, for a p that is
// nowhere negative. The two may be the same slice. The cost grows with t·D/h²
// up to a few thousand, and from there on only with its logarithm.
func (o *Operator) Exp(ctx context.Context, dst, p []float64, t float64) error {
	if err := checkInterval(t); err != nil {
		return err
	}
	vector, n := o.vector(p), integrator{tolerance: 1e-12}
	for t > 0 && floats.Sum(cellsOf(vector)) > vanished {
		next, step, err := n.advance(ctx, o, vector, 0, t)
		if err != nil {
			return err
		}
		copy(vector, next)
		t -= step.dt
	}
	floats.ScaleTo(dst, 1, cellsOf(vector))
	return nil
}

func checkInterval(t float64) error {
	if !(t >= 0) || math.IsInf(t, 0) {
		return fmt.Errorf("an interval of time must be finite and at least 0, not %v", t)
	}
	return nil
}
