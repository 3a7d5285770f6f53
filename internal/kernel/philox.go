package kernel

import "math/bits"

// Key is the key of a seed and stream, for [Seed] and [Philox].
func Key(seed, stream uint64) uint64 { return splitMix(splitMix(seed) + stream) }

// Philox is the block of Philox4x32-10 for a counter and a key (Salmon, Moraes,
// Dror and Shaw, SC 2011). It serves draws that only some particles make, since it has no state to disturb.
func Philox(c0, c1, c2, c3 uint32, key uint64) (r0, r1, r2, r3 uint32) {
	k0, k1 := uint32(key), uint32(key>>32)
	for range 10 {
		high0, low0 := bits.Mul32(0xd2511f53, c0)
		high2, low2 := bits.Mul32(0xcd9e8d57, c2)
		c0, c1, c2, c3 = high2^c1^k0, low2, high0^c3^k1, low0
		k0, k1 = k0+0x9e3779b9, k1+0xbb67ae85
	}
	return c0, c1, c2, c3
}
