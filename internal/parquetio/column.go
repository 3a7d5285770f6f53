package parquetio

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"github.com/driftwell-sci/driftwell/internal/team"
)

// Column returns one column of a row group as float64, with NaN for null.
func (r *Reader) Column(group, column int) ([]float64, error) {
	if !r.Numeric(column) {
		return nil, fmt.Errorf("column %q does not hold plain integers or floats", r.Names[column])
	}
	integer, ok := r.file.MetaData().Schema.Column(column).LogicalType().(schema.IntLogicalType)
	to := conversion[float64]{null: math.NaN(), int32s: widen[int32], int64s: widen[int64], float32s: widen[float32], float64s: widen[float64]}
	if ok && !integer.IsSigned() {
		to.int32s, to.int64s = each(func(n int32) float64 { return float64(uint32(n)) }), each(func(n int64) float64 { return float64(uint64(n)) })
	}
	return readChunk(r, group, column, to)
}

// Columns is [Reader.Column] for several, on all cores.
func (r *Reader) Columns(group int, columns ...int) ([][]float64, error) {
	values := make([][]float64, len(columns))
	return values, team.Try(context.Background(), 0, len(columns), func(_, i int) (err error) {
		values[i], err = r.Column(group, columns[i])
		return err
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
	float := func(x float64) string {
		digits = strconv.AppendFloat(digits[:0], x, 'g', -1, 64)
		return share(digits)
	}
	integer := func(n int64) string {
		digits = strconv.AppendInt(digits[:0], n, 10)
		return share(digits)
	}
	return readChunk(r, group, column, conversion[string]{
		int32s: each(func(n int32) string { return integer(int64(n)) }), int64s: each(integer),
		float32s: each(func(x float32) string { return float(float64(x)) }), float64s: each(float),
		texts: each(func(text parquet.ByteArray) string { return share(text) }),
	})
}

type (
	number interface {
		int32 | int64 | float32 | float64
	}
	stored interface{ number | parquet.ByteArray }
)

// A conversion makes a batch of V of whatever a column stores.
type conversion[V float64 | string] struct {
	null     V
	int32s   func([]V, []int32)
	int64s   func([]V, []int64)
	float32s func([]V, []float32)
	float64s func([]V, []float64)
	texts    func([]V, []parquet.ByteArray)
}

func widen[T number](dst []float64, src []T) {
	for i, value := range src {
		dst[i] = float64(value)
	}
}

func each[T stored, V float64 | string](convert func(T) V) func([]V, []T) {
	return func(dst []V, src []T) {
		for i, value := range src {
			dst[i] = convert(value)
		}
	}
}

func readChunk[V float64 | string](r *Reader, group, column int, to conversion[V]) (values []V, err error) {
	defer survive(&err)
	rows := r.group(group)
	// Arrow allocates whatever length the footer claims.
	if described, err := rows.MetaData().ColumnChunk(column); err != nil {
		return nil, err
	} else if described.TotalCompressedSize() > r.size || rows.NumRows() > r.Rows() {
		return nil, fmt.Errorf("column %q is longer than the file", r.Names[column])
	}
	chunk, err := rows.Column(column)
	if err != nil {
		return nil, err
	}
	defer chunk.Close() //nolint:errcheck // it only releases buffers
	switch typed := chunk.(type) {
	case *file.Int32ColumnChunkReader:
		values, err = readAll(typed.ReadBatch, chunk, rows.NumRows(), to.null, to.int32s)
	case *file.Int64ColumnChunkReader:
		values, err = readAll(typed.ReadBatch, chunk, rows.NumRows(), to.null, to.int64s)
	case *file.Float32ColumnChunkReader:
		values, err = readAll(typed.ReadBatch, chunk, rows.NumRows(), to.null, to.float32s)
	case *file.Float64ColumnChunkReader:
		values, err = readAll(typed.ReadBatch, chunk, rows.NumRows(), to.null, to.float64s)
	case *file.ByteArrayColumnChunkReader:
		values, err = readAll(typed.ReadBatchInPage, chunk, rows.NumRows(), to.null, to.texts)
	default:
		return nil, fmt.Errorf("column %q holds neither numbers nor text", r.Names[column])
	}
	if err == nil && int64(len(values)) != rows.NumRows() {
		err = fmt.Errorf("column %q has %d of %d rows", r.Names[column], len(values), rows.NumRows())
	}
	return values, err
}

// readAll reads in batches, so that a damaged row count cannot make it ask for absurd memory.
func readAll[T stored, V float64 | string](
	read func(size int64, values []T, definitions, repetitions []int16) (rows int64, present int, err error),
	chunk file.ColumnChunkReader, expected int64, null V, convert func([]V, []T),
) ([]V, error) {
	size := min(max(expected, 1), 1<<14)
	batch, definitions, all := make([]T, size), make([]int16, size), make([]V, 0, min(max(expected, 0), groupValues))
	defined := chunk.Descriptor().MaxDefinitionLevel()
	for int64(len(all)) <= expected && chunk.HasNext() {
		rows, filled, err := read(size, batch, definitions, nil)
		if err != nil || rows == 0 {
			return all, err
		}
		all = slices.Grow(all, int(rows))[:len(all)+int(rows)]
		part := all[len(all)-int(rows):]
		convert(part, batch[:filled])
		for row := len(part) - 1; row >= filled; row-- { // spreads the values out among the nulls
			if definitions[row] < defined {
				part[row] = null
			} else {
				filled--
				part[row] = part[filled]
			}
		}
	}
	return all, chunk.Err()
}
