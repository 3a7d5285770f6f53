package trackio

import (
	"encoding/binary"
	"fmt"
	"io"
	"math"

	"github.com/driftwell-sci/driftwell/langevin"
)

// A frame of the binary format is an int32 step and a float32 for each particle, all little-endian.
type binaryEncoder struct {
	to     io.Writer
	buffer []byte
}

func (e *binaryEncoder) write(frame langevin.Frame) error {
	if frame.Step > math.MaxInt32 {
		return fmt.Errorf("step %d does not fit the binary format's int32", frame.Step)
	}
	e.buffer = binary.LittleEndian.AppendUint32(e.buffer[:0], uint32(frame.Step))
	for _, x := range frame.X {
		e.buffer = binary.LittleEndian.AppendUint32(e.buffer, math.Float32bits(float32(x)))
	}
	_, err := e.to.Write(e.buffer)
	return err
}

func (*binaryEncoder) close(Manifest) error { return nil }

func decodeBinary(from *io.SectionReader, particles int, emit emitter) error {
	frameBytes := 4 * (int64(particles) + 1)
	if particles < 1 || from.Size() < frameBytes || from.Size()%frameBytes != 0 {
		return fmt.Errorf("%d bytes are not whole frames of %d particles: the last frame is partial, or the number of particles is wrong", from.Size(), particles)
	}
	buffer, x := make([]byte, frameBytes), make([]float64, particles)
	for range from.Size() / frameBytes {
		if _, err := io.ReadFull(from, buffer); err != nil {
			return err
		}
		for i := range x {
			x[i] = float64(math.Float32frombits(binary.LittleEndian.Uint32(buffer[4+4*i:])))
		}
		if err := emit(float64(int32(binary.LittleEndian.Uint32(buffer))), x); err != nil {
			return fmt.Errorf("%w; are there %d particles?", err, particles)
		}
	}
	return nil
}
