package kernel

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func unaries(s *set) map[string]func(dst, x []float64) {
	return map[string]func(dst, x []float64){"abs": s.abs, "sign": s.sign, "sqrt": s.sqrt, "log": s.log, "sin": s.sin, "cos": s.cos}
}

func binaries(s *set) map[string]func(dst, a, b []float64) {
	return map[string]func(dst, a, b []float64){"add": s.add, "sub": s.sub, "div": s.div, "min": s.min, "max": s.max}
}

func TestElementaryKernelsMatchTheirTwins(t *testing.T) {
	var trials []trial[float64]
	for name := range unaries(&portable) {
		trials = append(trials, trial[float64]{name, 2, func(s *set, a *arena[float64], n int) { unaries(s)[name](a.take(n), a.positive(n)) }})
	}
	for name := range binaries(&portable) {
		trials = append(trials, trial[float64]{name, 0, func(s *set, a *arena[float64], n int) { binaries(s)[name](a.take(n), a.take(n), a.take(n)) }})
	}
	compare(t, trials)
}

func TestElementaryKernelsOverAllMagnitudes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	x := []float64{0, 1, -1, math.Pi, math.Pi / 2, 1 + 1e-15, 1 - 1e-15, 0x1p-1022, math.MaxFloat64, math.Inf(1), math.Inf(-1), math.NaN()}
	for range 20_000 {
		x = append(x, math.Ldexp(random.NormFloat64(), random.IntN(56)-30), math.Ldexp(1+random.Float64(), -random.IntN(1022)), math.Ldexp(1+random.Float64(), 51+random.IntN(970)))
	}
	want, got := make([]float64, len(x)), make([]float64, len(x))
	eachSet(t, func(t *testing.T, s *set) {
		for name, f := range unaries(s) {
			unaries(&portable)[name](want, x)
			f(got, x)
			// Near a zero, the standard library's sine is itself right only to the rounding of 1.
			requireClose(t, want, got, 3, map[string]float64{"sin": 1, "cos": 1}[name])
		}
		for name, f := range binaries(s) {
			for _, other := range [][]float64{x[1:13], x[11:23]} {
				binaries(&portable)[name](want[:12], x[:12], other)
				f(got[:12], x[:12], other)
				requireClose(t, want[:12], got[:12], 0, 0)
			}
		}
		s.cos(got[:1], []float64{0})
		assert.InDelta(t, 1, got[0], 0)
		if s != &portable {
			s.log(got[:1], []float64{0x1p-1070})
			assert.InEpsilon(t, -1070*math.Ln2, got[0], 1e-15)
		}
	})
}

// The vectors are those of Random123.
func TestPhilox(t *testing.T) {
	const ones = math.MaxUint32
	for _, c := range []struct {
		counter, want [4]uint32
		key           uint64
	}{
		{want: [4]uint32{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}},
		{[4]uint32{ones, ones, ones, ones}, [4]uint32{0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd}, math.MaxUint64},
	} {
		r0, r1, r2, r3 := Philox(c.counter[0], c.counter[1], c.counter[2], c.counter[3], c.key)
		require.Equal(t, c.want, [4]uint32{r0, r1, r2, r3})
	}
}
