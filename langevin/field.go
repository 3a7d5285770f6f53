package langevin

import "github.com/driftwell-sci/driftwell/internal/kernel"

// A Field is a coefficient of the equation, as a function of position and
// time. It must be safe for concurrent use.
type Field interface {
	// Eval sets dst[i] to the field at x[i] and time t. The slices have equal
	// lengths and do not overlap, and Eval does not keep them.
	Eval(dst, x []float64, t float64)
	// DependsOnTime reports whether t matters.
	DependsOnTime() bool
}

// Constant is a field with one value everywhere.
type Constant float64

// Eval implements [Field].
func (c Constant) Eval(dst, _ []float64, _ float64) {
	if len(dst) > 0 {
		dst[0] = float64(c)
	}
	for filled := 1; filled < len(dst); filled *= 2 {
		copy(dst[filled:], dst[:filled])
	}
}

// DependsOnTime implements [Field].
func (Constant) DependsOnTime() bool { return false }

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

// ConstantValue returns the value of a [Constant], or of a [Polynomial] of
// degree zero. It returns false for any other field.
func ConstantValue(f Field) (float64, bool) {
	if p := asPolynomial(f); len(p) == 1 {
		return p[0], true
	}
	return 0, false
}

// asPolynomial returns at least one coefficient and no leading zeros, or nil if f is not known to be a polynomial.
func asPolynomial(f Field) Polynomial {
	switch f := f.(type) {
	case Constant:
		return Polynomial{float64(f)}
	case Polynomial:
		for len(f) > 0 && f[len(f)-1] == 0 {
			f = f[:len(f)-1]
		}
		if len(f) == 0 {
			return Polynomial{0}
		}
		return f
	}
	return nil
}
