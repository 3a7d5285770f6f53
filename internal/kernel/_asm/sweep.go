package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// A cursor addresses the elements that one pass of a sweep works on.
type cursor struct {
	*emitter
	index   reg.Register
	vectors int
	scalar  bool // one element, held in every lane
	skipped int  // vectors before the first
}

// only narrows the cursor to its i-th vector.
func (c cursor) only(i int) cursor {
	c.vectors, c.skipped = 1, i
	return c
}

// sweep runs body over all elements of the named slice: unroll vectors at a
// time, then single vectors, then single elements. All three take the same
// instructions, so a result does not depend on its place in the slice.
func (e *emitter) sweep(slice string, unroll int, body func(cursor)) {
	remaining, index := length(slice), GP64()
	XORQ(index, index)
	e.sweepOn(index, remaining, unroll, body)
}

// sweepOn is sweep over some elements from an index on.
func (e *emitter) sweepOn(index, remaining reg.Register, unroll int, body func(cursor)) {
	for _, c := range []cursor{{e, index, unroll, false, 0}, {e, index, 1, false, 0}, {e, index, 1, true, 0}} {
		step := c.vectors * e.lanes()
		if c.scalar {
			step = 1
		}
		e.whileAtLeast(remaining, step, func() {
			body(c)
			ADDQ(Imm(uint64(step)), index)
		})
	}
}

func (c cursor) address(array reg.Register, size, vector int) Mem {
	return Mem{Base: array, Index: c.index, Scale: uint8(size), Disp: (c.skipped + vector) * c.lanes() * size}
}

func (c cursor) load(array reg.Register) vec { return c.loadAt(array, 0) }

// loadAt loads the elements that lie offset places further on.
func (c cursor) loadAt(array reg.Register, offset int) vec {
	if c.scalar {
		return c.broadcast(c.address(array, c.size, 0).Offset(offset * c.size))
	}
	return c.fresh(c.vectors, func(i int, to reg.VecVirtual) {
		VMOVUPS(c.address(array, c.size, i).Offset(offset*c.size), to)
	})
}

func (c cursor) store(array reg.Register, v vec) {
	for i := range c.vectors {
		if c.scalar {
			pick(c.emitter, VMOVSS, VMOVSD)(v[i].AsX(), c.address(array, c.size, i))
		} else {
			VMOVUPS(v[i], c.address(array, c.size, i))
		}
	}
}

// loadSingles loads float32 elements into float64 lanes.
func (c cursor) loadSingles(array reg.Register) (v vec) {
	for i := range c.vectors {
		v = append(v, c.loadSingle(array, i)...)
	}
	return v
}

// loadSingle is one vector of loadSingles.
func (c cursor) loadSingle(array reg.Register, vector int) vec {
	return c.fresh(1, func(_ int, to reg.VecVirtual) {
		var from Op = c.address(array, 4, vector)
		if c.scalar {
			one := c.half(c.register())
			VBROADCASTSS(from, one)
			from = one
		}
		VCVTPS2PD(from, to)
	})
}

// storeHalves converts float64 lanes to four-byte elements and stores them.
// Go's assembler names such conversions apart by the width of their source.
func (c cursor) storeHalves(array reg.Register, v vec, fromYMM, fromZMM instruction) {
	convert := fromYMM
	if c.bytes == 64 {
		convert = fromZMM
	}
	for i := range c.vectors {
		halves := c.register()
		convert(v[i], c.half(halves))
		if c.scalar {
			VMOVSS(halves.AsX(), c.address(array, 4, i))
		} else {
			VMOVUPS(c.half(halves), c.address(array, 4, i))
		}
	}
}
