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
