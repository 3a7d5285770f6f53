package langevin

import (
	"context"
	"fmt"
	"math"
)

// A Track is one particle's observed positions, at increasing times that need not be evenly spaced.
// A position that is NaN counts as not observed.
type Track struct{ T, X []float64 }

// Tracks are those of several particles, on one clock.
type Tracks []Track

// Validate returns an error that names the first track with unequal lengths,
// an infinite position, or times that are not finite and increasing.
func (tracks Tracks) Validate() error {
	for k, track := range tracks {
		if len(track.T) != len(track.X) {
			return fmt.Errorf("track %d has %d times for %d positions", k, len(track.T), len(track.X))
		}
		for i, t := range track.T {
			switch {
			case math.IsNaN(t) || math.IsInf(t, 0) || math.IsInf(track.X[i], 0):
				return fmt.Errorf("track %d has x = %v at t = %v", k, track.X[i], t)
			case i > 0 && t <= track.T[i-1]:
				return fmt.Errorf("track %d is out of order: t = %v follows t = %v", k, t, track.T[i-1])
			}
		}
	}
	return nil
}

// Rows is the number of positions in all the tracks.
func (tracks Tracks) Rows() (rows int) {
	for _, track := range tracks {
		rows += len(track.X)
	}
	return rows
}

// Ends returns the positions that were observed at the earliest time of any track, and those at the latest.
func (tracks Tracks) Ends() (first, last Frame) {
	first.T, last.T = math.Inf(1), math.Inf(-1)
	for _, track := range tracks {
		for i, x := range track.X {
			if math.IsNaN(x) {
				continue
			}
			t := track.T[i]
			if t < first.T {
				first = Frame{T: t}
			}
			if t > last.T {
				last = Frame{T: t, X: last.X[:0]}
			}
			if t == first.T {
				first.X = append(first.X, x)
			}
			if t == last.T {
				last.X = append(last.X, x)
			}
		}
	}
	return first, last
}

// RecordTracks simulates the system, and returns each particle's positions at the saved frames. The tracks share one slice of times.
func RecordTracks(ctx context.Context, system System, settings Settings) (Tracks, error) {
	r, err := newRun(system, settings)
	if err != nil {
		return nil, err
	}
	frames := r.Frames()
	if frames > MaxFrameParticles/r.Particles {
		return nil, fmt.Errorf("%d frames of %d particles are over the limit of %d positions", frames, r.Particles, MaxFrameParticles)
	}
	tracks, times, all := make(Tracks, r.Particles), r.Times(r.Start.T), make([]float64, frames*r.Particles)
	for i := range tracks {
		tracks[i] = Track{T: times, X: all[i*frames:][:frames:frames]}
	}
	err = r.blockByBlock(ctx, func(_, frame, first int, positions []float64) {
		for i, x := range positions {
			all[(first+i)*frames+frame] = x
		}
	})
	if err != nil {
		return nil, err
	}
	return tracks, nil
}
