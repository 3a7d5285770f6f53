package kernel

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestPhysicsKernelsMatchTheirTwins(t *testing.T) {
	noise := func(n int) []float32 { return newArena[float32](n+8, 1).take(n) }
	var trials []trial[float64]
	for terms := 1; terms <= 6; terms++ {
		coefficients := []float64{0.002, 0.01, -0.003, -0.01, 0.001, 0.0002}[:terms]
		trials = append(trials,
			trial[float64]{fmt.Sprint("euler of ", terms, " terms"), 8, func(s *set, a *arena[float64], n int) {
				s.eulerPolynomial(a.take(n), noise(n), coefficients, 0.3)
			}},
			trial[float64]{fmt.Sprint("polynomial of ", terms, " terms"), 8, func(s *set, a *arena[float64], n int) {
				s.polynomial(a.take(n), a.take(n), coefficients)
			}})
	}
	compare(t, trials)
	compare(t, []trial[float32]{{"turn", 8, func(s *set, a *arena[float32], n int) {
		c := a.take(n)
		for i := range c {
			c[i] = float32(math.Cos(float64(i)))
		}
		s.turn(c, a.take(n), 0.1, -0.002)
	}}})
	compare(t, []trial[float64]{
		{"general fields", 4, func(s *set, a *arena[float64], n int) {
			s.eulerGeneral(a.take(n), noise(n), a.take(n), a.positive(n), 0.01)
		}},
		{"mirror", 0, func(s *set, a *arena[float64], n int) {
			s.mirror(a.take(n), -1, 0.7)
			s.mirror(a.take(n), math.Inf(-1), 0.7)
			s.mirror(a.take(n), -1, math.Inf(1))
		}},
		{"wrap", 0, func(s *set, a *arena[float64], n int) { s.wrap(a.take(n), -1, 0.7) }},
		{"near", 0, func(s *set, a *arena[float64], n int) {
			n = min(n, 64)
			for _, high := range []float64{2, math.Inf(1)} {
				found, halves := s.near(a.take(n), a.take(n), a.positive(n), -1, high, 0.3), a.take(2)
				halves[0], halves[1] = float64(found>>32), float64(uint32(found))
			}
		}},
		{"outside", 0, func(s *set, a *arena[float64], n int) {
			x, halves := append(a.take(min(n, 62)), math.NaN(), math.Inf(1)), a.take(4)
			for k, high := range []float64{0.7, math.Inf(1)} {
				found := s.outside(x, -1, high)
				halves[2*k], halves[2*k+1] = float64(found>>32), float64(uint32(found))
			}
		}},
		{"hop and turn", 8, func(s *set, a *arena[float64], n int) {
			rows := 2 + n%3
			cells := n/rows + 1
			n = rows * cells
			s.hopAndTurn(a.take(n), a.positive(n+2), a.positive(n), a.positive(n), a.positive(n), a.positive(n), a.positive(rows-1), a.positive(rows-1), cells, 0.3)
		}},
		{"hop", 4, func(s *set, a *arena[float64], n int) {
			s.hop(a.positive(n+2), a.positive(n+2), a.positive(n), a.positive(n), a.positive(n), a.positive(n), a.positive(1+n%3))
		}},
	})
}

func TestWithinFindsAnOutlierAnywhere(t *testing.T) {
	eachSet(t, func(t *testing.T, s *set) {
		for _, n := range lengths {
			padded := make([]float64, n+1)
			padded[n] = math.NaN()
			x := padded[:n]
			require.True(t, s.within(x, 0, 0))
			for i := range x {
				for _, outlier := range []float64{-1.5, 2.5, math.NaN(), math.Inf(1), math.Inf(-1)} {
					x[i] = outlier
					require.False(t, s.within(x, -1, 2), "%v at %d of %d", outlier, i, n)
				}
				x[i] = 2
			}
			require.True(t, s.within(x, -1, 2))
		}
	})
}

func TestSlots(t *testing.T) {
	cases := []struct {
		x    float64
		slot int32
	}{
		{-1.25, BelowSlot}, {math.Inf(-1), BelowSlot}, {-0.75, FirstCellSlot}, {0.3, FirstCellSlot + 2},
		{3.99, FirstCellSlot + 9}, {4.01, FirstCellSlot + 10}, {1e300, FirstCellSlot + 10}, {math.Inf(1), FirstCellSlot + 10},
		{math.NaN(), FirstCellSlot + 11}, {-1, UnsureSlot}, {0.5 + 1e-10, UnsureSlot}, {0.5 - 1e-10, UnsureSlot}, {4, UnsureSlot},
	}
	eachSet(t, func(t *testing.T, s *set) {
		for _, n := range lengths {
			x, want, got := make([]float64, n), make([]int32, n+1), make([]int32, n+1)
			want[n], got[n] = -7, -7
			for i := range x {
				x[i], want[i] = cases[i%len(cases)].x, cases[i%len(cases)].slot
			}
			s.slots(got[:n], x, -1, 2, 10, 1e-9)
			require.Equal(t, want, got)
		}
	})
}
