package parquetio

import (
	"fmt"
	"math"
	"strconv"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/schema"
)

// Column returns one column of a row group as float64, with NaN for null.
func (r *Reader) Column(group, column int) ([]float64, error) {
	if !r.Numeric(column) {
		return nil, fmt.Errorf("column %q does not hold plain integers or floats", r.Names[column])
	}
	integer, ok := r.file.MetaData().Schema.Column(column).LogicalType().(schema.IntLogicalType)
	unsigned := ok && !integer.IsSigned()
	return readChunk(r, group, column, conversion[float64]{
		null: math.NaN(),
		real: func(x float64) float64 { return x },
		integer: func(n int64, bits int) float64 {
			if unsigned {
				return float64(uint64(n) << (64 - bits) >> (64 - bits))
			}
			return float64(n)
		},
	})
}

// Labels returns one column of a row group as text, with "" for null and NaN. Equal values share one string.
func (r *Reader) Labels(group, column int) ([]string, error) {
	var digits []byte
	seen := map[string]string{"NaN": ""}
	share := func(text []byte) string {
		label, ok := seen[string(text)]
		if !ok {
			label = string(text)
			seen[label] = label
		}
		return label
	}
	return readChunk(r, group, column, conversion[string]{
		text: func(text parquet.ByteArray) string { return share(text) },
		real: func(x float64) string {
			digits = strconv.AppendFloat(digits[:0], x, 'g', -1, 64)
			return share(digits)
		},
		integer: func(n int64, _ int) string {
			digits = strconv.AppendInt(digits[:0], n, 10)
			return share(digits)
		},
	})
}

// A conversion makes a V of whatever a column stores.
type conversion[V float64 | string] struct {
	null    V
	integer func(n int64, bits int) V
	real    func(float64) V
	text    func(parquet.ByteArray) V
}

func readChunk[V float64 | string](r *Reader, group, column int, to conversion[V]) (values []V, err error) {
	defer survive(&err)
	rows := r.file.RowGroup(group)
	// Arrow allocates whatever length the footer claims.
	if stored, err := rows.MetaData().ColumnChunk(column); err != nil {
		return nil, err
	} else if stored.TotalCompressedSize() > r.size || rows.NumRows() > r.Rows() {
		return nil, fmt.Errorf("column %q is longer than the file", r.Names[column])
	}
	chunk, err := rows.Column(column)
	if err != nil {
		return nil, err
	}
	defer chunk.Close() //nolint:errcheck // it only releases buffers
	switch typed := chunk.(type) {
	case *file.Int32ColumnChunkReader:
		values, err = readAll(typed.ReadBatch, chunk, rows.NumRows(), to.null, func(n int32) V { return to.integer(int64(n), 32) })
	case *file.Int64ColumnChunkReader:
		values, err = readAll(typed.ReadBatch, chunk, rows.NumRows(), to.null, func(n int64) V { return to.integer(n, 64) })
	case *file.Float32ColumnChunkReader:
		values, err = readAll(typed.ReadBatch, chunk, rows.NumRows(), to.null, func(x float32) V { return to.real(float64(x)) })
	case *file.Float64ColumnChunkReader:
		values, err = readAll(typed.ReadBatch, chunk, rows.NumRows(), to.null, to.real)
	case *file.ByteArrayColumnChunkReader:
		values, err = readAll(typed.ReadBatchInPage, chunk, rows.NumRows(), to.null, to.text)
	default:
		return nil, fmt.Errorf("column %q holds neither numbers nor text", r.Names[column])
	}
	if err == nil && int64(len(values)) != rows.NumRows() {
		err = fmt.Errorf("column %q has %d of %d rows", r.Names[column], len(values), rows.NumRows())
	}
	return values, err
}

// readAll reads in batches, so that a damaged row count cannot make it ask for absurd memory.
func readAll[T int32 | int64 | float32 | float64 | parquet.ByteArray, V float64 | string](
	read func(size int64, values []T, definitions, repetitions []int16) (rows int64, present int, err error),
	chunk file.ColumnChunkReader, expected int64, null V, convert func(T) V,
) ([]V, error) {
	size := min(max(expected, 1), 1<<14)
	batch, definitions, all := make([]T, size), make([]int16, size), make([]V, 0, min(max(expected, 0), groupValues))
	defined := chunk.Descriptor().MaxDefinitionLevel()
	for int64(len(all)) <= expected && chunk.HasNext() {
		rows, filled, err := read(size, batch, definitions, nil)
		if err != nil || rows == 0 {
			return all, err
		}
		present := batch[:filled]
		for _, level := range definitions[:rows] {
			if level < defined {
				all = append(all, null)
			} else {
				all, present = append(all, convert(present[0])), present[1:]
			}
		}
	}
	return all, chunk.Err()
}
