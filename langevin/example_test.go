package langevin_test

import (
	"context"
	"fmt"
	"log"

	"gonum.org/v1/gonum/stat"

	"github.com/driftwell-sci/driftwell/langevin"
)

// Particles leave the barrier of a double well and spread over both sides.
func Example() {
	system := langevin.System{
		Drift:     langevin.Polynomial{0, 1, 0, -1}, // x - x³
		Diffusion: langevin.Constant(0.1),
	}
	settings := langevin.Settings{Particles: 10_000, Steps: 4000, SaveEvery: 2000, Dt: 1e-3, Seed: 1}
	for frame, err := range langevin.Frames(context.Background(), system, settings) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("t = %g: standard deviation %.2f\n", frame.T, stat.StdDev(frame.X, nil))
	}
	// Output:
	// t = 0: standard deviation 0.00
	// t = 2: standard deviation 0.80
	// t = 4: standard deviation 0.91
}
