package langevin

import (
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/driftwell-sci/driftwell/internal/kernel"
)

// exactMove recognises the systems that [Exact] lists.
func (r *run) exactMove() (move, error) {
	if r.Active.Propels() {
		return nil, errors.New("the exact scheme knows no active particles; use the scheme weak2")
	}
	v, d := Coefficients(r.law.Drift), Coefficients(r.law.Diffusion)
	unknown := errors.New("the exact scheme knows only constant fields and, without walls, " +
		"the Ornstein-Uhlenbeck, geometric Brownian and Cox-Ingersoll-Ross processes; use the scheme weak2")
	if v == nil || d == nil || len(v) > 2 || r.Walls != (Walls{}) && len(v)+len(d) > 2 {
		return nil, unknown
	}
	a, b, c := v[0], 0.0, d[len(d)-1]
	if len(v) == 2 {
		b = v[1]
	}
	// growth is ∫exp(rate·t) dt over a step.
	growth := func(rate float64) float64 {
		if rate == 0 {
			return r.Dt
		}
		return math.Expm1(rate*r.Dt) / rate
	}
	lowest, _ := r.Start.Range()
	switch {
	case len(d) == 1:
		// The bridge takes each wall alone, so a step must not reach both.
		low, high := r.Walls.only(Reflecting, Absorbing).Bounds()
		if reach := math.Abs(a)*r.Dt + 6*math.Sqrt(2*c*r.Dt); reach > high-low {
			return nil, fmt.Errorf("the exact scheme needs a step that cannot span the walls, but one of %v reaches %.3g", r.Dt, reach)
		}
		return fused([]float64{a * growth(b), b * growth(b)}[:len(v)], math.Sqrt(2*c*growth(2*b))), nil
	case len(d) == 3 && d[0] == 0 && d[1] == 0 && a == 0 && c > 0:
		return geometric((b-c)*r.Dt, math.Sqrt(2*c*r.Dt)), nil
	case len(d) == 2 && d[0] == 0 && a >= 0 && c > 0:
		if lowest < 0 {
			return nil, fmt.Errorf("the diffusion is %.6g at x = %.6g, t = %.6g", c*lowest, lowest, r.Start.T)
		}
		return chiSquared(2*a/c, c*growth(b)/2, math.Exp(b*r.Dt)), nil
	}
	return nil, unknown
}

// geometric multiplies x by exp(mean + std·noise).
func geometric(mean, std float64) move {
	return func(s *stepper, b *block) error {
		factor := s.drift[:len(b.x)]
		kernel.Fill(factor, mean)
		kernel.EulerPolynomial(factor, s.draw(b), []float64{0}, std)
		kernel.Float64.Exp(factor, factor)
		kernel.Float64.Mul(b.x, b.x, factor)
		return nil
	}
}

// chiSquared draws scale times a noncentral χ² of noncentrality decay·x/scale
// (Glasserman, Monte Carlo Methods in Financial Engineering, 3.4.1).
func chiSquared(degrees, scale, decay float64) move {
	return func(s *stepper, b *block) error {
		for slot, z := range s.draw(b) {
			s.keyed(b.particle(slot), b.step, forTransition)
			noncentrality, shape, x := decay*b.x[slot]/scale, degrees/2, 0.0
			switch {
			case math.IsInf(noncentrality, 1):
				return fmt.Errorf("particle %d blew up (x = %v) by t = %.6g", b.particle(slot), b.x[slot], s.time(b.step))
			case degrees >= 1:
				root := float64(z) + math.Sqrt(noncentrality)
				shape, x = shape-0.5, root*root
			case noncentrality > 0:
				shape += distuv.Poisson{Lambda: noncentrality / 2, Src: &s.source}.Rand()
			}
			if shape > 0 {
				x += distuv.Gamma{Alpha: shape, Beta: 0.5, Src: &s.source}.Rand()
			}
			b.x[slot] = scale * x
		}
		return nil
	}
}
