package langevin

import (
	"math"
	"math/bits"

	"github.com/driftwell-sci/driftwell/internal/kernel"
)

// A roster says which particles a block still holds. An absorbed particle stays
// parked in its slot until its partner, with which it shares a generator, has
// gone too. Then the pair is dropped, so that work falls as particles leave.
type roster struct {
	pairs [blockParticles / 2]uint16  // the pair in each two slots, counted from the block's first
	gone  [blockParticles / 64]uint64 // a bit for each slot
	exits []Exit                      // of the block's particles, or nil if they are not wanted
}

// enrol starts the roster, and absorbs the particles that start on or beyond a wall.
func (s *stepper) enrol(b *block) {
	if b.roster == nil {
		b.roster = new(roster)
	}
	clear(b.gone[:])
	for pair := range b.pairs {
		b.pairs[pair] = uint16(pair)
	}
	low, high := s.Walls.only(Absorbing).Bounds()
	for slot, x := range b.x {
		if x <= low {
			b.x[slot] = low
			b.absorb(slot, s.Start.T, Left)
		} else if x >= high {
			b.x[slot] = high
			b.absorb(slot, s.Start.T, Right)
		}
	}
	if b.size%2 == 1 { // the last particle gets a partner that has already gone
		b.x = append(b.x, b.x[b.size-1])
		b.gone[b.size/64] |= 1 << (b.size % 64)
	}
	b.dropEmptyPairs()
}

func (b *block) absorb(slot int, t float64, side Side) {
	b.gone[slot/64] |= 1 << (slot % 64)
	if b.exits != nil {
		exit := &b.exits[b.particle(slot)-b.first]
		exit.T, exit.Wall = t, side
	}
}

// dropEmptyPairs closes the gaps, once there are enough to repay it.
func (b *block) dropEmptyPairs() {
	const firstOfEachPair = 0x5555555555555555
	empty := 0
	for _, gone := range b.gone {
		empty += bits.OnesCount64(gone & (gone >> 1) & firstOfEachPair)
	}
	if 16*empty < len(b.x) {
		return
	}
	gone, kept := b.gone, 0
	clear(b.gone[:])
	for pair := range len(b.x) / 2 {
		if both := gone[pair/32] >> (pair % 32 * 2) & 3; both != 3 {
			b.gone[kept/32] |= both << (kept % 32 * 2)
			b.pairs[kept], b.x[2*kept], b.x[2*kept+1] = b.pairs[pair], b.x[2*pair], b.x[2*pair+1]
			if kernel.MovePair(b.generators, kept, pair); b.headings != nil {
				b.movePair(kept, pair)
			}
			kept++
		}
	}
	b.resize(2 * kept)
}

// positions returns those of all the block's particles, with NaN for the absorbed. They are valid until the next step.
func (s *stepper) positions(b *block) []float64 {
	if b.roster == nil {
		return b.x
	}
	all := s.before[:b.size]
	kernel.Fill(all, math.NaN())
	for slot, x := range b.x {
		if b.gone[slot/64]>>(slot%64)&1 == 0 {
			all[b.particle(slot)-b.first] = x
		}
	}
	return all
}
