package rollout_test

import (
	"context"
	"fmt"
	"log"

	"github.com/driftwell-sci/driftwell/fokkerplanck"
	"github.com/driftwell-sci/driftwell/histogram"
	"github.com/driftwell-sci/driftwell/langevin"
	"github.com/driftwell-sci/driftwell/rollout"
)

// What does a drift that is wrong by a tenth cost a forecast?
func Example() {
	ctx, grid, times := context.Background(), histogram.Grid{Min: -20, Max: 30, Cells: 250}, []float64{1, 2, 8}
	solver := func(v float64) *fokkerplanck.Solver {
		s, err := fokkerplanck.NewSolver(langevin.System{Drift: langevin.Constant(v), Diffusion: langevin.Constant(1)}, grid, fokkerplanck.Settings{})
		if err != nil {
			log.Fatal(err)
		}
		return s
	}
	truth, err := solver(1).Reference(ctx, times)
	if err != nil {
		log.Fatal(err)
	}
	forecast, err := rollout.Collect(rollout.ClosedLoop(ctx, solver(1.1), truth[0], times[1:]))
	if err != nil {
		log.Fatal(err)
	}
	scores, err := rollout.Compare(forecast, truth)
	if err != nil {
		log.Fatal(err)
	}
	for _, s := range scores {
		fmt.Printf("t = %g: L1 %.2f, mean %.1f for %.1f\n", s.T, s.L1, s.Model.Mean, s.Reference.Mean)
	}
	// Output:
	// t = 2: L1 0.04, mean 2.1 for 2.0
	// t = 8: L1 0.14, mean 8.7 for 8.0
}
