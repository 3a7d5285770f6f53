package trackio

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/driftwell-sci/driftwell/internal/parquetio"
	"github.com/driftwell-sci/driftwell/langevin"
)

const manifestKey = "driftwell"

type parquetEncoder[T float32 | float64] struct {
	table *parquetio.Writer
	wide  *parquetio.Wide[T]

	particle parquetio.Column[int32]
	t        parquetio.Column[float64]
	x        parquetio.Column[T]
}

func newParquetEncoder[T float32 | float64](w io.Writer, options WriteOptions) (_ encoder, err error) {
	e := new(parquetEncoder[T])
	if options.Format == LongParquet {
		e.particle.Name, e.t.Name, e.x.Name = "particle", "t", "x"
		e.table, err = parquetio.NewWriter(w, &e.particle, &e.t, &e.x)
		return e, err
	}
	if e.wide, err = parquetio.NewWide[T](w, options.Particles, func(i int) string { return "Particle" + strconv.Itoa(i) }); err != nil {
		return nil, err
	}
	e.table = e.wide.Writer
	return e, nil
}

func (e *parquetEncoder[T]) write(frame langevin.Frame) error {
	if e.wide != nil {
		return e.wide.Write(frame.Step, frame.X)
	}
	particle := int32(0)
	for part := range slices.Chunk(frame.X, 1<<16) { // so that a row group need not hold a whole frame
		e.t.Repeat(frame.T, len(part))
		for _, x := range part {
			e.particle.Values, e.x.Values = append(e.particle.Values, particle), append(e.x.Values, T(x))
			particle++
		}
		if err := e.table.Added(len(part)); err != nil {
			return err
		}
	}
	return nil
}

func (e *parquetEncoder[T]) close(m Manifest) error {
	var text strings.Builder
	if err := m.Save(&text); err != nil {
		return err
	}
	return e.table.Close(map[string]string{manifestKey: text.String()})
}

func decodeWide(table *parquetio.Reader, emit emitter) error {
	step, particles, err := wideColumns(table.Names)
	if err != nil {
		return err
	}
	x := make([]float64, len(particles))
	for group := range table.Groups() {
		columns, err := table.Columns(group, append(particles, step)...)
		if err != nil {
			return err
		}
		for row, number := range columns[len(particles)] {
			for i := range x {
				x[i] = columns[i][row]
			}
			if err := emit(number, x); err != nil {
				return err
			}
		}
	}
	return nil
}

// longColumns returns the places of particle, t and x, or nil if the table is not a long one.
func longColumns(names []string) (places []int) {
	for _, name := range []string{"particle", "t", "x"} {
		place := slices.IndexFunc(names, func(s string) bool { return strings.EqualFold(s, name) })
		if place < 0 {
			return nil
		}
		places = append(places, place)
	}
	return places
}

func decodeLong(table *parquetio.Reader, options ReadOptions, emit emitter) error {
	var (
		x   []float64
		now float64
	)
	finishFrame := func() error {
		step := (now - options.Start) / options.Dt
		if !(math.Abs(step-math.Round(step)) < 1e-3) {
			return fmt.Errorf("t = %v is not a whole number of time steps of %v", now, options.Dt)
		}
		return emit(math.Round(step), x)
	}
	for group := range table.Groups() {
		columns, err := table.Columns(group, longColumns(table.Names)...)
		if err != nil {
			return err
		}
		for row, t := range columns[1] {
			if t != now && len(x) > 0 {
				if err := finishFrame(); err != nil {
					return err
				}
				x = x[:0]
			}
			if now = t; columns[0][row] != float64(len(x)) {
				return errors.New("the rows of a long table must go frame by frame, each with its particles in order from 0")
			}
			x = append(x, columns[2][row])
		}
	}
	if len(x) == 0 {
		return nil
	}
	return finishFrame()
}
