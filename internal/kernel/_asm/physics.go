package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// withPolynomial emits body, which is given what evaluates the polynomial in the
// named slice: once for each low degree, with the coefficients in registers, and once for any.
func (e *emitter) withPolynomial(slice string, body func(evaluate func(x vec) vec)) {
	const unrolledTerms = 4
	coefficients, terms, done := base(slice), length(slice), e.label("evaluated")
	for count := 1; count <= unrolledTerms; count++ {
		other := e.label("otherDegree")
		CMPQ(terms, Imm(uint64(count)))
		JNE(LabelRef(other))
		held := make([]vec, count)
		for k := range held {
			held[k] = e.broadcast(Mem{Base: coefficients, Disp: 8 * k})
		}
		body(func(x vec) vec {
			sum := e.repeat(held[count-1], len(x))
			for k := count - 2; k >= 0; k-- {
				e.mulAdd(sum, x, held[k])
			}
			return sum
		})
		JMP(LabelRef(done))
		Label(other)
	}

	coefficient := func(count reg.Register) vec {
		return e.broadcast(Mem{Base: coefficients, Index: count, Scale: 8, Disp: -8})
	}
	leading := coefficient(terms)
	DECQ(terms)
	body(func(x vec) vec {
		sum, left := e.repeat(leading, len(x)), copyOf(terms)
		e.whileAtLeast(left, 1, func() { e.mulAdd(sum, x, coefficient(left)) })
		return sum
	})
	Label(done)
}

func polynomial(e *emitter) {
	e.begin("polynomial", "(dst, x, coefficients []float64)")
	dst, x := base("dst"), base("x")
	e.withPolynomial("coefficients", func(evaluate func(vec) vec) {
		e.sweep("dst", 4, func(c cursor) { c.store(dst, evaluate(c.load(x))) })
	})
}

func eulerPolynomial(e *emitter) {
	e.begin("eulerPolynomial", "(x []float64, noise []float32, shift []float64, amplitude float64)")
	x, noise, amplitude := base("x"), base("noise"), e.broadcast(argument("amplitude"))
	e.withPolynomial("shift", func(shift func(vec) vec) {
		e.sweep("x", 4, func(c cursor) {
			position := c.load(x)
			move := shift(position)
			for i := range move { // one at a time, which leaves AVX2 enough registers
				e.accumulate(move.only(i), c.loadSingle(noise, i), amplitude)
				VADDPD(move[i], position[i], position[i])
			}
			c.store(x, position)
		})
	})
}

func eulerGeneral(e *emitter) {
	e.begin("eulerGeneral", "(x []float64, noise []float32, drift, diffusion []float64, dt float64)")
	x, noise, drift, diffusion := base("x"), base("noise"), base("drift"), base("diffusion")
	dt := e.broadcast(argument("dt"))
	twice := e.add(dt, dt)
	e.sweep("x", 2, func(c cursor) {
		amplitude := e.sqrt(e.mul(c.load(diffusion), twice))
		c.store(x, e.add(c.load(x), e.accumulate(e.mul(c.load(drift), dt), c.loadSingles(noise), amplitude)))
	})
}

func within(e *emitter) {
	e.begin("within", "(x []float64, low, high float64) bool")
	x, low, high := base("x"), e.broadcast(argument("low")), e.broadcast(argument("high"))
	outside := GP32()
	XORL(outside, outside)
	e.sweep("x", 8, func(c cursor) { e.flagOutside(outside, c.load(x), low, high) })
	result := GP8()
	TESTL(outside, outside)
	SETEQ(result)
	Store(result, ReturnIndex(0))
}

func mirror(e *emitter) {
	e.begin("mirror", "(x []float64, low, high float64)")
	x, low, high := base("x"), e.broadcast(argument("low")), e.broadcast(argument("high"))
	e.sweep("x", 4, func(c cursor) {
		position := c.load(x)
		position = e.max(e.add(low, e.sub(low, position)), position)
		c.store(x, e.min(e.sub(high, e.sub(position, high)), position))
	})
}

func wrap(e *emitter) {
	e.begin("wrap", "(x []float64, low, high float64)")
	x, low, high := base("x"), e.broadcast(argument("low")), e.broadcast(argument("high"))
	e.sweep("x", 3, func(c cursor) {
		position := c.load(x)
		position = e.where(notAtLeast, position, low, e.sub(high, e.sub(low, position)), position)
		c.store(x, e.where(notAtLeast, position, high, position, e.add(low, e.sub(position, high))))
	})
}

func near(e *emitter) {
	e.begin("near", "(before, after, diffusion []float64, low, high, reach float64) uint64")
	before, after, diffusion := base("before"), base("after"), base("diffusion")
	low, high, reach := e.broadcast(argument("low")), e.broadcast(argument("high")), e.broadcast(argument("reach"))
	e.collectBits("before", func(c cursor) reg.GPVirtual {
		from, to := c.load(before), c.load(after)
		closest := e.min(e.mul(e.sub(from, low), e.sub(to, low)), e.mul(e.sub(from, high), e.sub(to, high)))
		return e.lanesWhere(notGreater, closest, e.mul(c.load(diffusion), reach))
	})
}

func slots(e *emitter) {
	e.begin("slots", "(dst []int32, x []float64, low, scale, cells, margin float64)")
	dst, x := base("dst"), base("x")
	scale, margin, cells := e.broadcast(argument("scale")), e.broadcast(argument("margin")), e.broadcast(argument("cells"))
	offset := e.sub(e.constant(2), e.mul(e.broadcast(argument("low")), scale))
	below, above, invalid := e.constant(1.5), e.add(cells, e.constant(2.5)), e.add(cells, e.constant(3.5))
	e.sweep("dst", 3, func(c cursor) {
		place := e.min(e.min(above, e.max(below, e.mulAdd(c.load(x), scale, offset))), invalid)
		distance := e.abs(e.sub(e.unary(e.round, place), place))
		c.storeHalves(dst, e.where(notGreater, distance, margin, e.constant(0), place), VCVTTPD2DQY, VCVTTPD2DQ)
	})
}

// hopper has the arguments that both kinds of hop take.
type hopper struct {
	dst, src, source reg.Register
	shares           []reg.Register
	weight           vec
}

func (e *emitter) newHopper() hopper {
	e.flushDenormals()
	return hopper{base("dst"), base("src"), base("source"), []reg.Register{base("fromLeft"), base("stay"), base("fromRight")}, nil}
}

func (h hopper) sum(c cursor) vec {
	sum := c.mul(c.load(h.source), h.weight)
	for offset, share := range h.shares {
		c.accumulate(sum, c.load(share), c.loadAt(h.src, offset))
	}
	return sum
}

func hop(e *emitter) {
	e.begin("hop", "(dst, src, fromLeft, stay, fromRight, source, weights []float64)")
	h, weights, left := e.newHopper(), base("weights"), length("weights")
	e.whileAtLeast(left, 1, func() {
		h.weight = e.broadcast(Mem{Base: weights, Index: left, Scale: 8, Disp: -8})
		cells := GP64()
		LEAQ(Mem{Base: h.dst, Disp: 8}, cells)
		e.sweep("stay", 4, func(c cursor) { c.store(cells, h.sum(c)) })
		XCHGQ(h.dst, h.src)
	})
}

func hopAndTurn(e *emitter) {
	e.begin("hopAndTurn", "(dst, src, fromLeft, stay, fromRight, source, up, down []float64, cells int, weight float64)")
	h, index, row := e.newHopper(), GP64(), GP64()
	h.weight = e.broadcast(argument("weight"))
	below, above, cells := copyOf(h.src), copyOf(h.src), Load(Param("cells"), GP64())
	SHLQ(Imm(3), cells)
	SUBQ(cells, below)
	ADDQ(cells, above)
	XORQ(index, index)
	XORQ(row, row)
	// sweepRow takes the neighbouring rows that there are.
	sweepRow := func(hasBelow, hasAbove bool) {
		var neighbours []reg.Register
		var rates []vec
		if hasBelow {
			neighbours, rates = append(neighbours, below), append(rates, e.broadcast(Mem{Base: base("up"), Index: row, Scale: 8, Disp: -8}))
		}
		if hasAbove {
			neighbours, rates = append(neighbours, above), append(rates, e.broadcast(Mem{Base: base("down"), Index: row, Scale: 8}))
		}
		e.sweepOn(index, Load(Param("cells"), GP64()), 4, func(c cursor) {
			sum := h.sum(c)
			for k, neighbour := range neighbours {
				e.accumulate(sum, c.loadAt(neighbour, 1), rates[k])
			}
			c.store(h.dst, sum)
		})
		INCQ(row)
	}
	sweepRow(false, true)
	middle := length("up")
	DECQ(middle)
	e.whileAtLeast(middle, 1, func() { sweepRow(true, true) })
	sweepRow(true, false)
}

func outside(e *emitter) {
	e.begin("outside", "(x []float64, low, high float64) uint64")
	x, low, high := base("x"), e.broadcast(argument("low")), e.broadcast(argument("high"))
	e.collectBits("x", func(c cursor) reg.GPVirtual {
		position := c.load(x)
		return e.lanesWhere(notAtLeast, e.min(high, position), e.max(low, position))
	})
}

// collectBits returns from the kernel a bit for each of up to 64 elements.
func (e *emitter) collectBits(slice string, lanesOf func(cursor) reg.GPVirtual) {
	found := GP64()
	XORQ(found, found)
	e.sweep(slice, 1, func(c cursor) {
		lanes := lanesOf(c)
		if c.scalar {
			ANDQ(Imm(1), lanes)
		}
		MOVQ(c.index, reg.RCX)
		SHLQ(reg.CL, lanes)
		ORQ(lanes, found)
	})
	Store(found, ReturnIndex(0))
}

func turn(e *emitter) {
	e.begin("turn", "(c, noise []float32, amplitude, shrink float32)")
	cosines, noise := base("c"), base("noise")
	amplitude, shrink := e.broadcast(argument("amplitude")), e.broadcast(argument("shrink"))
	e.sweep("c", 2, func(at cursor) {
		angle := e.mul(at.load(noise), amplitude)
		square := e.mul(angle, angle)
		sin := e.mul(e.horner([]float64{1, -1. / 6, 1. / 120, -1. / 5040}, square), angle)
		fall := e.mul(e.horner([]float64{-1. / 2, 1. / 24, -1. / 720}, square), square)
		c := at.load(cosines)
		e.accumulate(c, c, shrink)
		one := e.constant(1)
		across := e.sqrt(e.abs(e.mul(e.sub(one, c), e.add(one, c)))) // rounding can take c just past 1
		c = e.add(c, e.accumulate(e.mul(across, sin), c, fall))
		at.store(cosines, e.accumulate(c, c, shrink))
	})
}
