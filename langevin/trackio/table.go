package trackio

import (
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/driftwell-sci/driftwell/internal/parquetio"
	"github.com/driftwell-sci/driftwell/internal/texttable"
)

// A cursor walks the rows of a table. A missing number is NaN, and a missing label "".
type cursor interface {
	Next() error
	Number(column int) (float64, error)
	Label(column int) (string, error)
	// Row counts the rows above the present one, and Line is what an error calls it.
	Row() int
	Line() int
}

// A table is a text or Parquet file of rows.
type table struct {
	cursor
	names         []string
	numbers, text []bool // what each column is seen to hold
	rows          int64  // 0 if only reading tells
	lineWord      string
	parquet       bool
	hasManifest   bool
}

type textCursor struct{ *texttable.Reader }

func (c textCursor) Number(column int) (float64, error) {
	if c.Reader.Label(column) == "" {
		return math.NaN(), nil
	}
	return c.Reader.Number(column)
}

func (c textCursor) Label(column int) (string, error) { return c.Reader.Label(column), nil }

type parquetCursor struct{ *parquetio.Cursor }

func (c parquetCursor) Line() int { return c.Row() + 1 }

func openTable(file *os.File, asked Columns) (t *table, err error) {
	info, err := file.Stat()
	switch {
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, errors.New("it is a folder, not a file")
	case info.Mode().IsRegular() && info.Size() == 0:
		return nil, errors.New("it is empty")
	case slices.Contains([]string{".parquet", ".parq", ".pq"}, strings.ToLower(filepath.Ext(file.Name()))):
		t, err = openParquet(io.NewSectionReader(file, 0, info.Size()))
	case info.Size() > MaxTextBytes:
		return nil, fmt.Errorf("it is over the limit of %d bytes for text", int64(MaxTextBytes))
	default:
		t, err = openText(file, asked)
	}
	if err == nil && (len(t.names) == 0 || len(t.names) > MaxColumns) {
		err = fmt.Errorf("a table has from 1 to %d columns, not %d", MaxColumns, len(t.names))
	}
	return t, err
}

func openText(from io.Reader, asked Columns) (*table, error) {
	rows, err := texttable.Find(from, MaxLineBytes, asked.headerScore)
	if errors.Is(err, texttable.ErrNoHeader) {
		return nil, fmt.Errorf("%w; add a first line such as particle,t,x, or x for a single column", err)
	} else if err != nil {
		return nil, err
	}
	t := &table{cursor: textCursor{rows}, names: rows.Names, lineWord: "line"}
	t.numbers, t.text = rows.Contents()
	return t, nil
}

func openParquet(from *io.SectionReader) (*table, error) {
	reader, err := parquetio.NewReader(from)
	if err != nil {
		return nil, err
	}
	rows := reader.Cursor()
	t := &table{
		cursor: parquetCursor{rows}, names: rows.Names, rows: reader.Rows(),
		lineWord: "row", parquet: true, hasManifest: reader.Metadata(manifestKey) != "",
	}
	for i := range t.names {
		t.numbers, t.text = append(t.numbers, rows.Numeric(i)), append(t.text, !rows.Numeric(i))
	}
	return t, nil
}

// name returns "" for none.
func (t *table) name(column int) string {
	if column == none {
		return ""
	}
	return t.names[column]
}

func (t *table) list(columns []int) string {
	names := make([]string, len(columns))
	for i, column := range columns {
		names[i] = t.names[column]
	}
	return quoteSome(names)
}

func quoteSome(names []string) string {
	const most = 24
	if len(names) > most {
		return fmt.Sprintf("%.40q and %d more", names[:most], len(names)-most)
	}
	return fmt.Sprintf("%.40q", names)
}
