package table

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/driftwell-sci/driftwell/histogram"
	"github.com/driftwell-sci/driftwell/internal/parquetio"
)

// A PointWriter writes one density, sampled at the centres of a grid's cells,
// through time. The long layout has the columns t, x and density. The wide one
// has a column for each x, named by its value, and the step number as the
// pandas index "time".
type PointWriter struct {
	long
	grid   histogram.Grid
	points []float64
	names  []string
	table  *parquetio.Writer
	wide   *parquetio.Wide[float64]
}

// NewPointWriter starts a table on w.
func NewPointWriter(w io.Writer, grid histogram.Grid, wide bool) (p *PointWriter, err error) {
	if err := grid.Validate(); err != nil {
		return nil, err
	}
	p = &PointWriter{grid: grid, points: grid.Centres(), names: make([]string, grid.Cells)}
	// Rounding to a millionth of the spacing turns 0.30000000000000071 back into the 0.3 that a user looks up.
	decimals := max(6-int(math.Floor(math.Log10(grid.Width()))), 1)
	for i, x := range p.points {
		whole, fraction, _ := strings.Cut(strconv.FormatFloat(x, 'f', decimals, 64), ".")
		if p.names[i] = whole + "." + cmp.Or(strings.TrimRight(fraction, "0"), "0"); p.names[i] == "-0.0" {
			p.names[i] = "0.0"
		}
		if p.points[i], err = strconv.ParseFloat(p.names[i], 64); err != nil {
			return nil, err
		}
	}
	if wide {
		p.wide, err = parquetio.NewWide[float64](w, grid.Cells, func(i int) string { return p.names[i] })
	} else {
		p.table, err = parquetio.NewWriter(w, p.columns()...)
	}
	return p, err
}

// Write adds the density after the given number of steps.
func (p *PointWriter) Write(step int, d histogram.Density) error {
	if err := d.Validate(); err != nil {
		return err
	}
	if d.Grid != p.grid {
		return fmt.Errorf("the density has %v, but the table has %v", d.Grid, p.grid)
	}
	if p.wide != nil {
		return p.wide.Write(step, d.Values)
	}
	p.add(d, p.points)
	return p.table.Added(len(p.points))
}

// Close finishes the table, and leaves the underlying writer open.
func (p *PointWriter) Close() error {
	if p.wide == nil {
		return p.table.Close(nil)
	}
	// With this metadata, pandas restores the index and reads the column names as numbers.
	const entry = `{"name":%s,"field_name":%[1]s,"pandas_type":%[2]q,"numpy_type":%[2]q,"metadata":null}`
	columns := []string{fmt.Sprintf(entry, `"time"`, "int32")}
	for _, name := range p.names {
		columns = append(columns, fmt.Sprintf(entry, strconv.Quote(name), "float64"))
	}
	return p.wide.Close(map[string]string{"pandas": fmt.Sprintf(`{"index_columns":["time"],"column_indexes":[%s],"columns":[%s]}`,
		fmt.Sprintf(entry, "null", "float64"), strings.Join(columns, ","))})
}
