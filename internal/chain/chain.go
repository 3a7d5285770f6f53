// Package chain is the discrete form of the Fokker-Planck operator, a chain of hops between
// cells, and its exponential. The grid solver and the fits of a law share it.
package chain

import (
	"fmt"
	"math"

	"github.com/driftwell-sci/driftwell/internal/kernel"
	"github.com/driftwell-sci/driftwell/langevin"
)

// A Chain is the rates of hops out of each state. A hop off an end is absorbed, unless the chain is a ring.
// A state is a cell and an orientation; the states of one orientation come together.
//
// A vector on a chain has its states' masses between two more entries: the mass absorbed on the left and on the right.
type Chain struct {
	Left, Right []float64
	Ring        bool
	Compass
}

// Cells is the part of a vector that holds the states.
func Cells(vector []float64) []float64 { return vector[1 : len(vector)-1] }

// SetRates makes the chain that of its compass, and of fields at the centres of cells. gaps has the
// distances between the centres, and from each outer one to its image in the end.
func (c *Chain) SetRates(drift, diffusion, gaps []float64, ends [2]langevin.WallKind) {
	n := len(drift)
	c.Left, c.Right, c.Ring = resized(c.Left, n*c.Count()), resized(c.Right, n*c.Count()), ends[0] == langevin.Periodic
	for k := range c.Count() {
		lefts, rights, propulsion := c.Facing(k, c.Left), c.Facing(k, c.Right), c.Velocity(k)
		for i, d := range diffusion {
			below, above, v := gaps[i], gaps[i+1], drift[i]+propulsion
			left, right, perWidth := d/below-v/2, d/above+v/2, 2/(below+above)
			if left < 0 {
				left, right = 0, v
			} else if right < 0 {
				left, right = -v, 0
			}
			lefts[i], rights[i] = left*perWidth, right*perWidth
		}
		// D·P vanishes at an absorbing wall, half a gap away. A drift that outruns the diffusion carries the mass out itself.
		leak := func(kind langevin.WallKind, cell int, gap, outwards float64) float64 {
			if kind != langevin.Absorbing {
				return 0
			}
			return math.Max(2*diffusion[cell]/gap, outwards*(drift[cell]+propulsion)) * 2 / (gaps[cell] + gaps[cell+1])
		}
		if !c.Ring {
			lefts[0], rights[n-1] = leak(ends[0], 0, gaps[0], -1), leak(ends[1], n-1, gaps[n], 1)
		}
	}
}

// EachHop visits the rate from each state to each of its neighbours. One that is absorbed leads to -1.
func (c *Chain) EachHop(visit func(from, to int, rate float64)) {
	n := len(c.Left) / c.Count()
	for state := range c.Left {
		k, cell := state/n, state%n
		for side, rate := range [2]float64{c.Left[state], c.Right[state]} {
			if to := cell + 2*side - 1; c.Ring || to >= 0 && to < n {
				visit(state, k*n+(to+n)%n, rate)
			} else {
				visit(state, -1, rate)
			}
		}
		if k > 0 {
			visit(state, state-n, c.down[k])
		}
		if k+1 < c.Count() {
			visit(state, state+n, c.up[k])
		}
	}
}

// Ends returns the rates at which mass hops off each end, to be absorbed or to go round the ring.
func (c *Chain) Ends(masses []float64) (left, right float64) {
	n := len(masses) / c.Count()
	for first := 0; first < len(masses); first += n {
		left, right = left+c.Left[first]*masses[first], right+c.Right[first+n-1]*masses[first+n-1]
	}
	return left, right
}

// Leaks returns the rates at which the mass is absorbed at each end.
func (c *Chain) Leaks(masses []float64) (left, right float64) {
	if c.Ring {
		return 0, 0
	}
	return c.Ends(masses)
}

// Apply sets the vector dst to scale·L·p. It takes differences of currents, so its rounding loses no mass.
func (c *Chain) Apply(dst, p []float64, scale float64) {
	left, right := c.Leaks(Cells(p))
	dst[0], dst[len(dst)-1] = scale*left, scale*right
	for k := range c.Count() {
		change, masses, lefts, rights := c.Facing(k, Cells(dst)), c.Facing(k, Cells(p)), c.Facing(k, c.Left), c.Facing(k, c.Right)
		last := len(masses) - 1
		entering, leaving := -scale*lefts[0]*masses[0], scale*rights[last]*masses[last]
		if c.Ring {
			entering += leaving
			leaving = entering
		}
		for i := range last {
			current := scale * (rights[i]*masses[i] - lefts[i+1]*masses[i+1])
			change[i], entering = entering-current, current
		}
		if change[last] = entering - leaving; k > 0 {
			before := c.Facing(k-1, Cells(dst))
			for i, mass := range c.Facing(k-1, Cells(p)) {
				turning := scale * (c.up[k-1]*mass - c.down[k]*masses[i])
				before[i], change[i] = before[i]-turning, change[i]+turning
			}
		}
	}
}

// CheckFinite returns an error if a rate has overflowed.
func (c *Chain) CheckFinite(width float64) error {
	if !kernel.Within(c.Left, 0, 1e300) || !kernel.Within(c.Right, 0, 1e300) || !kernel.Within(c.up, 0, 1e300) {
		return fmt.Errorf("the hop rates overflow on cells of width %.3g", width)
	}
	return nil
}
