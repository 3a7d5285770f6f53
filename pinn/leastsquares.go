package pinn

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/driftwell-sci/driftwell/internal/team"
)

// A blockModel writes one block of residuals. It is safe for concurrent use.
type blockModel func(ctx context.Context, dst []float64, block int) error

// leastSquares is the mean over blocks of their squared residuals, plus
// Σ penalties·weights², as a function of the last few weights, which are of order 1.
type leastSquares struct {
	model             func(weights []float64) (blockModel, error)
	blocks, blockSize int
	penalties         []float64
	free, iterations  int
	workers           *team.Team
}

// minimise takes Levenberg-Marquardt steps (Moré, Lecture Notes in Mathematics
// 630, 105, 1978). It returns the best weights, and their loss without the penalty.
func (p leastSquares) minimise(ctx context.Context, start []float64) (weights []float64, loss float64, err error) {
	const enough = 0.05
	at := point{weights: start}
	if at.loss, err = p.loss(ctx, start); err != nil {
		return nil, 0, err
	}
	damping := 0.0
	for range p.iterations {
		curvature, slope, err := p.linearise(ctx, at.weights)
		if err != nil {
			return nil, 0, err
		}
		before, promised := p.objective(at), 0.0
		for ; damping < 1e6; damping = max(30*damping, 1e-10) {
			step := dampedStep(curvature, slope, damping)
			if next, better := p.try(ctx, at, step); better {
				at, promised = next, floats.Dot(step, slope.RawVector().Data)
				break
			}
		}
		// Stop if the step gained little, or if an undamped one landed where the quadratic model has its minimum.
		after := p.objective(at)
		if before-after <= enough*before || damping == 0 && math.Abs(before-promised-after) <= enough*after {
			break
		}
		if damping /= 1000; damping < 1e-10 {
			damping = 0
		}
	}
	return at.weights, at.loss, ctx.Err()
}

type point struct {
	weights []float64
	loss    float64
}

// try reports whether a step lowers the objective. One far longer than the weights is not even evaluated.
func (p leastSquares) try(ctx context.Context, from point, step []float64) (to point, better bool) {
	if step == nil || !(floats.Norm(step, math.Inf(1)) <= 2*(1+floats.Norm(from.weights, math.Inf(1)))) {
		return from, false
	}
	to.weights = slices.Clone(from.weights)
	floats.Sub(to.weights[len(to.weights)-p.free:], step)
	var err error
	to.loss, err = p.loss(ctx, to.weights)
	return to, err == nil && p.objective(to) < p.objective(from)
}

func (p leastSquares) objective(at point) float64 {
	sum := at.loss
	for i, w := range at.weights {
		sum += p.penalties[i] * w * w
	}
	return sum
}

func (p leastSquares) loss(ctx context.Context, weights []float64) (float64, error) {
	model, err := p.model(weights)
	if err != nil {
		return 0, err
	}
	squares := make([]float64, p.blocks)
	err = p.workers.Try(ctx, p.blocks, func(_, block int) error {
		residuals := make([]float64, p.blockSize)
		err := model(ctx, residuals, block)
		squares[block] = floats.Dot(residuals, residuals)
		return err
	})
	return floats.Sum(squares) / float64(p.blocks), err
}

// linearise returns half the Gauss-Newton Hessian and half the gradient. The
// Jacobian is taken by forward differences, which costs no more than a tangent would.
func (p leastSquares) linearise(ctx context.Context, weights []float64) (*mat.SymDense, *mat.VecDense, error) {
	const nudge = 1e-6
	first, models := len(weights)-p.free, make([]blockModel, p.free+1) // the last is not nudged
	for k := range models {
		nudged := slices.Clone(weights)
		if k < p.free {
			nudged[first+k] += nudge
		}
		var err error
		if models[k], err = p.model(nudged); err != nil {
			return nil, nil, err
		}
	}
	products := make([]mat.SymDense, p.blocks) // of [J r]ᵀ with itself
	err := p.workers.Try(ctx, p.blocks, func(_, block int) error {
		rows := mat.NewDense(len(models), p.blockSize, nil)
		for k, model := range slices.Backward(models) {
			if err := model(ctx, rows.RawRowView(k), block); err != nil {
				return err
			}
			if k < p.free {
				floats.Sub(rows.RawRowView(k), rows.RawRowView(p.free))
				floats.Scale(1/nudge, rows.RawRowView(k))
			}
		}
		products[block].SymOuterK(1/float64(p.blocks), rows)
		return nil
	})
	if err != nil {
		return nil, nil, err
	}
	sum := mat.NewSymDense(len(models), nil)
	for block := range products {
		sum.AddSym(sum, &products[block])
	}
	curvature, slope := mat.NewSymDense(p.free, nil), mat.NewVecDense(p.free, nil)
	curvature.CopySym(sum)
	for k, penalty := range p.penalties[first:] {
		curvature.SetSym(k, k, curvature.At(k, k)+penalty)
		slope.SetVec(k, sum.At(k, p.free)+penalty*weights[first+k])
	}
	return curvature, slope, nil
}

// dampedStep is what to subtract from the weights, or nil if the curvature is singular.
func dampedStep(curvature *mat.SymDense, slope *mat.VecDense, damping float64) []float64 {
	n := slope.Len()
	damped := mat.NewSymDense(n, nil)
	damped.CopySym(curvature)
	for k := range n {
		damped.SetSym(k, k, curvature.At(k, k)*(1+damping)+math.SmallestNonzeroFloat64)
	}
	var (
		factor mat.Cholesky
		step   mat.VecDense
	)
	if !factor.Factorize(damped) {
		return nil
	}
	_ = factor.SolveVecTo(&step, slope) // the only error is a warning about the condition, and the step is tested anyway
	return step.RawVector().Data
}
