package ensemble

import (
	"context"
	"fmt"
	"io"

	"github.com/driftwell-sci/driftwell/fokkerplanck"
	"github.com/driftwell-sci/driftwell/histogram"
	"github.com/driftwell-sci/driftwell/histogram/table"
	"github.com/driftwell-sci/driftwell/internal/cli"
	"github.com/driftwell-sci/driftwell/langevin/trackio"
)

// Run simulates the job's ensemble, or the shard of it that the settings name, and writes all its files and results.
func Run(ctx context.Context, job *cli.Job) (err error) {
	s := simulation{store: store{job: job}}
	job.Settings.Data.File = "" // only the pipeline reads trajectories
	if s.system, err = job.Settings.System(); err != nil {
		return err
	}
	if s.run, err = job.Settings.Part(); err != nil {
		return err
	}
	if err := job.NeedSpace(simulationBytes(job.Settings, s.system, s.run), advice(job.Settings)); err != nil {
		return err
	}
	if job.Settings.Sharded() {
		if s.shard, err = newShard(job); err != nil {
			return err
		}
		job.Results.Add("first_particle", "First particle", float64(s.run.First))
	}
	if err := s.tabulate(func(count counter) error { return s.simulate(ctx, count) }); err != nil || s.shard == nil {
		return err
	}
	return s.shard.Close()
}

func newShard(job *cli.Job) (*trackio.ShardWriter, error) {
	options, err := job.Settings.ShardOptions()
	if err != nil {
		return nil, err
	}
	return trackio.NewShardWriter(func(name string) (io.WriteCloser, error) {
		file, err := job.Folder.Create(name)
		return closedByFolder{file}, err
	}, options)
}

type closedByFolder struct{ io.Writer }

func (closedByFolder) Close() error { return nil }

// Finished returns nil if the folder holds the shard that the job would write.
func Finished(ctx context.Context, job *cli.Job, folder string) error {
	if !job.Settings.Sharded() {
		return fmt.Errorf("%w: it needs -shard, for which 0/1 will do", cli.ErrCannotSkip)
	}
	options, err := job.Settings.ShardOptions()
	if err != nil {
		return err
	}
	return trackio.VerifyShard(ctx, folder, options)
}

// tabulate writes the histograms that produce makes, and adds the last to the results.
func (s simulation) tabulate(produce func(counter) error) error {
	file, err := s.create(cli.DensitiesName)
	if err != nil {
		return err
	}
	var last histogram.Density
	err = cli.WriteSeries(file, func(densities *table.SeriesWriter) error {
		return produce(func(h trackio.Histogram) error {
			if s.shard != nil {
				if err := s.shard.WriteHistogram(h); err != nil {
					return err
				}
			}
			last = h.Counts.Density(h.T)
			return densities.Write("histogram", last)
		})
	})
	if err != nil {
		return err
	}

	results := &s.job.Results
	results.Add("particles", "Particles", float64(s.run.Particles))
	results.Add("frames", "Frames", float64(s.run.Frames()))
	results.Add("t", "Final time", last.T)
	results.Add("mass", "Final mass on the grid", last.Mass())
	if exact, ok := fokkerplanck.Exact(s.system, last.T); ok && last.Mass() > 0 {
		want := exact.Density(last.Grid)
		results.Compare("mean", "Final mean on the grid", last.Mean(), "exact", want.Mean())
		results.Compare("variance", "Final variance on the grid", last.Variance(), "exact", want.Variance())
	} else if last.Mass() > 0 {
		results.Add("mean", "Final mean on the grid", last.Mean())
		results.Add("variance", "Final variance on the grid", last.Variance())
	}
	return nil
}
