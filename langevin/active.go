package langevin

import (
	"fmt"
	"math"
)

// Activity is self-propulsion. It adds Speed·c to the drift, where c is the x component of a unit
// vector that turns at random, whatever the position. Orientations start uniform. The zero Activity is none.
type Activity struct {
	Kind  ActiveKind
	Speed float64
	// Rate is the number of reversals in unit time, or the rotational diffusion coefficient.
	Rate float64
}

// An ActiveKind says how an orientation turns.
type ActiveKind int

// The kinds of particle.
const (
	Passive      ActiveKind = iota
	RunAndTumble            // c = ±1; it decorrelates as exp(-2·Rate·t)
	Brownian2D              // c = cos θ on a circle; exp(-Rate·t)
	Brownian3D              // c = cos θ on a sphere; exp(-2·Rate·t)
)

// Validate returns an error that names the first thing wrong with the activity.
func (a Activity) Validate() error {
	switch {
	case a.Kind < Passive || a.Kind > Brownian3D:
		return fmt.Errorf("unknown Kind of activity: %d", a.Kind)
	case !(a.Speed >= 0) || math.IsInf(a.Speed, 0):
		return fmt.Errorf("the active Speed must be finite and at least 0, not %v", a.Speed)
	case !(a.Rate >= 0) || math.IsInf(a.Rate, 0):
		return fmt.Errorf("the active Rate must be finite and at least 0, not %v", a.Rate)
	case a.Kind == Passive && a != Activity{}:
		return fmt.Errorf("the active Speed (%v) and Rate (%v) need a Kind", a.Speed, a.Rate)
	}
	return nil
}

// Propels reports whether the activity moves particles at all.
func (a Activity) Propels() bool { return a.Speed > 0 }

// MeanSquare is that of the propulsion along x, Speed·c.
func (a Activity) MeanSquare() float64 { return a.Speed * a.Speed / float64(max(a.Kind, 1)) }

// Decay is the rate at which the propulsion forgets its direction: one over the persistence time.
func (a Activity) Decay() float64 {
	if a.Kind == Brownian2D {
		return a.Rate
	}
	return 2 * a.Rate
}

// Diffusion is what the propulsion adds to D over times far longer than the persistence time.
func (a Activity) Diffusion() float64 {
	if !a.Propels() {
		return 0
	}
	return a.MeanSquare() / a.Decay()
}
