package langevin_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"pgregory.net/rapid"

	"github.com/driftwell-sci/driftwell/histogram"
	"github.com/driftwell-sci/driftwell/internal/proptest"
	"github.com/driftwell-sci/driftwell/langevin"
)

func identity(x float64) float64 { return x }

func TestEachConventionHasItsEquilibrium(t *testing.T) {
	table, err := langevin.NewTable([]float64{0, 0.3, 1}, []float64{1, 1.3, 2})
	require.NoError(t, err)
	for convention, mean := range map[langevin.Convention]float64{langevin.Ito: 0.442695, langevin.Stratonovich: 0.471405, langevin.Isothermal: 0.5} {
		for _, diffusion := range []langevin.Field{langevin.Polynomial{1, 1}, langevin.Func(func(x float64) float64 { return 1 + x }), table} {
			system := langevin.System{Drift: langevin.Constant(0), Diffusion: diffusion, Convention: convention, Walls: langevin.Box(0, 1)}
			assertMean(t, mean, final(t, system, langevin.Settings{Particles: 10_000, Steps: 600, Dt: 1e-3, Seed: 5}), identity)
		}
	}
}

func TestAPotentialGivesBoltzmannInAnyUnits(t *testing.T) {
	for _, c := range []struct{ origin, unit float64 }{{0, 1}, {0, 1e-7}, {1e8, 1}} {
		scaled := func(x float64) float64 { return (x - c.origin) / c.unit }
		system := langevin.System{
			Potential: langevin.Func(func(x float64) float64 { return 2 * scaled(x) * scaled(x) }),
			Diffusion: langevin.Func(func(x float64) float64 { return c.unit * c.unit * (1 + 0.5*math.Tanh(2*scaled(x))) }),
			Start:     langevin.Start{X: c.origin},
		}
		x := final(t, system, langevin.Settings{Particles: 4000, Steps: 200, Dt: 0.01, Scheme: langevin.Weak2})
		assertMean(t, 0, x, scaled)
		assertMean(t, 0.25, x, func(x float64) float64 { return scaled(x) * scaled(x) })
	}
}

func TestPolynomialLawsStayPolynomial(t *testing.T) {
	law := langevin.System{Potential: langevin.Polynomial{0, 0, 1}, Diffusion: langevin.Polynomial{1, 3}}.Law(1)
	assert.Equal(t, langevin.Polynomial{3, -2, -6}, law.Drift)
}

func TestATableInterpolatesWithoutOvershoot(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		x := rapid.SliceOfN(rapid.Float64Range(0.01, 3), 2, 12).Draw(t, "gaps")
		floats.CumSum(x, x)
		values := rapid.SliceOfN(rapid.Float64Range(0, 5), len(x), len(x)).Draw(t, "values")
		table, err := langevin.NewTable(x, values)
		require.NoError(t, err)
		at := func(f langevin.Field, x ...float64) []float64 {
			dst := make([]float64, len(x))
			f.Eval(dst, x, 0)
			return dst
		}
		require.InDeltaSlice(t, values, at(table, x...), 1e-12)
		require.Equal(t, []float64{values[0], values[len(x)-1]}, at(table, -1, 99))
		i := rapid.IntRange(0, len(x)-2).Draw(t, "piece")
		place := x[i] + rapid.Float64Range(0.01, 0.99).Draw(t, "place")*(x[i+1]-x[i])
		near := at(table, place-1e-7, place, place+1e-7)
		require.InDelta(t, (values[i]+values[i+1])/2, near[1], math.Abs(values[i]-values[i+1])/2+1e-12)
		require.InDelta(t, (near[2]-near[0])/2e-7, at(table.Derivative(), place)[0], 1e-4)
	})
	for want, c := range map[string][2][]float64{"at least 2": {{1}, {1}}, "must increase": {{1, 1}, {1, 2}}, "row 2": {{1, 2}, {1, math.NaN()}}} {
		_, err := langevin.NewTable(c[0], c[1])
		assert.ErrorContains(t, err, want)
	}
}

func TestStarts(t *testing.T) {
	first := func(start langevin.Start, particles int) []float64 {
		system := free(0, 1)
		system.Start = start
		return frames(t, system, langevin.Settings{Particles: particles, Steps: 1, Dt: 1})[0].X
	}
	assert.Equal(t, []float64{3, -1, 2, 3}, first(langevin.Start{Positions: []float64{3, -1, 2}}, 4))

	steps := histogram.Density{Grid: histogram.Grid{Max: 3, Cells: 3}, Values: []float64{1, 0, 3}}
	x := first(langevin.Start{Density: steps}, 50_000)
	assertMean(t, 2, x, identity)
	assertMean(t, 0.125, x, func(x float64) float64 { return indicator(x < 0.5) })
	assert.False(t, slices.ContainsFunc(x, func(x float64) bool { return x > 1 && x < 2 }))
	assert.Equal(t, x[:7], first(langevin.Start{Density: steps}, 7))

	for want, start := range map[string]langevin.Start{
		"only one of":       {X: 1, Density: steps},
		"outside the walls": {Positions: []float64{1, 2.5}},
		"0.75 of its mass":  {Density: steps},
		"a mass of 0":       {Density: histogram.NewDensity(steps.Grid, 0)},
	} {
		system := free(0, 1)
		system.Start, system.Walls = start, langevin.Box(0, 2)
		assert.ErrorContains(t, system.Validate(), want)
	}
}
