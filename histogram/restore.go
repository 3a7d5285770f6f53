package histogram

import (
	"errors"
	"fmt"
	"slices"

	"github.com/driftwell-sci/driftwell/internal/kernel"
)

// RestoreCounts returns the histogram that has the given [Counts.Cells], [Counts.Below], [Counts.Above] and [Counts.NaN].
func RestoreCounts(grid Grid, cells []int64, below, above, nan int64) (*Counts, error) {
	c, err := NewCounts(grid)
	switch {
	case err != nil:
		return nil, err
	case len(cells) != grid.Cells:
		return nil, fmt.Errorf("there are %d counts for %d cells", len(cells), grid.Cells)
	case min(slices.Min(cells), below, above, nan) < 0:
		return nil, errors.New("a count is below 0")
	}
	copy(c.Cells(), cells)
	c.slots[kernel.BelowSlot], c.slots[len(c.slots)-2], c.slots[len(c.slots)-1] = below, above, nan
	return c, nil
}
