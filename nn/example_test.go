package nn_test

import (
	"context"
	"fmt"
	"log"
	"math"

	"github.com/driftwell-sci/driftwell/nn"
)

// A network learns sin x from samples, and its derivative comes for free.
func Example() {
	var inputs, targets [][]float64
	for i := range 256 {
		x := 4*float64(i)/256 - 2
		inputs, targets = append(inputs, []float64{x}), append(targets, []float64{math.Sin(x)})
	}
	network, err := nn.New(nn.Dense(1, nn.Layers(nn.Tanh, 16, 16)...).Then(nn.Layer{Width: 1}), nn.Options{Seed: 1})
	if err != nil {
		log.Fatal(err)
	}
	problem := nn.Problem{Objective: nn.SquaredError(inputs, targets), Training: nn.Range(0, len(inputs))}
	if _, err := nn.Train(context.Background(), network, problem, nn.Settings{Epochs: 2000, Schedule: nn.WarmupCosine(0.02, 0)}); err != nil {
		log.Fatal(err)
	}

	jet, err := network.Differentiate([]float64{1}, nn.Derivative{Input: 0})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("sin 1 = %.2f, cos 1 = %.2f\n", jet.Value[0], jet.First[0][0])
	// Output: sin 1 = 0.84, cos 1 = 0.54
}

// Two encoders, of three inputs and of one, feed a decoder.
func ExampleJoin() {
	architecture := nn.Join(nn.Dense(3, nn.Layers(nn.GELU, 8)...), nn.Dense(1, nn.Layers(nn.GELU, 4)...)).Then(nn.Layer{Width: 2})
	network, err := nn.New(architecture, nn.Options{Seed: 1})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(network.Inputs(), "inputs,", network.Outputs(), "outputs,", len(network.Parameters()), "parameters")
	// Output: 4 inputs, 2 outputs, 66 parameters
}

// A network solves y′ = -y with y(0) = 1, from the equation alone.
func ExampleObjective() {
	const points = 64
	objective := nn.Objective{
		Input:       func(dst []float64, sample int) { dst[0] = float64(sample) / (points - 1) },
		Derivatives: []nn.Derivative{{Input: 0}},
		Loss: func(gradient, y nn.Jet, sample int) float64 {
			if sample == 0 {
				miss := y.Value[0] - 1
				gradient.Value[0] = 2 * miss
				return miss * miss
			}
			residual := y.First[0][0] + y.Value[0]
			gradient.Value[0], gradient.First[0][0] = 2*residual, 2*residual
			return residual * residual
		},
	}
	network, err := nn.New(nn.Dense(1, nn.Layers(nn.Tanh, 16)...).Then(nn.Layer{Width: 1}), nn.Options{Seed: 1})
	if err != nil {
		log.Fatal(err)
	}
	problem := nn.Problem{Objective: objective, Training: nn.Range(0, points)}
	settings := nn.Settings{Epochs: 3000, BatchSize: points, Schedule: nn.WarmupCosine(0.02, 0)}
	if _, err := nn.Train(context.Background(), network, problem, settings); err != nil {
		log.Fatal(err)
	}
	y := make([]float64, 1)
	network.Predict(y, []float64{1})
	fmt.Printf("y(1) = %.2f, exp(-1) = %.2f\n", y[0], math.Exp(-1))
	// Output: y(1) = 0.37, exp(-1) = 0.37
}

// The heat equation's residual u_xx - u_t costs no more than u_xx alone, if the second derivative carries both terms.
func ExampleObjective_inputDerivatives() {
	const x, t = 0, 1
	objective := nn.Objective{
		Input:            func(dst []float64, _ int) { dst[x], dst[t] = 0.3, 0.1 },
		Derivatives:      []nn.Derivative{{Input: x, Second: true}},
		InputDerivatives: func(input nn.Jet, _ int) { input.Second[0][t] = -1 },
		Loss: func(gradient, u nn.Jet, _ int) float64 {
			residual := u.Second[0][0]
			gradient.Second[0][0] = 2 * residual
			return residual * residual
		},
	}
	network, err := nn.New(nn.Dense(2, nn.Layers(nn.Tanh, 16)...).Then(nn.Layer{Width: 1}), nn.Options{Seed: 1})
	if err != nil {
		log.Fatal(err)
	}
	trainer, err := nn.NewTrainer(network, objective, nn.Settings{})
	if err != nil {
		log.Fatal(err)
	}
	together, err := trainer.Loss([]int{0})
	trainer.Close()
	if err != nil {
		log.Fatal(err)
	}
	u, err := network.Differentiate([]float64{0.3, 0.1}, nn.Derivative{Input: x, Second: true}, nn.Derivative{Input: t})
	if err != nil {
		log.Fatal(err)
	}
	apart := u.Second[0][0] - u.First[1][0]
	fmt.Printf("%.3f\n", together/(apart*apart))
	// Output: 1.000
}
