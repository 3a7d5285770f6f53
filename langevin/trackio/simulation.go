package trackio

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strings"

	"github.com/driftwell-sci/driftwell/internal/clock"
)

var errHasTimeStep = errors.New("its manifest or parameter.txt gives the time step; leave the interval out")

// readSimulation reads a binary file, or any file with a manifest.
func (o *observations) readSimulation(ctx context.Context, path string) error {
	file, err := Open(path)
	if err != nil {
		return errors.Unwrap(err) // the caller names the path
	}
	defer file.Close()
	if err := o.nameSimulated(file.Format); err != nil {
		return err
	}
	p, positions := new(Parameters), float64(file.size/4)
	if m := file.Manifest; m != nil {
		positions = float64(m.Frames) * float64(m.Particles)
	} else if p, err = parametersBeside(path); err != nil {
		return err
	} else if p == nil {
		return errors.New("it needs a simulation.json or parameter.txt beside it, to give the number of particles")
	}
	if o.options.Interval > 0 {
		return errHasTimeStep
	}
	if err := checkPositions(positions); err != nil {
		return err
	}
	o.lineWord = "step"
	last := 0.0
	for frame, err := range file.Frames(ReadOptions{Dt: p.Dt, Particles: p.Particles}) {
		if err != nil {
			return errors.Unwrap(err)
		} else if ctx.Err() != nil {
			return ctx.Err()
		}
		last = frame.T
		for particle, x := range frame.X {
			if math.IsNaN(x) {
				continue
			}
			if err := o.add(particle, frame.T, x, frame.Step); err != nil {
				return fmt.Errorf("step %d: %w", frame.Step, err)
			}
		}
	}
	if file.Manifest != nil {
		return nil
	}
	return p.CheckEnd(last)
}

func (o *observations) nameSimulated(format Format) error {
	if format == LongParquet {
		o.Columns = Columns{X: "x", T: "t", ID: "particle"}
	} else if format != Binary {
		o.Columns = Columns{X: "Particle0 …", T: "time"}
	}
	for _, pair := range [][2]string{{o.options.X, o.X}, {o.options.T, o.T}, {o.options.ID, o.ID}} {
		if pair[0] != "" && !strings.EqualFold(pair[0], pair[1]) {
			return fmt.Errorf("a simulation's file is read whole, so column %q cannot be chosen", pair[0])
		}
	}
	if !o.identify {
		o.ID = ""
	}
	return nil
}

// readOriginalTable reads a wide table with the original's names and no manifest. Its time is the step number.
func (o *observations) readOriginalTable(ctx context.Context, path string, t *table, l layout) error {
	p, err := parametersBeside(path)
	switch {
	case err != nil:
		return err
	case p == nil:
		// Others use these names too, for true times.
		l.counted = o.options.Interval > 0
		err := o.readRows(ctx, t, l, o.options.Interval)
		o.PerFrame = !l.counted && o.wholeTimes()
		return err
	case o.options.Interval > 0:
		return errHasTimeStep
	case o.options.X == "" && len(l.x) != p.Particles:
		return fmt.Errorf("it has %d particles, but the parameter.txt beside it says %d", len(l.x), p.Particles)
	}
	l.counted = true
	if err := o.readRows(ctx, t, l, p.Dt); err != nil {
		return err
	}
	last := 0.0
	for seen := range o.all {
		last = max(last, seen.t)
	}
	return p.CheckEnd(last)
}

func (o *observations) wholeTimes() bool {
	for seen := range o.all {
		if !isWhole(seen.t) {
			return false
		}
	}
	return true
}

// parametersBeside returns nil if there is no parameter.txt.
func parametersBeside(path string) (*Parameters, error) {
	file, err := os.Open(filepath.Join(filepath.Dir(path), "parameter.txt"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	p, err := ReadParameters(file)
	if err == nil && (!(p.Dt > 0) || math.IsInf(p.Dt, 0)) {
		err = fmt.Errorf("delta must be finite and above 0, not %v", p.Dt)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file.Name(), err)
	}
	return &p, nil
}

// CheckEnd returns an error if a run that ends at the given time is shorter than its parameters
// say. It allows for the last frame, which the original leaves out.
func (p Parameters) CheckEnd(last float64) error {
	if last < clock.After(0, p.Steps-p.SaveEvery, p.Dt) {
		return fmt.Errorf("it is truncated: it ends at t = %v, but the parameter.txt beside it says %d steps of %v", last, p.Steps, p.Dt)
	}
	return nil
}
