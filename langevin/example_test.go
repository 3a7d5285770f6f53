package langevin_test

import (
	"context"
	"fmt"
	"log"

	"gonum.org/v1/gonum/stat"

	"github.com/driftwell-sci/driftwell/histogram"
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

// A run-and-tumble particle first runs, and then diffuses. With a speed of 1 and
// a rate of ½, and without noise, its mean square displacement is 2(t - 1 + exp(-t)).
func ExampleActivity() {
	swimmer := langevin.System{
		Drift: langevin.Constant(0), Diffusion: langevin.Constant(0),
		Active: langevin.Activity{Kind: langevin.RunAndTumble, Speed: 1, Rate: 0.5},
	}
	settings := langevin.Settings{Particles: 50_000, Steps: 200, SaveEvery: 100, Dt: 0.01, Seed: 1}
	for frame, err := range langevin.Frames(context.Background(), swimmer, settings) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("t = %g: %.1f\n", frame.T, stat.Moment(2, frame.X, nil))
	}
	fmt.Println("D in the long run:", swimmer.Active.Diffusion())
	// Output:
	// t = 0: 0.0
	// t = 1: 0.7
	// t = 2: 2.3
	// D in the long run: 1
}

// Particles released in the middle of a box spread evenly through it.
func ExampleHistograms() {
	system := langevin.System{Drift: langevin.Constant(0), Diffusion: langevin.Constant(1), Walls: langevin.Box(-1, 1)}
	settings := langevin.Settings{Particles: 100_000, Steps: 100, SaveEvery: 100, Dt: 0.01, Seed: 1}
	counts, err := langevin.Histograms(context.Background(), system, settings, histogram.Grid{Min: -1, Max: 1, Cells: 5})
	if err != nil {
		log.Fatal(err)
	}
	for k, t := range settings.Times(system.Start.T) {
		fmt.Printf("t = %g: %.1f\n", t, counts[k].Density(t).Values)
	}
	// Output:
	// t = 0: [0.0 0.0 2.5 0.0 0.0]
	// t = 1: [0.5 0.5 0.5 0.5 0.5]
}
