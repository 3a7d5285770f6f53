package ensemble

import (
	"context"
	"fmt"
	"iter"
	"math"

	"github.com/driftwell-sci/driftwell/fokkerplanck"
	"github.com/driftwell-sci/driftwell/internal/cli"
	"github.com/driftwell-sci/driftwell/langevin"
	"github.com/driftwell-sci/driftwell/langevin/trackio"
)

// mostExitSteps is the most particle-steps that physics.until_absorbed may be expected to take: hours on a laptop.
const mostExitSteps = 1e13

type exitSequence = iter.Seq2[langevin.Exit, error]

func (s simulation) simulateExits(ctx context.Context) error {
	run, exact := s.run, passage(ctx, s.job, s.system)
	if s.job.Settings.Physics.UntilAbsorbed {
		if exact != nil {
			if steps := exact.MeanTime / run.Dt * float64(run.Particles); steps > mostExitSteps {
				return fmt.Errorf("physics.until_absorbed: the mean exit time is %.3g, so the run would take %.3g particle-steps, over the limit of %g", exact.MeanTime, steps, mostExitSteps)
			}
		}
		run.Steps = 0
	}
	return s.writeExits(func(progress func(float64)) exitSequence {
		run.Workers, run.Progress = s.job.Workers, progress
		return langevin.Exits(ctx, s.system, run)
	}, exact)
}

// writeExits writes exits.csv, and adds the exits to the results.
func (s store) writeExits(exits func(progress func(float64)) exitSequence, exact *fokkerplanck.Passage) error {
	var tally langevin.Tally
	err := s.job.Stage("exits", func(progress func(float64)) error {
		file, err := s.create(trackio.ExitsName)
		if err != nil {
			return err
		}
		return trackio.WriteExits(file, func(yield func(langevin.Exit, error) bool) {
			exits(progress)(func(exit langevin.Exit, err error) bool {
				tally.Add(exit)
				return yield(exit, err)
			})
		})
	})
	if err == nil {
		report(s.job, &tally, exact)
	}
	return err
}

func report(job *cli.Job, tally *langevin.Tally, exact *fokkerplanck.Passage) {
	results := &job.Results
	results.Add("exits_left", "Exits on the left", float64(tally.Left))
	results.Add("exits_right", "Exits on the right", float64(tally.Right))
	results.Add("inside", "Still inside at the end", float64(tally.Inside))
	mean, standardError, err := tally.MeanTime()
	if err != nil {
		job.Warn(err.Error() + ". Set physics.until_absorbed = true to run until all have left")
		return
	}
	if exact != nil && !math.IsInf(exact.MeanTime, 0) {
		results.Compare("mean_exit_time", "Mean exit time", mean, "solver", exact.MeanTime)
		if miss := math.Abs(mean - exact.MeanTime); miss > 4*standardError && miss > 0.002*exact.MeanTime && tally.Total() >= 100 {
			job.Warn(fmt.Sprintf(`the mean exit time is %.1f%% from the solver's, more than chance explains: lower physics.delta, or set physics.scheme = "weak2"`, 100*miss/exact.MeanTime))
		}
	} else {
		results.Add("mean_exit_time", "Mean exit time", mean)
	}
	results.Add("mean_exit_time_se", "Its standard error", standardError)
}

// passage is the solver's answer, or nil for a system that it does not take.
func passage(ctx context.Context, job *cli.Job, system langevin.System) *fokkerplanck.Passage {
	solver, err := job.Settings.Solver(system, fokkerplanck.Settings{})
	if err != nil {
		return nil
	}
	if p, err := solver.FirstPassage(ctx); err == nil {
		return &p
	}
	return nil
}
