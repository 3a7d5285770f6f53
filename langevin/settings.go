package langevin

import (
	"fmt"
	"math"

	"github.com/driftwell-sci/driftwell/internal/clock"
)

// MaxParticleSteps is the largest product of particles and steps in one run: days on a large machine.
const MaxParticleSteps = 1e16

// maxIndex is the highest that a particle may have.
const maxIndex = 1e16

// Settings says how to simulate a system. Particles, Steps and Dt have no default.
type Settings struct {
	Particles int
	Steps     int
	Dt        float64 // the time step

	Scheme Scheme

	// First is the index of the first particle, and must be even. A run gives that part
	// of any larger ensemble, bit for bit; see [Settings.Shard].
	First int

	// SaveEvery is the number of steps between frames; 0 means every step.
	// Frames are saved at step 0, at each multiple, and at the last step.
	SaveEvery int

	// Each pair of Seed and Stream gives independent random numbers. Use one
	// seed for a study, and a stream for each point of a parameter sweep.
	Seed, Stream uint64

	// Workers is the most goroutines to use; 0 means one for each core.
	Workers int
	// Progress, if not nil, is told the fraction done. Calls do not overlap.
	Progress func(fraction float64)
}

// Validate returns an error that names the first bad setting.
func (s Settings) Validate() error {
	switch {
	case s.Particles < 1:
		return fmt.Errorf("the setting Particles must be at least 1, not %d", s.Particles)
	case s.First < 0 || s.First%2 != 0 || float64(s.First)+float64(s.Particles) > min(maxIndex, math.MaxInt):
		return fmt.Errorf("the setting First must be even and from 0 to %g, not %d", min(maxIndex, math.MaxInt), s.First)
	case s.Steps < 1:
		return fmt.Errorf("the setting Steps must be at least 1, not %d", s.Steps)
	case s.Scheme < Euler || s.Scheme > Exact:
		return fmt.Errorf("unknown Scheme: %d", s.Scheme)
	case s.SaveEvery < 0:
		return fmt.Errorf("the setting SaveEvery must be at least 0, not %d", s.SaveEvery)
	case !(s.Dt > 0) || math.IsInf(s.Dt*float64(s.Steps), 0):
		return fmt.Errorf("the setting Dt must be positive and finite, not %v", s.Dt)
	case float64(s.Particles)*float64(s.Steps) > MaxParticleSteps:
		return fmt.Errorf("%d Particles times %d Steps is over the limit of %g", s.Particles, s.Steps, MaxParticleSteps)
	}
	return nil
}

// Shard returns the settings of one of count nearly equal parts of the ensemble, numbered from 0.
// The parts' particles, in order, are the whole's.
func (s Settings) Shard(index, count int) (Settings, error) {
	pairs := ceilDiv(s.Particles, 2)
	switch {
	case index < 0 || index >= count:
		return s, fmt.Errorf("there is no shard %d of %d: they count from 0", index, count)
	case count > pairs:
		return s, fmt.Errorf("%d particles make at most %d shards, not %d", s.Particles, pairs, count)
	}
	begin := func(index int) int { return min(2*(index*(pairs/count)+min(index, pairs%count)), s.Particles) }
	s.First, s.Particles = s.First+begin(index), begin(index+1)-begin(index)
	return s, nil
}

// Frames is the number of frames that a run saves.
func (s Settings) Frames() int { return (s.Steps-1)/max(s.SaveEvery, 1) + 2 }

// Step is the number of steps taken when the given frame is saved.
func (s Settings) Step(frame int) int { return min(frame*max(s.SaveEvery, 1), s.Steps) }

// Times lists the times of the frames of a run that starts at t0.
func (s Settings) Times(t0 float64) []float64 {
	times := make([]float64, s.Frames())
	for frame := range times {
		times[frame] = clock.After(t0, s.Step(frame), s.Dt)
	}
	return times
}
