package kernel

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestGeneratorsMatchTheirPublishedOutputs(t *testing.T) {
	var state [4 * lanes]uint64
	state[5], state[lanes+5], state[2*lanes+5], state[3*lanes+5] = 1, 2, 3, 4
	for _, want := range []uint64{41943041, 58720359, 3588806011781223, 3591011842654386} { // rust-random/rngs
		assert.Equal(t, want, xoshiro(&state)[5])
	}
	assert.Equal(t, uint64(0xe220a8397b1dcdaf), splitMix(0))
}

func TestSeedDependsOnTheParticleAlone(t *testing.T) {
	whole, part := make([]uint64, 3*Group*WordsPerParticle), make([]uint64, Group*WordsPerParticle)
	Seed(whole, 7, 3, 0)
	Seed(part, 7, 3, 2*Group)
	assert.Equal(t, whole[2*len(part):], part)
}

// boxMuller is the documented transform, in float64 with the standard library.
func boxMuller(word uint64) (even, odd float64) {
	u := float64(float32(word>>32&(1<<31-1))+0.5) / (1 << 31)
	radius := math.Copysign(math.Sqrt(-2*math.Log(u)), float64(int64(word)))
	sin, cos := math.Sincos(float64(int32(word)) / (1 << 32) * math.Pi)
	return radius * cos, radius * sin
}

func TestNormalsFollowTheDocumentedTransform(t *testing.T) {
	eachSet(t, func(t *testing.T, s *set) {
		for groups := 1; groups <= 9; groups++ {
			n := groups * Group
			state := make([]uint64, n*WordsPerParticle)
			Seed(state, 1, 0, 0)
			// With a zero first word, a generator outputs its last word rotated: try the extremes.
			for k, word := range []uint64{0, 1 << 63, math.MaxUint64, 1<<63 - 1, 1 << 31, 1<<31 - 1} {
				state[k], state[3*lanes+k] = 0, word>>23|word<<41
			}
			twin, widest := slices.Clone(state), slices.Clone(state)
			got, same := make([]float32, n+1), make([]float32, n+1)
			for range 20 {
				s.normals(got[:n], state)
				active.normals(same[:n], widest)
				for group := range groups {
					for k, word := range xoshiro((*[4 * lanes]uint64)(twin[group*4*lanes:])) {
						even, odd := boxMuller(word)
						pair := got[group*Group+2*k:]
						if miss := math.Hypot(even-float64(pair[0]), odd-float64(pair[1])); !(miss <= 4e-7*math.Hypot(even, odd)) {
							require.Failf(t, "wrong normals", "word %#x: want %v, %v, got %v", word, even, odd, pair[:2])
						}
					}
				}
				require.Equal(t, twin, state)
				require.Zero(t, got[n])
				if s != &portable {
					require.Equal(t, same, got)
				}
			}
		}
	})
}
