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

func (g generators) at(word int) places { return places{g.first.Offset(word * wordBytes)} }

func (g generators) output() vec {
	s0 := g.apply(VMOVUPS, g.at(0))
	return g.addIntegers(g.rotate(g.apply(VPADDQ, g.at(3), s0), 23), s0)
}

func (g generators) advance() {
	s0, s1 := g.apply(VMOVUPS, g.at(0)), g.apply(VMOVUPS, g.at(1))
	s2, s3 := g.apply(VXORPS, g.at(2), s0), g.apply(VXORPS, g.at(3), s1)
	g.at(0).store(g.xor(s0, s3))
	g.at(1).store(g.xor(s1, s2))
	g.at(2).store(g.xor(s2, g.shiftLeft(s1, 17)))
	g.at(3).store(g.rotate(s3, 45))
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
	// Values wait in dst, since AVX2 has too few registers to keep them.
	var radii, angles places
	high := e.fresh(unroll, func(i int, to reg.VecVirtual) {
		radii, angles = append(radii, Mem{Base: dst, Disp: 2 * i * e.bytes}), append(angles, Mem{Base: dst, Disp: (2*i + 1) * e.bytes})
		a, b, low := e.generators(state, 2*i).output()[0], e.generators(state, 2*i+1).output()[0], e.register()
		VSHUFPS(highHalves, b, a, to)
		VSHUFPS(lowHalves, b, a, low)
		VMOVUPS(to, radii[i])
		VMOVUPS(low, angles[i])
	})

	// The generators advance in the gaps of the logarithm's long chain of dependent steps.
	advance := inTurn(2*unroll, func(i int) { e.generators(state, i).advance() })
	scaled := e.add(e.unary(VCVTDQ2PS, e.abs(high)), e.constant(0.5)) // u·2³¹
	advance()
	rootHalf := uint64(math.Float32bits(math.Sqrt2 / 2))
	parts := e.binary(VPSUBD, scaled, e.bits(rootHalf+31<<23))
	f := e.sub(e.binary(VPADDD, e.and(parts, e.bits(1<<23-1)), e.bits(rootHalf)), e.constant(1))
	series := e.mul(e.hornerAround(logSeries, f, advance), f)
	squares := e.accumulate(series, e.unary(VCVTDQ2PS, e.shift(VPSRAD, parts, 23)), e.constant(-2*math.Ln2))

	// The slow square roots are likewise spread among the angle's steps. With a random
	// sign on the radius, half a turn is enough and the angle needs no range reduction.
	root := inTurn(unroll, func(i int) {
		radii[i : i+1].store(e.xor(e.sqrt(squares.only(i)), e.apply(VANDPS, radii[i:i+1], e.signBit())))
	})
	root()
	angle := e.mul(e.apply(VCVTDQ2PS, angles), e.constant(0x1p-31)) // in quarter turns
	root()
	square := e.mul(angle, angle)
	root()
	sin := e.mul(e.hornerAround(sinSeries, square, root), angle)
	even, odd := e.apply(VMULPS, radii, e.horner(cosSeries, square)), e.apply(VMULPS, radii, sin)
	radii.store(e.binary(VUNPCKLPS, even, odd))
	angles.store(e.binary(VUNPCKHPS, even, odd))
}

// inTurn returns a function that emits the next of some pieces of work, until none is left.
func inTurn(pieces int, emit func(piece int)) func() {
	done := 0
	return func() {
		if done < pieces {
			emit(done)
			done++
		}
	}
}
