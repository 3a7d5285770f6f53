package langevin

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"math"

	"github.com/driftwell-sci/driftwell/internal/team"
)

// A Side names a wall.
type Side int

// The sides. None is that of a particle which is still inside.
const (
	None Side = iota
	Left
	Right
)

// An Exit is when and where a particle was absorbed. For one that is still
// inside, Wall is [None] and T is the end of the run.
type Exit struct {
	Particle int
	T        float64
	Wall     Side
}

// Exits simulates a system with an absorbing wall, and yields the exit of each
// particle in order, in memory that does not grow with their number. The time
// of an exit is drawn within its step. A failure is yielded once, and ends the sequence.
//
// Here alone settings.Steps may be 0, which runs until all have left. That never
// ends if some can escape for good, so give such a run a context with a deadline.
func Exits(ctx context.Context, system System, settings Settings) iter.Seq2[Exit, error] {
	if settings.Steps == 0 {
		settings.Steps = int(min(MaxParticleSteps/2/float64(max(settings.Particles, 1)), math.MaxInt/2/blockParticles))
	}
	settings.SaveEvery = settings.Steps
	return func(yield func(Exit, error) bool) {
		r, err := newRun(system, settings)
		if err == nil {
			err = r.exits(ctx, func(exit Exit) bool { return yield(exit, nil) })
		}
		if err != nil {
			yield(Exit{}, err)
		}
	}
}

func (r *run) exits(ctx context.Context, yield func(Exit) bool) error {
	if !r.Walls.Has(Absorbing) {
		return errors.New("the system has no absorbing wall to exit through")
	}
	steppers, workers, batch := r.newSteppers(), team.New(r.workers), 128*r.workers
	defer workers.Close()
	exits := make([]Exit, min(batch*blockParticles, r.Particles))
	for firstBlock := 0; firstBlock < r.blocks; firstBlock += batch {
		blocks, first := min(batch, r.blocks-firstBlock), r.firstParticle(firstBlock)
		exits = exits[:r.firstParticle(firstBlock+blocks)-first]
		for i := range exits {
			exits[i] = Exit{Particle: first + i, T: r.time(r.Steps)}
		}
		err := workers.Try(ctx, blocks, func(worker, task int) error {
			s := &steppers[worker]
			s.own.roster = &roster{exits: exits[r.firstParticle(firstBlock+task)-first:]}
			s.start(&s.own, firstBlock+task)
			return s.advance(ctx, &s.own, 1)
		})
		if err != nil {
			return err
		}
		for _, exit := range exits {
			if !yield(exit) {
				return nil
			}
		}
	}
	return nil
}

// A Tally sums up exits. Its zero value is empty.
type Tally struct {
	Left, Right, Inside int
	mean, squares       float64
}

// Add counts one particle.
func (t *Tally) Add(exit Exit) {
	*[...]*int{None: &t.Inside, Left: &t.Left, Right: &t.Right}[exit.Wall]++
	miss := exit.T - t.mean
	t.mean += miss / float64(t.Total())
	t.squares += miss * (exit.T - t.mean)
}

// Total is the number of particles counted.
func (t *Tally) Total() int { return t.Left + t.Right + t.Inside }

// MeanTime returns the mean time of exit, on the system's clock, and its standard error.
// It is an error if any particle is still inside, since the early leavers alone would make it too short.
func (t *Tally) MeanTime() (mean, standardError float64, err error) {
	n := float64(t.Total())
	switch {
	case n == 0:
		return 0, 0, errors.New("there are no exits to average")
	case t.Inside > 0:
		return 0, 0, fmt.Errorf("%d of %d particles are still inside, so the mean exit time is not known; it is above %.6g", t.Inside, t.Total(), t.mean)
	}
	return t.mean, math.Sqrt(t.squares / n / max(n-1, 1)), nil
}
