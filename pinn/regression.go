package pinn

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/lapack64"

	"github.com/driftwell-sci/driftwell/internal/kernel"
)

// A regression is one worker's memory for the Newton step of a class.
type regression struct {
	*refit
	classes                                      []float64
	logMass, mass, target, weight, change, trial []float64 // for each example
	rows, hessian, direction                     []float64
}

func (r *refit) newRegression() *regression {
	n := len(r.examples)
	vector := func() []float64 { return make([]float64, n) }
	g := &regression{
		refit: r, classes: make([]float64, r.network.Outputs()),
		logMass: vector(), mass: vector(), target: vector(), weight: vector(), change: vector(), trial: vector(),
		rows: kernel.Aligned[float64](n * r.stride), hessian: kernel.Aligned[float64](r.stride * r.stride), direction: make([]float64, r.size),
	}
	for i, e := range r.examples {
		g.weight[i] = e.weight / float64(n)
	}
	return g
}

// step returns the change of one class's weights, or nil if none helps.
func (g *regression) step(class int, damping float64) []float64 {
	for i, e := range g.examples {
		g.logMass[i], g.target[i] = g.logMasses[i*len(g.classes)+class], e.target[class]
	}
	kernel.Float64.Exp(g.mass, g.logMass)
	if !g.newton(damping) {
		return nil
	}
	for i := range g.change {
		g.change[i] = floats.Dot(g.features[i*g.stride:][:g.size], g.direction)
	}
	// Halve the step until it lowers Σ weight·(mass - target·ln mass). That also
	// stops it from raising a logit where the class is empty and the Hessian blind.
	for length := 1.0; length > 1e-3; length /= 2 {
		kernel.Float64.Exp(g.trial, floats.AddScaledTo(g.trial, g.logMass, length, g.change))
		floats.Sub(g.trial, g.mass)
		var gain float64
		for i, w := range g.weight {
			gain += w * (g.trial[i] - length*g.target[i]*g.change[i])
		}
		if gain < 0 {
			floats.Scale(length, g.direction)
			return g.direction
		}
	}
	return nil
}

func (g *regression) newton(damping float64) bool {
	const empty = 1e-10
	clear(g.direction)
	used := 0
	for i, w := range g.weight {
		// Taking the larger of the two as the curvature keeps the step short where the mass is far too small.
		curvature, features := max(g.mass[i], g.target[i]), g.features[i*g.stride:][:g.stride]
		if curvature > empty {
			floats.AddScaled(g.direction, w*(g.target[i]-g.mass[i]), features[:g.size])
			floats.ScaleTo(g.rows[used*g.stride:][:g.stride], math.Sqrt(w*curvature), features)
			used++
		}
	}
	if used == 0 {
		return false
	}
	line := kernel.Line[float64]()
	clear(g.hessian)
	hessian := kernel.Panels[float64]{Data: g.hessian, Row: g.stride, Panel: line}
	for rows := range slices.Chunk(g.rows[:used*g.stride], 48*g.stride) {
		for panel := range g.stride / line { // the upper triangle is enough
			sum := hessian.From(0, panel)
			kernel.Float64.Product(sum, sum, kernel.Strided[float64]{Data: rows, Row: 1, Column: g.stride},
				kernel.Panels[float64]{Data: rows, Row: g.stride, Panel: line}.From(0, panel), min((panel+1)*line, g.size), 1, len(rows)/g.stride)
		}
	}
	for k := range g.size {
		g.hessian[k*g.stride+k] += damping / float64(len(g.classes))
	}
	factor, ok := lapack64.Potrf(blas64.Symmetric{N: g.size, Stride: g.stride, Data: g.hessian, Uplo: blas.Upper})
	if ok {
		lapack64.Potrs(factor, blas64.General{Rows: g.size, Cols: 1, Stride: 1, Data: g.direction})
	}
	return ok
}
