package fokkerplanck_test

import (
	"context"
	"fmt"
	"log"

	"github.com/driftwell-sci/driftwell/fokkerplanck"
	"github.com/driftwell-sci/driftwell/histogram"
	"github.com/driftwell-sci/driftwell/langevin"
)

// A particle released at x = 2 relaxes into a harmonic trap: its mean is 2·exp(-t).
func Example() {
	trap := langevin.System{Drift: langevin.Polynomial{0, -1}, Diffusion: langevin.Constant(0.5), Start: langevin.Start{X: 2}}
	solver, err := fokkerplanck.NewSolver(trap, histogram.Grid{Min: -5, Max: 5, Cells: 200}, fokkerplanck.Settings{})
	if err != nil {
		log.Fatal(err)
	}
	for density, err := range solver.Solve(context.Background(), []float64{0.5, 1, 2}) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("t = %g: mean %.4f\n", density.T, density.Mean())
	}
	// Output:
	// t = 0.5: mean 1.2131
	// t = 1: mean 0.7358
	// t = 2: mean 0.2707
}

// The time to cross a barrier of 25 kT takes no longer to find than any other.
func ExampleSolver_FirstPassage() {
	system := langevin.System{
		Potential: langevin.Polynomial{0, 0, -50, 0, 25}, Diffusion: langevin.Constant(0.01), Start: langevin.Start{X: -1},
		Walls: langevin.Walls{Right: langevin.Wall{Kind: langevin.Absorbing, At: 1}},
	}
	solver, err := fokkerplanck.NewSolver(system, histogram.Grid{Min: -2, Max: 1, Cells: 100}, fokkerplanck.Settings{})
	if err != nil {
		log.Fatal(err)
	}
	passage, err := solver.FirstPassage(context.Background())
	fmt.Printf("%.3g %v\n", passage.MeanTime, err)
	// Output: 3.25e+11 <nil>
}

// A run-and-tumble particle gathers at the walls of a box, and faces them there.
func ExampleSolver_Stationary() {
	swimmer := langevin.System{
		Drift: langevin.Constant(0), Diffusion: langevin.Constant(0.1), Walls: langevin.Box(-1, 1),
		Active: langevin.Activity{Kind: langevin.RunAndTumble, Speed: 1, Rate: 1},
	}
	solver, err := fokkerplanck.NewSolver(swimmer, histogram.Grid{Min: -1, Max: 1, Cells: 5}, fokkerplanck.Settings{})
	if err != nil {
		log.Fatal(err)
	}
	state, err := solver.Stationary(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("density %.2f\nmean orientation at the right wall %.2f\n", state.Values, state.Polarisation[4]/state.Values[4])
	// Output:
	// density [0.73 0.35 0.34 0.35 0.73]
	// mean orientation at the right wall 0.58
}

// In a harmonic trap the density is a Gaussian, of mean 2·exp(-t) and variance (1 - exp(-2t))/2 here.
func ExampleExact() {
	trap := langevin.System{Drift: langevin.Polynomial{0, -1}, Diffusion: langevin.Constant(0.5), Start: langevin.Start{X: 2}}
	exact, ok := fokkerplanck.Exact(trap, 1)
	if !ok {
		log.Fatal("there is no closed form")
	}
	density := exact.Density(histogram.Grid{Min: -5, Max: 5, Cells: 1000})
	fmt.Printf("mean %.3f, variance %.3f\n", density.Mean(), density.Variance())
	// Output: mean 0.736, variance 0.432
}

// A harmonic trap of stiffness k relaxes at the rates k, 2k, 3k, ….
func ExampleSolver_Rates() {
	trap := langevin.System{Drift: langevin.Polynomial{0, -2}, Diffusion: langevin.Constant(0.5)}
	solver, err := fokkerplanck.NewSolver(trap, histogram.Grid{Min: -3, Max: 3, Cells: 100}, fokkerplanck.Settings{})
	if err != nil {
		log.Fatal(err)
	}
	rates, err := solver.Rates(context.Background(), 3)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.2f\n", rates)
	// Output: [2.00 4.00 6.00]
}
