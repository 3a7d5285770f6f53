// Package table writes densities as Parquet and reads them from CSV.
package table

import (
	"io"
	"math"

	"github.com/apache/arrow-go/v18/parquet"

	"github.com/driftwell-sci/driftwell/histogram"
	"github.com/driftwell-sci/driftwell/internal/parquetio"
)

// long is the columns t, x and density.
type long struct {
	t, x, density parquetio.Column[float64]
}

func (l *long) columns() []parquetio.Source {
	l.t.Name, l.x.Name, l.density.Name = "t", "x", "density"
	return []parquetio.Source{&l.t, &l.x, &l.density}
}

func (l *long) add(d histogram.Density, x []float64) {
	l.t.Repeat(d.T, len(x))
	l.x.Values, l.density.Values = append(l.x.Values, x...), append(l.density.Values, d.Values...)
}

// A SeriesWriter writes named series of densities as one Parquet table, with
// the columns series, t, x (the cell's centre) and density (its average).
type SeriesWriter struct {
	long
	series parquetio.Column[parquet.ByteArray]
	table  *parquetio.Writer
}

// NewSeriesWriter starts a table on w.
func NewSeriesWriter(w io.Writer) (s *SeriesWriter, err error) {
	s = &SeriesWriter{series: parquetio.Column[parquet.ByteArray]{Name: "series", Repeats: true}}
	s.table, err = parquetio.NewWriter(w, append([]parquetio.Source{&s.series}, s.columns()...)...)
	return s, err
}

// Write adds frames to a series. The time of a stationary density is +Inf.
func (s *SeriesWriter) Write(series string, frames ...histogram.Density) error {
	for _, d := range frames {
		checked := d
		if math.IsInf(d.T, 1) {
			checked.T = 0
		}
		if err := checked.Validate(); err != nil {
			return err
		}
		s.series.Repeat(parquet.ByteArray(series), d.Grid.Cells)
		s.add(d, d.Grid.Centres())
		if err := s.table.Added(d.Grid.Cells); err != nil {
			return err
		}
	}
	return nil
}

// Close finishes the table, and leaves the underlying writer open.
func (s *SeriesWriter) Close() error { return s.table.Close(nil) }
