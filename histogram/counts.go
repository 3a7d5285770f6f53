package histogram

import (
	"context"
	"slices"

	"github.com/driftwell-sci/driftwell/internal/kernel"
	"github.com/driftwell-sci/driftwell/internal/team"
)

// Counts is a histogram of positions. Those below the grid, above it and NaN
// are counted apart. It is not safe for concurrent use; see [Counts.Merge].
type Counts struct {
	grid  Grid
	slots []int64 // in the kernel's order; the unsure slot is zero between calls
}

// NewCounts returns an empty histogram.
func NewCounts(grid Grid) (*Counts, error) {
	if err := grid.Validate(); err != nil {
		return nil, err
	}
	return &Counts{grid: grid, slots: make([]int64, kernel.FirstCellSlot+grid.Cells+2)}, nil
}

// Add counts the positions x, each in the cell that [Grid.Cell] gives.
func (c *Counts) Add(x []float64) {
	g, slots := c.grid, c.slots
	// Bounds, in cells, the rounding of an edge and of a position's place.
	margin := 0x1p-50 * (float64(g.Cells) + 2 + max(-g.Min, g.Max)/g.Width())
	buffer := slotBuffers.Get()
	defer slotBuffers.Put(buffer)
	for part := range slices.Chunk(x, len(buffer)) {
		found := buffer[:len(part)]
		kernel.Slots(found, part, g.Min, 1/g.Width(), g.Cells, margin)
		if x = x[len(part):]; len(x) >= 3*len(part) { // memory works while the tally does
			kernel.Float64.Prefetch(x[2*len(part):][:len(part)])
		}
		tally(slots, found)
		for i := 0; slots[kernel.UnsureSlot] > 0; i++ {
			if found[i] == kernel.UnsureSlot {
				slots[kernel.UnsureSlot]--
				c.addExactly(part[i])
			}
		}
	}
}

// tally stands apart so that its loop keeps everything in registers.
//
//go:noinline
func tally(slots []int64, found []int32) {
	for ; len(found) >= 4; found = found[4:] {
		slots[uint32(found[0])]++
		slots[uint32(found[1])]++
		slots[uint32(found[2])]++
		slots[uint32(found[3])]++
	}
	for _, slot := range found {
		slots[slot]++
	}
}

var slotBuffers team.Scratch[[128]int32]

func (c *Counts) addExactly(x float64) {
	switch cell, inside := c.grid.Cell(x); {
	case inside:
		c.slots[kernel.FirstCellSlot+cell]++
	case x < c.grid.Min:
		c.slots[kernel.BelowSlot]++
	default:
		c.slots[len(c.slots)-2]++
	}
}

// Merge adds the counts of other, which must have the same grid.
func (c *Counts) Merge(other *Counts) {
	checkSameGrid(c.grid, other.grid)
	for i, n := range other.slots {
		c.slots[i] += n
	}
}

// Grid is the grid that the positions are binned on.
func (c *Counts) Grid() Grid { return c.grid }

// Cells is the count in each cell. The slice belongs to c.
func (c *Counts) Cells() []int64 { return c.slots[kernel.FirstCellSlot:][:c.grid.Cells:c.grid.Cells] }

// Below is the number of positions below the grid.
func (c *Counts) Below() int64 { return c.slots[kernel.BelowSlot] }

// Above is the number of positions above the grid.
func (c *Counts) Above() int64 { return c.slots[len(c.slots)-2] }

// NaN is the number of positions that were NaN.
func (c *Counts) NaN() int64 { return c.slots[len(c.slots)-1] }

// Total is the number of all positions, on the grid or not.
func (c *Counts) Total() (total int64) {
	for _, n := range c.slots {
		total += n
	}
	return total
}

// Density returns count / (Total · cell width) for each cell, labelled with the time t.
func (c *Counts) Density(t float64) Density {
	d, all := NewDensity(c.grid, t), float64(max(c.Total(), 1))*c.grid.Width()
	for i, n := range c.Cells() {
		d.Values[i] = float64(n) / all
	}
	return d
}

// Bin returns a histogram of each frame of positions, using the given number
// of workers, or every core if that is 0.
func Bin(ctx context.Context, grid Grid, frames [][]float64, workers int) ([]*Counts, error) {
	counts := make([]*Counts, len(frames))
	err := team.Try(ctx, workers, len(frames), func(_, i int) (err error) {
		if counts[i], err = NewCounts(grid); err == nil {
			counts[i].Add(frames[i])
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return counts, nil
}
