package pinn_test

import (
	"context"
	"fmt"
	"log"
	"math"
	"math/rand/v2"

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

// A noisy recording of one bead in a trap gives its diffusion and the noise.
func ExampleLearnTracks() {
	random, x := rand.New(rand.NewPCG(1, 2)), 0.0
	var track langevin.Track
	for k := range 100_000 {
		x = 0.98*x + math.Sqrt(2*0.5*0.01)*random.NormFloat64()
		track.T, track.X = append(track.T, 0.01*float64(k)), append(track.X, x+0.05*random.NormFloat64())
	}
	estimate, err := pinn.LearnTracks(context.Background(), pinn.TrackProblem{Tracks: langevin.Tracks{track}}, pinn.MarkovSettings{})
	if err != nil {
		log.Fatal(err)
	}
	law, err := estimate.Profile(histogram.Grid{Min: -1, Max: 1, Cells: 1})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(estimate.Verdict)
	fmt.Printf("D = %.1f, noise = %.2f\n", law.Diffusion[0], estimate.Noise)
	// Output:
	// The data is consistent with a one-dimensional diffusion.
	// D = 0.5, noise = 0.05
}
