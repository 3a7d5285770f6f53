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

// Between walls at ±1, with D = 1/2, the mean exit time is 1.
func ExampleExits() {
	system := langevin.System{Drift: langevin.Constant(0), Diffusion: langevin.Constant(0.5), Walls: langevin.Interval(-1, 1)}
	var tally langevin.Tally
	for exit, err := range langevin.Exits(context.Background(), system, langevin.Settings{Particles: 20_000, Dt: 0.01, Seed: 1}) {
		if err != nil {
			log.Fatal(err)
		}
		tally.Add(exit)
	}
	mean, standardError, err := tally.MeanTime()
	fmt.Printf("%.1f ± %.3f %v\n", mean, standardError, err)
	// Output: 1.0 ± 0.006 <nil>
}
