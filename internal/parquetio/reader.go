package parquetio

import (
	"fmt"
	"io"
	"math"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
)

// A Reader reads the numeric columns of a table, one row group at a time.
type Reader struct {
	file *file.Reader
	// Names lists the columns.
	Names []string
}

// survive turns Arrow's panics on malformed files into errors.
func survive(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("%v", cause)
	}
	if *err != nil {
		*err = fmt.Errorf("the Parquet file is truncated or damaged: %w", *err)
	}
}

// NewReader reads the footer of a table.
func NewReader(from *io.SectionReader) (r *Reader, err error) {
	defer survive(&err)
	r = new(Reader)
	if r.file, err = file.NewParquetReader(from); err != nil {
		return nil, err
	}
	for i := range r.file.MetaData().Schema.NumColumns() {
		r.Names = append(r.Names, r.file.MetaData().Schema.Column(i).Name())
	}
	return r, nil
}

// Metadata returns the footer's value for a key, or "".
func (r *Reader) Metadata(key string) string {
	if value := r.file.MetaData().KeyValueMetadata().FindValue(key); value != nil {
		return *value
	}
	return ""
}

// HasFloat64 reports whether any column whose name matches is of float64.
func (r *Reader) HasFloat64(matches func(name string) bool) bool {
	for i, name := range r.Names {
		if matches(name) && r.file.MetaData().Schema.Column(i).PhysicalType() == parquet.Types.Double {
			return true
		}
	}
	return false
}

// Groups is the number of row groups.
func (r *Reader) Groups() int { return r.file.NumRowGroups() }

// Column returns one column of a row group as float64, with NaN for null.
func (r *Reader) Column(group, column int) (values []float64, err error) {
	defer survive(&err)
	rows := r.file.RowGroup(group)
	chunk, err := rows.Column(column)
	if err != nil {
		return nil, err
	}
	defer chunk.Close() //nolint:errcheck // it only releases buffers
	switch typed := chunk.(type) {
	case *file.Int32ColumnChunkReader:
		values, err = readAll(typed.ReadBatch, chunk, rows.NumRows())
	case *file.Int64ColumnChunkReader:
		values, err = readAll(typed.ReadBatch, chunk, rows.NumRows())
	case *file.Float32ColumnChunkReader:
		values, err = readAll(typed.ReadBatch, chunk, rows.NumRows())
	case *file.Float64ColumnChunkReader:
		values, err = readAll(typed.ReadBatch, chunk, rows.NumRows())
	default:
		return nil, fmt.Errorf("column %q is not numeric", r.Names[column])
	}
	if err == nil && int64(len(values)) != rows.NumRows() {
		err = fmt.Errorf("column %q has %d of %d rows", r.Names[column], len(values), rows.NumRows())
	}
	return values, err
}

// readAll reads in batches, so that a damaged row count cannot make it ask for absurd memory.
func readAll[T int32 | int64 | float32 | float64](
	read func(size int64, values []T, definitions, repetitions []int16) (rows int64, present int, err error),
	chunk file.ColumnChunkReader, expected int64,
) ([]float64, error) {
	size := min(max(expected, 1), 1<<14)
	batch, definitions, all := make([]T, size), make([]int16, size), make([]float64, 0, min(max(expected, 0), groupValues))
	defined := chunk.Descriptor().MaxDefinitionLevel()
	for chunk.HasNext() {
		rows, _, err := read(size, batch, definitions, nil)
		if err != nil || rows == 0 {
			return all, err
		}
		present := batch
		for _, level := range definitions[:rows] {
			if level < defined {
				all = append(all, math.NaN())
			} else {
				all, present = append(all, float64(present[0])), present[1:]
			}
		}
	}
	return all, chunk.Err()
}
