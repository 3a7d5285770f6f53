package nn_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"

	"github.com/driftwell-sci/driftwell/nn"
)

// The loss is (u″ + c·u̇)², where c differs between samples, and the two derivatives are in the inputs of different encoders.
func TestDerivativesCarriedTogetherEqualThoseCarriedApart(t *testing.T) {
	const x, time = 1, 4
	input := func(dst []float64, sample int) { copy(dst, normals(uint64(sample), len(dst))) }
	c := func(sample int) float64 { return math.Sin(float64(sample)) }
	together := nn.Objective{
		Input: input, Derivatives: []nn.Derivative{{Input: x, Second: true}},
		InputDerivatives: func(input nn.Jet, sample int) { input.Second[0][time] += c(sample) },
		Loss: func(gradient, u nn.Jet, _ int) float64 {
			gradient.Second[0][0] = 2 * u.Second[0][0]
			return u.Second[0][0] * u.Second[0][0]
		},
	}
	apart := nn.Objective{
		Input: input, Derivatives: []nn.Derivative{{Input: x, Second: true}, {Input: time}},
		Loss: func(gradient, u nn.Jet, sample int) float64 {
			r := u.Second[0][0] + c(sample)*u.First[1][0]
			gradient.Second[0][0], gradient.First[1][0] = 2*r, 2*r*c(sample)
			return r * r
		},
	}
	for _, f := range activations {
		for _, samples := range []int{19, 300} {
			t.Run(fmt.Sprint(f, "/", samples), func(t *testing.T) {
				network := build(t, composed(f, 0.2), nn.Float64)
				gradient := func(objective nn.Objective) []float64 {
					trainer := newTrainer(t, network, objective, 2)
					defer trainer.Close()
					loss, g, err := trainer.Gradient(nn.Range(0, samples))
					require.NoError(t, err)
					return append(g, loss)
				}
				want := gradient(apart)
				assert.InDeltaSlice(t, want, gradient(together), 1e-12*floats.Norm(want, math.Inf(1)))

				after, err := network.Differentiate(normals(1, 6), together.Derivatives...)
				require.NoError(t, err)
				fresh, err := build(t, composed(f, 0.2), nn.Float64).Differentiate(normals(1, 6), together.Derivatives...)
				require.NoError(t, err)
				assert.Equal(t, fresh, after, "the objective's derivatives must not outlive it")
			})
		}
	}
}

func TestTheChainRuleReachesThroughInputsThatAreFunctions(t *testing.T) {
	const x, waves = 0.4, 9
	features := func(dst []float64, x float64) {
		for k := range dst {
			dst[k] = math.Sin(float64(k+1) * x)
		}
	}
	network := build(t, nn.Dense(waves, nn.Layers(nn.Tanh, 7, 1)...), nn.Float64)
	var first, second float64
	trainer := newTrainer(t, network, nn.Objective{
		Input: func(dst []float64, _ int) { features(dst, x) }, Derivatives: []nn.Derivative{{Second: true}},
		InputDerivatives: func(input nn.Jet, _ int) {
			for k, sine := range input.Value {
				n := float64(k + 1)
				input.First[0][k], input.Second[0][k] = n*math.Cos(n*x), -n*n*sine
			}
		},
		Loss: func(_, u nn.Jet, _ int) float64 {
			first, second = u.First[0][0], u.Second[0][0]
			return 0
		},
	}, 1)
	defer trainer.Close()
	_, err := trainer.Loss([]int{0})
	require.NoError(t, err)

	u := func(x float64) float64 {
		inputs, output := make([]float64, waves), make([]float64, 1)
		features(inputs, x)
		network.Predict(output, inputs)
		return output[0]
	}
	assert.InEpsilon(t, fd.Derivative(u, x, &fd.Settings{Formula: fd.Central, Step: 1e-6}), first, 1e-7)
	assert.InEpsilon(t, fd.Derivative(u, x, &fd.Settings{Formula: fd.Central2nd, Step: 1e-4}), second, 1e-5)
}
