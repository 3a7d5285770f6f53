package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// lineBytes is the width of a panel, whatever the instruction set.
const lineBytes = 64

// product computes c = start + a·b in tiles that fill the vector registers.
// Every element sums its terms in order, so all tile shapes give the same bits.
// Strides are in bytes.
func product(e *emitter) {
	e.begin("product", "(c, start, a, b []T, rows, panels, depth, cRow, cPanel, startRow, startPanel, aRow, aColumn, bRow, bPanel int)")
	e.flushDenormals()
	local := func(from Op) Mem {
		slot := AllocLocal(8)
		MOVQ(from, slot)
		return slot
	}
	cStrip, startStrip, bStrip := local(base("c")), local(base("start")), local(base("b"))
	panels, rows := local(copyOf(argument("panels"))), AllocLocal(8)

	strips := func(width int, heights ...int) {
		e.whileAtLeast(panels, width, func() {
			c, start, a := copyOf(cStrip), copyOf(startStrip), base("a")
			MOVQ(copyOf(argument("rows")), rows)
			for _, height := range heights {
				e.whileAtLeast(rows, height, func() { e.tile(height, width, c, start, a, copyOf(bStrip)) })
			}
			advance(cStrip, "cPanel", width)
			advance(startStrip, "startPanel", width)
			advance(bStrip, "bPanel", width)
		})
	}
	// Wide tiles fit AVX2's registers only if they are low, but there they are needed to keep enough sums in flight.
	for _, wide := range []struct {
		width   int
		heights []int
	}{{4, []int{1}}, {2, []int{2, 1}}} {
		if e.masks {
			strips(wide.width, 6, 4, 2, 1)
			continue
		}
		tall := e.label("tall")
		CMPQ(argument("rows"), Imm(uint64(2*wide.heights[0]-1)))
		JG(LabelRef(tall))
		strips(wide.width, wide.heights...)
		Label(tall)
	}
	strips(1, 6, 4, 2, 1)
}

// dots computes one column of a product from b's transpose. It sums lane by lane within a line, and then by halves.
func dots(e *emitter) {
	e.begin("dots", "(c, start, a, b []T, rows, panels, cRow, startRow, aRow, aPanel, bPanel int)")
	e.flushDenormals()
	c, start, a := base("c"), base("start"), base("a")
	line := func(at reg.Register) (p places) {
		for offset := 0; offset < lineBytes; offset += e.bytes {
			p = append(p, Mem{Base: at, Disp: offset})
		}
		return p
	}
	e.whileAtLeast(copyOf(argument("rows")), 1, func() {
		left, right := copyOf(a), base("b")
		sums := e.repeat(e.constant(0), lineBytes/e.bytes)
		e.whileAtLeast(copyOf(argument("panels")), 1, func() {
			e.accumulate(sums, e.apply(VMOVUPS, line(left)), e.apply(VMOVUPS, line(right)))
			ADDQ(argument("aPanel"), left)
			ADDQ(argument("bPanel"), right)
		})
		add, sum, upper := pick(e, VADDPS, VADDPD), sums[0], sums.at(1)
		if e.masks {
			upper = e.register()
			VEXTRACTF64X4(U8(1), sum, upper.AsY())
		}
		add(upper.AsY(), sum.AsY(), sum.AsY())
		VEXTRACTF128(U8(1), sum.AsY(), upper.AsX())
		add(upper.AsX(), sum.AsX(), sum.AsX())
		VUNPCKHPD(sum.AsX(), sum.AsX(), upper.AsX())
		add(upper.AsX(), sum.AsX(), sum.AsX())
		if e.precision == single {
			VMOVSHDUP(sum.AsX(), upper.AsX())
			add(upper.AsX(), sum.AsX(), sum.AsX())
		}
		pick(e, VADDSS, VADDSD)(Mem{Base: start}, sum.AsX(), sum.AsX())
		pick(e, VMOVSS, VMOVSD)(sum.AsX(), Mem{Base: c})
		ADDQ(argument("cRow"), c)
		ADDQ(argument("startRow"), start)
		ADDQ(argument("aRow"), a)
	})
}

func advance(pointer Op, stride string, times int) {
	distance := copyOf(argument(stride))
	if times > 1 {
		IMUL3Q(Imm(uint64(times)), distance, distance)
	}
	ADDQ(distance, pointer)
}

// strided addresses places one stride apart, three from each base register.
type strided struct {
	bases  []reg.Register
	stride reg.Register
}

func newStrided(from reg.Register, stride string, count int) strided {
	s := strided{bases: []reg.Register{from}}
	if count > 1 {
		s.stride = copyOf(argument(stride))
	}
	if count > 3 {
		s.bases = append(s.bases, copyOf(from))
		advance(s.bases[1], stride, 3)
	}
	return s
}

func (s strided) at(i int) Mem {
	if i%3 == 0 {
		return Mem{Base: s.bases[i/3]}
	}
	return Mem{Base: s.bases[i/3], Index: s.stride, Scale: uint8(i % 3)}
}

func (s strided) move(by string) {
	for _, pointer := range s.bases {
		ADDQ(argument(by), pointer)
	}
}

// tile computes height rows of width panels, and moves c, start and a past them.
func (e *emitter) tile(height, width int, c, start, a, b reg.Register) {
	perPanel := lineBytes / e.bytes
	address := func(row strided, vector int) Mem {
		return row.at(vector / perPanel).Offset(vector % perPanel * e.bytes)
	}
	load := func(row strided) vec {
		return e.fresh(width*perPanel, func(i int, to reg.VecVirtual) { VMOVUPS(address(row, i), to) })
	}

	sums, row := make([]vec, height), newStrided(start, "startPanel", width)
	for i := range sums {
		sums[i] = load(row)
		row.move("startRow")
	}

	left, right := newStrided(copyOf(a), "aRow", height), newStrided(b, "bPanel", width)
	e.whileAtLeast(copyOf(argument("depth")), 1, func() {
		if height == 1 { // nothing would use the line twice
			factor := e.broadcast(left.at(0))
			for i, sum := range sums[0] {
				pick(e, VFMADD231PS, VFMADD231PD)(address(right, i), factor[0], sum)
			}
		} else {
			line := load(right)
			for i, sum := range sums {
				e.accumulate(sum, e.broadcast(left.at(i)), line)
			}
		}
		left.move("aColumn")
		right.move("bRow")
	})

	row = newStrided(c, "cPanel", width)
	for _, sum := range sums {
		for i := range sum {
			VMOVUPS(sum[i], address(row, i))
		}
		row.move("cRow")
	}
	advance(a, "aRow", height)
}

// transpose turns consecutive square blocks, one line wide, into blocks stride
// bytes apart. Loads gather 16-byte pieces, so that the rest stays within lanes.
func transpose(e *emitter) {
	e.begin("transpose", "(dst, src []T, blocks, stride int)")
	dst, src := base("dst"), base("src")
	side, perPiece := lineBytes/e.size, 16/e.size
	gather := func(row, column int) vec {
		return e.fresh(perPiece, func(i int, to reg.VecVirtual) {
			piece := func(k int) Mem { return Mem{Base: src, Disp: (row+k*perPiece+i)*lineBytes + column*e.size} }
			if e.masks {
				VBROADCASTF32X4(piece(0), to)
				for k := 1; k < 4; k++ {
					VINSERTF32X4(U8(k), piece(k), to, to)
				}
			} else {
				VBROADCASTF128(piece(0), to)
				VINSERTF128(U8(1), piece(1), to, to)
			}
		})
	}
	e.whileAtLeast(copyOf(argument("blocks")), 1, func() {
		for column := 0; column < side; column += perPiece {
			for row := 0; row < side; row += e.lanes() {
				v := gather(row, column)
				upper, lower := v[:1], v[1:]
				if e.precision == single {
					upper = append(e.binary(VUNPCKLPS, v[0:1], v[1:2]), e.binary(VUNPCKHPS, v[0:1], v[1:2])...)
					lower = append(e.binary(VUNPCKLPS, v[2:3], v[3:4]), e.binary(VUNPCKHPS, v[2:3], v[3:4])...)
				}
				for k, unpack := range []instruction{VUNPCKLPD, VUNPCKHPD} {
					for i, line := range e.binary(unpack, upper, lower) {
						VMOVUPS(line, Mem{Base: dst, Disp: (column+2*i+k)*lineBytes + row*e.size})
					}
				}
			}
		}
		ADDQ(U32(side*lineBytes), src)
		ADDQ(argument("stride"), dst)
	})
}
