package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

// exponential returns a power of two and a small q with exp(x) = power·(1 + q).
// The power becomes 0 below the range of normal numbers and +Inf above it.
func (e *emitter) exponential(x vec) (power, q vec) {
	x = e.max(e.constant(-float64(e.bias)*math.Ln2), e.min(e.constant(float64(e.bias+1)*math.Ln2), x))
	// Adding rounder leaves the biased exponent in the low bits of the sum.
	rounder := math.Ldexp(1.5, e.mantissa) + float64(e.bias)
	biased := e.accumulate(e.repeat(e.constant(rounder), len(x)), x, e.constant(math.Log2E))
	whole := e.sub(biased, e.constant(rounder))
	const ln2Head = 355.0 / 512 // short, so that its product with whole is exact
	r := e.accumulate(e.accumulate(x, whole, e.constant(-ln2Head)), whole, e.constant(ln2Head-math.Ln2))
	series := chebyshev(overX(math.Expm1), -math.Ln2/2, math.Ln2/2, pick(e, 6, 12))
	return e.shift(pick(e, VPSLLD, VPSLLQ), biased, e.mantissa), e.mul(e.horner(series, r), r)
}

func (e *emitter) exp(x vec) vec {
	power, q := e.exponential(x)
	return e.mul(power, e.add(q, e.constant(1)))
}

// complement is tail where x is negative and 1 - tail elsewhere, without cancellation.
func (e *emitter) complement(tail, x vec) vec {
	sign, half := e.sign(x), e.constant(0.5)
	return e.sub(e.add(e.or(half, sign), half), e.xor(tail, sign))
}

func exp(e *emitter) {
	e.begin("exp", "(dst, x []T)")
	e.flushDenormals()
	dst, x := base("dst"), base("x")
	e.sweep("dst", 3, func(c cursor) { c.store(dst, e.exp(c.load(x))) })
}

// A formula emits the long chains of an activation for several vectors side by side. It loads x wherever it needs
// it, which spares registers, and returns what finishes the i-th vector: the function and its slope, and what emits the next two derivatives.
type (
	formula func(x func() vec) finish
	finish  func(i int, x vec) (value, slope vec, higher func() (second, third vec))
)

func (e *emitter) activation(name string, unroll int, f formula) {
	e.begin(name, "(value, first, second, third, x []T)")
	e.flushDenormals()
	value, first, second, third, x := base("value"), base("first"), base("second"), base("third"), base("x")
	wantHigher := length("second")
	e.sweep("x", unroll, func(c cursor) {
		finish := f(func() vec { return c.load(x) })
		for i := range c.vectors {
			one := c.only(i)
			f0, f1, higher := finish(i, one.load(x))
			one.store(value, f0)
			one.store(first, f1)
			skip := e.label("skip")
			TESTQ(wantHigher, wantHigher)
			JZ(LabelRef(skip))
			f2, f3 := higher()
			one.store(second, f2)
			one.store(third, f3)
			Label(skip)
		}
	})
}

// normalDensity takes no more care over its exponent than the rounding of x² does.
func (e *emitter) normalDensity(x vec) vec {
	rounder := math.Ldexp(1.5, e.mantissa) + float64(e.bias)
	exponent := e.max(e.constant(-float64(e.bias)), e.mul(e.mul(x, x), e.constant(-math.Log2E/2)))
	biased := e.add(exponent, e.constant(rounder))
	r := e.sub(exponent, e.sub(biased, e.constant(rounder)))
	series := chebyshev(func(r float64) float64 { return math.Exp2(r) / math.Sqrt(2*math.Pi) }, -0.5, 0.5, pick(e, 6, 12))
	return e.mul(e.horner(series, r), e.shift(pick(e, VPSLLD, VPSLLQ), biased, e.mantissa))
}

// gelu is x·Φ(x). The tail of Φ is the normal density times the Mills ratio,
// which is smooth in u = (pole - |x|)/(pole + |x|).
func gelu(e *emitter) {
	const pole = 4
	reach := pick(e, 5.5, 8.5) // beyond it the tail is below rounding
	mills := chebyshev(func(u float64) float64 {
		x := pole * (1 - u) / (1 + u)
		return math.Sqrt(math.Pi/2) * math.Erfc(x/math.Sqrt2) * math.Exp(x*x/2)
	}, (pole-reach)/(pole+reach), 1, pick(e, 8, 17))

	e.activation("gelu", 4, func(x func() vec) finish {
		densities := e.normalDensity(x())
		u := e.sub(e.div(e.constant(2*pole), e.add(e.abs(x()), e.constant(pole))), e.constant(1))
		tails := e.mul(e.horner(mills, u), densities)
		return func(i int, x vec) (vec, vec, func() (vec, vec)) {
			density, cdf := densities.only(i), e.complement(tails.only(i), x)
			value := e.mul(x, cdf)
			return value, e.accumulate(cdf, x, density), func() (vec, vec) {
				square := e.mul(x, x)
				return e.mul(density, e.sub(e.constant(2), square)), e.mul(e.mul(density, x), e.sub(square, e.constant(4)))
			}
		}
	})
}

// tanh goes through exp(-2|x|) - 1, which keeps its relative accuracy near zero.
func tanh(e *emitter) {
	e.activation("tanh", 4, func(x func() vec) finish {
		power, q := e.exponential(e.mul(e.abs(x()), e.constant(-2)))
		expm1 := e.accumulate(e.sub(power, e.constant(1)), power, q)
		sizes := e.div(expm1, e.sub(e.constant(-2), expm1))
		return func(i int, x vec) (vec, vec, func() (vec, vec)) {
			value := e.or(e.abs(sizes.only(i)), e.sign(x))
			square := e.mul(value, value)
			slope := e.sub(e.constant(1), square)
			return value, slope, func() (vec, vec) {
				return e.mul(e.mul(value, slope), e.constant(-2)), e.mul(slope, e.mulAdd(square, e.constant(6), e.constant(-2)))
			}
		}
	})
}

// logistic returns s = 1/(1 + exp(-x)) and its slope, given decay = exp(-|x|).
func (e *emitter) logistic(x, decay vec) (s, slope vec) {
	large := e.div(e.constant(1), e.add(decay, e.constant(1)))
	small := e.mul(decay, large)
	return e.complement(small, x), e.mul(small, large)
}

// logisticBend is the second derivative of the logistic function.
func (e *emitter) logisticBend(s, slope vec) vec {
	return e.mul(slope, e.sub(e.constant(1), e.add(s, s)))
}

func silu(e *emitter) {
	e.activation("silu", 4, func(x func() vec) finish {
		decays := e.exp(e.or(x(), e.signBit()))
		return func(i int, x vec) (vec, vec, func() (vec, vec)) {
			s, slope := e.logistic(x, decays.only(i))
			return e.mul(x, s), e.add(s, e.mul(x, slope)), func() (vec, vec) {
				bend := e.logisticBend(s, slope)
				third := e.mul(slope, e.sub(e.constant(1), e.mul(slope, e.constant(6))))
				return e.accumulate(e.add(slope, slope), x, bend), e.accumulate(e.mul(bend, e.constant(3)), x, third)
			}
		}
	})
}

// softplus is max(x, 0) + ln(1 + d) for d = exp(-|x|), and ln(1 + d) = 2 artanh(d/(2 + d)).
func softplus(e *emitter) {
	series := chebyshev(ofSquare(overX(func(w float64) float64 { return 2 * math.Atanh(w) })), 0, 1.0/9, pick(e, 5, 11))
	e.activation("softplus", 3, func(x func() vec) finish {
		decays := e.exp(e.or(x(), e.signBit()))
		w := e.div(decays, e.add(decays, e.constant(2)))
		ratios := e.horner(series, e.mul(w, w))
		return func(i int, x vec) (vec, vec, func() (vec, vec)) {
			value := e.accumulate(e.max(e.constant(0), x), ratios.only(i), w.only(i))
			s, slope := e.logistic(x, decays.only(i))
			return value, s, func() (vec, vec) { return slope, e.logisticBend(s, slope) }
		}
	})
}

// carry and carryBack are the chain rule through an activation, for a first and a second derivative in one input.
func carry(e *emitter) {
	e.begin("carry", "(y1, y2, z1, z2, f1, f2 []T)")
	y1, y2, z1, z2, f1, f2 := base("y1"), base("y2"), base("z1"), base("z2"), base("f1"), base("f2")
	e.sweep("y1", 2, func(c cursor) {
		slope, first := c.load(f1), c.load(z1)
		c.store(y1, e.mul(slope, first))
		c.store(y2, e.accumulate(e.mul(slope, c.load(z2)), e.mul(c.load(f2), first), first))
	})
}

func carryBack(e *emitter) {
	e.begin("carryBack", "(g, g1, g2, z1, z2, f1, f2, f3 []T)")
	g, g1, g2, z1, z2, f1, f2, f3 := base("g"), base("g1"), base("g2"), base("z1"), base("z2"), base("f1"), base("f2"), base("f3")
	e.sweep("g", 1, func(c cursor) {
		inFirst, inSecond, first, slope, bend := c.load(g1), c.load(g2), c.load(z1), c.load(f1), c.load(f2)
		turn := e.mul(bend, first)
		curve := e.accumulate(e.mul(bend, c.load(z2)), e.mul(c.load(f3), first), first)
		c.store(g, e.accumulate(e.accumulate(c.load(g), turn, inFirst), curve, inSecond))
		c.store(g1, e.accumulate(e.mul(slope, inFirst), e.add(turn, turn), inSecond))
		c.store(g2, e.mul(slope, inSecond))
	})
}
