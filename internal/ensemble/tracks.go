package ensemble

import (
	"context"

	"github.com/driftwell-sci/driftwell/internal/cli"
	"github.com/driftwell-sci/driftwell/langevin"
	"github.com/driftwell-sci/driftwell/langevin/trackio"
)

// mostRows bounds the memory and the time of a fit to the trajectories. With more, it takes the first particles.
const mostRows = 4_000_000

// Tracks returns the trajectories over the first frames, which are at the given steps. It reads them
// from data.file, or else simulates them again, which gives the same paths and is faster than reading.
func Tracks(ctx context.Context, job *cli.Job, system langevin.System, steps []int) (langevin.Tracks, error) {
	s, run := job.Settings, job.Settings.Simulation()
	tracks := make(langevin.Tracks, min(run.Particles, max(mostRows/len(steps), 1)))
	run.Particles, run.Steps, run.Workers = len(tracks), steps[len(steps)-1], job.Workers
	frames, single := langevin.Frames(ctx, system, run), s.Data.Binary && s.Data.Trajectories
	if s.Data.File != "" {
		file, err := trackio.Open(string(s.Data.File))
		if err != nil {
			return nil, err
		}
		defer file.Close()
		frames, single = file.Frames(trackio.ReadOptions{Dt: run.Dt, Particles: int(s.Physics.Particles)}), false
	}

	times, positions, k := make([]float64, len(steps)), make([]float64, len(tracks)*len(steps)), 0
	for i := range tracks {
		tracks[i] = langevin.Track{T: times, X: positions[i*len(steps):][:len(steps)]}
	}
	for frame, err := range frames {
		if err != nil {
			return nil, err
		}
		for i, track := range tracks {
			if track.X[k] = frame.X[i]; single { // as they are stored
				track.X[k] = float64(float32(frame.X[i]))
			}
		}
		if times[k], k = frame.T, k+1; k == len(steps) {
			break
		}
	}
	return tracks, nil
}
