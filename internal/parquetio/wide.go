package parquetio

import (
	"fmt"
	"io"
	"math"
)

// MaxWideColumns is the most columns of a wide table. Each costs every reader kilobytes of footer.
const MaxWideColumns = 100_000

// A Wide table has an int32 column "time" of step numbers, and a row of values for each step.
type Wide[T float32 | float64] struct {
	*Writer
	steps   Column[int32]
	columns []Column[T]
}

// NewWide starts a wide table with n columns of values.
func NewWide[T float32 | float64](to io.Writer, n int, name func(column int) string) (w *Wide[T], err error) {
	if n > MaxWideColumns {
		return nil, fmt.Errorf("the wide layout holds at most %d columns, not %d; use the long one", MaxWideColumns, n)
	}
	w = &Wide[T]{steps: Column[int32]{Name: "time"}, columns: make([]Column[T], n)}
	sources := []Source{&w.steps}
	for i := range w.columns {
		w.columns[i].Name = name(i)
		sources = append(sources, &w.columns[i])
	}
	w.Writer, err = NewWriter(to, sources...)
	return w, err
}

// Write adds a row.
func (w *Wide[T]) Write(step int, values []float64) error {
	if step < 0 || step > math.MaxInt32 {
		return fmt.Errorf("step %d does not fit the wide layout's int32", step)
	}
	w.steps.Values = append(w.steps.Values, int32(step))
	for i := range w.columns {
		w.columns[i].Values = append(w.columns[i].Values, T(values[i]))
	}
	return w.Added(1)
}
