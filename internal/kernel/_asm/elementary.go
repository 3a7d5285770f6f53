package main

import "math"

// unaryKernel emits dst = f(x).
func unaryKernel(name string, unroll int, f func(*emitter, vec) vec) func(*emitter) {
	return func(e *emitter) {
		e.begin(name, "(dst, x []float64)")
		dst, x := base("dst"), base("x")
		e.sweep("dst", unroll, func(c cursor) { c.store(dst, f(e, c.load(x))) })
	}
}

// binaryKernel emits dst = f(a, b).
func binaryKernel(name string, f func(e *emitter, a, b vec) vec) func(*emitter) {
	return func(e *emitter) {
		e.begin(name, "(dst, a, b []float64)")
		dst, a, b := base("dst"), base("a"), base("b")
		e.sweep("dst", 3, func(c cursor) { c.store(dst, f(e, c.load(a), c.load(b))) })
	}
}

// elementary is the float64 arithmetic of formulas.
var elementary = []func(*emitter){
	binaryKernel("add", (*emitter).add), binaryKernel("sub", (*emitter).sub), binaryKernel("div", (*emitter).div),
	// Merging the bits of both orders keeps a NaN from either side.
	binaryKernel("min", func(e *emitter, a, b vec) vec { return e.or(e.min(a, b), e.min(b, a)) }),
	binaryKernel("max", func(e *emitter, a, b vec) vec { return e.or(e.max(a, b), e.max(b, a)) }),
	unaryKernel("abs", 4, (*emitter).abs), unaryKernel("sqrt", 4, (*emitter).sqrt), unaryKernel("log", 2, (*emitter).log),
	unaryKernel("sign", 2, func(e *emitter, x vec) vec {
		zero := e.constant(0)
		return e.where(notGreater, e.abs(x), zero, x, e.or(e.constant(1), e.sign(x)))
	}),
	unaryKernel("sin", 3, func(e *emitter, x vec) vec { return e.sine(x, 0) }),
	unaryKernel("cos", 3, func(e *emitter, x vec) vec { return e.sine(x, 0.5) }),
}

// sine is sin(x + phase·π). It takes n - phase half turns off x, with π in three parts (Cody and Waite).
func (e *emitter) sine(x vec, phase float64) vec {
	const (
		rounder      = 0x1.8p52 // adding it rounds to an integer, whose parity is then the lowest bit
		piMiddle     = 1.2246467991473532e-16
		piLow        = -2.9947698097183397e-33
		largestAngle = 0x1p50
	)
	x = e.where(notGreater, e.abs(x), e.constant(largestAngle), x, e.constant(math.NaN()))
	biased := e.add(e.accumulate(e.repeat(e.constant(phase), len(x)), x, e.constant(1/math.Pi)), e.constant(rounder))
	turns := e.sub(e.sub(biased, e.constant(rounder)), e.constant(phase))
	for _, part := range []float64{math.Pi, piMiddle, piLow} {
		e.accumulate(x, turns, e.constant(-part))
	}
	r := e.xor(x, e.shiftLeft(biased, 63))
	square := e.mul(r, r)
	series := e.mul(e.horner(taylorSine(10), square), square)
	// Clamping keeps 1 - cos x from turning negative.
	return e.max(e.constant(-1), e.min(e.constant(1), e.accumulate(r, series, r)))
}

// taylorSine is the series of (sin r - r)/r³ in r². Its terms fall so fast that fitting would gain nothing.
func taylorSine(terms int) (series []float64) {
	for k, term := 1.0, 1.0; len(series) < terms; k++ {
		term /= -2 * k * (2*k + 1)
		series = append(series, term)
	}
	return series
}

// log splits x into 2ⁿ·m with m in [√½, √2), and takes ln m = 2 artanh((m - 1)/(m + 1)).
func (e *emitter) log(x vec) vec {
	const smallestNormal, boost = 0x1p-1022, 54
	rootHalf := math.Float64bits(math.Sqrt2 / 2)
	normal := e.where(notAtLeast, x, e.constant(smallestNormal), e.mul(x, e.constant(1<<boost)), x)
	parts := e.addIntegers(normal, e.constant(math.Float64frombits(math.Float64bits(1)-rootHalf)))
	m := e.addIntegers(e.and(parts, e.bits(1<<52-1)), e.bits(rootHalf))
	// The biased exponent becomes a float64 as the low bits of 2⁵².
	n := e.sub(e.or(e.shiftRight(parts, 52), e.constant(0x1p52)),
		e.where(notAtLeast, x, e.constant(smallestNormal), e.constant(0x1p52+1023+boost), e.constant(0x1p52+1023)))
	w := e.div(e.sub(m, e.constant(1)), e.add(m, e.constant(1)))
	const widest = 3 - 2*math.Sqrt2
	series := chebyshev(ofSquare(overX(func(w float64) float64 { return 2 * math.Atanh(w) })), 0, widest*widest, 8)
	result := e.accumulate(e.mul(e.horner(series, e.mul(w, w)), w), n, e.constant(math.Ln2))

	result = e.where(notAtLeast, e.constant(math.MaxFloat64), x, x, result)
	result = e.where(notGreater, x, e.constant(0), e.constant(math.Inf(-1)), result)
	return e.where(notAtLeast, x, e.constant(0), e.constant(math.NaN()), result)
}
