package pinn

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/driftwell-sci/driftwell/internal/kernel"
	"github.com/driftwell-sci/driftwell/internal/linalg"
)

// cachedRows is the number of examples that enter the Hessian at a time.
const cachedRows = 48

// A regression is one worker's memory for the Newton step of a class.
type regression struct {
	*refit
	classes                                      []float64
	logMass, mass, target, weight, change, trial []float64 // for each example
	rows, hessian, direction                     linalg.Matrix
}

func (r *refit) newRegression() *regression {
	n, size := len(r.examples), r.features.Columns
	vector := func() []float64 { return make([]float64, n) }
	g := &regression{
		refit: r, classes: make([]float64, r.network.Outputs()),
		logMass: vector(), mass: vector(), target: vector(), weight: vector(), change: vector(), trial: vector(),
		rows: linalg.New(cachedRows, size), hessian: linalg.New(size, size), direction: linalg.New(1, size),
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
	g.features.Times(g.change, g.direction)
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
			floats.Scale(length, g.direction.Data)
			return g.direction.Row(0)
		}
	}
	return nil
}

func (g *regression) newton(damping float64) bool {
	const empty = 1e-10
	clear(g.direction.Data)
	clear(g.hessian.Data)
	direction, used := g.direction.Row(0), 0
	for i, w := range g.weight {
		// Taking the larger of the two as the curvature keeps the step short where the mass is far too small.
		curvature, features := max(g.mass[i], g.target[i]), g.features.Row(i)
		if curvature > empty {
			kernel.Float64.AddScaled(direction, features, w*(g.target[i]-g.mass[i]))
			floats.ScaleTo(g.rows.Row(used%cachedRows), math.Sqrt(w*curvature), features)
			if used++; used%cachedRows == 0 {
				g.hessian.AddGram(g.rows, nil)
			}
		}
	}
	g.hessian.AddGram(g.rows.Slice(0, used%cachedRows), nil)
	for k := range direction {
		g.hessian.Row(k)[k] += damping / float64(len(g.classes))
	}
	if used == 0 || !g.hessian.Cholesky(nil) {
		return false
	}
	g.hessian.Solve(direction)
	return true
}
