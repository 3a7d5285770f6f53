package main

import (
	"fmt"
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// A vec is several independent vector registers that take the same operations
// in turn, which hides their latency. A vec of one register serves any width.
type vec []reg.VecVirtual

func (v vec) at(i int) reg.VecVirtual { return v[i%len(v)] }

func (v vec) only(i int) vec { return v[i : i+1] }

type instruction = func(...Op)

func (e *emitter) register() reg.VecVirtual {
	if e.bytes == 64 {
		return ZMM()
	}
	return YMM()
}

// half is the lower half of a register: as many float32 as it has float64.
func (e *emitter) half(r reg.VecVirtual) reg.Register {
	if e.bytes == 64 {
		return r.AsY()
	}
	return r.AsX()
}

// fresh returns n new registers, each set by define.
func (e *emitter) fresh(n int, define func(i int, to reg.VecVirtual)) vec {
	v := make(vec, n)
	for i := range v {
		v[i] = e.register()
		define(i, v[i])
	}
	return v
}

func (e *emitter) unary(op instruction, a vec) vec {
	return e.fresh(len(a), func(i int, to reg.VecVirtual) { op(a[i], to) })
}

func (e *emitter) binary(op instruction, a, b vec) vec {
	return e.fresh(max(len(a), len(b)), func(i int, to reg.VecVirtual) { op(b.at(i), a.at(i), to) })
}

// places are where the registers of a vec lie in memory.
type places []Mem

func (p places) store(v vec) {
	for i := range v {
		VMOVUPS(v[i], p[i])
	}
}

// apply takes the last operand of op straight from memory, which spares an instruction.
func (e *emitter) apply(op instruction, last places, others ...vec) vec {
	return e.fresh(len(last), func(i int, to reg.VecVirtual) {
		operands := []Op{last[i]}
		for _, other := range others {
			operands = append(operands, other.at(i))
		}
		op(append(operands, to)...)
	})
}

func (e *emitter) shift(op instruction, a vec, bits int) vec {
	return e.fresh(len(a), func(i int, to reg.VecVirtual) { op(U8(bits), a[i], to) })
}

func (e *emitter) broadcast(from Mem) vec {
	return e.fresh(1, func(_ int, to reg.VecVirtual) { pick(e, VBROADCASTSS, VBROADCASTSD)(from, to) })
}

var constants = map[string]Mem{}

// bits is a constant with the given bit pattern in every lane.
func (e *emitter) bits(pattern uint64) vec {
	name := fmt.Sprintf("bits%0*x", 2*e.size, pattern)
	if _, ok := constants[name]; !ok {
		constants[name] = ConstData(name, pick[Constant](e, U32(pattern), U64(pattern)))
	}
	return e.broadcast(constants[name])
}

func (e *emitter) constant(c float64) vec {
	return e.bits(pick(e, uint64(math.Float32bits(float32(c))), math.Float64bits(c)))
}

func (e *emitter) add(a, b vec) vec { return e.binary(pick(e, VADDPS, VADDPD), a, b) }
func (e *emitter) sub(a, b vec) vec { return e.binary(pick(e, VSUBPS, VSUBPD), a, b) }
func (e *emitter) mul(a, b vec) vec { return e.binary(pick(e, VMULPS, VMULPD), a, b) }
func (e *emitter) div(a, b vec) vec { return e.binary(pick(e, VDIVPS, VDIVPD), a, b) }
func (e *emitter) and(a, b vec) vec { return e.binary(VANDPS, a, b) }
func (e *emitter) or(a, b vec) vec  { return e.binary(VORPS, a, b) }
func (e *emitter) xor(a, b vec) vec { return e.binary(VXORPS, a, b) }
func (e *emitter) sqrt(a vec) vec   { return e.unary(pick(e, VSQRTPS, VSQRTPD), a) }

// round is the instruction that rounds float64 lanes to the nearest integer.
func (e *emitter) round(operands ...Op) {
	const nearestQuietly = U8(8)
	if e.masks {
		VRNDSCALEPD(nearestQuietly, operands[0], operands[1])
	} else {
		VROUNDPD(nearestQuietly, operands[0], operands[1])
	}
}

// These treat float64 lanes as integers.
func (e *emitter) addIntegers(a, b vec) vec       { return e.binary(VPADDQ, a, b) }
func (e *emitter) shiftLeft(a vec, bits int) vec  { return e.shift(VPSLLQ, a, bits) }
func (e *emitter) shiftRight(a vec, bits int) vec { return e.shift(VPSRLQ, a, bits) }

// max and min return b where either operand is NaN.
func (e *emitter) max(a, b vec) vec { return e.binary(pick(e, VMAXPS, VMAXPD), a, b) }
func (e *emitter) min(a, b vec) vec { return e.binary(pick(e, VMINPS, VMINPD), a, b) }

func (e *emitter) signBit() vec   { return e.bits(1 << (8*e.size - 1)) }
func (e *emitter) sign(a vec) vec { return e.and(a, e.signBit()) }
func (e *emitter) abs(a vec) vec  { return e.and(a, e.bits(1<<(8*e.size-1)-1)) }

// repeat copies a register n times, for operations that overwrite an operand.
func (e *emitter) repeat(a vec, n int) vec {
	return e.fresh(n, func(i int, to reg.VecVirtual) { VMOVAPS(a.at(i), to) })
}

// accumulate overwrites sum with sum + a·b, rounded once.
func (e *emitter) accumulate(sum, a, b vec) vec {
	for i := range sum {
		pick(e, VFMADD231PS, VFMADD231PD)(b.at(i), a.at(i), sum[i])
	}
	return sum
}

// mulAdd overwrites a with a·b + c, rounded once.
func (e *emitter) mulAdd(a, b, c vec) vec {
	for i := range a {
		pick(e, VFMADD213PS, VFMADD213PD)(c.at(i), b.at(i), a[i])
	}
	return a
}

// horner evaluates a polynomial whose coefficients start with the constant term.
func (e *emitter) horner(coefficients []float64, x vec) vec {
	return e.hornerAround(coefficients, x, func() {})
}

// hornerAround emits other work after each step.
func (e *emitter) hornerAround(coefficients []float64, x vec, between func()) vec {
	last := len(coefficients) - 1
	sum := e.repeat(e.constant(coefficients[last]), len(x))
	for k := last - 1; k >= 0; k-- {
		e.mulAdd(sum, x, e.constant(coefficients[k]))
		between()
	}
	return sum
}

// Predicates of VCMPPD. Each is true where an operand is NaN.
const (
	notAtLeast = 0x19
	notGreater = 0x1a
)

// where is yes in the float64 lanes in which the predicate holds of a and b, and no elsewhere.
func (e *emitter) where(predicate U8, a, b, yes, no vec) vec {
	return e.fresh(max(len(a), len(b)), func(i int, to reg.VecVirtual) {
		if e.masks {
			holds := K()
			VCMPPD(predicate, b.at(i), a.at(i), holds)
			VBLENDMPD(yes.at(i), no.at(i), holds, to)
			return
		}
		holds := e.register()
		VCMPPD(predicate, b.at(i), a.at(i), holds)
		VBLENDVPD(holds, yes.at(i), no.at(i), to)
	})
}

// flagOutside sets a bit of flags if any float64 lane of x is not in [low, high].
func (e *emitter) flagOutside(flags reg.Register, x, low, high vec) {
	newMask, or, extract := func() Op { return e.register() }, VORPS, VMOVMSKPD
	if e.masks {
		newMask, or, extract = func() Op { return K() }, func(k ...Op) { KORB(k[0], k[1], k[2]) }, KMOVB
	}
	var outside Op
	for _, position := range x {
		below, above := newMask(), newMask()
		VCMPPD(U8(notAtLeast), low[0], position, below)
		VCMPPD(U8(notAtLeast), position, high[0], above)
		or(below, above, above)
		if outside != nil {
			or(outside, above, above)
		}
		outside = above
	}
	lanes := GP32()
	extract(outside, lanes)
	ORL(lanes, flags)
}

// lanesWhere has a bit for each float64 lane of one register in which the predicate holds of a and b.
func (e *emitter) lanesWhere(predicate U8, a, b vec) reg.GPVirtual {
	var holds Op = e.register()
	extract := VMOVMSKPD
	if e.masks {
		holds, extract = K(), KMOVB
	}
	VCMPPD(predicate, b[0], a[0], holds)
	lanes := GP64()
	extract(holds, lanes.As32())
	return lanes
}
