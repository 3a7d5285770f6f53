// Package parquetio is flat Parquet tables on Arrow's column interface, with
// every failure turned into an error.
package parquetio

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/schema"
)

// A Value is what a column can hold. A ByteArray is UTF-8 text.
type Value interface {
	int32 | float32 | float64 | parquet.ByteArray
}

// A Column gathers the values of one column until the next row group is written.
type Column[T Value] struct {
	Name    string
	Repeats bool // it has few distinct values, which a dictionary stores best
	Values  []T
}

// A Source is a [Column] of any type.
type Source interface {
	describe() (node schema.Node, repeats bool, err error)
	drain(file.ColumnChunkWriter) error
	release()
}

func (c *Column[T]) describe() (schema.Node, bool, error) {
	var logical schema.LogicalType = schema.NoLogicalType{}
	physical := parquet.GetColumnType[T]()
	if physical == parquet.Types.ByteArray {
		logical = schema.StringLogicalType{}
	}
	node, err := schema.NewPrimitiveNodeLogical(c.Name, parquet.Repetitions.Required, logical, physical, -1, -1)
	return node, c.Repeats, err
}

func (c *Column[T]) drain(chunk file.ColumnChunkWriter) error {
	typed, ok := chunk.(interface {
		WriteBatch(values []T, definitions, repetitions []int16) (int64, error)
	})
	if !ok {
		return fmt.Errorf("column %s has the wrong type", c.Name)
	}
	_, err := typed.WriteBatch(c.Values, nil, nil)
	c.Values = c.Values[:0]
	return err
}

func (c *Column[T]) release() { c.Values = nil }

// sink keeps the first failed write from Arrow, which has both lost and
// panicked on such errors, and does not let it close the caller's file.
type sink struct {
	to  io.Writer
	err error
}

func (s *sink) Write(p []byte) (int, error) {
	if s.err == nil {
		_, s.err = s.to.Write(p)
	}
	return len(p), nil
}

// A Writer writes a table one row group at a time.
type Writer struct {
	sink    sink
	file    *file.Writer
	columns []Source
	rows    int // gathered since the last row group
}

const (
	// groupValues bounds the memory of a row group.
	groupValues = 1 << 20
	// mostWithStatistics is the most columns that get minima and maxima, which stay in memory until the footer is written.
	mostWithStatistics = 10_000
	// mostWithZstd is the most columns whose pages are long enough to repay the tables that Zstandard builds for each.
	mostWithZstd = 200
)

// NewWriter starts a table of the columns, which the caller fills.
func NewWriter(to io.Writer, columns ...Source) (*Writer, error) {
	codec := compress.Codecs.Zstd
	if len(columns) > mostWithZstd {
		codec = compress.Codecs.Snappy
	}
	properties := []parquet.WriterProperty{
		parquet.WithCompression(codec), parquet.WithCompressionLevel(1), parquet.WithDictionaryDefault(false), parquet.WithBatchSize(1 << 14),
		parquet.WithStats(len(columns) <= mostWithStatistics),
	}
	fields := make(schema.FieldList, len(columns))
	for i, column := range columns {
		node, repeats, err := column.describe()
		if err != nil {
			return nil, err
		}
		if fields[i] = node; repeats {
			properties = append(properties, parquet.WithDictionaryFor(node.Name(), true))
		}
	}
	root, err := schema.NewGroupNode("schema", parquet.Repetitions.Required, fields, -1)
	if err != nil {
		return nil, err
	}
	w := &Writer{sink: sink{to: to}, columns: columns}
	w.file, err = file.NewParquetWriterWithError(&w.sink, root, file.WithWriterProps(parquet.NewWriterProperties(properties...)))
	return w, errors.Join(err, w.sink.err)
}

// Added says that each column has been given this many more values.
func (w *Writer) Added(rows int) error {
	// The footer grows with columns times groups, so even a very wide table takes many rows at a time.
	const leastRows = 256
	if w.rows += rows; w.rows < leastRows || w.rows*len(w.columns) < groupValues {
		return nil
	}
	return w.flush()
}

func (w *Writer) flush() error {
	if w.rows == 0 {
		return nil
	}
	w.rows = 0
	group, err := w.file.AppendRowGroupChecked()
	if err != nil {
		return err
	}
	for _, column := range w.columns {
		chunk, err := group.NextColumn()
		if err == nil {
			err = column.drain(chunk)
		}
		if err != nil {
			return err
		}
	}
	return errors.Join(group.Close(), w.sink.err)
}

// Close writes the last rows and the footer, with the given metadata. It leaves the underlying writer open.
func (w *Writer) Close(metadata map[string]string) error {
	if err := w.flush(); err != nil {
		return err
	}
	for _, column := range w.columns {
		column.release() // the footer of a wide table needs the room
	}
	for _, key := range slices.Sorted(maps.Keys(metadata)) {
		if err := w.file.AppendKeyValueMetadata(key, metadata[key]); err != nil {
			return err
		}
	}
	return errors.Join(w.file.Close(), w.sink.err)
}

// Repeat appends n copies of a value.
func (c *Column[T]) Repeat(value T, n int) {
	start := len(c.Values)
	c.Values = slices.Grow(c.Values, n)[:start+n]
	for i := range n {
		c.Values[start+i] = value
	}
}
