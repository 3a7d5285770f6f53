// Simulate runs an ensemble of Langevin particles, and writes their
// trajectories and the histogram of every frame.
//
//	go run ./examples/simulate -set 'physics.drift=x - x^3'
package main

import (
	"context"

	"github.com/driftwell-sci/driftwell/fokkerplanck"
	"github.com/driftwell-sci/driftwell/histogram"
	"github.com/driftwell-sci/driftwell/histogram/table"
	"github.com/driftwell-sci/driftwell/internal/cli"
	"github.com/driftwell-sci/driftwell/internal/ensemble"
)

var command = cli.Command{Name: "simulate", Summary: "runs an ensemble of Langevin particles.", Run: run}

func main() { command.Main() }

func run(ctx context.Context, job *cli.Job) error {
	system, err := job.Settings.System()
	if err != nil {
		return err
	}
	job.Settings.Data.File = "" // only the pipeline reads trajectories

	var last histogram.Density
	err = job.WriteDensities(func(densities *table.SeriesWriter) error {
		return ensemble.Simulate(ctx, job, system, false, func(_ int, d histogram.Density) error {
			last = d
			return densities.Write("histogram", d)
		})
	})
	if err != nil {
		return err
	}

	simulation, results := job.Settings.Simulation(), &job.Results
	results.Add("particles", "Particles", float64(simulation.Particles))
	results.Add("frames", "Frames", float64(simulation.Frames()))
	results.Add("t", "Final time", last.T)
	results.Add("mass", "Final mass on the grid", last.Mass())
	if exact, ok := fokkerplanck.Exact(system, last.T); ok && last.Mass() > 0 {
		want := exact.Density(last.Grid)
		results.Compare("mean", "Final mean on the grid", last.Mean(), "exact", want.Mean())
		results.Compare("variance", "Final variance on the grid", last.Variance(), "exact", want.Variance())
	} else if last.Mass() > 0 {
		results.Add("mean", "Final mean on the grid", last.Mean())
		results.Add("variance", "Final variance on the grid", last.Variance())
	}
	return nil
}
