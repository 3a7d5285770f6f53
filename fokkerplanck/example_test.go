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
