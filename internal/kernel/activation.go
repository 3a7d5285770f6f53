package kernel

import "math"

// Derivatives receives a function's value and derivatives at each point.
// Second and Third may both be empty, and are then not computed.
type Derivatives[T Float] struct{ Value, First, Second, Third []T }

func (d *Derivatives[T]) fill(kernel func(value, first, second, third, x []T), x []T) {
	checkLengths(len(x), len(d.Value), len(d.First))
	if len(d.Second) > 0 {
		checkLengths(len(x), len(d.Second), len(d.Third))
	}
	kernel(d.Value, d.First, d.Second, d.Third, x)
}

// GELU evaluates x·Φ(x), with Φ the normal distribution function.
func (o *Ops[T]) GELU(dst Derivatives[T], x []T) { dst.fill(o.gelu, x) }

// Tanh evaluates tanh x.
func (o *Ops[T]) Tanh(dst Derivatives[T], x []T) { dst.fill(o.tanh, x) }

// SiLU evaluates x/(1 + exp(-x)).
func (o *Ops[T]) SiLU(dst Derivatives[T], x []T) { dst.fill(o.silu, x) }

// Softplus evaluates ln(1 + exp x).
func (o *Ops[T]) Softplus(dst Derivatives[T], x []T) { dst.fill(o.softplus, x) }

// Carry takes the first and second derivatives of z in one input to those of y = f(z):
//
//	y′ = f₁·z′        y″ = f₁·z″ + f₂·z′²
func (o *Ops[T]) Carry(y1, y2, z1, z2 []T, f Derivatives[T]) {
	checkLengths(len(y1), len(y2), len(z1), len(z2), len(f.First), len(f.Second))
	o.carry(y1, y2, z1, z2, f.First, f.Second)
}

func carryGo[T Float](y1, y2, z1, z2, f1, f2 []T) {
	for i, first := range z1 {
		y1[i], y2[i] = f1[i]*first, f1[i]*z2[i]+f2[i]*first*first
	}
}

// CarryBack turns the gradients g′ and g″ in y′ and y″ into those in z′ and z″, and adds their part to g, the one in z:
//
//	z: f₂·z′·g′ + (f₂·z″ + f₃·z′²)·g″        z′: f₁·g′ + 2·f₂·z′·g″        z″: f₁·g″
func (o *Ops[T]) CarryBack(g, g1, g2, z1, z2 []T, f Derivatives[T]) {
	checkLengths(len(g), len(g1), len(g2), len(z1), len(z2), len(f.First), len(f.Second), len(f.Third))
	o.carryBack(g, g1, g2, z1, z2, f.First, f.Second, f.Third)
}

func carryBackGo[T Float](g, g1, g2, z1, z2, f1, f2, f3 []T) {
	for i, first := range z1 {
		turn := f2[i] * first
		g[i] += turn*g1[i] + (f2[i]*z2[i]+f3[i]*first*first)*g2[i]
		g1[i], g2[i] = f1[i]*g1[i]+2*turn*g2[i], f1[i]*g2[i]
	}
}

func activationGo[T Float](f func(x float64) (f0, f1, f2, f3 float64)) func(value, first, second, third, x []T) {
	return func(value, first, second, third, x []T) {
		for i := range x {
			f0, f1, f2, f3 := f(float64(x[i]))
			value[i], first[i] = T(f0), T(f1)
			if len(second) > 0 {
				second[i], third[i] = T(f2), T(f3)
			}
		}
	}
}

func gelu(x float64) (f0, f1, f2, f3 float64) {
	cdf, density := math.Erfc(-x/math.Sqrt2)/2, math.Exp(-x*x/2)/(math.Sqrt2*math.SqrtPi)
	return x * cdf, cdf + x*density, density * (2 - x*x), density * x * (x*x - 4)
}

func tanh(x float64) (f0, f1, f2, f3 float64) {
	t := math.Tanh(x)
	slope := 1 - t*t
	return t, slope, -2 * t * slope, slope * (6*t*t - 2)
}

func logistic(x float64) (s0, s1, s2, s3 float64) {
	s := 1 / (1 + math.Exp(-x))
	slope := s * (1 - s)
	return s, slope, slope * (1 - 2*s), slope * (1 - 6*slope)
}

func silu(x float64) (f0, f1, f2, f3 float64) {
	s0, s1, s2, s3 := logistic(x)
	return x * s0, s0 + x*s1, 2*s1 + x*s2, 3*s2 + x*s3
}

func softplus(x float64) (f0, f1, f2, f3 float64) {
	s0, s1, s2, _ := logistic(x)
	return max(x, 0) + math.Log1p(math.Exp(-math.Abs(x))), s0, s1, s2
}
