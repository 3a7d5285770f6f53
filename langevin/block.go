package langevin

import (
	"context"
	"fmt"
	"math/rand/v2"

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
	first, size int
	x           []float64
	generators  []uint64 // for whole groups, even where x ends within one
	step        int
	*roster     // nil without an absorbing wall
	*headings   // nil without propulsion
}

// particle is the index of the particle in a slot of x.
func (b *block) particle(slot int) int {
	if b.roster == nil {
		return b.first + slot
	}
	return b.first + 2*int(b.pairs[slot/2]) + slot%2
}

// resize keeps the first n slots.
func (b *block) resize(n int) {
	b.x, b.generators = b.x[:n], b.generators[:(n+kernel.Group-1)/kernel.Group*kernel.Group*kernel.WordsPerParticle]
}

// A stepper is one worker's means of advancing blocks.
type stepper struct {
	*run
	noise []float32
	push  []float32 // the mean orientation during a step
	// diffusion and before hold D and x at the start of a step.
	drift, diffusion, before []float64
	spare                    [5][]float64
	nothing                  [1]float64 // the polynomial 0
	wallFields               wallFields
	atWalls                  [2]float64
	source                   keyedSource
	random                   *rand.Rand // reads source
	own                      block      // for running blocks to the end in turn
	unreported               int
	_                        [64]byte // keeps workers off each other's cache lines
}

func (r *run) newSteppers() []stepper {
	steppers := make([]stepper, r.workers)
	vector := func() []float64 { return kernel.Aligned[float64](blockParticles) }
	for i := range steppers {
		s := &steppers[i]
		*s = stepper{run: r, noise: kernel.Aligned[float32](blockParticles), push: kernel.Aligned[float32](blockParticles), drift: vector(), diffusion: vector(), before: vector(), random: rand.New(&s.source), wallFields: wallFields{step: -1}}
		for k := range s.spare {
			s.spare[k] = vector()
		}
		if d, constant := ConstantValue(r.law.Diffusion); constant {
			kernel.Fill(s.diffusion, d) // a fused step does not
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
	b.size = s.firstParticle(index+1) - b.first
	b.resize(b.size)
	kernel.Seed(b.generators, s.Seed, s.Stream, b.first)
	if s.place(b); s.Active.Propels() {
		s.orient(b)
	}
	if s.Walls.Has(Absorbing) {
		s.enrol(b)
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
		steps := last - b.step
		if len(b.x) == 0 {
			b.step = last
		} else {
			steps = min(steps, checkEvery)
			if err := s.takeSteps(b, steps); err != nil {
				return err
			}
		}
		if s.unreported += steps * b.size; s.unreported >= reportEvery || b.step == s.Steps {
			s.report(s.unreported)
			s.unreported = 0
		}
	}
	return nil
}

func (s *stepper) takeSteps(b *block, steps int) error {
	mirrored, bridged := s.mirrored != Walls{}, s.bridged != Walls{}
	rebounds := b.headings != nil && s.mirrored.Has(Reflecting) && !s.bridged.Has(Reflecting)
	for range steps {
		if bridged {
			copy(s.before, b.x)
		}
		if b.headings != nil {
			s.steer(b)
		}
		if err := s.move(s, b); err != nil {
			return s.explain(b, err)
		}
		if b.headings != nil {
			s.propel(b.x)
		}
		if bridged {
			s.meetWalls(b)
		}
		if rebounds {
			s.rebound(b)
		}
		if mirrored {
			s.mirrored.confine(b.x)
		}
		b.step++
	}
	if b.roster != nil {
		b.dropEmptyPairs()
	}
	if b.step%checkEvery >= steps && b.step < s.Steps {
		return nil
	}
	return s.explain(b, nil)
}

// explain returns the error of a path that has blown up, which is the cause of any other.
func (s *stepper) explain(b *block, otherwise error) error {
	if i := firstOutside(b.x, -s.largest, s.largest); i >= 0 {
		return fmt.Errorf("particle %d blew up (x = %v) by t = %.6g: the drift is unstable, or too steep for the time step %v",
			b.particle(i), b.x[i], s.time(b.step), s.Dt)
	}
	return otherwise
}
