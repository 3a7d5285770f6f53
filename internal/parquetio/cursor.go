package parquetio

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
)

// A Cursor walks a table row by row, as pandas sees it. It decodes only the columns that are asked for.
type Cursor struct {
	// Names lists the columns, and then any named index that pandas stored as a range.
	Names []string

	table     *Reader
	ranges    []indexRange
	durations []string // stored as integers, in a unit that Parquet does not record

	group, inGroup, groupRows, row int
	numbers                        [][]float64
	labels                         [][]string
}

type indexRange struct {
	Kind, Name  string
	Start, Step float64
}

// Cursor starts before the first row.
func (r *Reader) Cursor() *Cursor {
	c := &Cursor{Names: slices.Clone(r.Names), table: r, group: -1, row: -1}
	var pandas struct {
		Indexes []indexRange `json:"index_columns"`
		Columns []struct {
			Name string `json:"field_name"`
			Type string `json:"numpy_type"`
		}
	}
	_ = json.Unmarshal([]byte(r.Metadata("pandas")), &pandas) // it is optional, and lists stored indexes as strings, which stay empty here
	for _, index := range pandas.Indexes {
		if index.Kind == "range" && index.Name != "" && !slices.Contains(c.Names, index.Name) {
			c.Names, c.ranges = append(c.Names, index.Name), append(c.ranges, index)
		}
	}
	for _, column := range pandas.Columns {
		if strings.HasPrefix(column.Type, "timedelta") {
			c.durations = append(c.durations, column.Name)
		}
	}
	c.numbers, c.labels = make([][]float64, len(r.Names)), make([][]string, len(r.Names))
	return c
}

// Numeric reports whether a column holds plain numbers.
func (c *Cursor) Numeric(column int) bool {
	return column >= len(c.table.Names) || c.table.Numeric(column)
}

// Next moves to the next row, and returns io.EOF after the last.
func (c *Cursor) Next() error {
	c.row++
	for c.inGroup++; c.inGroup >= c.groupRows; {
		if c.group+1 == c.table.Groups() && int64(c.row) == c.table.Rows() {
			return io.EOF
		}
		if err := c.nextGroup(); err != nil {
			return err
		}
	}
	return nil
}

func (c *Cursor) nextGroup() (err error) {
	defer survive(&err)
	if c.group++; c.group < c.table.Groups() {
		if rows := c.table.file.RowGroup(c.group).NumRows(); rows >= 0 && rows <= c.table.Rows()-int64(c.row) {
			c.inGroup, c.groupRows = 0, int(rows)
			clear(c.numbers)
			clear(c.labels)
			return nil
		}
	}
	return fmt.Errorf("its row groups do not add up to %d rows", c.table.Rows())
}

// Row counts the rows above the present one.
func (c *Cursor) Row() int { return c.row }

// Number returns a cell of the present row, with NaN for null.
func (c *Cursor) Number(column int) (value float64, err error) {
	if i := column - len(c.numbers); i >= 0 {
		return c.ranges[i].Start + float64(c.row)*c.ranges[i].Step, nil
	}
	if c.numbers[column] == nil {
		if slices.Contains(c.durations, c.Names[column]) {
			return 0, fmt.Errorf("column %q holds durations, not plain numbers; store its total_seconds()", c.Names[column])
		}
		if c.numbers[column], err = c.table.Column(c.group, column); err != nil {
			return 0, err
		}
	}
	return c.numbers[column][c.inGroup], nil
}

// Label returns a cell of the present row as text, with "" for null.
func (c *Cursor) Label(column int) (label string, err error) {
	if column >= len(c.labels) {
		index, err := c.Number(column)
		return strconv.FormatFloat(index, 'f', -1, 64), err
	}
	if c.labels[column] == nil {
		if c.labels[column], err = c.table.Labels(c.group, column); err != nil {
			return "", err
		}
	}
	return c.labels[column][c.inGroup], nil
}
