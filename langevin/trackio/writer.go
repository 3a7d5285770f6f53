package trackio

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/driftwell-sci/driftwell/langevin"
)

// A Format is a layout of trajectories in a file.
type Format string

// The formats.
const (
	Binary      Format = "binary"       // simulation.bin; float32
	CSV         Format = "csv"          // simulation.csv; float64
	LongParquet Format = "long-parquet" // columns particle, t and x
	WideParquet Format = "wide-parquet" // a column for each particle
)

// WriteOptions says how to write trajectories. Format, Particles and Dt have no default.
type WriteOptions struct {
	Format    Format
	Particles int
	// Dt is the time step, and Start the time of step 0.
	Dt, Start float64
	// Float64 stores Parquet positions in full, and not as float32.
	Float64 bool
	// Kernel and Settings go into the manifest: [langevin.Kernel], and any text that tells how the frames were made.
	Kernel, Settings string
}

// An encoder writes frames in one format. The manifest is complete when close is called.
type encoder interface {
	write(langevin.Frame) error
	close(Manifest) error
}

// A Writer writes frames in order.
type Writer struct {
	encoder  encoder
	manifest Manifest
	digest   digest
	parquet  bool
	lastStep int

	single            bool
	resolution        float64
	previous, rounded []float64
}

// NewWriter starts a trajectory file on w.
func NewWriter(w io.Writer, options WriteOptions) (t *Writer, err error) {
	if options.Particles < 1 || !(options.Dt > 0) || math.IsInf(options.Dt, 0) {
		return nil, fmt.Errorf("writing trajectories needs Particles and Dt above 0, not %d and %v", options.Particles, options.Dt)
	}
	t = &Writer{lastStep: -1, manifest: Manifest{
		Version: manifestVersion, Format: options.Format, Particles: options.Particles,
		Dt: options.Dt, Start: options.Start, Kernel: options.Kernel, Settings: options.Settings,
	}}
	switch options.Format {
	case Binary:
		t.encoder, t.single = &binaryEncoder{to: io.MultiWriter(w, &t.digest)}, true
	case CSV:
		t.encoder = newCSVEncoder(io.MultiWriter(w, &t.digest), options.Particles)
	case LongParquet, WideParquet:
		t.parquet, t.single = true, !options.Float64
		if t.single {
			t.encoder, err = newParquetEncoder[float32](w, options)
		} else {
			t.encoder, err = newParquetEncoder[float64](w, options)
		}
	default:
		err = fmt.Errorf("unknown trajectory format %q", options.Format)
	}
	return t, err
}

// Write adds a frame, which must come at a later step than the last. It does not keep the frame's X.
func (t *Writer) Write(frame langevin.Frame) error {
	switch {
	case len(frame.X) != t.manifest.Particles:
		return fmt.Errorf("a frame has %d particles, not %d", len(frame.X), t.manifest.Particles)
	case frame.Step <= t.lastStep:
		return fmt.Errorf("step %d cannot follow step %d", frame.Step, t.lastStep)
	}
	if t.single {
		if err := t.round(frame); err != nil {
			return err
		}
		frame.X = t.rounded
	}
	if t.parquet {
		t.digest.addPositions(frame.X)
	}
	t.lastStep = frame.Step
	t.manifest.Frames++
	return t.encoder.write(frame)
}

// ErrUnresolved is the error of a position that rounding to float32 would move
// by over a hundredth of the particles' largest typical move between frames.
var ErrUnresolved = errors.New("float32 cannot resolve the positions")

func (t *Writer) round(frame langevin.Frame) error {
	if t.previous == nil {
		t.previous, t.rounded = slices.Clone(frame.X), make([]float64, len(frame.X))
	}
	var squares, miss, worst float64
	for i, x := range frame.X {
		if move := x - t.previous[i]; !math.IsNaN(move) {
			squares += move * move
		}
		t.previous[i], t.rounded[i] = x, float64(float32(x))
		if m := math.Abs(t.rounded[i] - x); m > miss {
			miss, worst = m, x
		}
	}
	t.resolution = max(t.resolution, math.Sqrt(squares/float64(len(frame.X)))/100)
	if miss > t.resolution && t.resolution > 0 || math.IsInf(miss, 0) {
		return fmt.Errorf("%w: at step %d, x = %v would move by %.3g, where %.3g is allowed", ErrUnresolved, frame.Step, worst, miss, t.resolution)
	}
	return nil
}

// Close finishes the file and returns its manifest, to be saved beside a
// binary or CSV file. It leaves the underlying writer open.
func (t *Writer) Close() (Manifest, error) {
	t.manifest.Bytes, t.manifest.Checksum = t.digest.bytes, t.digest.checksum
	return t.manifest, t.encoder.close(t.manifest)
}
