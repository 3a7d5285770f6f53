package trackio

import (
	"fmt"
	"io"
	"math"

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

// FileName is the usual name of a [Binary] or [CSV] file, and empty for other formats.
func (f Format) FileName() string {
	return map[Format]string{Binary: "simulation.bin", CSV: "simulation.csv"}[f]
}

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
	rounder  *rounder // nil where positions are stored in full
}

// NewWriter starts a trajectory file on w.
func NewWriter(w io.Writer, options WriteOptions) (*Writer, error) { return newWriter(w, options, 0) }

// newWriter numbers the columns of a CSV file from first.
func newWriter(w io.Writer, options WriteOptions, first int) (t *Writer, err error) {
	if options.Particles < 1 || !(options.Dt > 0) || math.IsInf(options.Dt, 0) {
		return nil, fmt.Errorf("writing trajectories needs Particles and Dt above 0, not %d and %v", options.Particles, options.Dt)
	}
	t = &Writer{lastStep: -1, manifest: Manifest{
		Version: manifestVersion, Format: options.Format, Particles: options.Particles,
		Dt: options.Dt, Start: options.Start, Kernel: options.Kernel, Settings: options.Settings,
	}}
	switch options.Format {
	case Binary:
		t.encoder, t.rounder = &binaryEncoder{to: io.MultiWriter(w, &t.digest)}, new(rounder)
	case CSV:
		t.encoder = newCSVEncoder(io.MultiWriter(w, &t.digest), first, options.Particles)
	case LongParquet, WideParquet:
		if t.parquet = true; options.Float64 {
			t.encoder, err = newParquetEncoder[float64](w, options)
		} else {
			t.rounder = new(rounder)
			t.encoder, err = newParquetEncoder[float32](w, options)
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
	if t.rounder != nil {
		if err := t.rounder.round(frame); err != nil {
			return err
		}
		frame.X = t.rounder.rounded
	}
	if t.parquet {
		t.digest.addPositions(frame.X)
	}
	t.lastStep = frame.Step
	t.manifest.Frames++
	return t.encoder.write(frame)
}

// Close finishes the file and returns its manifest, to be saved beside a
// binary or CSV file. It leaves the underlying writer open.
func (t *Writer) Close() (Manifest, error) {
	t.manifest.Bytes, t.manifest.Checksum = t.digest.bytes, t.digest.checksum
	return t.manifest, t.encoder.close(t.manifest)
}
