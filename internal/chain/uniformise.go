package chain

import (
	"cmp"
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/driftwell-sci/driftwell/internal/kernel"
	"github.com/driftwell-sci/driftwell/internal/team"
)

// A uniformiser is the working memory of the exponential
//
//	exp(t·L) = Σ Poisson(k; rate·t)·(I + L/rate)ᵏ
//
// (Jensen, Skand. Aktuarietidskr. 36, 87, 1953). Every term is non-negative, so nothing cancels.
type uniformiser struct {
	Tail      float64 // the weight below which terms are left out; 0 means rounding
	Workers   int     // the most that share a hop; 0 means 1
	weights   []float64
	sum, next []float64
}

// MostHops keeps exp(-hops) far from underflow, with enough hops that the Poisson tail is a small overhead.
const MostHops = 512

// Poisson returns the weights of each number of hops, for a mean of at most MostHops, in the memory of those given.
// It leaves out the tail below least.
func Poisson(weights []float64, hops, least float64) []float64 {
	weights = append(weights[:0], math.Exp(-hops))
	for k, weight := 1.0, weights[0]; k <= hops || weight > least; k++ {
		weight *= hops / k
		weights = append(weights, weight)
	}
	floats.Scale(1/floats.SumCompensated(weights), weights)
	return weights
}

// exp takes the vector p one step of at most MostHops. The result is valid until the next call.
func (u *uniformiser) exp(ctx context.Context, o *Operator, p []float64, t float64) ([]float64, error) {
	u.weights = Poisson(u.weights, o.rate*t, cmp.Or(u.Tail, 1e-17))
	n := len(p) - 2
	if len(u.sum) != n+2 {
		u.sum, u.next = NewVector(n), NewVector(n)
	}
	clear(u.sum)
	var left, right float64
	var weights []float64
	hop := func(_, band int) { o.hop(u.next, u.sum, Cells(p), weights, band) }
	run := func() {
		for band := range o.bands() {
			hop(0, band)
		}
	}
	const workerStates = 8000 // the fewest that repay sharing each hop
	if size := min(u.Workers, o.bands(), n/workerStates); size > 1 {
		workers := team.New(size)
		defer workers.Close()
		run = func() { workers.Run(o.bands(), hop) }
	}
	for end, together := len(u.weights), o.together(); end > 0; end -= len(weights) { // Horner's rule
		first := (end - 1) / together * together
		if first%hopsBetweenChecks == 0 && ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if o.leaks {
			l, r := o.Leaks(Cells(u.sum))
			left, right = left+l, right+r
		}
		weights = u.weights[first:end]
		if run(); len(weights)%2 == 1 {
			u.sum, u.next = u.next, u.sum
		}
	}
	u.sum[0], u.sum[n+1] = p[0]+left/o.rate, p[n+1]+right/o.rate
	return u.sum, nil
}

// NewVector returns a vector whose first cell starts a cache line.
func NewVector(cells int) []float64 {
	const skip = 7
	return kernel.Aligned[float64](cells + 2 + skip)[skip:]
}
