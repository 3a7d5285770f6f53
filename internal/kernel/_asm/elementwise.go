package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

func mul(e *emitter) {
	e.begin("mul", "(dst, a, b []T)")
	dst, a, b := base("dst"), base("a"), base("b")
	e.sweep("dst", 4, func(c cursor) { c.store(dst, e.mul(c.load(a), c.load(b))) })
}

func addScaled(e *emitter) {
	e.begin("addScaled", "(dst, a []T, scale "+e.goType+")")
	dst, a, scale := base("dst"), base("a"), e.broadcast(argument("scale"))
	e.sweep("dst", 4, func(c cursor) { c.store(dst, e.accumulate(c.load(dst), c.load(a), scale)) })
}

func addProduct(e *emitter) {
	e.begin("addProduct", "(dst, a, b []T)")
	dst, a, b := base("dst"), base("a"), base("b")
	e.sweep("dst", 4, func(c cursor) { c.store(dst, e.accumulate(c.load(dst), c.load(a), c.load(b))) })
}

func addTriple(e *emitter) {
	e.begin("addTriple", "(dst, a, b, c []T, scale "+e.goType+")")
	dst, a, b, third, scale := base("dst"), base("a"), base("b"), base("c"), e.broadcast(argument("scale"))
	e.sweep("dst", 4, func(c cursor) {
		left := e.mul(e.mul(c.load(a), scale), c.load(b))
		c.store(dst, e.accumulate(c.load(dst), left, c.load(third)))
	})
}

// narrow converts float64 to the emitter's precision, and widen converts back.
func narrow(e *emitter) {
	e.begin("narrow", "(dst []T, src []float64)")
	dst, src, wide := base("dst"), base("src"), &emitter{isa: e.isa, precision: double}
	wide.sweep("dst", 4, func(c cursor) {
		if e.precision == single {
			c.storeHalves(dst, c.load(src), VCVTPD2PSY, VCVTPD2PS)
		} else {
			c.store(dst, c.load(src))
		}
	})
}

func widen(e *emitter) {
	e.begin("widen", "(dst []float64, src []T)")
	dst, src, wide := base("dst"), base("src"), &emitter{isa: e.isa, precision: double}
	wide.sweep("dst", 4, func(c cursor) { c.store(dst, pick(e, c.loadSingles, c.load)(src)) })
}

func adam(e *emitter) {
	e.begin("adam", "(weights, mean, square, gradient []T, beta1, beta2, rate, epsilon, keep "+e.goType+")")
	e.flushDenormals()
	weights, mean, square, gradient := base("weights"), base("mean"), base("square"), base("gradient")
	scalar := func(name string) vec { return e.broadcast(argument(name)) }
	beta1, beta2, epsilon, keep := scalar("beta1"), scalar("beta2"), scalar("epsilon"), scalar("keep")
	rest1, rest2 := e.sub(e.constant(1), beta1), e.sub(e.constant(1), beta2)
	downhill := e.xor(scalar("rate"), e.signBit())
	e.sweep("weights", 2, func(c cursor) {
		g := c.load(gradient)
		m := e.accumulate(e.mul(c.load(mean), beta1), g, rest1)
		c.store(mean, m)
		v := e.accumulate(e.mul(c.load(square), beta2), e.mul(g, g), rest2)
		c.store(square, v)
		direction := e.div(m, e.add(e.sqrt(v), epsilon))
		c.store(weights, e.accumulate(e.mul(c.load(weights), keep), direction, downhill))
	})
}

func prefetch(e *emitter) {
	e.begin("prefetch", "(x []T)")
	x := base("x")
	e.whileAtLeast(length("x"), lineBytes/e.size, func() {
		PREFETCHT1(Mem{Base: x})
		ADDQ(Imm(lineBytes), x)
	})
}
