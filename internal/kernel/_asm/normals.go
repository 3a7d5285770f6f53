package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// A group is sixteen xoshiro256++ generators, stored word by word, for 32 particles.
const (
	groupParticles = 32
	wordBytes      = 16 * 8
	groupBytes     = 4 * wordBytes
)

func normals(e *emitter) {
	e.begin("normals", "(dst []float32, state []uint64)")
	dst, state, remaining := base("dst"), base("state"), length("dst")
	for unroll := 4; 2*unroll*e.lanes() >= groupParticles; unroll /= 2 {
		groups := 2 * unroll * e.lanes() / groupParticles
		e.whileAtLeast(remaining, groups*groupParticles, func() {
			e.boxMuller(dst, state, unroll)
			ADDQ(U32(groups*wordBytes), dst)
			ADDQ(U32(groups*groupBytes), state)
		})
	}
}

// generators addresses one vector of xoshiro256++ generators
// (Blackman and Vigna, ACM Trans. Math. Softw. 47, 36, 2021).
type generators struct {
	*emitter
	first Mem
}

func (e *emitter) generators(state reg.Register, vector int) generators {
	offset := vector * e.bytes
	return generators{e, Mem{Base: state, Disp: offset/wordBytes*groupBytes + offset%wordBytes}}
}

func (g generators) word(i int) vec {
	return g.fresh(1, func(_ int, to reg.VecVirtual) { VMOVUPS(g.first.Offset(i*wordBytes), to) })
}

func (g generators) output() vec {
	s0 := g.word(0)
	return g.binary(VPADDQ, g.rotate(g.binary(VPADDQ, s0, g.word(3)), 23), s0)
}

func (g generators) advance() {
	store := func(i int, word vec) { VMOVUPS(word[0], g.first.Offset(i*wordBytes)) }
	s0, s1 := g.word(0), g.word(1)
	s2, s3 := g.xor(g.word(2), s0), g.xor(g.word(3), s1)
	store(0, g.xor(s0, s3))
	store(1, g.xor(s1, s2))
	store(2, g.xor(s2, g.shift(VPSLLQ, s1, 17)))
	store(3, g.rotate(s3, 45))
}

func (e *emitter) rotate(a vec, bits int) vec {
	if e.masks {
		return e.shift(VPROLQ, a, bits)
	}
	return e.or(e.shift(VPSLLQ, a, bits), e.shift(VPSRLQ, a, 64-bits))
}

// boxMuller turns 2·unroll vectors of random words into normal numbers. The
// shuffle that parts the halves of the words and the unpacking of the results
// undo each other, so each word gives its own pair at any vector width.
func (e *emitter) boxMuller(dst, state reg.Register, unroll int) {
	const lowHalves, highHalves = U8(0x88), U8(0xdd)
	out := func(i, k int) Mem { return Mem{Base: dst, Disp: (2*i + k) * e.bytes} }
	// Values wait in dst, since AVX2 has too few registers to keep them.
	high := e.fresh(unroll, func(i int, to reg.VecVirtual) {
		a, b, low := e.generators(state, 2*i).output()[0], e.generators(state, 2*i+1).output()[0], e.register()
		VSHUFPS(highHalves, b, a, to)
		VSHUFPS(lowHalves, b, a, low)
		VMOVUPS(to, out(i, 0))
		VMOVUPS(low, out(i, 1))
	})
	waiting := func(k int) vec { return e.fresh(unroll, func(i int, to reg.VecVirtual) { VMOVUPS(out(i, k), to) }) }

	// The generators advance in the gaps of the logarithm's long chain of dependent steps.
	advanced := 0
	advance := func() {
		if advanced < 2*unroll {
			e.generators(state, advanced).advance()
			advanced++
		}
	}

	scaled := e.add(e.unary(VCVTDQ2PS, e.abs(high)), e.constant(0.5)) // u·2³¹
	advance()
	rootHalf := uint64(math.Float32bits(math.Sqrt2 / 2))
	parts := e.binary(VPSUBD, scaled, e.bits(rootHalf+31<<23))
	f := e.sub(e.binary(VPADDD, e.and(parts, e.bits(1<<23-1)), e.bits(rootHalf)), e.constant(1))
	series := e.repeat(e.constant(logSeries[len(logSeries)-1]), unroll)
	for k := len(logSeries) - 2; k >= 0; k-- {
		e.mulAdd(series, f, e.constant(logSeries[k]))
		advance()
	}
	series = e.mul(series, f)
	radius := e.sqrt(e.accumulate(series, e.unary(VCVTDQ2PS, e.shift(VPSRAD, parts, 23)), e.constant(-2*math.Ln2)))
	// With a random sign on the radius, half a turn is enough and the angle needs no range reduction.
	for i, signed := range e.xor(radius, e.sign(waiting(0))) {
		VMOVUPS(signed, out(i, 0))
	}

	angle := e.mul(e.unary(VCVTDQ2PS, waiting(1)), e.constant(0x1p-31)) // in quarter turns
	square := e.mul(angle, angle)
	sin, cos := e.mul(e.horner(sinSeries, square), angle), e.horner(cosSeries, square)
	radius = waiting(0)
	even, odd := e.mul(cos, radius), e.mul(sin, radius)
	for k, unpack := range []instruction{VUNPCKLPS, VUNPCKHPS} {
		for i, pairs := range e.binary(unpack, even, odd) {
			VMOVUPS(pairs, out(i, k))
		}
	}
}
