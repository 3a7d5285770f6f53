// Package kernel holds the inner loops of the library. Each exists as portable
// Go and as AVX2 and AVX-512 assembly, generated in _asm; the widest that the
// processor supports is chosen when the program starts.
//
// The two vector forms give the same bits. The portable form draws the same
// random integers and otherwise agrees with them to rounding. The build tag
// purego selects it, and GODEBUG=cpu.avx512f=off selects AVX2.
//
// Unless a function says otherwise, its slices have equal lengths, and an
// output may be one of the inputs but must not otherwise overlap them.
package kernel

import (
	"math"
	"unsafe"
)

// Float is a precision that the network kernels support.
type Float interface{ float32 | float64 }

// A set is every kernel for one instruction set. Its functions check nothing.
type set struct {
	name            string
	normals         func(dst []float32, state []uint64)
	polynomial      func(dst, x, coefficients []float64)
	mirror          func(x []float64, low, high float64)
	eulerPolynomial func(x []float64, noise []float32, shift []float64, amplitude float64)
	eulerGeneral    func(x []float64, noise []float32, drift, diffusion []float64, dt float64)
	within          func(x []float64, low, high float64) bool
	slots           func(dst []int32, x []float64, low, scale, cells, margin float64)
	hop             func(dst, src, fromLeft, stay, fromRight, source, weights []float64)
	hopAndTurn      func(dst, src, fromLeft, stay, fromRight, source, up, down []float64, cells int, weight float64)
	turn            func(c, noise []float32, amplitude, shrink float32)
	outside         func(x []float64, low, high float64) uint64
	wrap            func(x []float64, low, high float64)
	near            func(before, after, diffusion []float64, low, high, reach float64) uint64

	add, sub, div, min, max        func(dst, a, b []float64)
	abs, sign, sqrt, log, sin, cos func(dst, x []float64)

	f32 Ops[float32]
	f64 Ops[float64]
}

var portable = set{
	name:            "portable",
	normals:         normalsGo,
	polynomial:      polynomialGo,
	mirror:          mirrorGo,
	eulerPolynomial: eulerPolynomialGo,
	eulerGeneral:    eulerGeneralGo,
	within:          withinGo,
	slots:           slotsGo,
	hop:             hopGo,
	hopAndTurn:      hopAndTurnGo,
	turn:            turnGo,
	outside:         outsideGo,
	wrap:            wrapGo,
	near:            nearGo,

	add: addGo, sub: subGo, div: divGo, min: minGo, max: maxGo,
	abs: absGo, sign: Each(sign), sqrt: sqrtGo, log: Each(math.Log), sin: Each(bounded(math.Sin)), cos: Each(bounded(math.Cos)),

	f32: portableOps[float32](),
	f64: portableOps[float64](),
}

var active = widest()

// Float64 is the network kernels in double precision.
var Float64 = &active.f64

// For returns the network kernels in precision T.
func For[T Float]() *Ops[T] {
	if sizeOf[T]() == 4 {
		return (*Ops[T])(unsafe.Pointer(&active.f32))
	}
	return (*Ops[T])(unsafe.Pointer(&active.f64))
}

// Name says which kernels are in use: "avx512", "avx2" or "portable".
func Name() string { return active.name }

// A candidate is a vector set and whether this processor can run it.
type candidate struct {
	*set
	supported bool
}

func widest() *set {
	for _, c := range candidates() {
		if c.supported {
			return c.set
		}
	}
	return &portable
}

func checkLengths(want int, lengths ...int) {
	for _, n := range lengths {
		if n != want {
			panic("kernel: mismatched lengths")
		}
	}
}
