package main

import (
	"fmt"
	"strings"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

type isa struct {
	name  string
	bytes int  // width of a vector
	masks bool // comparisons give mask registers, not vectors
}

var instructionSets = map[string]isa{
	"avx2":   {name: "avx2", bytes: 32},
	"avx512": {name: "avx512", bytes: 64, masks: true},
}

type precision struct {
	goType   string
	size     int
	mantissa int // stored bits
	bias     int // of the exponent
}

var (
	single = precision{goType: "float32", size: 4, mantissa: 23, bias: 127}
	double = precision{goType: "float64", size: 8, mantissa: 52, bias: 1023}
)

// An emitter writes one function for one instruction set and precision.
type emitter struct {
	isa
	precision
	field    string // the function's name in a kernel set
	labels   int
	savedCSR *Mem
}

// pick chooses by precision.
func pick[T any](e *emitter, forSingle, forDouble T) T {
	if e.precision == single {
		return forSingle
	}
	return forDouble
}

func (e *emitter) lanes() int { return e.bytes / e.size }

func (e *emitter) symbol() string {
	return fmt.Sprintf("%sF%d%s", e.field, 8*e.size, strings.ToUpper(e.name))
}

// begin opens the function. In the signature, T stands for the precision.
func (e *emitter) begin(field, signature string) {
	e.field = field
	TEXT(e.symbol(), NOSPLIT, "func"+strings.ReplaceAll(signature, "]T", "]"+e.goType))
	Pragma("noescape")
}

// flushDenormals makes the function treat denormal numbers as zero. They arise
// in the tails of densities and cost some processors a hundred cycles each.
func (e *emitter) flushDenormals() {
	const flushToZero, denormalsAreZero = 1 << 15, 1 << 6
	saved := AllocLocal(8)
	e.savedCSR = &saved
	VSTMXCSR(saved)
	csr := GP32()
	MOVL(saved, csr)
	ORL(U32(flushToZero|denormalsAreZero), csr)
	MOVL(csr, saved.Offset(4))
	VLDMXCSR(saved.Offset(4))
}

func (e *emitter) finish() {
	if e.savedCSR != nil {
		VLDMXCSR(*e.savedCSR)
	}
	VZEROUPPER()
	RET()
}

func (e *emitter) label(purpose string) string {
	e.labels++
	return fmt.Sprintf("%s%d", purpose, e.labels)
}

// whileAtLeast runs body as long as count ≥ step, taking step from count each time.
func (e *emitter) whileAtLeast(count Op, step int, body func()) {
	loop, done := e.label("loop"), e.label("done")
	CMPQ(count, Imm(uint64(step)))
	JL(LabelRef(done))
	Label(loop)
	body()
	SUBQ(Imm(uint64(step)), count)
	CMPQ(count, Imm(uint64(step)))
	JGE(LabelRef(loop))
	Label(done)
}

func base(slice string) reg.Register   { return Load(Param(slice).Base(), GP64()) }
func length(slice string) reg.Register { return Load(Param(slice).Len(), GP64()) }

// argument is where a scalar parameter lies on the stack.
func argument(name string) Mem {
	place, err := Param(name).Resolve()
	if err != nil {
		panic(err)
	}
	return place.Addr
}

func copyOf(from Op) reg.Register {
	to := GP64()
	MOVQ(from, to)
	return to
}
