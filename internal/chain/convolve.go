package chain

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/driftwell-sci/driftwell/internal/kernel"
)

// A convolver takes the exponential of a chain whose rates are the same everywhere, as if it had no ends.
// The hops to the right and to the left are then two Poisson numbers, and one convolution with their difference does for all of them.
type convolver struct {
	rightward, leftward, taps []float64
	toeplitz, padded, moved   []float64
}

// isUniform reports whether all but the outermost cells have the same rates, to rounding.
func (c *Chain) isUniform() bool {
	n := len(c.Left)
	level := func(rates []float64) bool {
		return kernel.Within(rates[1:n-1], rates[1]*(1-1e-12), rates[1]*(1+1e-12))
	}
	return c.Count() == 1 && n > 2 && level(c.Left) && level(c.Right)
}

// setTaps returns the first of the displacements that the taps stand for, which fall from there one by one.
func (v *convolver) setTaps(right, left, least float64) (furthest int) {
	v.rightward, v.leftward = Poisson(v.rightward, right, least), Poisson(v.leftward, left, least)
	furthest = len(v.rightward) - 1
	v.taps = zeros(v.taps, furthest+len(v.leftward))
	for hops, weight := range v.rightward {
		if weight > least/1000 {
			kernel.Float64.AddScaled(v.taps[furthest-hops:][:len(v.leftward)], v.leftward, weight)
		}
	}
	first, end := slices.IndexFunc(v.taps, func(tap float64) bool { return tap > least }), len(v.taps)
	for v.taps[end-1] <= least {
		end--
	}
	v.taps = slices.Delete(v.taps[:end], 0, first)
	floats.Scale(1/floats.Sum(v.taps), v.taps)
	return furthest - first
}

// convolve returns the vector p after a time t, with what passed an end in the outermost cell. The result is valid until the next call.
func (v *convolver) convolve(c *Chain, p []float64, t, least float64) []float64 {
	masses, furthest := Cells(p), v.setTaps(c.Right[1]*t, c.Left[1]*t, least)
	n, above, below := len(masses), max(furthest, 0), max(len(v.taps)-1-furthest, 0)

	// As a product of matrices, each line of the masses that is loaded serves several lines of the result.
	const rows, line = 6, 8
	depth, panels := len(v.taps)+(rows-1)*line, (below+n+above)/(rows*line)+1
	v.toeplitz, v.padded = zeros(v.toeplitz, rows*depth), zeros(v.padded, (panels+1)*rows*line+depth)
	for row := range rows {
		copy(v.toeplitz[row*(depth+line):], v.taps)
	}
	copy(v.padded[below+furthest:], masses)
	v.moved = zeros(v.moved, panels*rows*line+2)
	sums := kernel.Panels[float64]{Data: v.moved[1:], Row: line, Panel: rows * line}
	kernel.Float64.Product(sums, sums, kernel.Strided[float64]{Data: v.toeplitz, Row: depth, Column: 1},
		kernel.Panels[float64]{Data: v.padded, Row: 1, Panel: rows * line}, rows, panels, depth)

	next := v.moved[below:][:n+2]
	next[1] += floats.Sum(v.moved[:below+1])
	next[n] += floats.Sum(v.moved[below+n+1:])
	next[0], next[n+1] = p[0], p[n+1]
	return next
}

// zeros returns n of them, in the given memory if they fit.
func zeros(memory []float64, n int) []float64 {
	memory = resized(memory, n)
	clear(memory)
	return memory
}
