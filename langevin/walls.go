package langevin

import (
	"fmt"
	"math"

	"github.com/driftwell-sci/driftwell/internal/kernel"
)

// WallKind says what an end of the system does to a particle.
type WallKind int

// The kinds of end.
const (
	Open       WallKind = iota // there is no wall
	Reflecting                 // a step that ends beyond the wall is mirrored in it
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
		case wall.Kind != Open && wall.Kind != Reflecting:
			return fmt.Errorf("unknown kind of wall: %d", wall.Kind)
		case wall.Kind == Open && wall.At != 0:
			return fmt.Errorf("the wall at %v has no Kind", wall.At)
		case math.IsNaN(wall.At) || math.IsInf(wall.At, 0):
			return fmt.Errorf("a wall must be at a finite position, not %v", wall.At)
		}
	}
	if low, high := w.Bounds(); low >= high {
		return fmt.Errorf("the left wall (%v) must be below the right one (%v)", low, high)
	}
	return nil
}

// confine mirrors each x in the walls until it lies between them. One that is not finite stays so.
func (w Walls) confine(x []float64) {
	low, high := w.Bounds()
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
