package transfer

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

const (
	blockColumns = 16
	// negligible is the share of a cell's mass that the band may leave out.
	negligible = 1e-11
	// mostPeclet is short of 2, where the operator stops being of second order.
	mostPeclet = 1.8
)

// A block is neighbouring columns of the matrix, which share operators on the cells that their mass reaches.
type block struct {
	*lattice
	first, end int
	margins    [2]int // the cells that it reaches on each side
}

// blocks also estimates the number of cell updates that they take.
func (l *lattice) blocks() (blocks []block, work float64) {
	const mostHops = 20_000 // beyond which the exponential is implicit, and hardly costs more
	for first := 0; first < l.cells(); first += blockColumns {
		b := block{lattice: l, first: first, end: min(first+blockColumns, l.cells())}
		b.margins = [2]int{l.margin(b.first, -1), l.margin(b.end-1, 1)}
		spread := l.spread(slices.Max(l.diffusion[b.first:b.end]))
		low, high := b.span()
		for _, parts := range b.levels() {
			work += blockColumns * float64(high-low) * float64(parts) * min(math.Pow(spread*float64(parts), 2), mostHops)
		}
		blocks = append(blocks, b)
	}
	return blocks, work
}

// margin guesses how many cells the mass of one crosses in a direction: by its drift, and then by eight of its spreads.
func (l *lattice) margin(from, direction int) int {
	crossed, time, spreads := 0, l.Interval, 8.0
	for i := from; spreads > 0 && crossed < l.cells() && (l.ring() || i >= 0 && i < l.cells()); i += direction {
		cell := wrap(i, l.cells())
		if speed := float64(direction) * l.drift[cell]; speed*time > 1 {
			time -= 1 / speed
		} else {
			spreads -= 1 / l.spread(l.diffusion[cell])
		}
		crossed++
	}
	return crossed + 2*reach
}

// span is the cells that the block reaches. On a ring they may run past its ends.
func (b block) span() (low, high int) {
	low, high, n := b.first-b.margins[0], b.end+b.margins[1], b.cells()
	if !b.ring() {
		return max(low, 0), min(high, n)
	}
	if high-low >= n {
		low = (b.first+b.end)/2 - n/2
		high = low + n
	}
	return low, high
}

// levels lists the numbers of parts to cut each cell into, whose results are extrapolated.
func (b block) levels() []int {
	if !slices.Contains(b.rough[b.first:b.end], false) {
		return []int{1}
	}
	low, high := b.span()
	var peclet float64
	for i := low; i < high; i++ {
		if cell := wrap(i, b.cells()); !b.rough[cell] {
			peclet = max(peclet, b.peclet(cell))
		}
	}
	fewest := 1 + int(min(peclet/mostPeclet, maxCells))
	more := (fewest + 1) / 2
	return []int{fewest, fewest + more, fewest + 2*more}
}

// richardson is the weight of one level in the extrapolation of errors in even powers of the parts' width.
func richardson(levels []int, level int) float64 {
	squares := make([]float64, len(levels))
	for k, parts := range levels {
		squares[k] = math.Pow(float64(parts), -2)
	}
	return lagrange(squares, level, 0)
}

// fill computes the block's columns, and widens its margins until no mass gets to their ends.
func (b block) fill(ctx context.Context, all []band) error {
	low, high := b.span()
	columns, levels := make([][]float64, b.end-b.first), b.levels()
	for j := range columns {
		columns[j] = make([]float64, high-low)
	}
	for level, parts := range levels {
		moved, envelope, err := b.move(ctx, parts)
		if err != nil {
			return err
		}
		left := (low > 0 || b.ring()) && floats.Sum(envelope[:parts]) > negligible
		right := (high < b.cells() || b.ring()) && floats.Sum(envelope[len(envelope)-parts:]) > negligible
		if (left || right) && high-low < b.cells() {
			for side, touched := range [2]bool{left, right} {
				if touched {
					b.margins[side] += b.margins[side] / 2
				}
			}
			return b.fill(ctx, all)
		}
		weight := richardson(levels, level)
		for j, masses := range moved {
			for i, mass := range masses {
				columns[j][i/parts] += weight * (mass - envelope[i])
			}
		}
	}
	for j, column := range columns {
		all[b.first+j] = band{low, column}.trimmed()
	}
	return nil
}

// move takes the shape that belongs to each column's cell one interval on. A shape has negative
// lobes, which the exponential does not take, so each rides on an envelope that is also moved alone.
func (b block) move(ctx context.Context, parts int) (shapes [][]float64, envelope []float64, err error) {
	low, high := b.span()
	operator, err := b.operator(low, high, parts)
	if err != nil {
		return nil, nil, err
	}
	shapes, envelope = make([][]float64, b.end-b.first), make([]float64, (high-low)*parts)
	for j := range shapes {
		shapes[j] = make([]float64, len(envelope))
	}
	for cell := max(b.first-reach, 0); cell < min(b.end+reach, b.cells()); cell++ {
		for k, part := range b.parts(cell, parts) {
			at := (cell-low)*parts + k
			for j := max(part.first, b.first); j < min(part.end(), b.end); j++ {
				shapes[j-b.first][at] = part.values[j-part.first]
				envelope[at] = max(envelope[at], math.Abs(part.values[j-part.first]))
			}
		}
	}
	for _, shape := range shapes {
		floats.Add(shape, envelope)
		if err := operator.Exp(ctx, shape, shape, b.Interval); err != nil {
			return nil, nil, err
		}
	}
	return shapes, envelope, operator.Exp(ctx, envelope, envelope, b.Interval)
}
