package langevin

import (
	"math/rand/v2"

	"github.com/driftwell-sci/driftwell/internal/kernel"
)

// A purpose keeps apart the draws that one particle makes in one step.
type purpose uint32

const (
	forStart purpose = iota
	forLeftWall
	forRightWall
	forTransition
	forOrientation
	forTumble
)

// A keyedSource gives the random numbers of one particle, step and purpose.
// Whether they are drawn makes no difference to any other number.
type keyedSource struct {
	key            uint64
	c0, c1, c2, c3 uint32
	spare          uint64
	hasSpare       bool
}

// Particles and steps stay below 2⁵⁴, which leaves the top of two words for the purpose and the place in the sequence.
const tagShift = 22

func (k *keyedSource) Uint64() uint64 {
	if k.hasSpare = !k.hasSpare; !k.hasSpare {
		return k.spare
	}
	r0, r1, r2, r3 := kernel.Philox(k.c0, k.c1, k.c2, k.c3, k.key)
	k.c3 += 1 << tagShift
	k.spare = uint64(r2)<<32 | uint64(r3)
	return uint64(r0)<<32 | uint64(r1)
}

// keyed points the stepper's generator at a new sequence, and returns it.
func (s *stepper) keyed(particle, step int, why purpose) *rand.Rand {
	p, n := uint64(particle), uint64(step)
	s.source = keyedSource{key: s.key, c0: uint32(p), c1: uint32(p>>32) | uint32(why)<<tagShift, c2: uint32(n), c3: uint32(n >> 32)}
	return s.random
}
