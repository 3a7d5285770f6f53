package fokkerplanck

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/driftwell-sci/driftwell/histogram"
	"github.com/driftwell-sci/driftwell/internal/chain"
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
// An active system has a copy of the cells for each of its [Operator.Orientations], one after the other, with
// the propulsion added to v and with hops between the copies.
//
// It is safe for concurrent use.
type Operator struct{ hops chain.Operator }

// ErrTimeDependent is the error of a call that needs fields which do not depend on time.
var ErrTimeDependent = errors.New("the fields must not depend on time")

// ErrActive is the error of a call that takes only passive systems.
var ErrActive = errors.New("the system must be passive")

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
	c := chain.Chain{Compass: chain.NewCompass(system.Active, 2*leastOrientations)}
	c.SetRates(drift, diffusion, slices.Repeat([]float64{grid.Width()}, grid.Cells+1), [2]langevin.WallKind{system.Walls.Left.Kind, system.Walls.Right.Kind})
	if err := c.CheckFinite(grid.Width()); err != nil {
		return nil, err
	}
	o := new(Operator)
	o.hops.Set(c)
	return o, nil
}

// Orientations lists those that the operator has: one if it is passive, two for a run-and-tumble particle, and otherwise 32.
func (o *Operator) Orientations() []Orientation { return orientations(o.hops.Compass) }

func (o *Operator) vector(p []float64) []float64 {
	vector := chain.NewVector(len(o.hops.Left))
	floats.ScaleTo(chain.Cells(vector), 1, p) // unlike copy, it insists on the length
	return vector
}

// Apply sets dst to L·p. The two may be the same slice.
func (o *Operator) Apply(dst, p []float64) {
	change := chain.NewVector(len(dst))
	o.hops.Apply(change, o.vector(p), 1)
	copy(dst, chain.Cells(change))
}

// Exp sets dst to exp(t·L)·p, to about 10⁻¹¹ of the mass, for a p that is
// nowhere negative. The two may be the same slice. The cost grows with t·D/h²
// up to a few thousand, and from there on only with its logarithm.
func (o *Operator) Exp(ctx context.Context, dst, p []float64, t float64) error {
	if err := checkInterval(t); err != nil {
		return err
	}
	vector, n := o.vector(p), chain.Integrator{Tolerance: 1e-12}
	_, err := n.Run(ctx, &o.hops, vector, t, nil)
	floats.ScaleTo(dst, 1, chain.Cells(vector))
	return err
}

func checkInterval(t float64) error {
	if !(t >= 0) || math.IsInf(t, 0) {
		return fmt.Errorf("an interval of time must be finite and at least 0, not %v", t)
	}
	return nil
}
