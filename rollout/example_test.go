package rollout_test

import (
	"context"
	"fmt"
	"iter"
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

// Teacher forcing flatters a propagator: even one that does nothing errs little in one short step.
func ExampleTeacherForced() {
	ctx, grid := context.Background(), histogram.Grid{Min: -10, Max: 10, Cells: 200}
	var truth []histogram.Density
	var times []float64
	for k := range 21 {
		t := 0.1 * float64(k)
		truth, times = append(truth, fokkerplanck.Gaussian{T: t, Mean: t, Std: 1}.Density(grid)), append(times, t)
	}
	score := func(name string, run iter.Seq2[histogram.Density, error]) {
		frames, err := rollout.Collect(run)
		if err != nil {
			log.Fatal(err)
		}
		scores, err := rollout.Compare(frames, truth)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%s: L1 %.2f\n", name, scores.WorstL1())
	}
	score("teacher-forced", rollout.TeacherForced(ctx, rollout.Identity{}, truth))
	score("closed loop", rollout.ClosedLoop(ctx, rollout.Identity{}, truth[0], times))
	// Output:
	// teacher-forced: L1 0.08
	// closed loop: L1 1.37
}

// A density in x does not say which way active particles face. The solver rebuilds that from the system's own start.
func ExampleClosedLoop_active() {
	ctx, times := context.Background(), []float64{0.5, 1}
	swimmer := langevin.System{
		Drift: langevin.Constant(0), Diffusion: langevin.Constant(0.1), Walls: langevin.Box(-1, 1),
		Active: langevin.Activity{Kind: langevin.RunAndTumble, Speed: 1, Rate: 1},
	}
	solver, err := fokkerplanck.NewSolver(swimmer, histogram.Grid{Min: -1, Max: 1, Cells: 40}, fokkerplanck.Settings{})
	if err != nil {
		log.Fatal(err)
	}
	truth, err := solver.Reference(ctx, times)
	if err != nil {
		log.Fatal(err)
	}
	forecast, err := rollout.Collect(rollout.ClosedLoop(ctx, solver, truth[0], times[1:]))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("L1 %.3f\n", histogram.L1(forecast[0], truth[1]))
	// Output: L1 0.000
}
