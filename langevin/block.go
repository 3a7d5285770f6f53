package langevin

import (
	"context"
	"fmt"

	"github.com/driftwell-sci/driftwell/internal/kernel"
)

const (
	blockParticles = blockGroups * kernel.Group
	// checkEvery is the most steps between looks at the context and at whether paths are finite.
	checkEvery = 64
	// reportEvery is the fewest particle-steps between a block's reports of progress.
	reportEvery = 1 << 20
)

// A block is consecutive particles that take their steps together.
type block struct {
	first      int
	x          []float64
	generators []uint64 // for whole groups, even where x ends within one
	step       int
}

// A stepper is one worker's means of advancing blocks.
type stepper struct {
	*run
	noise            []float32
	drift, diffusion []float64
	own              block // for running blocks to the end in turn
	unreported       int
	_                [64]byte // keeps workers off each other's cache lines
}

func (r *run) newSteppers() []stepper {
	steppers := make([]stepper, r.workers)
	for i := range steppers {
		steppers[i] = stepper{
			run:   r,
			noise: kernel.Aligned[float32](blockParticles),
			drift: kernel.Aligned[float64](blockParticles), diffusion: kernel.Aligned[float64](blockParticles),
		}
	}
	return steppers
}

// start makes b the given block at step 0, reusing its memory.
func (s *stepper) start(b *block, index int) {
	if b.x == nil {
		b.x, b.generators = make([]float64, blockParticles), make([]uint64, blockParticles*kernel.WordsPerParticle)
	}
	b.first, b.step = s.firstParticle(index), 0
	n := s.firstParticle(index+1) - b.first
	b.x, b.generators = b.x[:n], b.generators[:ceilDiv(n, kernel.Group)*kernel.Group*kernel.WordsPerParticle]

	kernel.Seed(b.generators, s.Seed, s.Stream, b.first)
	Constant(s.Start.X).Eval(b.x, nil, 0)
	if s.Start.Std > 0 {
		kernel.EulerPolynomial(b.x, s.draw(b), []float64{0}, s.Start.Std)
		s.Walls.confine(b.x)
	}
}

func (s *stepper) draw(b *block) []float32 {
	kernel.Normals(s.noise[:len(b.generators)/kernel.WordsPerParticle], b.generators)
	return s.noise[:len(b.x)]
}

// advance takes b to the given frame.
func (s *stepper) advance(ctx context.Context, b *block, frame int) error {
	for last := s.Step(frame); b.step < last; {
		if err := ctx.Err(); err != nil {
			return err
		}
		steps := min(checkEvery, last-b.step)
		if err := s.takeSteps(b, steps); err != nil {
			return err
		}
		if i := firstOutside(b.x, -s.largest, s.largest); i >= 0 {
			return fmt.Errorf("particle %d blew up (x = %v) by t = %.6g: the drift is unstable, or too steep for the time step %v",
				b.first+i, b.x[i], s.time(b.step), s.Dt)
		}
		if s.unreported += steps * len(b.x); s.unreported >= reportEvery || b.step == s.Steps {
			s.report(s.unreported)
			s.unreported = 0
		}
	}
	return nil
}

func (s *stepper) takeSteps(b *block, steps int) error {
	walled := s.Walls != Walls{}
	for range steps {
		if s.shift != nil {
			kernel.EulerPolynomial(b.x, s.draw(b), s.shift, s.amplitude)
		} else {
			drift, diffusion := s.drift[:len(b.x)], s.diffusion[:len(b.x)]
			if err := s.Eval(drift, diffusion, b.x, s.time(b.step)); err != nil {
				return err
			}
			kernel.EulerGeneral(b.x, s.draw(b), drift, diffusion, s.Dt)
		}
		if walled {
			s.Walls.confine(b.x)
		}
		b.step++
	}
	return nil
}
