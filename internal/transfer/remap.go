package transfer

import (
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"
)

// reach is the number of cells on each side that shape the density within a cell.
const reach = 4

// A Remap moves masses from one set of cells to another, through the pieces that the edges of both cut.
type Remap struct {
	// Split gives the mass of each piece, to high order. Beside a jump it can be negative.
	Split Banded
	// Owners has the source cell of each piece.
	Owners []int
	// Sources and Targets have the number of pieces below each edge of those cells.
	Sources, Targets []int
}

// newRemap takes edges that do not decrease. Cells without width, which lie beyond a wall, have no pieces.
func newRemap(from, to []float64) (r Remap, err error) {
	first := sort.Search(len(from), func(i int) bool { return from[i] > from[0] }) - 1
	end := sort.SearchFloat64s(from, from[len(from)-1])
	cuts := slices.Compact(slices.Sorted(slices.Values(slices.Concat(from, to))))
	cuts = cuts[sort.SearchFloat64s(cuts, from[first]) : sort.SearchFloat64s(cuts, from[end])+1]
	below := func(edges []float64) (counts []int) {
		for _, edge := range edges {
			counts = append(counts, min(sort.SearchFloat64s(cuts, edge), len(cuts)-1))
		}
		return counts
	}
	r.Sources, r.Targets = below(from), below(to)
	var rows []band
	for cell := first; cell < end; cell++ {
		for _, row := range split(from[first:end+1], cell-first, cuts[r.Sources[cell]+1:r.Sources[cell+1]]) {
			rows, r.Owners = append(rows, band{row.first + first, row.values}), append(r.Owners, cell)
		}
	}
	r.Split, err = newBanded(rows)
	return r, err
}

// split gives the mass of each part of a cell between cuts, as weights of the masses
// around it. It interpolates the cumulative mass, so the parts add up to the cell.
func split(edges []float64, cell int, cuts []float64) []band {
	if len(cuts) == 0 {
		return []band{{cell, []float64{1}}}
	}
	// Near an end the stencil narrows: a wide, lopsided one would swing.
	cells := len(edges) - 1
	half := max(min(reach, cell, cells-1-cell), 2)
	last := min(max(cell+half, 2*half), cells-1)
	first := max(last-2*half, 0)
	nodes, width := edges[first:last+2], last+1-first

	parts := make([]band, len(cuts)+1)
	for k := range parts {
		parts[k] = band{first, make([]float64, width)}
	}
	for k, cut := range cuts {
		// The mass from the cell's lower edge to the cut. Each mass counts at all the nodes above it.
		var above float64
		for j := width - 1; j >= 0; j-- {
			if above += lagrange(nodes, j+1, cut); first+j == cell-1 {
				above--
			}
			parts[k].values[j] = above
		}
	}
	parts[len(cuts)].values[cell-first] = 1
	for k := len(cuts); k > 0; k-- {
		floats.Sub(parts[k].values, parts[k-1].values)
	}
	return parts
}

// lagrange is the polynomial that is 1 at one node and 0 at the others.
func lagrange(nodes []float64, one int, x float64) float64 {
	value := 1.0
	for k, node := range nodes {
		if k != one {
			value *= (x - node) / (nodes[one] - node)
		}
	}
	return value
}
