package chain

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/driftwell-sci/driftwell/internal/kernel"
)

// mostBandEntries is 512 MiB of them.
const mostBandEntries = 1 << 26

// A banded is the factors of shift - scale·L on a chain with several orientations. Its
// unknowns go cell by cell, and those of a ring from both ends in turn, which keeps neighbours close.
type banded struct {
	width  int   // on each side of the diagonal
	places []int // of the states
	// entries has each unknown's column: its flows to the unknowns around it, with one over its pivot in the middle.
	entries, unknowns []float64
}

func (b *banded) column(j int) []float64 { return b.entries[j*(2*b.width+1):][:2*b.width+1] }

// lay writes the flows, and returns what each unknown loses for good.
func (b *banded) lay(c *Chain, shift, scale float64) (excess []float64, err error) {
	states, count := len(c.Left), c.Count()
	cells := states / count
	if b.width = count; c.Ring {
		b.width *= 2
	}
	size := (states + b.width) * (2*b.width + 1)
	if float64(states)*float64(2*b.width+1) > mostBandEntries {
		return nil, fmt.Errorf("%d cells with %d orientations each are too many to solve for", cells, count)
	}
	b.places, b.entries, excess = b.places[:0], zeros(b.entries, size), make([]float64, states+b.width)
	for state := range states {
		place := state % cells
		if c.Ring {
			place = min(2*place, 2*(cells-place)-1)
		}
		b.places = append(b.places, place*count+state/cells)
	}
	kernel.Fill(excess, shift)
	c.EachHop(func(from, to int, rate float64) {
		if j := b.places[from]; to < 0 {
			excess[j] += scale * rate
		} else {
			b.column(j)[b.places[to]-j+b.width] += scale * rate
		}
	})
	return excess, nil
}

func (b *banded) factor(c *Chain, shift, scale float64) error {
	excess, err := b.lay(c, shift, scale)
	if err != nil {
		return err
	}
	w := b.width
	for j := range b.places {
		own := b.column(j)
		onward := own[w+1:]
		own[w] = 1 / (excess[j] + floats.Sum(onward))
		floats.Scale(own[w], onward)
		for k := 1; k <= w; k++ {
			later := b.column(j + k)[w-k:]
			if back := later[0]; back > 1e-200*shift {
				addScaled(later[1:w+1], onward, back)
				excess[j+k] += back * own[w] * excess[j]
			}
		}
	}
	return nil
}

// solve replaces the masses of the states with the solution for them.
func (b *banded) solve(masses []float64) {
	w := b.width
	b.unknowns = zeros(b.unknowns, len(masses)+2*w)
	x := b.unknowns[w:]
	for state, j := range b.places {
		x[j] = masses[state] + floor
	}
	for j := range masses {
		addScaled(x[j+1:j+1+w], b.column(j)[w+1:], x[j])
	}
	for j := range slices.Backward(masses) {
		own := b.column(j)
		x[j] *= own[w]
		addScaled(b.unknowns[j:j+w], own[:w], x[j])
	}
	for state, j := range b.places {
		masses[state] = x[j]
	}
}

// addScaled spares short vectors the call of a kernel.
func addScaled(dst, a []float64, scale float64) {
	if len(dst) >= 16 {
		kernel.Float64.AddScaled(dst, a, scale)
		return
	}
	for i, value := range a[:len(dst)] {
		dst[i] += scale * value
	}
}
