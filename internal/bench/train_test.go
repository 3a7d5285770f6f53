package bench

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/driftwell-sci/driftwell/nn"
)

const trainSteps = 200

func rows(count, width int, draw func() float64) [][]float64 {
	values, table := make([]float64, count*width), make([][]float64, count)
	for i := range values {
		values[i] = draw()
	}
	for i := range table {
		table[i] = values[i*width:][:width]
	}
	return table
}

func train(b *testing.B, activation nn.Activation, widths []int, batch int, objective nn.Objective) {
	b.Helper()
	last := len(widths) - 1
	network, err := nn.New(nn.Dense(widths[0], nn.Layers(activation, widths[1:last]...)...).Then(nn.Layer{Width: widths[last]}), nn.Options{})
	require.NoError(b, err)
	start, samples := network.Parameters(), nn.Range(0, trainSteps*batch)
	for b.Loop() {
		network.SetParameters(start)
		trainer, err := nn.NewTrainer(network, objective, nn.Settings{})
		require.NoError(b, err)
		for step := 0; step < trainSteps && err == nil; step++ {
			_, err = trainer.Step(samples[step*batch:][:batch], 3e-4)
		}
		trainer.Close()
		require.NoError(b, err)
	}
	b.ReportMetric(6*float64(len(start)*len(samples)*b.N)/float64(b.Elapsed()), "GFLOPS/stream")
}

// BenchmarkTrain sweeps odd widths and batches.
func BenchmarkTrain(b *testing.B) {
	for _, widths := range [][]int{{1, 17, 17, 1}, {3, 50, 50, 50, 2}, {37, 129, 100, 11}, {301, 1000, 777, 300}} {
		for _, batch := range []int{1, 7, 100, 500} {
			b.Run(fmt.Sprint(widths, "x", batch), regression(batch, widths...))
		}
	}
}

func regression(batch int, widths ...int) func(*testing.B) {
	return func(b *testing.B) {
		draw, count := rand.New(rand.NewPCG(1, 0)).NormFloat64, trainSteps*batch
		train(b, nn.GELU, widths, batch, nn.SquaredError(rows(count, widths[0], draw), rows(count, widths[len(widths)-1], draw)))
	}
}

// residualPoints is the batch on which u(x, t) is trained with the loss (u_t + u_x - u_xx)².
const residualPoints = 1024

func trainResidual(b *testing.B, objective nn.Objective) {
	b.Helper()
	points := rows(trainSteps*residualPoints, 2, rand.New(rand.NewPCG(1, 0)).Float64)
	objective.Input = func(dst []float64, sample int) { copy(dst, points[sample]) }
	train(b, nn.Tanh, []int{2, 64, 64, 64, 1}, residualPoints, objective)
}

// residual carries u_xx - u_t as one derivative.
func residual(b *testing.B) {
	trainResidual(b, nn.Objective{
		Derivatives:      []nn.Derivative{{Input: 0, Second: true}},
		InputDerivatives: func(input nn.Jet, _ int) { input.Second[0][1] = -1 },
		Loss: func(gradient, u nn.Jet, _ int) float64 {
			r := u.First[0][0] - u.Second[0][0]
			gradient.First[0][0], gradient.Second[0][0] = 2*r, -2*r
			return r * r
		},
	})
}

// BenchmarkResidualTermByTerm carries each derivative by itself, as the peers do.
func BenchmarkResidualTermByTerm(b *testing.B) {
	trainResidual(b, nn.Objective{
		Derivatives: []nn.Derivative{{Input: 0, Second: true}, {Input: 1}},
		Loss: func(gradient, u nn.Jet, _ int) float64 {
			r := u.First[1][0] + u.First[0][0] - u.Second[0][0]
			gradient.First[1][0], gradient.First[0][0], gradient.Second[0][0] = 2*r, 2*r, -2*r
			return r * r
		},
	})
}
