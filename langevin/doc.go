// Package langevin describes a one-dimensional diffusion and simulates ensembles of it.
//
// A particle obeys
//
//	dx = v(x, t) dt + √(2 D(x, t)) dW,
//
// read in some [Convention], and integrated by some [Scheme]. With an [Activity] it
// also propels itself,
//
//	dx = (v(x, t) + Speed·c) dt + √(2 D(x, t)) dW,
//
// where c is the x component of its orientation. That of a run-and-tumble particle is ±1
// and reverses at random; that of an active Brownian particle diffuses on a circle or a sphere.
//
// A [System] states the problem, with its [Start] and [Walls], and the other packages take the same value.
// Its fields are constants, polynomials, tables, Go functions or, with the
// subpackage formula, text. These ways to run it give the same paths:
//
//   - [Frames] streams positions, in memory that does not grow with the number of frames.
//   - [Histograms] bins them as they are made, in memory that does not grow with the number of particles.
//   - [Record] fills a buffer of the caller's.
//   - [RecordTracks] keeps them particle by particle, as a microscope would, for learning from.
//   - [Exits] gives the time and the wall at which each particle is absorbed.
//
// # Reproducibility
//
// A particle's path depends on the system, the time step, [Settings.Seed],
// [Settings.Stream] and the particle's index. It does not depend on the number
// of workers or particles, or on how often frames are saved. Processors with
// AVX2 and with AVX-512 give the same bits; others draw the same random
// integers and agree to rounding (see [Kernel]).
//
// Particles 2k and 2k+1 share the k-th of a family of xoshiro256++ generators.
// In each step it yields one 64-bit word, which the Box-Muller transform turns
// into two independent normal numbers in float32; they reach 6.66 standard
// deviations. An active Brownian particle draws for its rotation first, in the same way.
// Draws that only some particles make, as at a wall or in a tumble, come from
// Philox4x32-10, keyed by particle, step and purpose. Positions and times are float64.
package langevin
