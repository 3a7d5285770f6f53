package texttable

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A separator stands between cells.
type separator byte

const (
	spaces    separator = ' '  // any run of them
	oneColumn separator = '\n' // which no line holds
)

var separators = []separator{',', ';', '\t', '|', oneColumn, spaces}

// split appends the trimmed cells of a line to dst, and reports whether every quote was closed.
// Unlike encoding/csv, it does not allocate.
func (s separator) split(dst []string, line string) (cells []string, closed bool) {
	if s == spaces {
		line = strings.TrimSpace(strings.ReplaceAll(line, "\t", " "))
	}
	for {
		for line != "" && line[0] == ' ' {
			line = line[1:]
		}
		quoted := 0
		if strings.HasPrefix(line, `"`) {
			if quoted = quotedLength(line); quoted == 0 {
				return dst, false
			}
		}
		end := quoted
		for end < len(line) && line[end] != byte(s) {
			end++
		}
		cell := strings.TrimSpace(line[:end])
		if quoted > 0 && len(cell) == quoted {
			cell = strings.TrimSpace(strings.ReplaceAll(cell[1:quoted-1], `""`, `"`))
		}
		if dst = append(dst, cell); end == len(line) {
			return dst, true
		}
		line = line[end+1:]
	}
}

// quotedLength measures the quotation that opens text, or is 0 if it does not end.
func quotedLength(text string) int {
	for i := 1; i < len(text); i++ {
		if text[i] == '"' {
			if i++; i == len(text) || text[i] != '"' {
				return i
			}
		}
	}
	return 0
}

// filledWidth counts the cells up to the last that is not empty.
func filledWidth(cells []string) int {
	width := len(cells)
	for width > 0 && cells[width-1] == "" {
		width--
	}
	return width
}

var missingMarks = []string{"", "nan", "-nan", "na", "n/a", "#n/a", "<na>", "null", "none", "missing", "-"}

// isMissing reports whether a cell says that there is no value.
func isMissing(cell string) bool {
	return !startsWithDigit(cell) && slices.ContainsFunc(missingMarks, func(mark string) bool { return strings.EqualFold(cell, mark) })
}

func startsWithDigit(cell string) bool {
	for _, c := range []byte(cell) {
		if c != '-' && c != '+' && c != '.' {
			return '0' <= c && c <= '9'
		}
	}
	return false
}

// ParseNumber reads a number with a decimal point or comma.
func ParseNumber(cell string) (value float64, ok bool) {
	if magnitude, typeset := strings.CutPrefix(cell, "−"); typeset {
		cell = "-" + magnitude
	}
	var err error
	if comma := strings.IndexByte(cell, ','); comma < 0 {
		value, err = strconv.ParseFloat(cell, 64)
	} else {
		pointed := append(make([]byte, 0, 32), cell...) // short enough to stay on the stack
		pointed[comma] = '.'
		value, err = strconv.ParseFloat(string(pointed), 64)
	}
	return value, err == nil
}

func isNumber(cell string) bool {
	_, ok := ParseNumber(cell)
	return ok
}

// isValue reports whether a cell is a number, or a word that stands in for one.
func isValue(cell string) bool { return cell != "" && (isNumber(cell) || isMissing(cell)) }

func isText(cell string) bool { return cell != "" && !isValue(cell) }

// A damaged first row must not pass for units or a header.
var damagedNumber = regexp.MustCompile(`^[-+.]*\p{Nd}|\d[.,]\d|` + spreadsheetError.String())

func holdsUnits(row []string) bool {
	return slices.ContainsFunc(row, isText) && !slices.ContainsFunc(row, func(cell string) bool { return isNumber(cell) || damagedNumber.MatchString(cell) })
}
