package langevin

import (
	"fmt"
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/interp"

	"github.com/driftwell-sci/driftwell/internal/kernel"
)

// A Table is a field through given points. Between them it is the monotone
// cubic of Fritsch and Butland (SIAM J. Sci. Stat. Comput. 5, 300, 1984), which
// has a continuous slope and never overshoots, so a positive table stays
// positive. Beyond its ends it keeps the first and the last value.
type Table struct {
	x      []float64
	pieces [][4]float64 // the polynomial in the distance from each x
	// firstPiece narrows the search: it has the piece at the start of each of many equal stretches.
	firstPiece   []int
	below, above float64
}

// NewTable returns the table of at least two finite values at increasing x. It keeps neither slice.
func NewTable(x, values []float64) (*Table, error) {
	n := len(x)
	if n < 2 || len(values) != n {
		return nil, fmt.Errorf("a table needs at least 2 positions and a value for each, not %d and %d", n, len(values))
	}
	for i := range x {
		if !kernel.Finite([]float64{x[i], values[i], x[i] - x[0]}) {
			return nil, fmt.Errorf("row %d of the table is not finite: %v at x = %v", i+1, values[i], x[i])
		}
		if i > 0 && x[i] <= x[i-1] {
			return nil, fmt.Errorf("a table's positions must increase, but %v follows %v", x[i], x[i-1])
		}
	}
	var curve interp.FritschButland
	if err := curve.Fit(x, values); err != nil {
		return nil, err
	}
	table := &Table{x: slices.Clone(x), below: values[0], above: values[n-1]}
	for i := range n - 1 {
		h, from, to := x[i+1]-x[i], curve.PredictDerivative(x[i]), curve.PredictDerivative(x[i+1])
		mean := (values[i+1] - values[i]) / h
		table.pieces = append(table.pieces, [4]float64{values[i], from, (3*mean - 2*from - to) / h, (from + to - 2*mean) / h / h})
	}
	table.pieces = append(table.pieces, [4]float64{values[n-1], curve.PredictDerivative(x[n-1])})
	for stretch := range 4*n + 2 {
		table.firstPiece = append(table.firstPiece, max(sort.SearchFloat64s(x, x[0]+(x[n-1]-x[0])*float64(stretch)/float64(4*n))-1, 0))
	}
	return table, nil
}

// Eval implements [Field].
func (t *Table) Eval(dst, x []float64, _ float64) {
	low, high := t.x[0], t.x[len(t.x)-1]
	scale := float64(4*len(t.x)) / (high - low)
	for i, position := range x {
		switch {
		case position >= low && position <= high:
			stretch := int((position - low) * scale)
			k := t.firstPiece[stretch]
			if last := t.firstPiece[stretch+1]; last > k+1 {
				k += sort.SearchFloat64s(t.x[k+1:last+1], position)
			} else { // the sign bit decides, since a branch would go at random
				k += (last - k) & int(math.Float64bits(t.x[last]-position)>>63)
			}
			c, u := &t.pieces[k], position-t.x[k]
			dst[i] = c[0] + u*(c[1]+u*(c[2]+u*c[3]))
		case position < low:
			dst[i] = t.below
		default:
			dst[i] = t.above
		}
	}
}

// DependsOnTime implements [Field].
func (*Table) DependsOnTime() bool { return false }

// Derivative implements [Differentiable].
func (t *Table) Derivative() Field {
	slope := &Table{x: t.x, firstPiece: t.firstPiece}
	for _, c := range t.pieces {
		slope.pieces = append(slope.pieces, [4]float64{c[1], 2 * c[2], 3 * c[3]})
	}
	return slope
}
