package nn_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"pgregory.net/rapid"

	"github.com/driftwell-sci/driftwell/internal/proptest"
	"github.com/driftwell-sci/driftwell/nn"
)

var activations = []nn.Activation{nn.Linear, nn.GELU, nn.Tanh, nn.SiLU, nn.Softplus, nn.Softmax}

func normals(seed uint64, n int) []float64 {
	random, x := rand.New(rand.NewPCG(seed, 9)), make([]float64, n)
	for i := range x {
		x[i] = random.NormFloat64()
	}
	return x
}

// build returns a network whose biases are not zero either.
func build(t require.TestingT, architecture nn.Architecture, precision nn.Precision) *nn.Network {
	network, err := nn.New(architecture, nn.Options{Seed: 1, Precision: precision})
	require.NoError(t, err)
	parameters := network.Parameters()
	floats.AddScaled(parameters, 0.1, normals(2, len(parameters)))
	network.SetParameters(parameters)
	return network
}

// composed has two encoders and a raw input, six inputs in all, under a decoder.
func composed(f nn.Activation, dropout float64) nn.Architecture {
	layer := func(width int) nn.Layer { return nn.Layer{Width: width, Activation: f, Dropout: dropout} }
	return nn.Join(nn.Dense(3, layer(9), layer(4)), nn.Dense(2, layer(5)), nn.Dense(1)).Then(layer(6), layer(3))
}

// everyPart is a loss that uses each part of a jet differently.
func everyPart(inputs int, derivatives []nn.Derivative) nn.Objective {
	return nn.Objective{
		Input:       func(dst []float64, sample int) { copy(dst, normals(uint64(sample), inputs)) },
		Derivatives: derivatives,
		Loss: func(gradient, output nn.Jet, _ int) (loss float64) {
			gradients := slices.Concat([][]float64{gradient.Value}, gradient.First, gradient.Second)
			for k, part := range slices.Concat([][]float64{output.Value}, output.First, output.Second) {
				for i, y := range part {
					loss += math.Sin(y + float64(k+2*i))
					gradients[k][i] = math.Cos(y + float64(k+2*i))
				}
			}
			return loss
		},
	}
}

func newTrainer(t require.TestingT, network *nn.Network, objective nn.Objective, workers int) *nn.Trainer {
	trainer, err := nn.NewTrainer(network, objective, nn.Settings{Workers: workers})
	require.NoError(t, err)
	return trainer
}

// lossAt returns the training loss, with its dropout, as a function of the parameters.
func lossAt(t require.TestingT, network *nn.Network, trainer *nn.Trainer, batch []int) func([]float64) float64 {
	return func(parameters []float64) float64 {
		network.SetParameters(parameters)
		loss, _, err := trainer.Gradient(batch)
		require.NoError(t, err)
		return loss
	}
}

func TestGradientsMatchFiniteDifferences(t *testing.T) {
	for _, f := range activations {
		for name, derivatives := range map[string][]nn.Derivative{
			"values": nil, "first": {{Input: 4}}, "second": {{Input: 1, Second: true}, {Input: 5}, {Input: 3, Second: true}},
		} {
			for _, dropout := range []float64{0, 0.3} {
				t.Run(fmt.Sprint(f, "/", name, "/dropout=", dropout), func(t *testing.T) {
					network, batch := build(t, composed(f, dropout), nn.Float64), nn.Range(0, 19)
					trainer := newTrainer(t, network, everyPart(6, derivatives), 1)
					defer trainer.Close()
					_, got, err := trainer.Gradient(batch)
					require.NoError(t, err)
					want := fd.Gradient(nil, lossAt(t, network, trainer, batch), network.Parameters(), &fd.Settings{Formula: fd.Central, Step: 1e-6})
					assert.InDeltaSlice(t, want, got, 1e-7*floats.Norm(want, math.Inf(1)))
				})
			}
		}
	}
}

func TestTheRowsOfAJacobianMatchFiniteDifferences(t *testing.T) {
	const samples = 70 // more than one chunk
	derivatives := []nn.Derivative{{Input: 1, Second: true}, {Input: 5}}
	x, part := normals(3, 6*samples), func(seed uint64) []float64 { return normals(seed, 3*samples) }
	weights := nn.Jet{Value: part(4), First: [][]float64{part(5), part(6)}, Second: [][]float64{part(7), nil}}
	for _, architecture := range []nn.Architecture{composed(nn.Tanh, 0.5), nn.Dense(6, nn.Layers(nn.GELU, 8, 16, 3)...), nn.Dense(6, nn.Layers(nn.Tanh, 64)...).Then(nn.Layer{Width: 2}, nn.Layer{Width: 3})} {
		network := build(t, architecture, nn.Float64)
		parameters := network.Parameters()
		stride := len(parameters) + 2
		rows := make([]float64, samples*stride)
		require.NoError(t, network.Gradients(rows, stride, x, weights, derivatives...))
		for _, i := range []int{0, 63, samples - 1} {
			want := fd.Gradient(nil, func(parameters []float64) (sum float64) {
				network.SetParameters(parameters)
				jet, err := network.Differentiate(x[6*i:][:6], derivatives...)
				require.NoError(t, err)
				return floats.Dot(jet.Value, weights.Value[3*i:][:3]) + floats.Dot(jet.First[0], weights.First[0][3*i:][:3]) +
					floats.Dot(jet.First[1], weights.First[1][3*i:][:3]) + floats.Dot(jet.Second[0], weights.Second[0][3*i:][:3])
			}, parameters, &fd.Settings{Formula: fd.Central, Step: 1e-6})
			assert.InDeltaSlice(t, append(want, 0, 0), rows[i*stride:][:stride], 1e-7)
		}
	}
}

// Random widths and batches cross the edges of panels, tiles, chunks and shares.
func TestGradientsOfRandomShapes(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		inputs := rapid.IntRange(1, 110).Draw(t, "inputs")
		architecture := nn.Dense(inputs)
		for _, width := range rapid.SliceOfN(rapid.OneOf(rapid.IntRange(1, 110), rapid.SampledFrom([]int{64, 128, 300})), 1, 2).Draw(t, "widths") {
			architecture = architecture.Then(nn.Layer{Width: width, Activation: rapid.SampledFrom(activations).Draw(t, "activation")})
		}
		if outputs := rapid.IntRange(0, 5).Draw(t, "outputs"); outputs > 0 { // so few take a way of their own
			architecture = architecture.Then(nn.Layer{Width: outputs})
		}
		batch := nn.Range(0, rapid.SampledFrom([]int{1, 17, 128, 129, 200}).Draw(t, "batch"))
		objective := everyPart(inputs, []nn.Derivative{{Input: inputs - 1, Second: true}}[:rapid.IntRange(0, 1).Draw(t, "derivatives")])
		gradient := func(network *nn.Network) (*nn.Trainer, []float64) {
			trainer := newTrainer(t, network, objective, 2)
			_, g, err := trainer.Gradient(batch)
			require.NoError(t, err)
			return trainer, g
		}

		network := build(t, architecture, nn.Float64)
		trainer, got := gradient(network)
		defer trainer.Close()
		centre, direction, loss := network.Parameters(), normals(3, len(got)), lossAt(t, network, trainer, batch)
		want := fd.Derivative(func(s float64) float64 {
			return loss(floats.AddScaledTo(make([]float64, len(got)), centre, s, direction))
		}, 0, &fd.Settings{Formula: fd.Central, Step: 1e-6})
		size := floats.Norm(got, 2) + 1
		require.InDelta(t, want, floats.Dot(got, direction), 1e-7*size)

		singleTrainer, single := gradient(build(t, architecture, nn.Float32))
		defer singleTrainer.Close()
		require.Less(t, floats.Distance(got, single, 2), 1e-5*size)
	})
}

func TestInputDerivativesMatchFiniteDifferences(t *testing.T) {
	for _, f := range activations {
		network, x := build(t, composed(f, 0.5), nn.Float64), normals(4, 70*6)
		derivatives := []nn.Derivative{{Input: 5, Second: true}, {Input: 0}, {Input: 3, Second: true}}
		jet, err := network.Differentiate(x, derivatives...)
		require.NoError(t, err)
		assert.Nil(t, jet.Second[1])
		for k, d := range derivatives {
			const h = 1e-4
			at := func(shift float64) []float64 {
				moved, y := slices.Clone(x), make([]float64, len(jet.Value))
				for i := d.Input; i < len(x); i += 6 {
					moved[i] += shift
				}
				network.Predict(y, moved)
				return y
			}
			below, above := at(-h), at(h)
			require.Equal(t, at(0), jet.Value)
			for i, y := range jet.Value {
				require.InDelta(t, (above[i]-below[i])/(2*h), jet.First[k][i], 1e-8, f)
				if d.Second {
					require.InDelta(t, (above[i]-2*y+below[i])/(h*h), jet.Second[k][i], 1e-6, f)
				}
			}
		}
	}
}
