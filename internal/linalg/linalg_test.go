package linalg_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"

	"github.com/driftwell-sci/driftwell/internal/linalg"
	"github.com/driftwell-sci/driftwell/internal/team"
)

func random(rows, columns int) linalg.Matrix {
	a, source := linalg.New(rows, columns), rand.New(rand.NewPCG(1, 2))
	for i := range rows {
		for j := range columns {
			a.Row(i)[j] = source.NormFloat64()
		}
	}
	return a
}

// The independent method is gonum's QR factorisation.
func TestNormalEquations(t *testing.T) {
	workers := team.New(3)
	defer workers.Close()
	for _, n := range []int{1, 7, 24, 25, 49, 150} {
		a, b := random(2*n+70, n), random(1, 2*n+70).Row(0)
		dense := mat.NewDense(a.Rows, n, nil)
		for i := range a.Rows {
			dense.SetRow(i, a.Row(i))
		}
		var want mat.VecDense
		require.NoError(t, want.SolveVec(dense, mat.NewVecDense(a.Rows, b)))
		solve := func(workers *team.Team) []float64 {
			normal, x := linalg.New(n, n), a.TransposeTimes(b)
			normal.AddGram(a, workers)
			require.True(t, normal.Cholesky(workers))
			normal.Solve(x)
			return x
		}
		assert.InDeltaSlice(t, want.RawVector().Data, solve(nil), 1e-12)
		assert.Equal(t, solve(nil), solve(workers))
	}
	assert.False(t, linalg.New(3, 3).Cholesky(nil))
}

func BenchmarkNormalEquations(b *testing.B) {
	a, normal, workers := random(2000, 600), linalg.New(600, 600), team.New(0)
	defer workers.Close()
	b.Run("gram", func(b *testing.B) {
		for b.Loop() {
			normal.AddGram(a, workers)
		}
	})
	b.Run("cholesky", func(b *testing.B) {
		normal.AddGram(a, workers)
		gram := slices.Clone(normal.Data)
		for b.Loop() {
			copy(normal.Data, gram)
			normal.Cholesky(workers)
		}
	})
}
