package ensemble

import (
	"context"
	"io"
	"iter"
	"runtime/debug"

	"github.com/driftwell-sci/driftwell/histogram"
	"github.com/driftwell-sci/driftwell/internal/cli"
	"github.com/driftwell-sci/driftwell/internal/settings"
	"github.com/driftwell-sci/driftwell/internal/team"
	"github.com/driftwell-sci/driftwell/langevin"
	"github.com/driftwell-sci/driftwell/langevin/trackio"
)

const parquetName = "prepdata_from_binary.parquet"

// A store puts an ensemble's files in the job's folder.
type store struct {
	job     *cli.Job
	shard   *trackio.ShardWriter // nil for a whole ensemble
	parquet bool                 // the trajectories get a Parquet copy
}

func (s store) create(name string) (io.Writer, error) {
	if s.shard != nil {
		return s.shard.Create(name)
	}
	return s.job.Folder.Create(name)
}

func format(s *settings.Settings) trackio.Format {
	if s.Data.Binary {
		return trackio.Binary
	}
	return trackio.CSV
}

// writeParameters writes parameter.txt where that can describe the run, which it cannot for a shard.
func (s store) writeParameters(system langevin.System) error {
	if parameters, ok := s.job.Settings.Original(system); ok && s.shard == nil {
		return s.job.Folder.Write("parameter.txt", parameters.Save)
	}
	return nil
}

func (s store) writeManifest(m trackio.Manifest) error {
	if name := m.Format.FileName(); name != "" { // a Parquet file holds its own
		return s.job.Folder.Write(trackio.ManifestPath(name), m.Save)
	}
	return nil
}

// consume bins each frame, and writes it in the options' format, if they have one, and to the Parquet copy.
func (s store) consume(ctx context.Context, frames iter.Seq2[langevin.Frame, error], options trackio.WriteOptions, count counter) error {
	if s.parquet && s.job.Settings.Wide() { // its rows and footer may take 400 MB, which garbage would double
		defer debug.SetGCPercent(debug.SetGCPercent(50))
	}
	var writers []*trackio.Writer
	workers := team.New(s.job.Workers)
	defer workers.Close()
	for frame, err := range frames {
		if err == nil && options.Particles == 0 {
			options.Particles = len(frame.X)
			writers, err = s.newWriters(options)
		}
		if err != nil {
			return err
		}
		err := workers.Try(ctx, len(writers)+1, func(_, task int) error {
			if task < len(writers) {
				return writers[task].Write(frame)
			}
			counts, err := histogram.NewCounts(s.job.Settings.Grid())
			if err != nil {
				return err
			}
			counts.Add(frame.X)
			return count(trackio.Histogram{Step: frame.Step, T: frame.T, Counts: counts})
		})
		if err != nil {
			return explain(err)
		}
	}
	if s.shard != nil {
		return nil // it closes its own
	}
	for _, w := range writers {
		manifest, err := w.Close()
		if err == nil {
			err = s.writeManifest(manifest)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s store) newWriters(options trackio.WriteOptions) (writers []*trackio.Writer, err error) {
	if s.shard != nil {
		w, err := s.shard.Trajectories(options.Format, options.Start)
		return []*trackio.Writer{w}, err
	}
	if options.Settings, err = s.job.Settings.Recorded(); err != nil {
		return nil, err
	}
	options.Dt = s.job.Settings.Simulation().Dt
	add := func(name string, format trackio.Format) error {
		file, err := s.create(name)
		if err != nil {
			return err
		}
		options := options
		options.Format = format
		w, err := trackio.NewWriter(file, options)
		writers = append(writers, w)
		return err
	}
	switch {
	case s.parquet && s.job.Settings.Wide():
		err = add(parquetName, trackio.WideParquet)
	case s.parquet:
		err = add(parquetName, trackio.LongParquet)
	}
	if err == nil && options.Format != "" {
		err = add(options.Format.FileName(), options.Format)
	}
	return writers, err
}
