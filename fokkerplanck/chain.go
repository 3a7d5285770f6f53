package fokkerplanck

import (
	"math"

	"github.com/driftwell-sci/driftwell/langevin"
)

// A chain is the rates of hops out of each cell. A hop off an end is absorbed, unless the chain is a ring.
//
// A vector on a chain has its cells' masses between two more entries: the mass absorbed on the left and on the right.
type chain struct {
	left, right []float64
	ring        bool
}

func cellsOf(vector []float64) []float64 { return vector[1 : len(vector)-1] }

// setRates makes the chain that of fields at the centres of cells. gaps has the
// distances between the centres, and from each outer one to its image in the end.
func (c *chain) setRates(drift, diffusion, gaps []float64, ends [2]langevin.WallKind) {
	n := len(drift)
	if len(c.left) != n {
		c.left, c.right = make([]float64, n), make([]float64, n)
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
		c.left[i], c.right[i] = left*perWidth, right*perWidth
	}
	if c.ring = ends[0] == langevin.Periodic; c.ring {
		return
	}
	// D·P vanishes at an absorbing wall, half a gap away. A drift that outruns the diffusion carries the mass out itself.
	leak := func(kind langevin.WallKind, cell int, gap, outwards float64) float64 {
		if kind != langevin.Absorbing {
			return 0
		}
		return math.Max(2*diffusion[cell]/gap, outwards*drift[cell]) * 2 / (gaps[cell] + gaps[cell+1])
	}
	c.left[0], c.right[n-1] = leak(ends[0], 0, gaps[0], -1), leak(ends[1], n-1, gaps[n], 1)
}

// leaks returns the rates at which the cells' mass is absorbed at each end.
func (c *chain) leaks(masses []float64) (left, right float64) {
	if c.ring {
		return 0, 0
	}
	last := len(masses) - 1
	return c.left[0] * masses[0], c.right[last] * masses[last]
}

// apply sets the vector dst to scale·L·p. It takes differences of currents, so its rounding loses no mass.
func (c *chain) apply(dst, p []float64, scale float64) {
	masses := cellsOf(p)
	last := len(masses) - 1
	out, in := scale*c.left[0]*masses[0], scale*c.right[last]*masses[last]
	entering, leaving := -out, in
	if dst[0], dst[last+2] = out, in; c.ring {
		entering, leaving, dst[0], dst[last+2] = in-out, in-out, 0, 0
	}
	for i := range last {
		current := scale * (c.right[i]*masses[i] - c.left[i+1]*masses[i+1])
		dst[i+1], entering = entering-current, current
	}
	dst[last+1] = entering - leaving
}
