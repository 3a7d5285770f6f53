package trackio

import (
	"errors"
	"fmt"
	"io"
	"strconv"

	"github.com/driftwell-sci/driftwell/internal/texttable"
	"github.com/driftwell-sci/driftwell/langevin"
)

// Every line of the CSV format ends in a comma, which shows that it is whole.
type csvEncoder struct {
	to     io.Writer
	buffer []byte // starts as the header, which goes out with the first frame
}

func newCSVEncoder(to io.Writer, first, particles int) *csvEncoder {
	header := []byte("time,")
	for i := range particles {
		header = fmt.Appendf(header, "Particles%06d,", first+i)
	}
	return &csvEncoder{to, append(header, '\n')}
}

func (e *csvEncoder) write(frame langevin.Frame) error {
	e.buffer = append(strconv.AppendInt(e.buffer, int64(frame.Step), 10), ',')
	for _, x := range frame.X {
		e.buffer = append(strconv.AppendFloat(e.buffer, x, 'g', -1, 64), ',')
	}
	_, err := e.to.Write(append(e.buffer, '\n'))
	e.buffer = e.buffer[:0]
	return err
}

func (*csvEncoder) close(Manifest) error { return nil }

func decodeCSV(from io.Reader, emit emitter) error {
	rows, err := texttable.NewReader(from, "time")
	if err != nil {
		return err
	}
	step, particles, err := wideColumns(rows.Header)
	if err != nil {
		return err
	}
	x := make([]float64, len(particles))
	for err = rows.Next(); err == nil; err = rows.Next() {
		for i, column := range particles {
			if x[i], err = rows.Number(column); err != nil {
				return err
			}
		}
		number, err := rows.Number(step)
		if err != nil {
			return err
		}
		if err := emit(number, x); err != nil {
			return fmt.Errorf("line %d: %w", rows.Line(), err)
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}
