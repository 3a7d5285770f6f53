// Package texttable reads tables of numbers as people and spreadsheets save them.
package texttable

import (
	"bufio"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode returns UTF-8 text from r, honouring a byte-order mark.
func Decode(r io.Reader) io.Reader { return transform.NewReader(r, unicode.BOMOverride(transform.Nop)) }

// titleLines is how far down the header may stand.
const titleLines = 100

// A Reader yields the rows below a header.
type Reader struct {
	// Header holds the column names, trimmed and in lower case.
	Header []string

	csv     *csv.Reader
	above   int // lines before the csv reader's first
	row     []string
	decimal byte // the mark that the numbers so far have used
}

// NewReader finds the first line that has all the required names, which are in
// lower case, between commas, semicolons or tabs. It skips what stands above.
func NewReader(r io.Reader, required ...string) (*Reader, error) {
	text := bufio.NewReader(Decode(r))
	for line := 1; line <= titleLines; line++ {
		candidate, err := text.ReadString('\n')
		for _, separator := range ",;\t" {
			header, _ := newCSV(strings.NewReader(strings.ToLower(candidate)), separator).Read() // a title need not parse
			trim(header)
			if !slices.ContainsFunc(required, func(name string) bool { return !slices.Contains(header, name) }) {
				return &Reader{Header: header, csv: newCSV(text, separator), above: line}, nil
			}
		}
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
	}
	return nil, fmt.Errorf("no header names the columns %q, separated by commas, semicolons or tabs", required)
}

func newCSV(r io.Reader, separator rune) *csv.Reader {
	reader := csv.NewReader(r)
	reader.Comma, reader.FieldsPerRecord, reader.ReuseRecord, reader.TrimLeadingSpace = separator, -1, true, separator != '\t'
	return reader
}

func trim(cells []string) {
	for i := range cells {
		cells[i] = strings.TrimSpace(cells[i])
	}
}

// Column returns the place of a required name, which must stand only once.
func (r *Reader) Column(name string) (int, error) {
	i := slices.Index(r.Header, name)
	if slices.Contains(r.Header[i+1:], name) {
		return 0, fmt.Errorf("two columns are named %q", name)
	}
	return i, nil
}

// Next moves to the next row that is not blank, and returns io.EOF after the last.
func (r *Reader) Next() (err error) {
	for {
		if r.row, err = r.csv.Read(); err != nil {
			if parse, ok := errors.AsType[*csv.ParseError](err); ok {
				return fmt.Errorf("line %d: %w", r.above+parse.Line, parse.Err)
			}
			return err
		}
		trim(r.row)
		filled := func(cell string) bool { return cell != "" }
		switch {
		case !slices.ContainsFunc(r.row, filled):
		case len(r.row) < len(r.Header) || slices.ContainsFunc(r.row[len(r.Header):], filled):
			return fmt.Errorf("line %d has %d cells, but the header has %d", r.Line(), len(r.row), len(r.Header))
		default:
			return nil
		}
	}
}

// Line is the number of the present row's line in the file.
func (r *Reader) Line() int {
	line, _ := r.csv.FieldPos(0)
	return r.above + line
}

// Number parses a cell of the present row. The decimal mark is a point or a
// comma, but not both in one file, where one of them could group thousands.
func (r *Reader) Number(column int) (float64, error) {
	cell := r.row[column]
	if i := strings.IndexAny(cell, ".,"); i >= 0 {
		if r.decimal != 0 && r.decimal != cell[i] {
			return 0, fmt.Errorf("line %d: %q is ambiguous, since other numbers have the decimal mark %q", r.Line(), cell, r.decimal)
		}
		r.decimal = cell[i]
	}
	value, err := strconv.ParseFloat(strings.Replace(cell, ",", ".", 1), 64)
	if err != nil {
		return 0, fmt.Errorf("line %d: %.40q in column %.40q is not a number", r.Line(), cell, r.Header[column])
	}
	return value, nil
}
