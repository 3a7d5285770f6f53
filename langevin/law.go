package langevin

import (
	"fmt"
	"math"
	"slices"

	"github.com/driftwell-sci/driftwell/internal/kernel"
	"github.com/driftwell-sci/driftwell/internal/polynomial"
	"github.com/driftwell-sci/driftwell/internal/team"
)

// A Law is a system's fields in Itô's form, which the simulator, the solvers and the networks all work from.
type Law struct {
	Drift, Diffusion Field
	Slope            Field // of the diffusion in x
}

// Law returns the law of a valid system. Constants and polynomials stay so.
//
// A field that is not [Differentiable] is differenced over a small part of
// length, which should be one over which the fields are smooth, such as a cell of a grid.
func (s System) Law(length float64) Law {
	derivative := func(f Field) Field {
		if exact, ok := f.(Differentiable); ok {
			return exact.Derivative()
		}
		low, high := s.Walls.Bounds()
		return &difference{Field: f, step: length / 256, low: low, high: high}
	}
	l := Law{Drift: s.Drift, Diffusion: s.Diffusion, Slope: derivative(s.Diffusion)}
	share := float64(s.Convention) / 2
	if s.Potential != nil {
		l.Drift, share = addProduct(Constant(0), -1, s.Diffusion, derivative(s.Potential)), 1
	}
	l.Drift = addProduct(l.Drift, share, Constant(1), l.Slope)
	return l
}

// Eval evaluates the drift and the diffusion at the positions x and time t. It returns an
// error that names the place where either is not finite or the diffusion is negative.
func (l Law) Eval(drift, diffusion, x []float64, t float64) error {
	if err := l.evalDiffusion(diffusion, x, t); err != nil {
		return err
	}
	return evalFinite("the drift", l.Drift, drift, x, t)
}

func (l Law) evalDiffusion(dst, x []float64, t float64) error {
	return evalAbove(0, "the diffusion", l.Diffusion, dst, x, t)
}

func evalFinite(name string, f Field, dst, x []float64, t float64) error {
	return evalAbove(-math.MaxFloat64, name, f, dst, x, t)
}

func evalAbove(least float64, name string, f Field, dst, x []float64, t float64) error {
	f.Eval(dst, x, t)
	if i := firstOutside(dst, least, math.MaxFloat64); i >= 0 {
		return fmt.Errorf("%s is %.6g at x = %.6g, t = %.6g", name, dst[i], x[i], t)
	}
	return nil
}

// firstOutside is the index of the first value that is not in [low, high], or -1.
func firstOutside(values []float64, low, high float64) int {
	if kernel.Within(values, low, high) {
		return -1
	}
	return slices.IndexFunc(values, func(v float64) bool { return !(v >= low && v <= high) })
}

func dependOnTime(fields ...Field) bool {
	return slices.ContainsFunc(fields, func(f Field) bool { return f != nil && f.DependsOnTime() })
}

// workspace lends three vectors to concurrent evaluations.
type workspace struct {
	team.Scratch[[3][blockParticles]float64]
}

// inBatches calls do for stretches of dst and x, with vectors of the same length.
func (w *workspace) inBatches(dst, x []float64, do func(dst, x, a, b, c []float64)) {
	spare := w.Get()
	defer w.Put(spare)
	for len(x) > 0 {
		n := min(len(x), blockParticles)
		do(dst[:n], x[:n], spare[0][:n], spare[1][:n], spare[2][:n])
		dst, x = dst[n:], x[n:]
	}
}

// addProduct returns the field base + scale·a·b.
func addProduct(base Field, scale float64, a, b Field) Field {
	if value, constant := ConstantValue(b); scale == 0 || constant && value == 0 {
		return base
	}
	if p, q, r := Coefficients(base), Coefficients(a), Coefficients(b); p != nil && q != nil && r != nil {
		return Polynomial(polynomial.AddScaled(p, scale, polynomial.Multiply(q, r)))
	}
	return &combination{base: base, scale: scale, a: a, b: b}
}

type combination struct {
	base, a, b Field
	scale      float64
	workspace
}

func (c *combination) DependsOnTime() bool { return dependOnTime(c.base, c.a, c.b) }

func (c *combination) Eval(dst, x []float64, t float64) {
	c.base.Eval(dst, x, t)
	c.inBatches(dst, x, func(dst, x, a, b, _ []float64) {
		c.b.Eval(b, x, t)
		if factor, ok := c.a.(Constant); ok {
			kernel.Float64.AddScaled(dst, b, c.scale*float64(factor))
			return
		}
		c.a.Eval(a, x, t)
		kernel.Float64.Mul(a, a, b)
		kernel.Float64.AddScaled(dst, a, c.scale)
	})
}

// A difference is the central difference of a field. It never looks beyond a wall, where the field may have no value.
type difference struct {
	Field
	step, low, high float64
	workspace
}

func (d *difference) Eval(dst, x []float64, t float64) {
	d.inBatches(dst, x, func(dst, x, below, above, values []float64) {
		for i, position := range x {
			step := max(d.step, 0x1p-40*math.Abs(position))
			below[i], above[i] = max(position-step, d.low), min(position+step, d.high)
		}
		d.Field.Eval(dst, above, t)
		d.Field.Eval(values, below, t)
		kernel.Sub(dst, dst, values)
		kernel.Sub(above, above, below)
		kernel.Div(dst, dst, above)
	})
}
