// Package linalg forms and solves the normal equations of least squares on the matrix kernel.
package linalg

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/driftwell-sci/driftwell/internal/kernel"
	"github.com/driftwell-sci/driftwell/internal/team"
)

const (
	line = 8 // float64 in a panel of the kernel
	// blockRows is the number of rows that are multiplied at a time, few enough to stay in cache.
	blockRows = 64
)

// A Matrix is row-major, with each row padded with zeros to whole panels.
type Matrix struct {
	Data                  []float64
	Rows, Columns, Stride int
}

// New returns a matrix of zeros.
func New(rows, columns int) (m Matrix) {
	m.Reset(rows, columns)
	return m
}

// Reset makes m a matrix of zeros, in its own memory if that is enough.
func (m *Matrix) Reset(rows, columns int) {
	m.Rows, m.Columns = rows, columns
	m.Stride = ((columns+line-1)/line | 1) * line // an odd number of cache lines spreads a column over the whole cache
	if size := rows * m.Stride; size > cap(m.Data) {
		m.Data = kernel.Aligned[float64](size)
	} else {
		m.Data = m.Data[:size]
		clear(m.Data)
	}
}

// Row is one row, without its padding.
func (m Matrix) Row(i int) []float64 { return m.Data[i*m.Stride:][:m.Columns] }

// Slice is a view of the given number of rows from first on.
func (m Matrix) Slice(first, rows int) Matrix {
	m.Data, m.Rows = m.Data[first*m.Stride:][:rows*m.Stride], rows
	return m
}

func (m Matrix) panels() kernel.Panels[float64] {
	return kernel.Panels[float64]{Data: m.Data, Row: m.Stride, Panel: line}
}

// AddProduct adds a·b to m.
func (m Matrix) AddProduct(a, b Matrix) {
	kernel.Float64.Product(m.panels(), m.panels(), kernel.Strided[float64]{Data: a.Data, Row: a.Stride, Column: 1}, b.panels(), m.Rows, (m.Columns+line-1)/line, b.Rows)
}

// AddGram adds aᵀ·a to the upper triangle of m. The result does not depend on the workers, which may be nil.
func (m Matrix) AddGram(a Matrix, workers *team.Team) { m.addUpper(a, a, 0, workers) }

// addUpper adds aᵀ·b to the upper triangle, from the given panel's rows and columns on.
func (m Matrix) addUpper(a, b Matrix, firstPanel int, workers *team.Team) {
	stripRows := 3 * line // low strips waste less below the diagonal, and high ones reload less
	if m.Rows > 200 {
		stripRows *= 2
	}
	first, panels := firstPanel*line, (m.Columns+line-1)/line
	strips := (m.Rows - first + stripRows - 1) / stripRows
	strip := func(_, task int) {
		// Long and short strips alternate, so that each worker's stretch of the tasks has its share.
		if task%2 == 1 {
			task = 2*strips - 1 - task
		}
		row := first + task/2*stripRows
		sum := m.panels().From(row, row/line)
		for k := 0; k < a.Rows; k += blockRows {
			left := kernel.Strided[float64]{Data: a.Data[k*a.Stride+row:], Row: 1, Column: a.Stride}
			kernel.Float64.Product(sum, sum, left, b.panels().From(k, row/line), min(stripRows, m.Rows-row), panels-row/line, min(blockRows, a.Rows-k))
		}
	}
	if workers == nil {
		for task := range strips {
			strip(0, task)
		}
		return
	}
	workers.Run(strips, strip)
}

// Cholesky replaces the upper triangle of a symmetric matrix with U, where the matrix is Uᵀ·U.
// It returns false if the matrix is not positive definite.
func (m Matrix) Cholesky(workers *team.Team) bool {
	const block = 3 * line
	negated := New(min(block, m.Rows), m.Columns)
	for first := 0; first < m.Rows; first += block {
		end := min(first+block, m.Rows)
		for i := first; i < end; i++ {
			row := m.Row(i)[i:]
			if !(row[0] > 0) {
				return false
			}
			floats.Scale(1/math.Sqrt(row[0]), row)
			for k := i + 1; k < end; k++ {
				kernel.Float64.AddScaled(m.Row(k)[k:], row[k-i:], -row[k-i])
			}
			floats.ScaleTo(negated.Row(i - first)[i:], -1, row)
		}
		if end < m.Rows {
			m.addUpper(negated, m.Slice(first, block), end/line, workers)
		}
	}
	return true
}

// Solve replaces b with the x of Uᵀ·U·x = b, after [Matrix.Cholesky].
func (m Matrix) Solve(b []float64) {
	for i := range b {
		row := m.Row(i)[i:]
		b[i] /= row[0]
		kernel.Float64.AddScaled(b[i+1:], row[1:], -b[i])
	}
	for i := range slices.Backward(b) {
		row := m.Row(i)[i:]
		b[i] = (b[i] - floats.Dot(row[1:], b[i+1:])) / row[0]
	}
}

// Times sets dst to m times the first row of v.
func (m Matrix) Times(dst []float64, v Matrix) {
	sums := kernel.Panels[float64]{Data: dst[:m.Rows], Row: 1}
	clear(sums.Data)
	kernel.Float64.Dots(sums, sums, m.panels(), v.panels(), m.Rows, (m.Columns+line-1)/line)
}

// TransposeTimes returns mᵀ·v.
func (m Matrix) TransposeTimes(v []float64) []float64 {
	product := make([]float64, m.Columns)
	for i, scale := range v {
		if scale != 0 {
			kernel.Float64.AddScaled(product, m.Row(i), scale)
		}
	}
	return product
}
