package transfer

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/driftwell-sci/driftwell/nn"
)

// A Banded matrix has a weight in each row for each of the Offsets from the row's
// entry in First. Columns count modulo their number, as on a ring.
type Banded struct {
	First   []int
	Offsets []int
	Weights []float64
}

// A band is the stretch of a row or a column that is not zero.
type band struct {
	first  int
	values []float64
}

func (b band) end() int { return b.first + len(b.values) }

// trimmed drops the negligible ends, and keeps the sum.
func (b band) trimmed() band {
	largest := floats.MaxIdx(b.values)
	first, end := 0, len(b.values)
	for first < largest && math.Abs(b.values[first]) < negligible {
		first++
	}
	for end-1 > largest && math.Abs(b.values[end-1]) < negligible {
		end--
	}
	kept := slices.Clone(b.values[first:end])
	kept[largest-first] += floats.Sum(b.values[:first]) + floats.Sum(b.values[end:])
	return band{b.first + first, kept}
}

func newBanded(rows []band) (Banded, error) {
	m, width := Banded{}, 1
	for _, row := range rows {
		m.First, width = append(m.First, row.first), max(width, len(row.values))
	}
	if width > maxWeights/len(rows) {
		return Banded{}, fmt.Errorf("%w: a matrix has %d rows of %d weights, over the limit of %d in all", ErrTooLarge, len(rows), width, maxWeights)
	}
	m.Offsets, m.Weights = nn.Range(0, width), make([]float64, len(rows)*width)
	for i, row := range rows {
		copy(m.Weights[i*width:], row.values)
	}
	return m, nil
}

// transpose returns the rows of a square matrix. A column may run on round a ring, and then so do the rows.
func transpose(columns []band) []band {
	n := len(columns)
	each := func(visit func(row, column int, value float64)) {
		for j, column := range columns {
			for k, value := range column.values {
				row := wrap(column.first+k, n)
				visit(row, j+row-(column.first+k), value)
			}
		}
	}
	rows, ends := slices.Repeat([]band{{first: math.MaxInt}}, n), slices.Repeat([]int{math.MinInt}, n)
	each(func(row, column int, _ float64) {
		rows[row].first, ends[row] = min(rows[row].first, column), max(ends[row], column+1)
	})
	for i, end := range ends {
		if end == math.MinInt { // nothing reaches this cell
			rows[i].first, end = 0, 0
		}
		rows[i].values = make([]float64, end-rows[i].first)
	}
	each(func(row, column int, value float64) { rows[row].values[column-rows[row].first] = value })
	return rows
}

func wrap(i, n int) int { return (i%n + n) % n }
