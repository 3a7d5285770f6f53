package ensemble

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/driftwell-sci/driftwell/internal/cli"
	"github.com/driftwell-sci/driftwell/internal/clock"
	"github.com/driftwell-sci/driftwell/internal/settings"
	"github.com/driftwell-sci/driftwell/langevin"
	"github.com/driftwell-sci/driftwell/langevin/trackio"
)

// Import reads the trajectories that data.file names, and writes their Parquet copy.
//
// Without -config, the settings become those that the trajectories were made
// with: their manifest's, or those of a parameter.txt beside them. Either way,
// the numbers of particles and steps become those of the file.
func Import(ctx context.Context, job *cli.Job, observe Observer) error {
	path := string(job.Settings.Data.File)
	file, err := trackio.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	described, err := adoptSettings(job, file, path)
	if err != nil {
		return err
	}

	s, files := job.Settings, store{job: job, parquet: job.Settings.Data.Trajectories && !job.Folder.Holds(parquetName, path)}
	info, err := os.Stat(path)
	if err == nil {
		err = job.NeedSpace(importBytes(s, file, info.Size(), files.parquet), advice(s))
	}
	if err != nil {
		return err
	}
	read := trackio.ReadOptions{Dt: float64(s.Physics.Delta), Particles: int(s.Physics.Particles)}
	if described != nil {
		read.Particles = int(described.Physics.Particles)
	}
	var steps []int
	frames := func(yield func(langevin.Frame, error) bool) {
		for frame, err := range file.Frames(read) {
			if err == nil {
				steps, s.Physics.Particles = append(steps, frame.Step), settings.Count(len(frame.X))
				err = s.ValidateTrainingSize(len(steps))
			}
			if !yield(frame, err) {
				return
			}
		}
	}
	err = job.Stage("reading trajectories", func(progress func(float64)) error {
		write := trackio.WriteOptions{Float64: !file.Float32}
		return files.consume(ctx, frames, write, func(h trackio.Histogram) error {
			progress(float64(h.Step) / float64(s.Physics.TotalTime))
			return observe.count(h)
		})
	})
	if err != nil && file.Format == trackio.Binary && described == nil {
		return fmt.Errorf("%w (with no simulation.json or parameter.txt beside the file, physics.particles gives that number)", err)
	} else if err != nil {
		return err
	}

	last := settings.Count(steps[len(steps)-1])
	if described != nil {
		run := described.Simulation()
		if err := (trackio.Parameters{Dt: run.Dt, Steps: run.Steps, SaveEvery: run.SaveEvery}).CheckEnd(clock.After(0, int(last), run.Dt)); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
	}
	if s.Physics.TotalTime = last; len(steps) > 1 {
		s.Physics.Timestep = settings.Count(steps[1] - steps[0])
	}
	return nil
}

// adoptSettings returns the settings that the file was made with, or nil if nothing says.
func adoptSettings(job *cli.Job, file *trackio.File, path string) (*settings.Settings, error) {
	source := filepath.Join(filepath.Dir(path), "parameter.txt")
	load := func(s *settings.Settings) error { return s.LoadFile(source) }
	if m := file.Manifest; m != nil {
		source = "the manifest of " + path
		load = func(s *settings.Settings) error {
			err := s.Load(source, m.Settings)
			s.Physics.Delta, s.Physics.Particles = settings.Real(m.Dt), settings.Count(m.Particles)
			return err
		}
	} else if _, err := os.Stat(source); err != nil {
		return nil, nil //nolint:nilerr // the file is optional
	}

	described := settings.Default()
	if err := load(described); err != nil {
		return nil, err
	}
	if !job.Configured() {
		job.Note("settings from " + source)
		if err := job.LoadSettings(load); err != nil {
			return nil, err
		}
	}
	if delta := job.Settings.Physics.Delta; delta != described.Physics.Delta {
		return nil, fmt.Errorf("physics.delta is %v, but %s says %v", delta, source, described.Physics.Delta)
	}
	if file.Manifest != nil {
		described.Physics.TotalTime = 0 // the checksum has vouched for the length
	}
	return described, nil
}
