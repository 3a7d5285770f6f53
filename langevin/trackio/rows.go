package trackio

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"

	"github.com/driftwell-sci/driftwell/internal/clock"
)

func (o *observations) readTable(ctx context.Context, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return errors.Unwrap(err) // the caller names the path
	}
	defer file.Close()
	t, err := openTable(file, o.options.Columns)
	if err != nil {
		return err
	}
	_, _, notOriginal := wideColumns(t.names)
	if notOriginal == nil && !t.parquet {
		// Only this layout has a manifest beside it; any other table's .json is its owner's.
		manifest, err := readSidecar(path, CSV)
		if t.hasManifest = manifest != nil; err != nil {
			return err
		}
	}
	if t.hasManifest {
		return o.readSimulation(ctx, path)
	}
	l, err := chooseLayout(t, o.options, o.identify)
	if err != nil {
		return err
	}
	if err := checkPositions(float64(t.rows) * float64(len(l.x))); err != nil {
		return err
	}
	o.lineWord, o.Columns = t.lineWord, Columns{X: t.name(l.x[0]), T: t.name(l.t)}
	if len(l.x) > 1 {
		o.X += " … " + t.name(l.x[len(l.x)-1])
	}
	if !o.identify {
		l.id = none
	}
	o.ID = t.name(l.id)
	if notOriginal == nil && !l.counted {
		return o.readOriginalTable(ctx, path, t, l)
	}
	return o.readRows(ctx, t, l, o.options.Interval)
}

// readRows takes the time of a frame to be interval, if that is not 0.
func (o *observations) readRows(ctx context.Context, t *table, l layout, interval float64) error {
	if interval > 0 && !l.counted {
		return fmt.Errorf("an interval needs frame numbers, but column %q holds times and there is no frame column; leave the interval out, or call that column frame", o.T)
	}
	o.PerFrame = l.counted && interval == 0
	rows, adjacent, frameTime := 0, false, cmp.Or(interval, 1)
	for previous := 0; ; rows++ {
		if err := t.Next(); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		if rows%1024 == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		if err := o.readRow(t, l, frameTime); err != nil {
			return err
		}
		adjacent, previous = adjacent || t.Row() == previous+1 && rows > 0, t.Row()
	}
	if l.t == none && rows > 2 && !adjacent {
		return errors.New("a blank line follows every row, which could be spacing or missed frames; remove them, or write NaN")
	}
	return nil
}

func (o *observations) readRow(t *table, l layout, interval float64) error {
	time := math.NaN() // read only for a row that has a position
	for track, column := range l.x {
		x, err := t.Number(column)
		if err != nil {
			return err
		} else if math.IsNaN(x) {
			continue
		}
		if l.id != none {
			label, err := t.Label(l.id)
			if err != nil {
				return err
			} else if label == "" {
				o.unlinked++
				continue
			}
			track = o.ids.number(label)
		}
		if math.IsNaN(time) {
			if time, err = t.time(l, interval); err != nil {
				return err
			}
		}
		if err := o.add(track, time, x, t.Line()); err != nil {
			return t.at(err)
		}
	}
	return nil
}

func (t *table) time(l layout, interval float64) (time float64, err error) {
	if time = float64(t.Row()); l.t != none {
		time, err = t.Number(l.t)
	}
	switch {
	case err != nil:
		return 0, err
	case math.IsNaN(time):
		return 0, t.at(fmt.Errorf("a position has no time in column %q", t.name(l.t)))
	case !l.counted:
		return time, nil
	case !isWhole(time):
		return 0, t.at(fmt.Errorf("%v in column %q is not a frame number; call a column of times t", time, t.name(l.t)))
	}
	return clock.After(0, int(time), interval), nil
}

func (t *table) at(err error) error { return fmt.Errorf("%s %d: %w", t.lineWord, t.Line(), err) }

// isWhole leaves out the numbers that float64 may have rounded.
func isWhole(x float64) bool { return x == math.Trunc(x) && math.Abs(x) < 1<<53 }
