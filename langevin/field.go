package langevin

import (
	"github.com/driftwell-sci/driftwell/internal/kernel"
	"github.com/driftwell-sci/driftwell/internal/polynomial"
)

// A Field is a coefficient of the equation, as a function of position and
// time. It must be safe for concurrent use.
type Field interface {
	// Eval sets dst[i] to the field at x[i] and time t. The slices have equal
	// lengths and do not overlap, and Eval does not keep them.
	Eval(dst, x []float64, t float64)
	// DependsOnTime reports whether t matters.
	DependsOnTime() bool
}

// A Differentiable field knows its derivative in x. A convention, a potential
// and Milstein's scheme need one, and take central differences of any other field.
type Differentiable interface {
	Field
	Derivative() Field
}

// Constant is a field with one value everywhere.
type Constant float64

// Eval implements [Field].
func (c Constant) Eval(dst, _ []float64, _ float64) { kernel.Fill(dst, float64(c)) }

// DependsOnTime implements [Field].
func (Constant) DependsOnTime() bool { return false }

// Derivative implements [Differentiable].
func (Constant) Derivative() Field { return Constant(0) }

// Polynomial is the field p[0] + p[1]·x + p[2]·x² + ….
type Polynomial []float64

// Eval implements [Field].
func (p Polynomial) Eval(dst, x []float64, _ float64) {
	if len(p) == 0 {
		clear(dst)
		return
	}
	kernel.Polynomial(dst, x, p)
}

// DependsOnTime implements [Field].
func (Polynomial) DependsOnTime() bool { return false }

// Derivative implements [Differentiable].
func (p Polynomial) Derivative() Field { return Polynomial(polynomial.Derivative(p)) }

// Func makes a field of a function of position. It is called for every
// particle and step, and never tabulated.
type Func func(x float64) float64

// Eval implements [Field].
func (f Func) Eval(dst, x []float64, _ float64) {
	for i := range dst {
		dst[i] = f(x[i])
	}
}

// DependsOnTime implements [Field].
func (Func) DependsOnTime() bool { return false }

// TimeFunc is like [Func], for a function of position and time.
type TimeFunc func(x, t float64) float64

// Eval implements [Field].
func (f TimeFunc) Eval(dst, x []float64, t float64) {
	for i := range dst {
		dst[i] = f(x[i], t)
	}
}

// DependsOnTime implements [Field].
func (TimeFunc) DependsOnTime() bool { return true }

// ConstantValue returns the value of a [Constant], or of a [Polynomial] of
// degree zero. It returns false for any other field.
func ConstantValue(f Field) (float64, bool) {
	if p := Coefficients(f); len(p) == 1 {
		return p[0], true
	}
	return 0, false
}

// Coefficients returns those of a [Constant] or a [Polynomial]: at least one,
// and no leading zeros. It returns nil for any other field.
func Coefficients(f Field) Polynomial {
	switch f := f.(type) {
	case Constant:
		return Polynomial{float64(f)}
	case Polynomial:
		return polynomial.Trim(f)
	}
	return nil
}
