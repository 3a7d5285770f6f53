package chain

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
)

// A Generator gives the chain at any time.
type Generator interface {
	// At's result is valid until the next call.
	At(t float64) (*Chain, error)
	// Fixed is nil if the chain changes with time.
	Fixed() *Operator
}

// An Integrator takes steps by uniformisation, which is exact, or implicitly, whichever is cheaper.
type Integrator struct {
	uniformiser
	implicit
	convolver
	// Endless says that neither end of the chain is a wall, and that the caller keeps the mass away from them.
	Endless   bool
	Tolerance float64 // of an implicit step, as a share of the mass
	trial     float64 // the length that an implicit step is thought to allow
	MostWork  float64 // at which [Integrator.Run] gives up, or 0
	Work      float64 // in cell updates
}

// implicitHops is the number of hops of uniformisation that cost as much as an implicit step.
func (c *Chain) implicitHops() float64 { return 50 + 50*float64(c.Count()) }

func (n *Integrator) convolves(o *Operator) bool { return n.Endless && o.uniform }

// breakEven is the number of hops from which an implicit step is the cheaper.
func (n *Integrator) breakEven(o *Operator) float64 {
	if n.convolves(o) {
		return 4 * MostHops
	}
	return o.implicitHops()
}

// A Step is one that was taken.
type Step struct {
	Dt       float64
	implicit bool
}

// take returns the vector p after the given step from t. The result is valid until the next call.
func (n *Integrator) take(ctx context.Context, g Generator, p []float64, t float64, s Step) ([]float64, error) {
	if o := g.Fixed(); !s.implicit && n.convolves(o) {
		next := n.convolve(&o.Chain, p, s.Dt, 1e-6*cmp.Or(n.Tail, 1e-11))
		n.Work += float64(len(p)) * float64(len(n.taps)) / 4
		return next, ctx.Err()
	}
	if !s.implicit {
		next, err := n.exp(ctx, g.Fixed(), p, s.Dt)
		n.Work += float64(len(p)) * float64(len(n.weights))
		return next, err
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	next, err := n.step(g, p, t, s.Dt)
	if err == nil {
		n.Work += float64(len(p)) * 2 * n.implicitHops()
		RemoveNegatives(next, Cells(next))
	}
	return next, err
}

// RemoveNegatives empties the entries that dip below zero, at the cost of a part of them.
func RemoveNegatives(vector, part []float64) {
	var deficit float64
	for i, mass := range vector {
		if mass < 0 {
			vector[i], deficit = 0, deficit-mass
		}
	}
	if deficit > 0 {
		floats.Scale(max(1-deficit/floats.Sum(part), 0), part)
	}
}

// Advance takes the vector p the longest step, up to most, that is accurate. The result is valid until the next call.
func (n *Integrator) Advance(ctx context.Context, g Generator, p []float64, t, most float64) ([]float64, Step, error) {
	if n.trial == 0 {
		n.trial = most
		if o := g.Fixed(); o != nil && o.Count() > 1 { // a step that fails would cost too much
			n.trial = min(most, MostHops/o.rate)
		}
	}
	for {
		// What is left is divided evenly, so that no sliver remains.
		s := Step{Dt: most / math.Ceil(most/n.trial), implicit: true}
		if o := g.Fixed(); o != nil && o.rate*s.Dt < n.breakEven(o) {
			s = Step{Dt: min(most, MostHops/o.rate)}
			if s.Dt > n.trial || s.Dt < most {
				n.trial *= 1 + 30/o.implicitHops() // the density gets smoother, and an implicit step may pay again
			}
			next, err := n.take(ctx, g, p, t, s)
			return next, s, err
		}
		next, err := n.take(ctx, g, p, t, s)
		if err != nil {
			return nil, s, err
		}
		excess := n.estimate() / (n.Tolerance * floats.Sum(Cells(p)))
		if math.IsNaN(excess) || s.Dt < 1e-200*most {
			return nil, s, fmt.Errorf("at t = %.6g: the fields change too abruptly to be followed", t)
		}
		allowed := s.Dt * min(max(0.85/math.Sqrt(math.Sqrt(excess)), 0.1), 4)
		if excess <= 1 {
			if s.Dt == most { // it was cut short, which says little about a longer one
				allowed = max(allowed, n.trial)
			}
			n.trial = allowed
			return next, s, nil
		}
		n.trial = allowed
	}
}

// Follow takes a step that was found accurate on a like chain, by whichever method is cheaper on this one.
func (n *Integrator) Follow(ctx context.Context, g Generator, p []float64, t float64, s Step) ([]float64, error) {
	o := g.Fixed()
	s.implicit = o == nil || o.rate*s.Dt > 1.1*MostHops || s.implicit && o.rate*s.Dt > 0.9*n.breakEven(o)
	return n.take(ctx, g, p, t, s)
}

// Forget drops what the integrator knows of the last chain and density.
func (n *Integrator) Forget() { n.trial, n.Chain = 0, nil }
