package fokkerplanck

import (
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
)

// A generator gives the chain at any time.
type generator interface {
	// at's result is valid until the next call.
	at(t float64) (*chain, error)
	// fixed is nil if the chain changes with time.
	fixed() *Operator
}

// An integrator takes steps by uniformisation, which is exact, or implicitly, whichever is cheaper.
type integrator struct {
	uniformiser
	implicit
	tolerance float64 // of an implicit step, as a share of the mass
	trial     float64 // the length that an implicit step is thought to allow
	work      float64 // in cell updates
}

// implicitHops is the number of hops of uniformisation that cost as much as an implicit step.
const implicitHops = 100

type step struct {
	dt       float64
	implicit bool
}

// take returns the vector p after the given step from t. The result is valid until the next call.
func (n *integrator) take(ctx context.Context, g generator, p []float64, t float64, s step) ([]float64, error) {
	if !s.implicit {
		next, err := n.exp(ctx, g.fixed(), p, s.dt)
		n.work += float64(len(p)) * float64(len(n.weights))
		return next, err
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	n.work += float64(len(p)) * 2 * implicitHops
	next, err := n.step(g, p, t, s.dt)
	if err == nil {
		removeNegatives(next)
	}
	return next, err
}

// removeNegatives empties the entries that dip below zero, at the cost of the other cells.
func removeNegatives(vector []float64) {
	var deficit float64
	for i, mass := range vector {
		if mass < 0 {
			vector[i], deficit = 0, deficit-mass
		}
	}
	if deficit > 0 {
		floats.Scale(max(1-deficit/floats.Sum(cellsOf(vector)), 0), cellsOf(vector))
	}
}

// advance is take for the longest step, up to most, that is accurate.
func (n *integrator) advance(ctx context.Context, g generator, p []float64, t, most float64) ([]float64, step, error) {
	if n.trial == 0 {
		n.trial = most
	}
	for {
		// What is left is divided evenly, so that no sliver remains.
		s := step{dt: most / math.Ceil(most/n.trial), implicit: true}
		if o := g.fixed(); o != nil && o.rate*s.dt < implicitHops {
			s = step{dt: min(most, mostHops/o.rate)}
			if s.dt > n.trial {
				n.trial *= 1.3 // the density gets smoother, and an implicit step may pay again
			}
			next, err := n.take(ctx, g, p, t, s)
			return next, s, err
		}
		next, err := n.take(ctx, g, p, t, s)
		if err != nil {
			return nil, s, err
		}
		excess := n.estimate() / (n.tolerance * floats.Sum(cellsOf(p)))
		if math.IsNaN(excess) || s.dt < 1e-200*most {
			return nil, s, fmt.Errorf("at t = %.6g: the fields change too abruptly to be followed", t)
		}
		allowed := s.dt * min(max(0.85/math.Sqrt(math.Sqrt(excess)), 0.1), 4)
		if excess <= 1 {
			if s.dt == most { // it was cut short, which says little about a longer one
				allowed = max(allowed, n.trial)
			}
			n.trial = allowed
			return next, s, nil
		}
		n.trial = allowed
	}
}
