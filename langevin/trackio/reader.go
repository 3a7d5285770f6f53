package trackio

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/driftwell-sci/driftwell/internal/clock"
	"github.com/driftwell-sci/driftwell/internal/parquetio"
	"github.com/driftwell-sci/driftwell/langevin"
)

// ReadOptions supplies what a file without a manifest does not say. A manifest overrides them.
type ReadOptions struct {
	// Dt is the time step, and Start the time of step 0.
	Dt, Start float64
	// Particles is needed only for the binary format.
	Particles int
}

// A File is an open trajectory file.
type File struct {
	Format Format
	// Manifest is nil if the file has none, as the original pipeline's do not.
	Manifest *Manifest
	// Float32 reports whether the positions are stored as float32.
	Float32 bool

	file  *os.File
	size  int64
	table *parquetio.Reader
}

// Open opens a .bin, .csv or .parquet file, and reads its manifest.
func Open(path string) (*File, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	f := &File{file: file}
	if err := f.identify(path); err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, err), file.Close())
	}
	return f, nil
}

// Close closes the file.
func (f *File) Close() error { return f.file.Close() }

func (f *File) contents() *io.SectionReader { return io.NewSectionReader(f.file, 0, f.size) }

func (f *File) identify(path string) error {
	info, err := f.file.Stat()
	if err != nil {
		return err
	}
	f.size = info.Size()
	switch strings.ToLower(filepath.Ext(path)) {
	case ".bin":
		f.Format, f.Float32 = Binary, true
	case ".csv", ".tsv", ".txt":
		f.Format = CSV
	case ".parquet":
		return f.identifyParquet()
	default:
		return errors.New("a trajectory file ends in .bin, .csv or .parquet")
	}
	f.Manifest, err = readSidecar(path, f.Format)
	return err
}

func (f *File) identifyParquet() (err error) {
	if f.table, err = parquetio.NewReader(f.contents()); err != nil {
		return err
	}
	if f.Format = WideParquet; longColumns(f.table.Names) != nil {
		f.Format = LongParquet
	}
	f.Float32 = !f.table.HasFloat64(func(name string) bool { return strings.EqualFold(name, "x") || particleColumn.MatchString(name) })
	if text := f.table.Metadata(manifestKey); text != "" {
		f.Manifest, err = parseManifest([]byte(text))
	}
	return err
}

// An emitter takes each frame from a decoder. Any error ends the decoding.
type emitter func(step float64, x []float64) error

var errStopped = errors.New("stopped")

// Frames yields the frames in order. A frame's X is valid until the loop body
// ends. A failure is yielded once, and ends the sequence. It can come after the
// last frame, so trust no result before the loop has finished.
func (f *File) Frames(options ReadOptions) iter.Seq2[langevin.Frame, error] {
	if m := f.Manifest; m != nil {
		options = ReadOptions{Dt: m.Dt, Start: m.Start, Particles: m.Particles}
	}
	return func(yield func(langevin.Frame, error) bool) {
		var (
			last      = langevin.Frame{Step: -1}
			positions digest
		)
		err := f.decode(options, func(step float64, x []float64) error {
			switch {
			case step != math.Trunc(step) || step <= float64(last.Step) || step > 1<<53:
				return fmt.Errorf("the step numbers must be whole and rise from 0 or more, but %v follows %d", step, last.Step)
			case last.X != nil && len(x) != len(last.X):
				return fmt.Errorf("the frame at step %v is partial: it has %d particles, not %d", step, len(x), len(last.X))
			case f.table != nil && f.Manifest != nil:
				positions.addPositions(x)
			}
			last = langevin.Frame{Step: int(step), T: clock.After(options.Start, int(step), options.Dt), X: x}
			if !yield(last, nil) {
				return errStopped
			}
			return nil
		})
		switch {
		case err == nil && f.table != nil && f.Manifest != nil:
			err = positions.sum().verify(f.Manifest.sum())
		case err == nil && last.X == nil:
			err = errors.New("it has no frames")
		}
		if err != nil && !errors.Is(err, errStopped) {
			yield(langevin.Frame{}, fmt.Errorf("%s: %w", f.file.Name(), err))
		}
	}
}

func (f *File) decode(options ReadOptions, emit emitter) error {
	if !(options.Dt > 0) || math.IsInf(options.Dt, 0) {
		return fmt.Errorf("it has no manifest, so it needs a time step Dt above 0, not %v", options.Dt)
	}
	if f.table == nil && f.Manifest != nil {
		var whole digest
		if _, err := io.Copy(&whole, f.contents()); err != nil {
			return err
		}
		if err := whole.sum().verify(f.Manifest.sum()); err != nil {
			return err
		}
	}
	switch f.Format {
	case Binary:
		return decodeBinary(f.contents(), options.Particles, emit)
	case CSV:
		return decodeCSV(f.contents(), emit)
	case LongParquet:
		return decodeLong(f.table, options, emit)
	case WideParquet:
		return decodeWide(f.table, emit)
	}
	return fmt.Errorf("unknown trajectory format %q", f.Format)
}

var particleColumn = regexp.MustCompile(`(?i)^particles?[ _]?\d+$`)

// wideColumns finds the step number and the particles among the columns of a CSV or wide Parquet table. Others are passed over.
func wideColumns(names []string) (step int, particles []int, err error) {
	step = -1
	for i, name := range names {
		switch {
		case strings.EqualFold(name, "time") && step >= 0:
			return 0, nil, errors.New(`two columns are named "time"`)
		case strings.EqualFold(name, "time"):
			step = i
		case particleColumn.MatchString(name):
			particles = append(particles, i)
		}
	}
	if step < 0 || len(particles) == 0 {
		return 0, nil, errors.New(`the table needs a column "time" and one for each particle, such as "Particle0"`)
	}
	return step, particles, nil
}
