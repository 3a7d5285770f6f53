package trackio

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/driftwell-sci/driftwell/langevin"
)

// ErrUnresolved is the error of a position that rounding to float32 would move
// by over a hundredth of the particles' largest typical move between frames.
var ErrUnresolved = errors.New("float32 cannot resolve the positions")

// A rounding is what float32 does to one frame.
type rounding struct {
	Step        int64
	Squares     float64 // the sum of the squared moves since the last frame
	Miss, Worst float64 // the largest change of a position, and that position
}

func (r *rounding) merge(other rounding) {
	if r.Step, r.Squares = other.Step, r.Squares+other.Squares; other.Miss > r.Miss {
		r.Miss, r.Worst = other.Miss, other.Worst
	}
}

// A resolution is the most that rounding may move a position, given the frames so far.
type resolution float64

func (allowed *resolution) check(r rounding, particles int, slack float64) error {
	*allowed = max(*allowed, resolution(slack*math.Sqrt(r.Squares/float64(particles))/100))
	if r.Miss > float64(*allowed) && *allowed > 0 || math.IsInf(r.Miss, 0) {
		return fmt.Errorf("%w: at step %d, x = %v would move by %.3g, where %.3g is allowed", ErrUnresolved, r.Step, r.Worst, r.Miss, *allowed)
	}
	return nil
}

// A rounder rounds frames to float32.
type rounder struct {
	allowed           resolution
	previous, rounded []float64
	record            io.Writer // takes each rounding of a shard, for the merge to judge
}

func (r *rounder) round(frame langevin.Frame) error {
	if r.previous == nil {
		r.previous, r.rounded = slices.Clone(frame.X), make([]float64, len(frame.X))
	}
	var squares, miss, worst float64
	for i, x := range frame.X {
		if move := x - r.previous[i]; !math.IsNaN(move) {
			squares += move * move
		}
		r.previous[i], r.rounded[i] = x, float64(float32(x))
		if m := math.Abs(r.rounded[i] - x); m > miss {
			miss, worst = m, x
		}
	}
	found, slack := rounding{int64(frame.Step), squares, miss, worst}, 1.0
	if r.record != nil {
		// A few particles may move little by chance, so a shard stops only where the ensemble is sure to.
		slack += 100 / math.Sqrt(float64(len(frame.X)))
		if err := binary.Write(r.record, binary.LittleEndian, found); err != nil {
			return err
		}
	}
	return r.allowed.check(found, len(frame.X), slack)
}
