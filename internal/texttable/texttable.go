// Package texttable reads tables of numbers as people and spreadsheets save them.
package texttable

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
)

// A Reader yields the rows below a header.
type Reader struct {
	// Names holds the column names, trimmed. A bare column of numbers has the name "".
	Names []string
	// Header holds the same in lower case.
	Header []string

	lines     *lines
	separator separator
	row       []string
	line      int  // on which the row starts
	rows      int  // so far, with the blank ones among them
	begun     bool // the rows of units are past
	decimal   byte // the mark that the numbers so far have used
}

// NewReader finds the line that has all the required names, which are in lower case. It skips what stands above.
func NewReader(r io.Reader, required ...string) (*Reader, error) {
	score := func(names []string) int {
		for _, want := range required {
			if !slices.ContainsFunc(names, func(name string) bool { return strings.ToLower(name) == want }) {
				return 0
			}
		}
		return 1
	}
	table, err := Find(r, math.MaxInt, score)
	if errors.Is(err, ErrNoHeader) || err == nil && score(table.Names) == 0 {
		return nil, fmt.Errorf("%w %q, separated by commas, semicolons or tabs", ErrNoHeader, required)
	}
	return table, err
}

// Find takes as the header the line whose names score highest, between commas, semicolons, tabs, bars or spaces.
// If none scores above 0, it is the text above the first numbers. A single column needs no header.
func Find(r io.Reader, maxLineBytes int, score func(names []string) int) (*Reader, error) {
	text := newLines(r, maxLineBytes)
	sample, err := text.peek(sampleLines)
	if err != nil {
		return nil, err
	}
	if len(sample) > 0 && strings.Contains(sample[0], "\x00") {
		return nil, errors.New("it is not text in UTF-8, or in UTF-16 with a byte-order mark")
	}
	h, err := findHeader(sample, score)
	if err != nil {
		return nil, err
	}
	text.ahead, text.number = sample[h.line:], h.line
	table := &Reader{Names: h.names, lines: text, separator: h.separator, begun: h.line == 0}
	for _, name := range h.names {
		table.Header = append(table.Header, strings.ToLower(name))
	}
	return table, nil
}

// Column returns the place of a required name, which must stand only once.
func (r *Reader) Column(name string) (int, error) {
	i := slices.Index(r.Header, name)
	if slices.Contains(r.Header[i+1:], name) {
		return 0, fmt.Errorf("two columns are named %q", name)
	}
	return i, nil
}

// Next moves to the next row, past blank lines, comments and the units under the header. It returns io.EOF after the last.
func (r *Reader) Next() error {
	for {
		line, err := r.lines.next()
		if err != nil {
			return err
		}
		if isComment(line) || r.rows == 0 && strings.TrimSpace(line) == "" {
			continue
		}
		if err := r.split(line); err != nil {
			return err
		}
		if !r.begun && holdsUnits(r.row) {
			r.rows = 0
			continue
		}
		r.rows++
		switch filled := filledWidth(r.row); {
		case filled == 0:
		case !shape{cells: len(r.row), filled: filled}.fits(len(r.Header)):
			return fmt.Errorf("line %d has %d cells, but the header has %d", r.line, len(r.row), len(r.Header))
		default:
			r.begun = true
			return nil
		}
	}
}

// split fills the row, from further lines too if a quoted cell runs on.
func (r *Reader) split(line string) error {
	const mostLines = 100
	r.line = r.lines.number
	for {
		var closed bool
		if r.row, closed = r.separator.split(r.row[:0], line); closed {
			return nil
		}
		more, err := r.lines.next()
		if errors.Is(err, io.EOF) || r.lines.number-r.line > mostLines {
			return fmt.Errorf("line %d opens a quote that is still open on line %d", r.line, r.lines.number)
		} else if err != nil {
			return err
		}
		line += " " + more
	}
}

// Line is the number of the present row's line in the file.
func (r *Reader) Line() int { return r.line }

// Row counts the rows above the present one, with the blank lines between them.
func (r *Reader) Row() int { return r.rows - 1 }

// Contents reports, for each column, whether the first rows hold a number in it, and whether they hold text.
// It is for use before [Reader.Next].
func (r *Reader) Contents() (numbers, text []bool) {
	numbers, text = make([]bool, len(r.Names)), make([]bool, len(r.Names))
	trial := *r
	trial.lines = newLines(strings.NewReader(strings.Join(r.lines.ahead, "\n")), math.MaxInt)
	for trial.Next() == nil {
		for i, cell := range trial.row[:len(r.Names)] {
			numbers[i] = numbers[i] || !isMissing(cell) && isNumber(cell)
			text[i] = text[i] || isText(cell)
		}
	}
	return numbers, text
}

// Label returns a cell of the present row, or "" if it is a mark such as NaN or NA.
// The string shares memory with many rows, so clone what you keep.
func (r *Reader) Label(column int) string {
	if isMissing(r.row[column]) {
		return ""
	}
	return r.row[column]
}

// Number parses a cell of the present row. The decimal mark is a point or a
// comma, but not both in one file, where one of them could group thousands.
func (r *Reader) Number(column int) (float64, error) {
	cell := r.row[column]
	value, ok := ParseNumber(cell)
	if !ok {
		return 0, fmt.Errorf("line %d: %.40q in column %.40q is not a number", r.line, cell, r.Header[column])
	}
	for _, mark := range []byte(cell) {
		if mark == '.' || mark == ',' {
			if r.decimal != 0 && r.decimal != mark {
				return 0, fmt.Errorf("line %d: %q is ambiguous, since other numbers have the decimal mark %q", r.line, cell, r.decimal)
			}
			r.decimal = mark
			break
		}
	}
	return value, nil
}
