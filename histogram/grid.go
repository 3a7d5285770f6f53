package histogram

import (
	"fmt"
	"math"
)

// MaxCells is the size of the largest grid.
const MaxCells = 10_000_000

// A Grid divides [Min, Max] into equal cells. A cell includes its lower edge,
// and the last one also includes Max.
type Grid struct {
	Min, Max float64
	Cells    int
}

// Validate returns an error unless the grid has from 1 to [MaxCells] cells
// whose edges float64 can tell apart.
func (g Grid) Validate() error {
	switch {
	case g.Cells < 1 || g.Cells > MaxCells:
		return fmt.Errorf("a grid has from 1 to %d cells, not %d", MaxCells, g.Cells)
	case !(g.Min < g.Max) || math.IsInf((g.Max-g.Min)*float64(g.Cells), 0):
		return fmt.Errorf("a grid needs a finite range from low to high, not [%v, %v]", g.Min, g.Max)
	case g.Width() < max(0x1p-46*max(-g.Min, g.Max), 0x1p-1000):
		return fmt.Errorf("float64 cannot resolve %d cells in [%v, %v]", g.Cells, g.Min, g.Max)
	}
	return nil
}

// String describes the grid.
func (g Grid) String() string { return fmt.Sprintf("%d cells on [%v, %v]", g.Cells, g.Min, g.Max) }

// Width is the width of one cell.
func (g Grid) Width() float64 { return (g.Max - g.Min) / float64(g.Cells) }

// Edge is the lower edge of cell i. Edge(g.Cells) is Max.
func (g Grid) Edge(i int) float64 {
	if i == g.Cells {
		return g.Max
	}
	return g.at(float64(i))
}

// Centre is the middle of cell i.
func (g Grid) Centre(i int) float64 { return g.at(float64(i) + 0.5) }

// at divides last, so that edge 3 of ten cells on [0, 1] is the number 0.3.
func (g Grid) at(cells float64) float64 { return g.Min + (g.Max-g.Min)*cells/float64(g.Cells) }

// Edges lists the Cells+1 edges.
func (g Grid) Edges() []float64 { return tabulate(g.Cells+1, g.Edge) }

// Centres lists the middles of the cells.
func (g Grid) Centres() []float64 { return tabulate(g.Cells, g.Centre) }

func tabulate(n int, f func(int) float64) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = f(i)
	}
	return values
}

// Cell returns the cell that holds x, exactly as [Grid.Edge] bounds it, or
// false if x is NaN or outside the grid.
func (g Grid) Cell(x float64) (int, bool) {
	if !(x >= g.Min && x <= g.Max) {
		return 0, false
	}
	i := min(int((x-g.Min)/g.Width()), g.Cells-1)
	for x < g.Edge(i) {
		i--
	}
	for i < g.Cells-1 && x >= g.Edge(i+1) {
		i++
	}
	return i, true
}
