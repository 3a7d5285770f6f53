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
// grid, whose two ends reflect. From a cell of width h, the rates to the right
// and left are
//
//	D/h² ± v/2h,
//
// so the mean and variance of a hop are exactly those of the diffusion, and
// the density is right to second order. Where |v|h > 2D one rate would be
// negative; the chain then hops only downstream, at rate |v|/h, which is of first order.
//
// It is safe for concurrent use.
type Operator struct {
	// rate is the fastest at which any cell is left. The rest are the diagonals
	// of the stochastic matrix I + L/rate, by the cell that they lead to.
	rate                      float64
	fromLeft, stay, fromRight []float64
}

var errTimeDependent = errors.New("fields that depend on time are not supported")

func checkFields(system langevin.System, grid histogram.Grid) error {
	if err := errors.Join(system.Validate(), grid.Validate()); err != nil {
		return err
	}
	if system.Drift.DependsOnTime() || system.Diffusion.DependsOnTime() {
		return errTimeDependent
	}
	return nil
}

// NewOperator returns the operator of the system's fields on exactly this
// grid. Unlike a [Solver], it neither refines nor extends it, and it ignores the system's walls.
func NewOperator(system langevin.System, grid histogram.Grid) (*Operator, error) {
	if err := checkFields(system, grid); err != nil {
		return nil, err
	}
	drift, diffusion := make([]float64, grid.Cells), make([]float64, grid.Cells)
	if err := system.Eval(drift, diffusion, grid.Centres(), system.Start.T); err != nil {
		return nil, err
	}
	return newOperator(grid.Width(), drift, diffusion)
}

func newOperator(h float64, drift, diffusion []float64) (*Operator, error) {
	n := len(drift)
	o := &Operator{fromLeft: kernel.Aligned[float64](n), stay: kernel.Aligned[float64](n), fromRight: kernel.Aligned[float64](n)}
	for i := range n {
		push := drift[i] / (2 * h)
		spread := max(diffusion[i]/h/h, math.Abs(push))
		if i+1 < n {
			o.fromLeft[i+1] = spread + push
			o.stay[i] += spread + push
		}
		if i > 0 {
			o.fromRight[i-1] = spread - push
			o.stay[i] += spread - push
		}
	}
	if !kernel.Finite(o.stay) {
		return nil, fmt.Errorf("the hop rates overflow on cells of width %.3g", h)
	}
	o.rate = slices.Max(o.stay)
	scale := max(o.rate, math.SmallestNonzeroFloat64)
	for i := range n {
		o.fromLeft[i], o.stay[i], o.fromRight[i] = o.fromLeft[i]/scale, 1-o.stay[i]/scale, o.fromRight[i]/scale
	}
	return o, nil
}

// Apply sets dst to L·p. The two may be the same slice.
func (o *Operator) Apply(dst, p []float64) {
	next := make([]float64, len(p))
	kernel.Hop(next, slices.Concat([]float64{0}, p, []float64{0}), o.fromLeft, o.stay, o.fromRight, p, -1)
	floats.ScaleTo(dst, o.rate, next)
}

// Exp sets dst to exp(t·L)·p, to rounding. The two may be the same slice. The
// cost grows with t·D/h² times the number of cells.
func (o *Operator) Exp(ctx context.Context, dst, p []float64, t float64) error {
	if err := checkInterval(t); err != nil {
		return err
	}
	floats.ScaleTo(dst, 1, p)
	var u uniformiser
	for t > 0 {
		step := min(t, o.longestStep())
		result, err := u.exp(ctx, o, dst, step)
		if err != nil {
			return err
		}
		copy(dst, result)
		t -= step
	}
	return nil
}

func checkInterval(t float64) error {
	if !(t >= 0) || math.IsInf(t, 0) {
		return fmt.Errorf("an interval of time must be finite and at least 0, not %v", t)
	}
	return nil
}

// longestStep keeps exp(-hops) far from underflow, with enough hops that the Poisson tail is a small overhead.
func (o *Operator) longestStep() float64 {
	const hops = 512
	return hops / o.rate
}

// A uniformiser is the working memory of the exponential
//
//	exp(t·L) = Σ Poisson(k; rate·t)·(I + L/rate)ᵏ
//
// (Jensen, Skand. Aktuarietidskr. 36, 87, 1953). Every term is non-negative, so nothing cancels.
type uniformiser struct {
	weights   []float64
	sum, next []float64 // with a zero at each end
	updates   float64   // of cells, so far
}

// exp takes one step of at most longestStep. The result is valid until the next call.
func (u *uniformiser) exp(ctx context.Context, o *Operator, p []float64, t float64) ([]float64, error) {
	hops := o.rate * t
	u.weights = append(u.weights[:0], math.Exp(-hops))
	for k, weight := 1.0, u.weights[0]; k <= hops || weight > 1e-17; k++ {
		weight *= hops / k
		u.weights = append(u.weights, weight)
	}
	floats.Scale(1/floats.SumCompensated(u.weights), u.weights)

	n := len(p)
	if len(u.sum) != n+2 {
		const skip = 7 // so that the first cell starts a cache line
		u.sum, u.next = kernel.Aligned[float64](n + 2 + skip)[skip:], kernel.Aligned[float64](n + 2 + skip)[skip:]
	}
	clear(u.sum)
	u.updates += float64(n) * float64(len(u.weights))
	for k, weight := range slices.Backward(u.weights) { // Horner's rule
		if k%64 == 0 && ctx.Err() != nil {
			return nil, ctx.Err()
		}
		kernel.Hop(u.next[1:n+1], u.sum, o.fromLeft, o.stay, o.fromRight, p, weight)
		u.sum, u.next = u.next, u.sum
	}
	return u.sum[1 : n+1], nil
}
