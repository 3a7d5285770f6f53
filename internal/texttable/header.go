package texttable

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

const (
	titleLines  = 100 // how far down the header may stand
	sampleLines = 2 * titleLines
)

// ErrNoHeader is the error of a table whose columns have no names.
var ErrNoHeader = errors.New("no header names the columns")

// A header is a line, and a way to split it, that could name the columns.
type header struct {
	line      int // 0 for a bare column of numbers
	separator separator
	names     []string

	score  int
	fits   bool // most rows of numbers below it are as wide
	titles int  // names that are neither numbers nor units
}

func (h header) beats(earlier header) bool {
	if h.score == earlier.score && h.fits != earlier.fits {
		return h.fits
	}
	order := cmp.Or(cmp.Compare(h.score, earlier.score), cmp.Compare(h.titles, earlier.titles))
	// Known names come before the rows that gloss them, and unknown ones after a title.
	return order > 0 || order == 0 && h.score == 0 && h.line > earlier.line
}

// A shape is what the search keeps of a line.
type shape struct {
	cells, filled     int
	hasValue, hasText bool
}

func (s shape) fits(width int) bool { return s.filled <= width && width <= s.cells }

func shapes(sample []string, s separator) []shape {
	all := make([]shape, len(sample))
	var cells []string
	for i, line := range sample {
		if cells, _ = s.split(cells[:0], line); !isComment(line) {
			all[i] = shape{len(cells), filledWidth(cells), slices.ContainsFunc(cells, isValue), slices.ContainsFunc(cells, isText)}
		}
	}
	return all
}

func mostFit(rows []shape, width int) bool {
	lead := 0
	for _, row := range rows {
		if row.hasValue && row.fits(width) {
			lead++
		} else if row.hasValue {
			lead--
		}
	}
	return lead > 0
}

// findHeader picks the line whose names score highest.
func findHeader(sample []string, score func(names []string) int) (header, error) {
	var best header
	readings, firstNumbers := map[separator][]shape{}, len(sample)
	for _, s := range separators {
		readings[s] = shapes(sample, s)
		if i := slices.IndexFunc(readings[s], func(row shape) bool { return row.hasValue && !row.hasText }); i >= 0 {
			firstNumbers = min(firstNumbers, i)
		}
	}
	for _, s := range separators {
		rows := readings[s]
		firstValue := slices.IndexFunc(rows, func(row shape) bool { return row.hasValue })
		for i, line := range sample[:min(len(sample), titleLines)] {
			// NumPy writes its header as a comment, just above the numbers.
			commented := isComment(line)
			if commented && (i+1 != firstValue || slices.ContainsFunc(rows[:i], func(row shape) bool { return row.filled > 0 })) {
				continue
			} else if commented {
				line = strings.TrimLeft(line, commentMarks+" ")
			}
			names, _ := s.split(nil, line) // a title need not parse
			if !slices.ContainsFunc(names, func(name string) bool { return isText(name) && !startsWithDigit(name) }) {
				continue
			}
			h := header{i + 1, s, names, score(names), mostFit(rows[i+1:], filledWidth(names)), countTitles(names)}
			// Any sentence splits at its spaces, so there the rows must agree.
			known := h.score > 0 && (h.fits || s != spaces && !commented)
			tops := h.fits && h.titles > 0 && i < min(firstValue, firstNumbers) && !commented
			if (known || tops) && (best.names == nil || h.beats(best)) {
				best = h
			}
		}
	}
	if best.names == nil {
		return bareColumn(sample, readings)
	}
	return best, nil
}

func countTitles(names []string) (titles int) {
	for _, name := range names {
		if isText(name) && !damagedNumber.MatchString(name) && name[0] != '(' && name[0] != '[' {
			titles++
		}
	}
	return titles
}

// Whole numbers have no leading zeros, so "1,05" is one number where "1,5" may be two.
var twoWholeNumbers = regexp.MustCompile(`^-?\d+,(0|[1-9]\d*)$`)

func bareColumn(sample []string, readings map[separator][]shape) (header, error) {
	for _, s := range []separator{',', ';'} {
		// Each number may have empty cells after it.
		if mostFit(readings[s], 1) && mostFit(readings[s], 2) {
			return header{separator: s, names: []string{""}}, nil
		}
	}
	first, pairs, values := 0, 0, 0
	for i, row := range readings[oneColumn] {
		if row.hasValue {
			first, values = cmp.Or(first, i+1), values+1
			if twoWholeNumbers.MatchString(strings.TrimSpace(sample[i])) {
				pairs++
			}
		}
	}
	switch values {
	case 0:
		return header{}, ErrNoHeader
	case pairs:
		return header{}, fmt.Errorf("%w, so %.40q on line %d could be one number or two", ErrNoHeader, sample[first-1], first)
	}
	return header{separator: oneColumn, names: []string{""}}, nil
}
