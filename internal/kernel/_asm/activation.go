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

// A formula emits a function and its slope, and returns what emits its second and third derivatives.
type formula func(x vec) (value, slope vec, higher func() (second, third vec))

func (e *emitter) activation(name string, f formula) {
	e.begin(name, "(value, first, second, third, x []T)")
	e.flushDenormals()
	value, first, second, third, x := base("value"), base("first"), base("second"), base("third"), base("x")
	wantHigher := length("second")
	e.sweep("x", e.bytes/16, func(c cursor) {
		f0, f1, higher := f(c.load(x))
		c.store(value, f0)
		c.store(first, f1)
		skip := e.label("skip")
		TESTQ(wantHigher, wantHigher)
		JZ(LabelRef(skip))
		f2, f3 := higher()
		c.store(second, f2)
		c.store(third, f3)
		Label(skip)
	})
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

	e.activation("gelu", func(x vec) (vec, vec, func() (vec, vec)) {
		density := e.mul(e.exp(e.mul(e.mul(x, x), e.constant(-0.5))), e.constant(1/math.Sqrt(2*math.Pi)))
		size := e.abs(x)
		u := e.div(e.sub(e.constant(pole), size), e.add(e.constant(pole), size))
		cdf := e.complement(e.mul(e.horner(mills, u), density), x)
		value := e.mul(x, cdf)
		return value, e.accumulate(cdf, x, density), func() (vec, vec) {
			square := e.mul(x, x)
			return e.mul(density, e.sub(e.constant(2), square)), e.mul(e.mul(density, x), e.sub(square, e.constant(4)))
		}
	})
}

// tanh goes through exp(-2|x|) - 1, which keeps its relative accuracy near zero.
func tanh(e *emitter) {
	e.activation("tanh", func(x vec) (vec, vec, func() (vec, vec)) {
		power, q := e.exponential(e.mul(e.abs(x), e.constant(-2)))
		expm1 := e.accumulate(e.sub(power, e.constant(1)), power, q)
		value := e.or(e.abs(e.div(expm1, e.add(expm1, e.constant(2)))), e.sign(x))
		square := e.mul(value, value)
		slope := e.sub(e.constant(1), square)
		return value, slope, func() (vec, vec) {
			return e.mul(e.mul(value, slope), e.constant(-2)), e.mul(slope, e.mulAdd(square, e.constant(6), e.constant(-2)))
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
	e.activation("silu", func(x vec) (vec, vec, func() (vec, vec)) {
		s, slope := e.logistic(x, e.exp(e.or(x, e.signBit())))
		return e.mul(x, s), e.add(s, e.mul(x, slope)), func() (vec, vec) {
			bend := e.logisticBend(s, slope)
			third := e.mul(slope, e.sub(e.constant(1), e.mul(slope, e.constant(6))))
			return e.accumulate(e.add(slope, slope), x, bend), e.accumulate(e.mul(bend, e.constant(3)), x, third)
		}
	})
}

// softplus is max(x, 0) + ln(1 + d) for d = exp(-|x|), and ln(1 + d) = 2 artanh(d/(2 + d)).
func softplus(e *emitter) {
	series := chebyshev(ofSquare(overX(func(w float64) float64 { return 2 * math.Atanh(w) })), 0, 1.0/9, pick(e, 5, 11))
	e.activation("softplus", func(x vec) (vec, vec, func() (vec, vec)) {
		decay := e.exp(e.or(x, e.signBit()))
		w := e.div(decay, e.add(decay, e.constant(2)))
		value := e.accumulate(e.max(e.constant(0), x), e.horner(series, e.mul(w, w)), w)
		s, slope := e.logistic(x, decay)
		return value, s, func() (vec, vec) { return slope, e.logisticBend(s, slope) }
	})
}
