package langevin

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/driftwell-sci/driftwell/internal/kernel"
)

// WallKind says what an end of the system does to a particle.
type WallKind int

// The kinds of end.
const (
	Open       WallKind = iota // there is no wall
	Reflecting                 // it turns the particle back
	Absorbing                  // it takes the particle out at first touch
	Periodic                   // it hands the particle to the other end, which must be periodic too
)

// A Wall is one end of the system. The zero Wall is an open end.
type Wall struct {
	Kind WallKind
	At   float64
}

// Walls are the two ends of the system.
type Walls struct{ Left, Right Wall }

// Box returns reflecting walls at left and right.
func Box(left, right float64) Walls {
	return Walls{Left: Wall{Reflecting, left}, Right: Wall{Reflecting, right}}
}

// Interval returns absorbing walls at left and right.
func Interval(left, right float64) Walls {
	return Walls{Left: Wall{Absorbing, left}, Right: Wall{Absorbing, right}}
}

// Ring returns periodic walls, between which positions lie in [left, right).
func Ring(left, right float64) Walls {
	return Walls{Left: Wall{Periodic, left}, Right: Wall{Periodic, right}}
}

// Has reports whether either end is of the given kind.
func (w Walls) Has(kind WallKind) bool { return w.Left.Kind == kind || w.Right.Kind == kind }

// Wrap brings a position round into the range between periodic walls. With other walls it returns x.
func (w Walls) Wrap(x float64) float64 {
	if w.Left.Kind != Periodic || x >= w.Left.At && x < w.Right.At {
		return x
	}
	period := w.Right.At - w.Left.At
	return min(w.Left.At+math.Mod(math.Mod(x-w.Left.At, period)+period, period), math.Nextafter(w.Right.At, w.Left.At))
}

// only opens the ends that are not of the given kinds.
func (w Walls) only(kinds ...WallKind) Walls {
	for _, wall := range []*Wall{&w.Left, &w.Right} {
		if !slices.Contains(kinds, wall.Kind) {
			*wall = Wall{}
		}
	}
	return w
}

// Bounds returns the positions of the walls, with an open end at infinity.
func (w Walls) Bounds() (low, high float64) {
	low, high = math.Inf(-1), math.Inf(1)
	if w.Left.Kind != Open {
		low = w.Left.At
	}
	if w.Right.Kind != Open {
		high = w.Right.At
	}
	return low, high
}

// Validate returns an error unless the walls are of known kinds, finite and in order.
func (w Walls) Validate() error {
	for _, wall := range []Wall{w.Left, w.Right} {
		switch {
		case wall.Kind < Open || wall.Kind > Periodic:
			return fmt.Errorf("unknown kind of wall: %d", wall.Kind)
		case wall.Kind == Open && wall.At != 0:
			return fmt.Errorf("the wall at %v has no Kind", wall.At)
		case math.IsNaN(wall.At) || math.IsInf(wall.At, 0):
			return fmt.Errorf("a wall must be at a finite position, not %v", wall.At)
		}
	}
	if w.Has(Periodic) && w.Left.Kind != w.Right.Kind {
		return errors.New("if one wall is periodic, the other must be too")
	}
	if low, high := w.Bounds(); low >= high {
		return fmt.Errorf("the left wall (%v) must be below the right one (%v)", low, high)
	}
	return nil
}

// confine mirrors or wraps each x until it lies between the walls. One that is not finite stays so.
func (w Walls) confine(x []float64) {
	low, high := w.Bounds()
	if w.Has(Periodic) {
		w.wrapAll(x)
		return
	}
	if kernel.Within(x, low, high) {
		return
	}
	if kernel.Mirror(x, low, high); kernel.Within(x, low, high) {
		return
	}
	for i, position := range x {
		if position < low { // it crossed the whole box: the images repeat with twice its width
			x[i] = min(low+math.Abs(math.Remainder(position-low, 2*(high-low))), high)
		}
	}
}

func (w Walls) wrapAll(x []float64) {
	low, high := w.Bounds()
	if kernel.Wrap(x, low, high); !kernel.Within(x, low, math.Nextafter(high, low)) {
		kernel.Each(w.Wrap)(x, x)
	}
}

// clamp moves each x that is beyond a wall onto it, or around the ring. It overwrites spare.
func (w Walls) clamp(x, spare []float64) {
	low, high := w.Bounds()
	switch {
	case w == Walls{} || kernel.Within(x, low, high):
	case w.Has(Periodic):
		w.wrapAll(x)
	default:
		kernel.Fill(spare, low)
		kernel.Max(x, x, spare)
		kernel.Fill(spare, high)
		kernel.Min(x, x, spare)
	}
}
