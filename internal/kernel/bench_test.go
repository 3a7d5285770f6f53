package kernel

import "testing"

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
			{"hop", n, func() { c.hop(y, x, zero, zero, zero, zero, 1) }},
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
