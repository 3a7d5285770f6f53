package kernel

import (
	"slices"
	"testing"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/gonum"
)

func BenchmarkKernel(b *testing.B) {
	const n, side = 512, 64
	x, noise, state := Aligned[float64](n+2), Aligned[float32](n), make([]uint64, n*WordsPerParticle)
	y, zero, indices := Aligned[float64](n), Aligned[float64](n), make([]int32, n)
	value, slope := Aligned[float32](n), Aligned[float32](n)
	matrix := func() Panels[float32] { return Panels[float32]{Aligned[float32](side * side), side, Line[float32]()} }
	left, right, out := matrix(), matrix(), matrix()
	Seed(state, 1, 0, 0)
	for _, c := range append(candidates(), candidate{&portable, true}) {
		for _, k := range []struct {
			name     string
			elements int
			call     func()
		}{
			{"normals", n, func() { c.normals(noise, state) }},
			{"euler-constant", n, func() { c.eulerPolynomial(x[:n], noise, zero[:1], 0) }},
			{"euler-cubic", n, func() { c.eulerPolynomial(x[:n], noise, zero[:4], 0) }},
			{"slots", n, func() { c.slots(indices, y, -1, 3, 10, 1e-9) }},
			{"hop", n, func() { c.hop(y, x[:n], zero[2:], zero[2:], zero[2:], zero[2:], zero[:1]) }},
			{"adam", n, func() { c.f32.Adam(value, slope, left.Data[:n], noise, AdamStep{0.9, 0.999, 1e-3, 1e-8, 1}) }},
			{"gelu", n, func() { c.f32.GELU(Derivatives[float32]{Value: value, First: slope}, noise) }},
			{"tanh", n, func() { c.f32.Tanh(Derivatives[float32]{Value: value, First: slope}, noise) }},
			{"product", 2 * side * side * side, func() {
				c.f32.Product(out, right, Strided[float32]{left.Data, side, 1}, right, side, side/Line[float32](), side)
			}},
		} {
			b.Run(k.name+"/"+c.name, func(b *testing.B) {
				if !c.supported {
					b.Skip("the processor lacks this instruction set")
				}
				for b.Loop() {
					k.call()
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N*k.elements), "ns/element")
			})
		}
	}
}

// BenchmarkPortableProduct is meant for -cpu 1. The build tag noasm gives gonum the code that it runs on Arm.
func BenchmarkPortableProduct(b *testing.B) {
	const n, line = 256, 8
	left, right, sums := slices.Repeat([]float64{1}, n*n), slices.Repeat([]float64{1}, n*n), Panels[float64]{make([]float64, n*n), n, line}
	for name, multiply := range map[string]func(){
		"ours": func() {
			portable.f64.Product(sums, sums, Strided[float64]{left, n, 1}, Panels[float64]{right, line, n * line}, n, n/line, n)
		},
		"gonum": func() {
			gonum.Implementation{}.Dgemm(blas.NoTrans, blas.NoTrans, n, n, n, 1, left, n, right, n, 1, sums.Data, n)
		},
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				multiply()
			}
			b.ReportMetric(2*n*n*n*float64(b.N)/float64(b.Elapsed()), "GFLOPS")
		})
	}
}
