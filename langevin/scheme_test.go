package langevin_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/driftwell-sci/driftwell/histogram"
	"github.com/driftwell-sci/driftwell/langevin"
)

// geometric is dx = μx dt + √(2c)·x dW from 1, whose path is exp((μ - c)·t + √(2c)·W).
func geometric(mu, c float64) langevin.System {
	return langevin.System{Drift: langevin.Polynomial{0, mu}, Diffusion: langevin.Polynomial{0, 0, c}, Start: langevin.Start{X: 1}}
}

// order is the slope of the logarithm of the error against that of the step.
func order(steps []int, miss func(steps int) float64) float64 {
	var x, y []float64
	for _, n := range steps {
		x, y = append(x, -math.Log(float64(n))), append(y, math.Log(math.Abs(miss(n))))
	}
	_, slope := stat.LinearRegression(x, y, nil, false)
	return slope
}

// A free particle with the same seed traces out the Brownian path W, which gives the exact path to compare with.
func TestStrongOrders(t *testing.T) {
	const mu, c = 0.1, 0.25
	miss := func(scheme langevin.Scheme) func(int) float64 {
		return func(steps int) (mean float64) {
			settings := langevin.Settings{Particles: 4000, Steps: steps, Dt: 1 / float64(steps), Seed: 3, Scheme: scheme}
			w := final(t, free(0, 0.5), settings)
			for i, x := range final(t, geometric(mu, c), settings) {
				mean += math.Abs(x-math.Exp(mu-c+math.Sqrt(2*c)*w[i])) / float64(len(w))
			}
			return mean
		}
	}
	for scheme, want := range map[langevin.Scheme]float64{langevin.Euler: 0.5, langevin.Milstein: 1, langevin.Weak2: 1} {
		assert.InDelta(t, want, order([]int{32, 64, 128, 256}, miss(scheme)), 0.1, "scheme %d", scheme)
	}
	assert.Less(t, miss(langevin.Exact)(4), 1e-14)
}

// The exact path under the same noise is a control variate, which leaves little but the bias in x².
func TestWeakOrders(t *testing.T) {
	const mu, c = 1, 0.03
	// Time enters as a factor 1 + t on both fields, which stretches the clock to t + t²/2.
	stretched := langevin.System{
		Drift:     langevin.TimeFunc(func(x, t float64) float64 { return (1 + t) * mu * x }),
		Diffusion: langevin.TimeFunc(func(x, t float64) float64 { return (1 + t) * c * x * x }), Start: langevin.Start{X: 1},
	}
	for scheme, want := range map[langevin.Scheme]float64{langevin.Euler: 1, langevin.Milstein: 1, langevin.Weak2: 2} {
		got := order([]int{16, 32, 64}, func(steps int) float64 {
			settings := langevin.Settings{Particles: 40_000, Steps: steps, Dt: 1 / float64(steps), Seed: 4, Scheme: scheme}
			x := final(t, geometric(mu, c), settings)
			settings.Scheme = langevin.Exact
			exact := final(t, geometric(mu, c), settings)
			return floats.Dot(x, x) - floats.Dot(exact, exact)
		})
		assert.InDelta(t, want, got, 0.1, "scheme %d", scheme)

		got = order([]int{16, 32, 64}, func(steps int) float64 {
			settings := langevin.Settings{Particles: 40_000, Steps: steps, Dt: 1 / float64(steps), Seed: 4, Scheme: scheme}
			x := final(t, stretched, settings)
			noise := langevin.System{Drift: langevin.Constant(0), Diffusion: langevin.TimeFunc(func(_, t float64) float64 { return (1 + t) * c })}
			settings.Scheme = langevin.Weak2
			miss := floats.Dot(x, x)
			for _, w := range final(t, noise, settings) {
				miss -= math.Exp(2 * (1.5*(mu-c) + w))
			}
			return miss
		})
		assert.InDelta(t, want, got, 0.2, "scheme %d, in time", scheme)
	}
}

// With a large D, an error in the noise's second-order terms would show above sampling noise.
func TestWeak2IsUnbiasedWhereEulerIsNot(t *testing.T) {
	system := langevin.System{Drift: langevin.Polynomial{0, -1}, Diffusion: langevin.Polynomial{1, 0, 0.2}, Start: langevin.Start{X: 1}}
	want := 1.25 - 0.25*math.Exp(-1.6) // d⟨x²⟩/dt = 2 - 1.6⟨x²⟩
	settings := langevin.Settings{Particles: 1_000_000, Steps: 10, Dt: 0.1, Scheme: langevin.Weak2}
	assertMean(t, want, final(t, system, settings), func(x float64) float64 { return x * x })
	settings.Scheme = langevin.Euler
	x := final(t, system, settings)
	assert.Greater(t, floats.Dot(x, x)/float64(len(x)), want+0.03)
}

func TestExactSamplingInOneStep(t *testing.T) {
	cir := func(a, c float64) langevin.System {
		return langevin.System{Drift: langevin.Polynomial{a, -3}, Diffusion: langevin.Polynomial{0, c}, Start: langevin.Start{X: 0.4}}
	}
	cirMoments := func(a, c float64) (mean, variance float64) {
		decay := math.Exp(-0.75)
		return 0.4*decay + a/3*(1-decay), 0.4*2*c/3*decay*(1-decay) + a/3*c/3*(1-decay)*(1-decay)
	}
	one := func(system langevin.System, dt float64) []float64 {
		return final(t, system, langevin.Settings{Particles: 200_000, Steps: 1, Dt: dt, Scheme: langevin.Exact})
	}
	check := func(x []float64, mean, variance float64) {
		assertMean(t, mean, x, func(x float64) float64 { return x })
		assertMean(t, variance, x, func(x float64) float64 { return (x - mean) * (x - mean) })
	}
	check(one(langevin.System{Drift: langevin.Polynomial{0, -0.1}, Diffusion: langevin.Constant(1), Start: langevin.Start{X: 25}}, 20), 3.3834, 3.1332*3.1332)
	for _, c := range [][2]float64{{0.9, 0.02}, {0.2, 1}, {0, 0.5}} {
		mean, variance := cirMoments(c[0], c[1])
		check(one(cir(c[0], c[1]), 0.25), mean, variance)
	}
	for at, density := range map[float64]float64{0.3: 5.4798647804, 0.35: 9.0895787127, 0.4: 4.1119784948} {
		assertMean(t, density, one(cir(0.9, 0.02), 0.25), func(x float64) float64 { return 100 * indicator(math.Abs(x-at) < 0.005) })
	}

	// From patrickbwarren/python3-adaptive-BD, after Chandrasekhar (1943).
	sediment := free(-0.2, 1)
	sediment.Start.X, sediment.Walls.Left.Kind = 50, langevin.Reflecting
	assertMean(t, 26.4337, one(sediment, 120), func(x float64) float64 { return x })

	walled, narrow := geometric(1, 1), free(0, 1)
	walled.Walls, narrow.Walls = langevin.Box(0, 9), langevin.Box(0, 1)
	for system, want := range map[*langevin.System]string{&well: "use the scheme weak2", &walled: "without walls", &narrow: "cannot span the walls"} {
		_, err := langevin.Histograms(t.Context(), *system, langevin.Settings{Particles: 1, Steps: 1, Dt: 1, Scheme: langevin.Exact}, histogram.Grid{Max: 1, Cells: 1})
		require.ErrorContains(t, err, want)
	}
}

func indicator(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}
