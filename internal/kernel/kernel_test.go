package kernel

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// eachSet runs a subtest for every set, and skips visibly those that the processor lacks.
func eachSet(t *testing.T, test func(t *testing.T, s *set)) {
	t.Helper()
	for _, c := range append(candidates(), candidate{&portable, true}) {
		t.Run(c.name, func(t *testing.T) {
			if !c.supported {
				t.Skip("the processor lacks this instruction set")
			}
			test(t, c.set)
		})
	}
}

// lengths reach every tier of a sweep, alone and together, on the widest vectors.
var lengths = []int{0, 1, 2, 3, 4, 7, 8, 9, 15, 16, 17, 31, 32, 33, 47, 48, 63, 64, 65, 83, 128, 211}

// An arena hands out misaligned random slices of one buffer, with random
// sentinels between them. Comparing two arenas compares all that a kernel
// wrote, and all that it should not have.
type arena[T Float] struct {
	memory []T
	used   int
}

func newArena[T Float](size int, scale float64) *arena[T] {
	random := rand.New(rand.NewPCG(1, uint64(size)))
	a := &arena[T]{memory: make([]T, size)}
	for i := range a.memory {
		a.memory[i] = T(scale * random.NormFloat64())
	}
	return a
}

func (a *arena[T]) take(n int) []T {
	a.used += n + 3
	return a.memory[a.used-n : a.used : a.used]
}

func (a *arena[T]) positive(n int) []T {
	s := a.take(n)
	for i := range s {
		s[i] = max(s[i], -s[i])
	}
	return s
}

func epsilon[T Float]() float64 {
	if sizeOf[T]() == 4 {
		return 0x1p-23
	}
	return 0x1p-52
}

// requireClose allows ulps roundings of the larger of a value and unit.
func requireClose[T Float](t *testing.T, want, got []T, ulps, unit float64) {
	t.Helper()
	for i := range want {
		w, g := float64(want[i]), float64(got[i])
		if w != g && (!math.IsNaN(w) || !math.IsNaN(g)) && !(math.Abs(w-g) <= ulps*epsilon[T]()*max(math.Abs(w), unit)) {
			require.Failf(t, "kernels differ", "element %d of %d: want %v, got %v", i, len(want), w, g)
		}
	}
}

// A trial calls one kernel on n elements of an arena.
type trial[T Float] struct {
	name string
	ulps float64
	call func(s *set, a *arena[T], n int)
}

// compare holds each set to the portable one within rounding, and the vector sets to each other exactly.
func compare[T Float](t *testing.T, trials []trial[T]) {
	t.Helper()
	for _, trial := range trials {
		t.Run(trial.name, func(t *testing.T) {
			run := func(s *set, n int) []T {
				a := newArena[T](8*n+64, 2)
				trial.call(s, a, n)
				return a.memory
			}
			eachSet(t, func(t *testing.T, s *set) {
				for _, n := range lengths {
					got := run(s, n)
					requireClose(t, run(&portable, n), got, trial.ulps, 1)
					if s != &portable {
						require.Equal(t, run(active, n), got, "length %d", n)
					}
				}
			})
		})
	}
}

func TestWrappersRefuseShortSlices(t *testing.T) {
	three, four := make([]float64, 3), make([]float64, 4)
	line := Panels[float64]{Data: make([]float64, 8), Row: 8, Panel: 8}
	for name, call := range map[string]func(){
		"normals, part of a group": func() { Normals(make([]float32, 16), make([]uint64, 32)) },
		"normals, short state":     func() { Normals(make([]float32, 32), make([]uint64, 32)) },
		"euler, short noise":       func() { EulerPolynomial(four, make([]float32, 3), three, 1) },
		"euler, no terms":          func() { EulerPolynomial(four, make([]float32, 4), nil, 1) },
		"hop, no margin":           func() { Hop(four, four, four, four, four, four, nil) },
		"mul":                      func() { Float64.Mul(four, four, three) },
		"activation":               func() { Float64.Tanh(Derivatives[float64]{four, four, four, three}, four) },
		"product":                  func() { Float64.Product(line, line, Strided[float64]{four, 1, 1}, line, 2, 1, 1) },
		"transpose":                func() { Float64.Transpose(four, make([]float64, 64), 64) },
	} {
		assert.Panics(t, call, name)
	}
}
