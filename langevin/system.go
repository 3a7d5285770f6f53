package langevin

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/driftwell-sci/driftwell/internal/kernel"
)

// A System is the equation dx = Drift dt + √(2 Diffusion) dW, read as Itô's,
// with its start and its walls.
type System struct {
	Drift     Field
	Diffusion Field
	Start     Start
	Walls     Walls
}

// Start places the particles at time T: at X, or in a Gaussian around it if
// Std is positive. What the Gaussian puts beyond a wall is reflected in it.
type Start struct {
	X, Std float64
	T      float64
}

// Validate returns an error that names the first thing wrong with the system.
func (s System) Validate() error {
	switch {
	case s.Drift == nil || s.Diffusion == nil:
		return errors.New("the system needs both Drift and Diffusion; Constant(0) is none")
	case !kernel.Finite(asPolynomial(s.Drift)):
		return fmt.Errorf("the drift must be finite, not %v", s.Drift)
	case !kernel.Finite(asPolynomial(s.Diffusion)):
		return fmt.Errorf("the diffusion must be finite, not %v", s.Diffusion)
	case !kernel.Finite([]float64{s.Start.X, s.Start.Std, s.Start.T}) || s.Start.Std < 0:
		return fmt.Errorf("the start must be finite, with Std at least 0, not %+v", s.Start)
	}
	if d, ok := ConstantValue(s.Diffusion); ok && d < 0 {
		return fmt.Errorf("the diffusion must be at least 0, not %v", d)
	}
	if err := s.Walls.Validate(); err != nil {
		return err
	}
	if low, high := s.Walls.Bounds(); s.Start.X < low || s.Start.X > high {
		return fmt.Errorf("the start %v is outside the walls [%v, %v]", s.Start.X, low, high)
	}
	return nil
}

// Eval evaluates both fields at the positions x and time t. It returns an error
// that names the place where either is not finite or the diffusion is negative.
func (s System) Eval(drift, diffusion, x []float64, t float64) error {
	s.Drift.Eval(drift, x, t)
	s.Diffusion.Eval(diffusion, x, t)
	if i := firstOutside(drift, -math.MaxFloat64, math.MaxFloat64); i >= 0 {
		return fmt.Errorf("the drift is %v at x = %.6g, t = %.6g", drift[i], x[i], t)
	}
	if i := firstOutside(diffusion, 0, math.MaxFloat64); i >= 0 {
		return fmt.Errorf("the diffusion is %.6g at x = %.6g, t = %.6g", diffusion[i], x[i], t)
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
