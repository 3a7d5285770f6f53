package kernel

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"
)

func single(s *set) *Ops[float32] { return &s.f32 }
func double(s *set) *Ops[float64] { return &s.f64 }

func TestOps(t *testing.T) {
	t.Run("float32", func(t *testing.T) { testOps(t, single) })
	t.Run("float64", func(t *testing.T) { testOps(t, double) })
}

func activations[T Float](o *Ops[T]) map[string]func(Derivatives[T], []T) {
	return map[string]func(Derivatives[T], []T){"gelu": o.GELU, "tanh": o.Tanh, "silu": o.SiLU, "softplus": o.Softplus}
}

func testOps[T Float](t *testing.T, ops func(*set) *Ops[T]) {
	trials := []trial[T]{
		{"mul", 0, func(s *set, a *arena[T], n int) { ops(s).Mul(a.take(n), a.take(n), a.take(n)) }},
		{"addScaled", 2, func(s *set, a *arena[T], n int) { ops(s).AddScaled(a.take(n), a.take(n), 0.3) }},
		{"addProduct", 4, func(s *set, a *arena[T], n int) { ops(s).AddProduct(a.take(n), a.take(n), a.take(n)) }},
		{"addTriple", 4, func(s *set, a *arena[T], n int) { ops(s).AddTriple(a.take(n), a.take(n), a.take(n), a.take(n), 0.3) }},
		{"carry", 16, func(s *set, a *arena[T], n int) {
			ops(s).Carry(a.take(n), a.take(n), a.take(n), a.take(n), Derivatives[T]{First: a.take(n), Second: a.take(n)})
		}},
		{"carryBack", 32, func(s *set, a *arena[T], n int) {
			ops(s).CarryBack(a.take(n), a.take(n), a.take(n), a.take(n), a.take(n), Derivatives[T]{nil, a.take(n), a.take(n), a.take(n)})
		}},
		{"dots", 64, func(s *set, a *arena[T], n int) {
			if line := Line[T](); n >= line {
				ops(s).Dots(Panels[T]{Data: a.take(5), Row: 2}, Panels[T]{Data: a.take(3), Row: 1}, Panels[T]{a.take(3 * n), n, line}, Panels[T]{a.take(2 * n), 0, 2 * line}, 3, n/line)
			}
		}},
		{"narrow", 0, func(s *set, a *arena[T], n int) { ops(s).Narrow(a.take(n), newArena[float64](n+8, 1).take(n)) }},
		{"widen", 0, func(s *set, a *arena[T], n int) {
			wide := newArena[float64](n+8, 1)
			ops(s).Widen(wide.take(n), a.take(n))
			convertGo(a.take(n+8), wide.memory)
		}},
		{"exp", 2, func(s *set, a *arena[T], n int) { ops(s).Exp(a.take(n), a.take(n)) }},
		{"adam", 4, func(s *set, a *arena[T], n int) {
			ops(s).Adam(a.take(n), a.take(n), a.positive(n), a.take(n), AdamStep{0.9, 0.999, 0.01, 1e-8, 0.99})
		}},
	}
	for name := range activations(ops(&portable)) {
		trials = append(trials,
			trial[T]{name + " in place", 8, func(s *set, a *arena[T], n int) {
				x := a.take(n)
				activations(ops(s))[name](Derivatives[T]{Value: x, First: a.take(n)}, x)
			}},
			trial[T]{name + " to third order", 16, func(s *set, a *arena[T], n int) {
				activations(ops(s))[name](Derivatives[T]{a.take(n), a.take(n), a.take(n), a.take(n)}, a.take(n))
			}})
	}
	compare(t, trials)

	t.Run("extremes", func(t *testing.T) { eachSet(t, func(t *testing.T, s *set) { testExtremes(t, ops(s)) }) })
	t.Run("product", func(t *testing.T) { eachSet(t, func(t *testing.T, s *set) { testProduct(t, ops(s)) }) })
	t.Run("transpose", func(t *testing.T) { eachSet(t, func(t *testing.T, s *set) { testTranspose(t, ops(s)) }) })
}

func testExtremes[T Float](t *testing.T, o *Ops[T]) {
	x := []T{0, 1e-20, -1e-20, 1e-4, 9, -9, 30, -30, 80, -80, 1e4, -1e4, 1e9, -1e9, T(math.NaN())}
	evaluate := func(f func(Derivatives[T], []T)) []T {
		out, n := make([]T, 4*len(x)), len(x)
		f(Derivatives[T]{out[:n], out[n : 2*n], out[2*n : 3*n], out[3*n:]}, x)
		return out
	}
	reference := portableOps[T]()
	for name, f := range activations(o) {
		requireClose(t, evaluate(activations(&reference)[name]), evaluate(f), 16, 1)
	}
	requireClose(t, evaluate(reference.Tanh)[:4], evaluate(o.Tanh)[:4], 2, 0)

	x = append(x, T(math.Inf(1)), T(math.Inf(-1)))
	want, got := make([]T, len(x)), make([]T, len(x))
	reference.Exp(want, x)
	o.Exp(got, x)
	requireClose(t, want, got, 2, 0)
}

// Small whole numbers make every sum exact, so the result must equal the definition.
func testProduct[T Float](t *testing.T, o *Ops[T]) {
	line := Line[T]()
	for _, shape := range [][3]int{{1, 1, 1}, {1, 7, 3}, {2, 2, 3}, {3, 5, 2}, {5, 3, 2}, {6, 4, 7}, {9, 5, 1}, {11, 7, 5}, {19, 9, 4}} {
		rows, panels, depth := shape[0], shape[1], shape[2]
		for _, packed := range []bool{false, true} {
			memory := newArena[T](3*panels*line*max(rows, depth)+rows*depth+64, 3)
			for i, value := range memory.memory {
				memory.memory[i] = T(math.Round(float64(value)))
			}
			matrix := func(rows int) Panels[T] {
				if packed {
					return Panels[T]{memory.take(rows * panels * line), line, rows * line}
				}
				return Panels[T]{memory.take(rows * panels * line), panels * line, line}
			}
			c, start, b, a := matrix(rows), matrix(1), matrix(depth), Strided[T]{memory.take(rows * depth), depth, 1}
			start.Row = 0
			if packed {
				start, a.Row, a.Column = c, 1, rows
			}

			want := append([]T(nil), memory.memory...)
			for i := range rows {
				for j := range panels * line {
					at := func(p Panels[T], i int) int { return i*p.Row + j/line*p.Panel + j%line }
					sum := start.Data[at(start, i)]
					for k := range depth {
						sum += a.Data[i*a.Row+k*a.Column] * b.Data[at(b, k)]
					}
					want[3+at(c, i)] = sum
				}
			}
			o.Product(c, start, a, b, rows, panels, depth)
			requireClose(t, want, memory.memory, 0, 0)
		}
	}
}

func testTranspose[T Float](t *testing.T, o *Ops[T]) {
	const blocks = 3
	side := Line[T]()
	stride := side*side + 5
	memory := newArena[T](2*blocks*stride, 1)
	dst, src := memory.take(blocks*stride), memory.take(blocks*side*side)
	want := append([]T(nil), memory.memory...)
	for index, value := range src {
		want[3+index/(side*side)*stride+index%side*side+index/side%side] = value
	}
	o.Transpose(dst, src, stride)
	require.Equal(t, want, memory.memory)
}

func TestActivationDerivativesMatchDifferences(t *testing.T) {
	const h = 1e-5
	for name, f := range map[string]func(float64) (f0, f1, f2, f3 float64){"gelu": gelu, "tanh": tanh, "silu": silu, "softplus": softplus} {
		for x := -6.0; x < 6; x += 0.37 {
			_, f1, f2, f3 := f(x)
			a0, a1, a2, _ := f(x + h)
			b0, b1, b2, _ := f(x - h)
			require.InDeltaSlice(t, []float64{(a0 - b0) / (2 * h), (a1 - b1) / (2 * h), (a2 - b2) / (2 * h)}, []float64{f1, f2, f3}, 1e-9, "%s(%v)", name, x)
		}
	}
}
