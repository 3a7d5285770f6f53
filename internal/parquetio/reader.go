package parquetio

import (
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/schema"
)

// A Reader reads the columns of a table, one row group at a time.
type Reader struct {
	file *file.Reader
	size int64
	// Names lists the columns.
	Names []string

	mutex     sync.Mutex
	last      *file.RowGroupReader
	lastIndex int
}

// group keeps the last one open, since opening it takes a look at every column.
func (r *Reader) group(index int) *file.RowGroupReader {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.last == nil || r.lastIndex != index {
		r.last, r.lastIndex = r.file.RowGroup(index), index
	}
	return r.last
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
	r = &Reader{size: from.Size()}
	if r.file, err = file.NewParquetReader(from); err != nil {
		return nil, err
	}
	for i := range r.file.MetaData().Schema.NumColumns() {
		r.Names = append(r.Names, r.file.MetaData().Schema.Column(i).Path())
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

// Rows is the number of rows that the footer claims.
func (r *Reader) Rows() int64 { return r.file.NumRows() }

// Numeric reports whether a column holds plain numbers, and not text, dates, decimals or lists.
func (r *Reader) Numeric(column int) bool {
	described := r.file.MetaData().Schema.Column(column)
	switch described.LogicalType().(type) {
	case schema.NoLogicalType, schema.IntLogicalType, schema.NullLogicalType:
		numbers := []parquet.Type{parquet.Types.Int32, parquet.Types.Int64, parquet.Types.Float, parquet.Types.Double}
		return described.MaxRepetitionLevel() == 0 && slices.Contains(numbers, described.PhysicalType())
	}
	return false
}
