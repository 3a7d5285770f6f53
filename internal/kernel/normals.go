package kernel

import (
	"math"
	"math/bits"
)

const (
	// Group is the number of particles whose generators are stored together.
	Group = 32
	// lanes is the number of generators in a group: one for each pair of particles.
	lanes = Group / 2
	// WordsPerParticle is the size of the generators' state.
	WordsPerParticle = 2
)

// Seed starts the generators of the particles from first on, a multiple of
// Group. A generator is xoshiro256++, and its four words are an invertible
// scramble of (seed, stream, pair), so no two ever start alike.
func Seed(state []uint64, seed, stream uint64, first int) {
	key := Key(seed, stream)
	for pair := range len(state) / 4 {
		index := uint64(first/2 + pair)
		s := state[pair/lanes*4*lanes+pair%lanes:]
		s[0] = splitMix(key + splitMix(index))
		s[lanes] = splitMix(s[0] + seed)
		s[2*lanes] = splitMix(s[lanes] + stream)
		s[3*lanes] = splitMix(s[2*lanes] + index)
	}
}

// MovePair copies the generator of one pair of particles over that of another.
func MovePair(state []uint64, to, from int) {
	for word := range 4 {
		state[(to/lanes*4+word)*lanes+to%lanes] = state[(from/lanes*4+word)*lanes+from%lanes]
	}
}

// splitMix is the output of SplitMix64 in state z (Steele, Lea and Flood, OOPSLA 2014).
func splitMix(z uint64) uint64 {
	z += 0x9e3779b97f4a7c15
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}

// Normals draws one standard normal number for each particle of whole groups.
//
// Particles 2k and 2k+1 share one 64-bit word from generator k. Its bits 32 to
// 62 give u = (bits + ½)/2³¹, bit 63 the sign of r = ±√(-2 ln u), and the low
// half, as a signed integer, an angle θ in [-π/2, π/2). The two numbers are
// r·cos θ and r·sin θ, which are independent and reach 6.66.
func Normals(dst []float32, state []uint64) {
	checkLengths(len(state), len(dst)*WordsPerParticle, len(dst)/Group*Group*WordsPerParticle)
	active.normals(dst, state)
}

func normalsGo(dst []float32, state []uint64) {
	for ; len(dst) > 0; dst, state = dst[Group:], state[4*lanes:] {
		words := xoshiro((*[4 * lanes]uint64)(state))
		out := (*[Group]float32)(dst)
		// Short loops let the processor overlap their long chains of dependent operations.
		var radii [lanes]float32
		for k, word := range &words {
			const rootHalf = 0x3f3504f3
			parts := math.Float32bits(float32(int32(word>>32&(1<<31-1)))+0.5) - rootHalf - 31<<23
			f := math.Float32frombits(parts&(1<<23-1)+rootHalf) - 1
			f2 := f * f
			series := log0 + log1*f + f2*(log2+log3*f) + f2*f2*(log4+log5*f+f2*(log6+log7*f))
			radius := float32(math.Sqrt(float64(f*series + float32(int32(parts)>>23)*(-2*math.Ln2))))
			radii[k] = math.Float32frombits(math.Float32bits(radius) ^ uint32(word>>63)<<31)
		}
		for k, word := range &words {
			a := float32(int32(word)) * 0x1p-31
			a2 := a * a
			a4 := a2 * a2
			out[2*k] = radii[k] * (cos0 + cos1*a2 + a4*(cos2+cos3*a2+cos4*a4))
			out[2*k+1] = radii[k] * a * (sin0 + sin1*a2 + a4*(sin2+sin3*a2+sin4*a4))
		}
	}
}

// xoshiro advances a group of generators and returns their outputs.
func xoshiro(s *[4 * lanes]uint64) (words [lanes]uint64) {
	for k := range lanes {
		s0, s1, s2, s3 := s[k], s[lanes+k], s[2*lanes+k], s[3*lanes+k]
		words[k] = bits.RotateLeft64(s0+s3, 23) + s0
		s2, s3 = s2^s0, s3^s1
		s[k], s[lanes+k], s[2*lanes+k], s[3*lanes+k] = s0^s3, s1^s2, s2^s1<<17, bits.RotateLeft64(s3, 45)
	}
	return words
}
