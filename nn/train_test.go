package nn_test

import (
	"context"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/driftwell-sci/driftwell/nn"
)

// wave is 200 noisy points of sin x.
func wave(noise float64) nn.Objective {
	var inputs, targets [][]float64
	for i, x := range normals(5, 200) {
		inputs, targets = append(inputs, []float64{x}), append(targets, []float64{math.Sin(x) + noise*normals(uint64(i), 1)[0]})
	}
	return nn.SquaredError(inputs, targets)
}

var small = nn.Dense(1, nn.Layers(nn.GELU, 24, 24)...).Then(nn.Layer{Width: 1})

func TestAdamFollowsItsDefinition(t *testing.T) {
	const beta1, beta2, epsilon, rate, decay = 0.8, 0.95, 1e-3, 0.01, 0.5
	network, batch := build(t, nn.Dense(1, nn.Layer{Width: 1}), nn.Float64), nn.Range(0, 40)
	trainer, err := nn.NewTrainer(network, wave(0), nn.Settings{Adam: nn.Adam{Beta1: beta1, Beta2: beta2, Epsilon: epsilon, WeightDecay: decay}})
	require.NoError(t, err)
	defer trainer.Close()
	want, m, v := network.Parameters(), [2]float64{}, [2]float64{}
	for step := 1.0; step <= 5; step++ {
		_, gradient, err := trainer.Gradient(batch)
		require.NoError(t, err)
		want[0] *= 1 - rate*decay
		for i, g := range gradient {
			m[i], v[i] = beta1*m[i]+(1-beta1)*g, beta2*v[i]+(1-beta2)*g*g
			want[i] -= rate * m[i] / (1 - math.Pow(beta1, step)) / (math.Sqrt(v[i]/(1-math.Pow(beta2, step))) + epsilon)
		}
		_, err = trainer.Step(batch, rate)
		require.NoError(t, err)
		require.InDeltaSlice(t, want, network.Parameters(), 1e-15)
	}
}

func TestStepsDoNotDependOnWorkersAndKeepTheGradientRight(t *testing.T) {
	wide := nn.Join(nn.Dense(3, nn.Layer{Width: 130, Activation: nn.GELU, Dropout: 0.2}), nn.Dense(3)).Then(nn.Layers(nn.Tanh, 70, 2)...)
	objective := everyPart(6, []nn.Derivative{{Input: 0, Second: true}})
	for _, size := range []int{37, 300} {
		var want []float64
		for _, workers := range []int{1, 3, 16} {
			network := build(t, wide, nn.Float32)
			trainer := newTrainer(t, network, objective, workers)
			for step := range 4 {
				_, err := trainer.Step(nn.Range(step, size), 0.01)
				require.NoError(t, err)
			}
			// Setting the parameters rebuilds the transposes that each step has kept up.
			_, kept, _ := trainer.Gradient(nn.Range(0, size))
			network.SetParameters(network.Parameters())
			_, rebuilt, _ := trainer.Gradient(nn.Range(0, size))
			trainer.Close()
			require.True(t, slices.Equal(kept, rebuilt))
			if want == nil {
				want = network.Parameters()
			}
			require.True(t, slices.Equal(want, network.Parameters()), "%d workers", workers)
		}
	}
}

func TestAStepDoesNotAllocate(t *testing.T) {
	trainer, batch := newTrainer(t, build(t, small, nn.Float32), wave(0), 2), nn.Range(0, 32)
	defer trainer.Close()
	assert.Zero(t, testing.AllocsPerRun(200, func() { _, _ = trainer.Step(batch, 1e-3) }))
}

func TestDropoutKeepsTheMeanAndSilencesItsShare(t *testing.T) {
	const width, samples, dropout = 100, 1000, 0.25
	network := build(t, nn.Dense(1, nn.Layer{Width: width, Dropout: dropout}), nn.Float64)
	network.SetParameters(slices.Repeat([]float64{1}, 2*width))
	var silent, sum float64
	trainer := newTrainer(t, network, nn.Objective{
		Input: func(dst []float64, _ int) { dst[0] = 0 },
		Loss: func(_, output nn.Jet, _ int) float64 {
			for _, y := range output.Value {
				sum, silent = sum+y/(width*samples), silent+(1-min(y, 1))/(width*samples)
			}
			return 0
		},
	}, 1)
	defer trainer.Close()
	_, err := trainer.Step(nn.Range(0, samples), 0)
	require.NoError(t, err)
	standardError := math.Sqrt(dropout * (1 - dropout) / (width * samples))
	assert.InDelta(t, dropout, silent, 4*standardError)
	assert.InDelta(t, 1, sum, 4*standardError/(1-dropout))
}

func TestTrainSolvesADifferentialEquation(t *testing.T) {
	// u″ + u = 0 on [0, 2], with u(0) = 0 and u′(0) = 1.
	const points = 64
	oscillator := nn.Objective{
		Input:       func(dst []float64, sample int) { dst[0] = 2 * float64(sample) / points },
		Derivatives: []nn.Derivative{{Input: 0, Second: true}},
		Loss: func(gradient, output nn.Jet, sample int) float64 {
			u, slope, bend := output.Value[0], output.First[0][0], output.Second[0][0]
			if sample == 0 {
				gradient.Value[0], gradient.First[0][0] = 20*u, 20*(slope-1)
				return 10 * (u*u + (slope-1)*(slope-1))
			}
			gradient.Value[0], gradient.Second[0][0] = 2*(bend+u), 2*(bend+u)
			return (bend + u) * (bend + u)
		},
	}
	network := build(t, nn.Dense(1, nn.Layer{Width: 16, Activation: nn.Tanh}, nn.Layer{Width: 1}), nn.Float32)
	_, err := nn.Train(t.Context(), network, nn.Problem{Objective: oscillator, Training: nn.Range(0, points)},
		nn.Settings{Epochs: 3000, BatchSize: points, Schedule: nn.WarmupCosine(0.02, 0)})
	require.NoError(t, err)
	u := make([]float64, 3)
	network.Predict(u, []float64{0.5, 1, 1.9})
	assert.InDeltaSlice(t, []float64{math.Sin(0.5), math.Sin(1), math.Sin(1.9)}, u, 1e-3)
}

func TestEarlyStoppingRestoresTheBestWeights(t *testing.T) {
	network := build(t, small, nn.Float32)
	problem := nn.Problem{Objective: wave(0.5), Training: nn.Range(0, 20), Validation: nn.Range(20, 200)}
	result, err := nn.Train(t.Context(), network, problem, nn.Settings{Epochs: 5000, Patience: 25, Schedule: nn.ConstantRate(0.01)})
	require.NoError(t, err)
	require.Len(t, result.ValidationLoss, result.BestEpoch+25)

	trainer := newTrainer(t, network, problem.Objective, 1)
	defer trainer.Close()
	loss, err := trainer.Loss(problem.Validation)
	require.NoError(t, err)
	assert.InDelta(t, slices.Min(result.ValidationLoss), loss, 0)
}

func TestPlateausCutTheRate(t *testing.T) {
	// With a constant gradient Adam moves the bias by the rate, and validation never improves.
	var seen []float64
	objective := nn.Objective{
		Input: func(dst []float64, _ int) { dst[0] = 0 },
		Loss: func(gradient, output nn.Jet, sample int) float64 {
			if gradient.Value[0] = -1; sample == 7 {
				seen = append(seen, output.Value[0])
			}
			return output.Value[0]
		},
	}
	network := build(t, nn.Dense(1, nn.Layer{Width: 1}), nn.Float64)
	network.SetParameters([]float64{0, 0})
	problem := nn.Problem{Objective: objective, Training: []int{0}, Validation: []int{1}, Curriculum: func(samples []int, _ int) { samples[0] = 7 }}
	_, err := nn.Train(t.Context(), network, problem, nn.Settings{Epochs: 8, Schedule: nn.ConstantRate(8), Plateau: nn.Plateau{Patience: 2, MinRate: 3}})
	require.NoError(t, err)
	assert.InDeltaSlice(t, []float64{0, 8, 16, 20, 24, 27, 30, 33}, seen, 1e-6)
}

func TestWarmupCosine(t *testing.T) {
	for fraction, want := range map[float64]float64{0: 0, 0.025: 1.5, 0.05: 3, 0.525: 2, 1: 1} {
		assert.InDelta(t, want, nn.WarmupCosine(3, 1)(fraction), 1e-14)
	}
}

func TestFailedTrainingLeavesFiniteWeights(t *testing.T) {
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	problem := nn.Problem{Objective: wave(0), Training: nn.Range(0, 20)}
	for want, c := range map[string]struct {
		ctx      context.Context
		settings nn.Settings
	}{
		nn.ErrDiverged.Error(): {t.Context(), nn.Settings{Epochs: 1, Schedule: nn.ConstantRate(1e30)}},
		"learning rate must":   {t.Context(), nn.Settings{Schedule: nn.ConstantRate(math.NaN())}},
		"Adam.Beta2":           {t.Context(), nn.Settings{Adam: nn.Adam{Beta2: 1}}},
		"Epochs":               {t.Context(), nn.Settings{Epochs: -1}},
		"canceled":             {cancelled, nn.Settings{}},
	} {
		network := build(t, small, nn.Float32)
		before := network.Parameters()
		_, err := nn.Train(c.ctx, network, problem, c.settings)
		assert.ErrorContains(t, err, want)
		assert.Equal(t, before, network.Parameters())
	}
}
