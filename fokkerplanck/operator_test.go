package fokkerplanck_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"github.com/driftwell-sci/driftwell/fokkerplanck"
	"github.com/driftwell-sci/driftwell/histogram"
	"github.com/driftwell-sci/driftwell/internal/proptest"
	"github.com/driftwell-sci/driftwell/langevin"
)

var varying = langevin.System{
	Drift:     langevin.Polynomial{0, 1, 0, -1},
	Diffusion: langevin.Func(func(x float64) float64 { return 0.5 + 0.25*math.Sin(2*x) }),
}

// The independent method is gonum's scaling and squaring of a Padé approximant.
func TestExpMatchesTheDenseExponential(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		n, interval := rapid.IntRange(1, 40).Draw(t, "cells"), rapid.Float64Range(0, 30).Draw(t, "t")
		system := varying
		system.Walls = rapid.SampledFrom([]langevin.Walls{{}, langevin.Interval(-2, 2), langevin.Ring(-2, 2)}).Draw(t, "walls")
		system.Drift = langevin.Polynomial(rapid.SliceOfN(rapid.Float64Range(-3, 3), 1, 4).Draw(t, "drift"))
		operator, err := fokkerplanck.NewOperator(system, histogram.Grid{Min: -2, Max: 2, Cells: n})
		require.NoError(t, err)
		if rapid.Bool().Draw(t, "stiff") {
			interval *= 20
		}
		generator := mat.NewDense(n, n, nil)
		for j := range n {
			column := make([]float64, n)
			column[j] = interval
			operator.Apply(column, column)
			generator.SetCol(j, column)
		}
		p := rapid.SliceOfN(rapid.Float64Range(0, 1), n, n).Draw(t, "p")
		var exponential mat.Dense
		var want mat.VecDense
		exponential.Exp(generator)
		want.MulVec(&exponential, mat.NewVecDense(n, p))

		got := make([]float64, n)
		require.NoError(t, operator.Exp(t.Context(), got, p, interval))
		require.InDeltaSlice(t, want.RawVector().Data, got, 1e-10)
		require.GreaterOrEqual(t, slices.Min(got), 0.0)
		if !system.Walls.Has(langevin.Absorbing) {
			require.InDelta(t, floats.Sum(p), floats.Sum(got), 1e-10)
		}
	})
}

func TestOperatorIsOfSecondOrderWithExactMeanAndVariance(t *testing.T) {
	miss := func(cells int) float64 {
		grid := histogram.Grid{Min: -25, Max: 50, Cells: cells}
		operator, err := fokkerplanck.NewOperator(free(1, 1), grid)
		require.NoError(t, err)
		d, want := fokkerplanck.Gaussian{Mean: 2.5, Std: math.Sqrt(5)}.Density(grid), fokkerplanck.Gaussian{Mean: 10, Std: math.Sqrt(20)}.Density(grid)
		require.NoError(t, operator.Exp(t.Context(), d.Values, d.Values, 7.5))
		assert.InDelta(t, want.Mean(), d.Mean(), 1e-10)
		assert.InDelta(t, want.Variance(), d.Variance(), 1e-9)
		return histogram.L1(want, d)
	}
	assert.InDelta(t, 2, math.Log2(miss(300)/miss(600)), 0.02)
}

func TestStencilIsOfSixthOrder(t *testing.T) {
	g := fokkerplanck.Gaussian{Mean: 0.3, Std: 0.6}
	flux := func(x float64) float64 {
		d, slope := 0.5+0.25*math.Sin(2*x), 0.5*math.Cos(2*x)
		return (x - x*x*x - slope + d*(x-g.Mean)/(g.Std*g.Std)) * g.At(x)
	}
	miss := func(cells int) (sum float64) {
		grid := histogram.Grid{Min: -5, Max: 5, Cells: cells}
		stencil, err := fokkerplanck.NewStencil(varying, grid)
		require.NoError(t, err)
		rate := make([]float64, cells)
		stencil.Apply(rate, g.Density(grid).Values)
		for i := range rate {
			sum += math.Abs(rate[i]*grid.Width() - (flux(grid.Edge(i)) - flux(grid.Edge(i+1))))
		}
		return sum
	}
	assert.InDelta(t, 6, math.Log2(miss(60)/miss(120)), 0.2)
}

func TestStencilTransposeAndWalls(t *testing.T) {
	grid, system := histogram.Grid{Max: 4, Cells: 40}, varying
	system.Walls = langevin.Box(0, 3.05)
	stencil, err := fokkerplanck.NewStencil(system, grid)
	require.NoError(t, err)
	first, end := stencil.Cells()
	assert.Equal(t, []int{3, 27}, []int{first, end})

	p, g, fp, ftg := averages(grid, math.Sin).Values, averages(grid, math.Exp).Values, make([]float64, 40), make([]float64, 40)
	stencil.Apply(fp, p)
	stencil.ApplyTranspose(ftg, g)
	assert.InEpsilon(t, floats.Dot(g, fp), floats.Dot(ftg, p), 1e-12)
}
