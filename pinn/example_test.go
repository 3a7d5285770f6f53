package pinn_test

import (
	"context"
	"fmt"
	"log"
	"math"

	"github.com/driftwell-sci/driftwell/fokkerplanck"
	"github.com/driftwell-sci/driftwell/histogram"
	"github.com/driftwell-sci/driftwell/langevin"
	"github.com/driftwell-sci/driftwell/pinn"
)

// A Markov propagator reads the law off fifty densities, and is told nothing else.
func ExampleTrainMarkov() {
	grid := histogram.Grid{Min: -10, Max: 10, Cells: 200}
	var frames []histogram.Density
	for k := range 50 {
		t := 1 + 0.02*float64(k)
		frames = append(frames, fokkerplanck.Gaussian{T: t, Mean: -0.7 * t, Std: math.Sqrt(2 * 0.4 * t)}.Density(grid))
	}
	markov, err := pinn.TrainMarkov(context.Background(), pinn.PropagatorProblem{Frames: frames}, pinn.MarkovSettings{})
	if err != nil {
		log.Fatal(err)
	}
	v, _ := langevin.ConstantValue(markov.System().Drift)
	d, _ := langevin.ConstantValue(markov.System().Diffusion)
	fmt.Printf("v = %.3f, D = %.3f\n", v, d)
	// Output: v = -0.700, D = 0.400
}
