package langevin

import (
	"cmp"
	"math"

	"github.com/driftwell-sci/driftwell/internal/kernel"
)

// A Scheme is a way to take one step. The strong order is that of the error in
// a path, and the weak order that of the error in averages. Sections are those of
// Kloeden and Platen, Numerical Solution of Stochastic Differential Equations.
type Scheme int

// The schemes. All four are exact for constant fields.
const (
	// Euler is Euler-Maruyama (9.1): strong order ½, or 1 for a constant D, and weak order 1.
	Euler Scheme = iota
	// Milstein (10.3) has strong and weak order 1.
	Milstein
	// Weak2 is Platen's explicit scheme (15.1) of weak order 2. Use it for densities, means and exit times.
	Weak2
	// Exact draws from the transition density, so it takes steps of any length. It knows
	// constant fields, with or without walls, and these without walls:
	//
	//	v = a + b·x   D = c      Ornstein-Uhlenbeck
	//	v = b·x       D = c·x²   geometric Brownian motion
	//	v = a + b·x   D = c·x    Cox-Ingersoll-Ross, with a ≥ 0
	//
	// The fields must be a [Constant] or a [Polynomial]. Any other system is refused, as is an active one.
	Exact
)

// A move takes a block one step on, as if there were no walls and no propulsion.
type move func(*stepper, *block) error

func (r *run) chooseMove() (move, error) {
	drift := Coefficients(r.law.Drift)
	d, additive := ConstantValue(r.law.Diffusion)
	switch {
	case r.Scheme == Exact:
		return r.exactMove()
	case additive && (len(drift) == 1 || drift != nil && r.Scheme != Weak2):
		shift := make([]float64, len(drift))
		kernel.Float64.AddScaled(shift, drift, r.Dt)
		return fused(shift, math.Sqrt(2*d*r.Dt)), nil
	case r.Scheme == Weak2:
		return (*stepper).weak2, nil
	case r.Scheme == Milstein && !additive:
		return (*stepper).milstein, nil
	case additive:
		return drifting(fused([]float64{0}, math.Sqrt(2*d*r.Dt))), nil
	}
	return (*stepper).euler, nil
}

// fused adds shift(x) + amplitude·noise in one kernel.
func fused(shift []float64, amplitude float64) move {
	return func(s *stepper, b *block) error {
		kernel.EulerPolynomial(b.x, s.draw(b), shift, amplitude)
		return nil
	}
}

// drifting is Euler's step for a constant D, which spares it a square root for each particle.
func drifting(diffuse move) move {
	return func(s *stepper, b *block) error {
		drift, _, err := s.evalFields(b)
		if err != nil {
			return err
		}
		kernel.Float64.AddScaled(b.x, drift, s.Dt)
		return diffuse(s, b)
	}
}

// evalFields fills the stepper's drift and diffusion for the start of the step.
func (s *stepper) evalFields(b *block) (drift, diffusion []float64, err error) {
	drift, diffusion = s.drift[:len(b.x)], s.diffusion[:len(b.x)]
	if _, filled := s.law.Diffusion.(Constant); filled {
		return drift, diffusion, evalFinite("the drift", s.law.Drift, drift, b.x, s.time(b.step))
	}
	return drift, diffusion, s.law.Eval(drift, diffusion, b.x, s.time(b.step))
}

func (s *stepper) euler(b *block) error {
	drift, diffusion, err := s.evalFields(b)
	if err == nil {
		kernel.EulerGeneral(b.x, s.draw(b), drift, diffusion, s.Dt)
	}
	return err
}

// milstein adds D′·(z² - 1)/2 to the drift.
func (s *stepper) milstein(b *block) error {
	slope, z, ops := s.spare[0][:len(b.x)], s.spare[1][:len(b.x)], kernel.Float64
	drift, diffusion, err := s.evalFields(b)
	if err := cmp.Or(err, evalFinite("the slope of the diffusion", s.law.Slope, slope, b.x, s.time(b.step))); err != nil {
		return err
	}
	noise := s.draw(b)
	kernel.For[float32]().Widen(z, noise)
	ops.AddTriple(drift, slope, z, z, 0.5)
	ops.AddScaled(drift, slope, -0.5)
	kernel.EulerGeneral(b.x, noise, drift, diffusion, s.Dt)
	return nil
}

// weak2 averages the drift with that at the end of an Euler step. With a = √(2DΔt) at the start,
// and a₊ and a₋ at x + vΔt ± a, the noise is (a₊ + a₋ + 2a)·z/4 + (a₊ - a₋)·(z² - 1)/4.
func (s *stepper) weak2(b *block) error {
	n, ops, later := len(b.x), kernel.Float64, s.time(b.step+1)
	probe, value, step, z, root := s.spare[0][:n], s.spare[1][:n], s.spare[2][:n], s.spare[3][:n], s.spare[4][:n]
	drift, diffusion, err := s.evalFields(b)
	if err != nil {
		return err
	}
	kernel.For[float32]().Widen(z, s.draw(b))
	d, additive := ConstantValue(s.law.Diffusion)
	if additive {
		kernel.Fill(root, math.Sqrt(d))
	} else {
		kernel.Sqrt(root, diffusion)
	}
	scale := math.Sqrt(2 * s.Dt)
	clear(step)
	if ops.AddScaled(step, drift, s.Dt); b.headings != nil {
		s.propel(step)
	}

	// The fields are probed at x + vΔt + offset, or at the wall if that is beyond it.
	aim := func(offset []float64, size float64) []float64 {
		kernel.Add(probe, b.x, step)
		ops.AddScaled(probe, offset, size)
		s.Walls.clamp(probe, value)
		return probe
	}
	ops.Mul(value, root, z)
	if err := evalFinite("the drift", s.law.Drift, value, aim(value, scale), later); err != nil {
		return err
	}
	kernel.Add(drift, drift, value) // from here on, drift holds the whole step, in units of Δt/2

	unit := scale / (2 * s.Dt)
	if additive {
		unit *= 2
	} else {
		for _, sign := range [2]float64{1, -1} {
			if err := s.law.evalDiffusion(value, aim(root, sign*scale), later); err != nil {
				return err
			}
			kernel.Sqrt(value, value)
			ops.AddTriple(drift, value, z, z, sign*unit)
			ops.AddScaled(drift, value, -sign*unit)
			ops.Mul(value, value, z)
			ops.AddScaled(drift, value, unit)
		}
	}
	ops.Mul(value, root, z)
	ops.AddScaled(drift, value, 2*unit)
	ops.AddScaled(b.x, drift, s.Dt/2)
	return nil
}
