// Package ensemble gives the examples their histograms, from a simulation or
// from a file, and writes the trajectory files on the way.
package ensemble

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"

	"github.com/driftwell-sci/driftwell/histogram"
	"github.com/driftwell-sci/driftwell/internal/cli"
	"github.com/driftwell-sci/driftwell/internal/team"
	"github.com/driftwell-sci/driftwell/langevin"
	"github.com/driftwell-sci/driftwell/langevin/trackio"
)

// An Observer is shown the histogram of each frame in turn.
type Observer func(step int, d histogram.Density) error

// Simulate runs the job's system. Unless data.trajectories is off, it writes
// simulation.bin or simulation.csv and, if asked, the Parquet copy. With an
// absorbing wall it also writes exits.csv, and adds the exits to the results.
func Simulate(ctx context.Context, job *cli.Job, system langevin.System, parquet bool, observe Observer) error {
	s := job.Settings
	if system.Walls.Has(langevin.Absorbing) {
		if err := writeExits(ctx, job, system); err != nil {
			return err
		}
	}
	if parameters, ok := s.Original(system); ok {
		if err := job.Folder.Write("parameter.txt", parameters.Save); err != nil {
			return err
		}
	}
	return job.Stage("simulation", func(progress func(float64)) error {
		run := s.Simulation()
		run.Workers, run.Progress = job.Workers, progress
		if !s.Data.Trajectories {
			counts, err := langevin.Histograms(ctx, system, run, s.Grid())
			times := run.Times(system.Start.T)
			for k := 0; k < len(counts) && err == nil; k++ {
				err = observe(run.Step(k), counts[k].Density(times[k]))
			}
			return err
		}
		files := map[string]trackio.Format{"simulation.bin": trackio.Binary}
		if !s.Data.Binary {
			files = map[string]trackio.Format{"simulation.csv": trackio.CSV}
		}
		if parquet {
			addParquet(job, files)
		}
		options := trackio.WriteOptions{Float64: !s.Data.Binary, Kernel: langevin.Kernel()}
		return consume(ctx, job, langevin.Frames(ctx, system, run), files, options, observe)
	})
}

const parquetName = "prepdata_from_binary.parquet"

func addParquet(job *cli.Job, files map[string]trackio.Format) {
	files[parquetName] = trackio.LongParquet
	if job.Settings.Wide() {
		files[parquetName] = trackio.WideParquet
	}
}

// consume bins each frame and writes it to each of the files.
func consume(ctx context.Context, job *cli.Job, frames iter.Seq2[langevin.Frame, error], files map[string]trackio.Format, options trackio.WriteOptions, observe Observer) error {
	var writers []output
	workers := team.New(job.Workers)
	defer workers.Close()
	for frame, err := range frames {
		if err == nil && writers == nil {
			options.Particles = len(frame.X)
			writers, err = create(job, files, options)
		}
		if err != nil {
			return err
		}
		err := workers.Try(ctx, len(writers)+1, func(_, task int) error {
			if task < len(writers) {
				return writers[task].Write(frame)
			}
			counts, err := histogram.NewCounts(job.Settings.Grid())
			if err != nil {
				return err
			}
			counts.Add(frame.X)
			return observe(frame.Step, counts.Density(frame.T))
		})
		if errors.Is(err, trackio.ErrUnresolved) {
			return fmt.Errorf("%w; set data.use_binary = false, or move physics.x0 near 0", err)
		} else if err != nil {
			return err
		}
	}
	for _, w := range writers {
		manifest, err := w.Close()
		if err == nil && (manifest.Format == trackio.Binary || manifest.Format == trackio.CSV) {
			err = job.Folder.Write(trackio.ManifestPath(w.name), manifest.Save)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

type output struct {
	*trackio.Writer
	name string
}

func create(job *cli.Job, files map[string]trackio.Format, options trackio.WriteOptions) (writers []output, err error) {
	recorded := *job.Settings
	recorded.Data.File = ""
	if options.Settings, err = recorded.TOML(); err != nil {
		return nil, err
	}
	options.Dt, writers = job.Settings.Simulation().Dt, []output{}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		file, err := job.Folder.Create(name)
		if err != nil {
			return nil, err
		}
		options.Format = files[name]
		w, err := trackio.NewWriter(file, options)
		if err != nil {
			return nil, err
		}
		writers = append(writers, output{w, name})
	}
	return writers, nil
}
