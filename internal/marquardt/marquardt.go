// Package marquardt minimises a sum of squares by Levenberg-Marquardt steps with
// geodesic acceleration (Transtrum and Sethna, arXiv:1201.5885, 2012). That bends each step
// along the curved valleys of a network's loss, at the cost of one more evaluation.
package marquardt

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/driftwell-sci/driftwell/internal/linalg"
	"github.com/driftwell-sci/driftwell/internal/team"
)

// A Problem is residuals as a function of parameters. A result is valid until the next call of the same method.
type Problem interface {
	Residuals(parameters []float64) []float64
	Jacobian(parameters []float64) linalg.Matrix
}

// A Search is on its way to a minimum. Its problem may change between steps.
type Search struct {
	Parameters     []float64
	workers        *team.Team
	damping        float64 // as a share of the mean curvature
	normal, factor linalg.Matrix
}

// New starts a search, and takes over the parameters.
func New(parameters []float64, workers *team.Team) *Search {
	n := len(parameters)
	return &Search{Parameters: parameters, workers: workers, damping: 1e-2, normal: linalg.New(n, n), factor: linalg.New(n, n)}
}

// Step lowers the sum of squares if it can, and returns it.
func (s *Search) Step(p Problem) (loss float64, improved bool) {
	residuals, jacobian := slices.Clone(p.Residuals(s.Parameters)), p.Jacobian(s.Parameters)
	loss = floats.Dot(residuals, residuals)
	clear(s.normal.Data)
	s.normal.AddGram(jacobian, s.workers)
	var curvature float64
	for i := range s.Parameters {
		curvature += s.normal.Row(i)[i] / float64(len(s.Parameters))
	}
	gradient := jacobian.TransposeTimes(residuals)

	for range 16 {
		copy(s.factor.Data, s.normal.Data)
		for i := range s.Parameters {
			s.factor.Row(i)[i] += s.damping * curvature
		}
		if s.factor.Cholesky(s.workers) {
			if trial := s.propose(p, jacobian, residuals, slices.Clone(gradient)); trial != nil {
				if after := p.Residuals(trial); floats.Dot(after, after) < loss {
					s.Parameters, s.damping = trial, max(s.damping/2.5, 1e-15)
					return floats.Dot(after, after), true
				}
			}
		}
		s.damping *= 4
	}
	s.damping = math.Min(s.damping, 1e-2)
	return loss, false
}

// propose returns the end of the step, or nil if it bends too sharply to be trusted. It overwrites the gradient.
func (s *Search) propose(p Problem, jacobian linalg.Matrix, residuals, gradient []float64) []float64 {
	const probe, mostBend = 0.1, 1
	uphill := gradient
	s.factor.Solve(uphill)
	trial := floats.AddScaledTo(make([]float64, len(uphill)), s.Parameters, -probe, uphill)
	second := p.Residuals(trial) // becomes half the residuals' second derivative along the step
	for i := range second {
		second[i] = ((second[i]-residuals[i])/probe + floats.Dot(jacobian.Row(i), uphill)) / probe
	}
	bend := jacobian.TransposeTimes(second)
	if s.factor.Solve(bend); !(floats.Norm(bend, 2) <= mostBend*floats.Norm(uphill, 2)) {
		return nil
	}
	floats.Sub(floats.SubTo(trial, s.Parameters, uphill), bend)
	return trial
}
