package pinn

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"

	"github.com/driftwell-sci/driftwell/fokkerplanck"
	"github.com/driftwell-sci/driftwell/histogram"
	"github.com/driftwell-sci/driftwell/langevin"
	"github.com/driftwell-sci/driftwell/nn"
)

// smallDense is a dense propagator with random float64 weights, and its loss.
func smallDense(t *testing.T, weight float64) (*denseLoss, *nn.Network) {
	t.Helper()
	grid := histogram.Grid{Min: -4, Max: 5, Cells: 20}
	problem := PropagatorProblem{Gap: 3, Weight: weight, Drift: langevin.Polynomial{1, -0.3}, Diffusion: langevin.Polynomial{1, 0.1}}
	for _, time := range []float64{1, 1.1, 1.25, 1.3, 1.5} {
		problem.Frames = append(problem.Frames, fokkerplanck.Gaussian{T: time, Mean: time, Std: math.Sqrt(2 * time)}.Density(grid))
	}
	p, err := newPairs(problem)
	require.NoError(t, err)
	network, err := nn.New(nn.Join(nn.Dense(21, nn.Layers(nn.GELU, 3)...), nn.Dense(1, nn.Layers(nn.GELU, 3)...)).Then(nn.Layer{Width: 4, Activation: nn.GELU}, nn.Layer{Width: 21}),
		nn.Options{Precision: nn.Float64})
	require.NoError(t, err)
	parameters, random := network.Parameters(), rand.New(rand.NewPCG(1, 1))
	for i := range parameters {
		parameters[i] = 0.5 * random.NormFloat64()
	}
	network.SetParameters(parameters)
	return newDenseLoss(p), network
}

func lossAndGradient(t *testing.T, d *denseLoss, network *nn.Network, batch ...int) (float64, []float64) {
	t.Helper()
	trainer, err := nn.NewTrainer(network, d.objective(), nn.Settings{Workers: 1})
	require.NoError(t, err)
	defer trainer.Close()
	loss, gradient, err := trainer.Gradient(batch)
	require.NoError(t, err)
	return loss, gradient
}

func TestDenseGradientMatchesFiniteDifferences(t *testing.T) {
	for _, weight := range []float64{0, 0.7} {
		d, network := smallDense(t, weight)
		batch := []int{d.sample(0, 1), d.sample(1, 3), d.sample(2, 3)}
		_, got := lossAndGradient(t, d, network, batch...)
		want := fd.Gradient(nil, func(parameters []float64) float64 {
			network.SetParameters(parameters)
			loss, _ := lossAndGradient(t, d, network, batch...)
			return loss
		}, network.Parameters(), &fd.Settings{Formula: fd.Central, Step: 1e-6})
		assert.InDeltaSlice(t, want, got, 1e-7*floats.Norm(want, math.Inf(1)))
	}
}

// The loss takes ∂P/∂t by forward differentiation. Differencing the public Step must give the same loss.
func TestDenseLossUsesTheRateOfItsOwnOutput(t *testing.T) {
	d, network := smallDense(t, 0.7)
	pr, dense := pair{1, 2}, &Dense{d.header, network}
	after := func(dt float64) []float64 {
		next, err := dense.Step(d.Frames[pr.from], dt)
		require.NoError(t, err)
		return classes(next)
	}
	const h = 1e-5
	rate := after(d.dt(pr) + h)
	floats.Sub(rate, after(d.dt(pr)-h))
	floats.Scale(1/(2*h), rate)
	misfit := make([]float64, 42)
	d.misfit(misfit[:21], misfit[21:], pr, d.scale(pr), after(d.dt(pr)), rate)

	got, _ := lossAndGradient(t, d, network, d.sample(pr.from, pr.gap))
	assert.InEpsilon(t, floats.Dot(misfit, misfit), got, 1e-7)
}

func TestCurriculumRaisesTheGapFromOneToItsLimit(t *testing.T) {
	p := pairs{PropagatorProblem: PropagatorProblem{Gap: 15}}
	assert.Equal(t, []int{1, 8, 15, 15}, []int{p.widestGap(0), p.widestGap(0.25), p.widestGap(0.5), p.widestGap(1)})
}
