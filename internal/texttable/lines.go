package texttable

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode returns UTF-8 text from r, honouring a byte-order mark.
func Decode(r io.Reader) io.Reader { return transform.NewReader(r, unicode.BOMOverride(transform.Nop)) }

// lines cuts text into lines. It makes one string of many, so that a line costs no allocation.
type lines struct {
	blocks *bufio.Scanner
	block  string   // what remains of the present one
	ahead  []string // peeked at, and still to come
	number int      // of the last line given
	limit  int
}

func newLines(r io.Reader, limit int) *lines {
	blocks := bufio.NewScanner(Decode(r))
	blocks.Buffer(make([]byte, min(1<<16, limit)), limit)
	blocks.Split(wholeLines)
	return &lines{blocks: blocks, limit: limit}
}

func wholeLines(data []byte, atEOF bool) (advance int, block []byte, err error) {
	end := len(data)
	if !atEOF {
		if len(data) < cap(data) {
			return 0, nil, nil // searching after every short read would make a long line quadratic
		}
		// A final CR waits for the LF that may follow it.
		end = 1 + bytes.LastIndexAny(bytes.TrimRight(data, "\r"), "\r\n")
	}
	if end == 0 {
		return 0, nil, nil
	}
	return end, data[:end], nil
}

// Python's csv module writes CR CR LF on Windows.
var lineEnds = strings.NewReplacer("\r\r\n", "\n", "\r\n", "\n", "\r", "\n")

func (l *lines) read() (line string, err error) {
	if l.block == "" {
		switch more := l.blocks.Scan(); {
		case errors.Is(l.blocks.Err(), bufio.ErrTooLong):
			return "", fmt.Errorf("line %d is over the limit of %d bytes", l.number+len(l.ahead)+1, l.limit)
		case l.blocks.Err() != nil:
			return "", l.blocks.Err()
		case !more:
			return "", io.EOF
		}
		if l.block = l.blocks.Text(); strings.Contains(l.block, "\r") {
			l.block = lineEnds.Replace(l.block)
		}
	}
	line, l.block, _ = strings.Cut(l.block, "\n")
	return line, nil
}

// next returns io.EOF after the last line.
func (l *lines) next() (line string, err error) {
	if len(l.ahead) > 0 {
		line, l.ahead = l.ahead[0], l.ahead[1:]
	} else if line, err = l.read(); err != nil {
		return "", err
	}
	l.number++
	return line, nil
}

// peek returns the first lines and leaves them to be read. Of very long ones it takes fewer.
func (l *lines) peek(most int) ([]string, error) {
	const leastLines, enoughBytes = 8, 1 << 20
	for size := 0; len(l.ahead) < most && (size < enoughBytes || len(l.ahead) < leastLines); {
		line, err := l.read()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		l.ahead, size = append(l.ahead, line), size+len(line)
	}
	return l.ahead, nil
}

const commentMarks = "#%"

var spreadsheetError = regexp.MustCompile(`^#(N/A|[A-Z/0]+[!?])`)

func isComment(line string) bool {
	line = strings.TrimSpace(line)
	return line != "" && strings.IndexByte(commentMarks, line[0]) >= 0 && !spreadsheetError.MatchString(line)
}
