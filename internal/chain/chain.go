// Package chain is the discrete form of the Fokker-Planck operator, a chain of hops between
// cells, and its exponential. The grid solver and the fits of a law share it.
package chain

import (
	"fmt"
	"math"

	"github.com/driftwell-sci/driftwell/internal/kernel"
	"github.com/driftwell-sci/driftwell/langevin"
)

// A Chain is the rates of hops out of each cell. A hop off an end is absorbed, unless the chain is a ring.
//
// A vector on a chain has its cells' masses between two more entries: the mass absorbed on the left and on the right.
type Chain struct {
	Left, Right []float64
	Ring        bool
}

// Cells is the part of a vector that holds the cells.
func Cells(vector []float64) []float64 { return vector[1 : len(vector)-1] }

// SetRates makes the chain that of fields at the centres of cells. gaps has the
// distances between the centres, and from each outer one to its image in the end.
func (c *Chain) SetRates(drift, diffusion, gaps []float64, ends [2]langevin.WallKind) {
	n := len(drift)
	if len(c.Left) != n {
		c.Left, c.Right = make([]float64, n), make([]float64, n)
	}
	for i, d := range diffusion {
		below, above := gaps[i], gaps[i+1]
		push, perWidth := drift[i]/2, 2/(below+above)
		left, right := d/below-push, d/above+push
		if left < 0 {
			left, right = 0, drift[i]
		} else if right < 0 {
			left, right = -drift[i], 0
		}
		c.Left[i], c.Right[i] = left*perWidth, right*perWidth
	}
	if c.Ring = ends[0] == langevin.Periodic; c.Ring {
		return
	}
	// D·P vanishes at an absorbing wall, half a gap away. A drift that outruns the diffusion carries the mass out itself.
	leak := func(kind langevin.WallKind, cell int, gap, outwards float64) float64 {
		if kind != langevin.Absorbing {
			return 0
		}
		return math.Max(2*diffusion[cell]/gap, outwards*drift[cell]) * 2 / (gaps[cell] + gaps[cell+1])
	}
	c.Left[0], c.Right[n-1] = leak(ends[0], 0, gaps[0], -1), leak(ends[1], n-1, gaps[n], 1)
}

// Leaks returns the rates at which the cells' mass is absorbed at each end.
func (c *Chain) Leaks(masses []float64) (left, right float64) {
	if c.Ring {
		return 0, 0
	}
	last := len(masses) - 1
	return c.Left[0] * masses[0], c.Right[last] * masses[last]
}

// Apply sets the vector dst to scale·L·p. It takes differences of currents, so its rounding loses no mass.
func (c *Chain) Apply(dst, p []float64, scale float64) {
	masses := Cells(p)
	last := len(masses) - 1
	out, in := scale*c.Left[0]*masses[0], scale*c.Right[last]*masses[last]
	entering, leaving := -out, in
	if dst[0], dst[last+2] = out, in; c.Ring {
		entering, leaving, dst[0], dst[last+2] = in-out, in-out, 0, 0
	}
	for i := range last {
		current := scale * (c.Right[i]*masses[i] - c.Left[i+1]*masses[i+1])
		dst[i+1], entering = entering-current, current
	}
	dst[last+1] = entering - leaving
}

// CheckFinite returns an error if a rate has overflowed.
func (c *Chain) CheckFinite(width float64) error {
	if !kernel.Within(c.Left, 0, 1e300) || !kernel.Within(c.Right, 0, 1e300) {
		return fmt.Errorf("the hop rates overflow on cells of width %.3g", width)
	}
	return nil
}
