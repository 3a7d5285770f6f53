package chain

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/driftwell-sci/driftwell/internal/kernel"
	"github.com/driftwell-sci/driftwell/langevin"
)

// A Compass is the orientations that a particle can have, in order of their x components.
// The zero Compass is that of a passive particle, which has one.
type Compass struct {
	Cosines, Shares []float64 // Shares is the uniform distribution
	up, down        []float64 // the rates of turning to the next orientation, and to the one before
	speed           float64
}

// NewCompass gives a Brownian particle the given even number of orientations, equally spaced in angle.
//
// Their shares are those of a quadrature (Chebyshev's, or Fejér's on a sphere), and the rates are the only ones
// between neighbours under which c decays exactly as it should (Morel, Nucl. Sci. Eng. 89, 131, 1985). So
// the mean squared displacement is exact at all times, and the rest is of second order.
func NewCompass(a langevin.Activity, count int) Compass {
	switch {
	case !a.Propels():
		return Compass{}
	case a.Kind == langevin.RunAndTumble:
		return Compass{Cosines: []float64{-1, 1}, Shares: []float64{0.5, 0.5}, up: []float64{a.Rate, 0}, down: []float64{0, a.Rate}, speed: a.Speed}
	}
	c := Compass{up: make([]float64, count), down: make([]float64, count), speed: a.Speed}
	for k := range count {
		angle, share := math.Pi*(float64(k)+0.5)/float64(count), 1.0
		for j := 1.0; a.Kind == langevin.Brownian3D && 2*j < float64(count); j++ {
			share -= 2 * math.Cos(2*j*angle) / (4*j*j - 1)
		}
		c.Cosines, c.Shares = append(c.Cosines, -math.Cos(angle)), append(c.Shares, share/float64(count))
	}
	var moment float64
	for k := range count - 1 {
		moment -= c.Shares[k] * c.Cosines[k]
		flow := a.Decay() * moment / (c.Cosines[k+1] - c.Cosines[k])
		c.up[k], c.down[k+1] = flow/c.Shares[k], flow/c.Shares[k+1]
	}
	return c
}

// Count is the number of orientations.
func (c *Compass) Count() int { return max(len(c.Cosines), 1) }

// Velocity is the propulsion along x in one orientation.
func (c *Compass) Velocity(k int) float64 {
	if c.Cosines == nil {
		return 0
	}
	return c.speed * c.Cosines[k]
}

// Share is that of one orientation among all, if they are uniform.
func (c *Compass) Share(k int) float64 {
	if c.Shares == nil {
		return 1
	}
	return c.Shares[k]
}

// Facing is the part of some values, one for each state, that belongs to one orientation.
func (c *Compass) Facing(k int, states []float64) []float64 {
	n := len(states) / c.Count()
	return states[k*n : (k+1)*n]
}

// Spread deals the masses of cells uniformly to the orientations.
func (c *Compass) Spread(states, masses []float64) {
	for k := range c.Count() {
		floats.ScaleTo(c.Facing(k, states), c.Share(k), masses)
	}
}

// Marginal sums the masses of states over the orientations, in the memory of spare if it needs any.
func (c *Compass) Marginal(spare, states []float64) []float64 {
	if c.Count() == 1 {
		return states
	}
	spare = append(spare[:0], c.Facing(0, states)...)
	for k := 1; k < c.Count(); k++ {
		kernel.Add(spare, spare, c.Facing(k, states))
	}
	return spare
}
