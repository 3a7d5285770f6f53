package ensemble

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"math"
	"strconv"

	"github.com/driftwell-sci/driftwell/fokkerplanck"
	"github.com/driftwell-sci/driftwell/internal/cli"
	"github.com/driftwell-sci/driftwell/langevin"
)

// mostExitSteps is the most particle-steps that physics.until_absorbed may be expected to take: hours on a laptop.
const mostExitSteps = 1e13

func writeExits(ctx context.Context, job *cli.Job, system langevin.System) error {
	run := job.Settings.Simulation()
	exact, known := passage(ctx, job, system)
	if job.Settings.Physics.UntilAbsorbed {
		if steps := exact.MeanTime / run.Dt * float64(run.Particles); known && steps > mostExitSteps {
			return fmt.Errorf("physics.until_absorbed: the mean exit time is %.3g, so the run would take %.3g particle-steps, over the limit of %g", exact.MeanTime, steps, mostExitSteps)
		}
		run.Steps = 0
	}
	var tally langevin.Tally
	err := job.Stage("exits", func(progress func(float64)) error {
		run.Workers, run.Progress = job.Workers, progress
		return job.Folder.Write("exits.csv", func(w io.Writer) error {
			rows, row := bufio.NewWriter(w), []byte("particle,t,wall\n")
			for exit, err := range langevin.Exits(ctx, system, run) {
				if err != nil {
					return err
				}
				tally.Add(exit)
				row = append(strconv.AppendInt(row, int64(exit.Particle), 10), ',')
				row = append(append(append(strconv.AppendFloat(row, exit.T, 'g', -1, 64), ','), exit.Wall.String()...), '\n')
				if _, err := rows.Write(row); err != nil {
					return err
				}
				row = row[:0]
			}
			return rows.Flush()
		})
	})
	if err != nil {
		return err
	}

	report(job, &tally, exact, known)
	return nil
}

func report(job *cli.Job, tally *langevin.Tally, exact fokkerplanck.Passage, known bool) {
	results := &job.Results
	results.Add("exits_left", "Exits on the left", float64(tally.Left))
	results.Add("exits_right", "Exits on the right", float64(tally.Right))
	results.Add("inside", "Still inside at the end", float64(tally.Inside))
	mean, standardError, err := tally.MeanTime()
	if err != nil {
		job.Warn(err.Error() + ". Set physics.until_absorbed = true to run until all have left")
		return
	}
	if known && !math.IsInf(exact.MeanTime, 0) {
		results.Compare("mean_exit_time", "Mean exit time", mean, "solver", exact.MeanTime)
		if miss := math.Abs(mean - exact.MeanTime); miss > 4*standardError && miss > 0.002*exact.MeanTime && tally.Total() >= 100 {
			job.Warn(fmt.Sprintf(`the mean exit time is %.1f%% from the solver's, more than chance explains: lower physics.delta, or set physics.scheme = "weak2"`, 100*miss/exact.MeanTime))
		}
	} else {
		results.Add("mean_exit_time", "Mean exit time", mean)
	}
	results.Add("mean_exit_time_se", "Its standard error", standardError)
}

// passage is the solver's answer, for the systems that it takes.
func passage(ctx context.Context, job *cli.Job, system langevin.System) (fokkerplanck.Passage, bool) {
	solver, err := job.Settings.Solver(system, fokkerplanck.Settings{})
	if err != nil {
		return fokkerplanck.Passage{}, false
	}
	p, err := solver.FirstPassage(ctx)
	return p, err == nil
}
