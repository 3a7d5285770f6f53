// Package ensemble gives the examples their histograms, from a simulation,
// from its shards or from a file, and writes the trajectory files on the way.
package ensemble

import (
	"context"
	"errors"
	"fmt"

	"github.com/driftwell-sci/driftwell/histogram"
	"github.com/driftwell-sci/driftwell/internal/cli"
	"github.com/driftwell-sci/driftwell/langevin"
	"github.com/driftwell-sci/driftwell/langevin/trackio"
)

// An Observer is shown the histogram of each frame in turn.
type Observer func(step int, d histogram.Density) error

// A counter is an Observer that sees the exact counts.
type counter func(trackio.Histogram) error

func (observe Observer) count(h trackio.Histogram) error {
	return observe(h.Step, h.Counts.Density(h.T))
}

// ErrSharded is the error of a shard given to a command that needs the whole ensemble.
var ErrSharded = errors.New("simulate.shard is for the command simulate alone: merge the shards, and give the result to -data")

// Simulate runs the job's system for the pipeline. Unless data.trajectories is off, it
// writes simulation.bin or simulation.csv and the Parquet copy. With an absorbing
// wall it also writes exits.csv, and adds the exits to the results.
func Simulate(ctx context.Context, job *cli.Job, system langevin.System, observe Observer) error {
	run := job.Settings.Simulation()
	bytes := simulationBytes(job.Settings, system, run) + pipelineBytes(job.Settings, run.Frames())
	if job.Settings.Data.Trajectories {
		bytes += parquetBytes(job.Settings, positions(run), job.Settings.Data.Binary)
	}
	if err := job.NeedSpace(bytes, advice(job.Settings)); err != nil {
		return err
	}
	return simulation{store: store{job: job, parquet: true}, system: system, run: run}.simulate(ctx, observe.count)
}

// A simulation is one run of the whole ensemble, or of a shard.
type simulation struct {
	store
	system langevin.System
	run    langevin.Settings
}

func (s simulation) simulate(ctx context.Context, count counter) error {
	if s.system.Walls.Has(langevin.Absorbing) {
		if err := s.simulateExits(ctx); err != nil {
			return err
		}
	}
	if err := s.writeParameters(s.system); err != nil {
		return err
	}
	settings := s.job.Settings
	return s.job.Stage("simulation", func(progress func(float64)) error {
		run := s.run
		run.Workers, run.Progress = s.job.Workers, progress
		if !settings.Data.Trajectories {
			counts, err := langevin.Histograms(ctx, s.system, run, settings.Grid())
			times := run.Times(s.system.Start.T)
			for k := 0; k < len(counts) && err == nil; k++ {
				err = count(trackio.Histogram{Step: run.Step(k), T: times[k], Counts: counts[k]})
			}
			return err
		}
		options := trackio.WriteOptions{Format: format(settings), Float64: !settings.Data.Binary, Kernel: langevin.Kernel()}
		return s.consume(ctx, langevin.Frames(ctx, s.system, run), options, count)
	})
}

// explain adds the remedy to an error of rounding.
func explain(err error) error {
	if errors.Is(err, trackio.ErrUnresolved) {
		return fmt.Errorf("%w; set data.use_binary = false, or move physics.x0 near 0", err)
	}
	return err
}
