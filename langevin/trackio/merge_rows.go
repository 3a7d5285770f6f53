package trackio

import (
	"bufio"
	"bytes"
	"errors"
	"io"
)

// A rowWriter keeps its own error apart, so that no shard is blamed for a full disk.
type rowWriter struct {
	*bufio.Writer
	step []byte
	err  error
}

func (w *rowWriter) write(p []byte) {
	if w.err == nil {
		_, w.err = w.Write(p)
	}
}

// begin takes the step number with which each shard's row starts.
func (w *rowWriter) begin(shard storedShard, step []byte) error {
	if shard.Index == 0 {
		w.step = append(w.step[:0], step...)
		w.write(step)
	} else if !bytes.Equal(step, w.step) {
		return errors.New("its frames are at other steps than those of shard 0")
	}
	return nil
}

func copyBinaryRow(to *rowWriter, shard storedShard, from *bufio.Reader) error {
	var step [4]byte
	if _, err := io.ReadFull(from, step[:]); err != nil {
		return err
	}
	err := to.begin(shard, step[:])
	for left := 4 * int64(shard.Particles); left > 0 && err == nil; {
		if _, err = from.Peek(1); err == nil {
			part, _ := from.Peek(int(min(left, int64(from.Buffered())))) // neither can fail on what is buffered
			_, _ = from.Discard(len(part))
			to.write(part)
			left -= int64(len(part))
		}
	}
	return err
}

func copyCSVRow(to *rowWriter, shard storedShard, from *bufio.Reader) error {
	step, err := from.ReadSlice(',')
	if err != nil {
		return err
	}
	if err := to.begin(shard, step); err != nil {
		return err
	}
	for {
		part, err := from.ReadSlice('\n')
		if to.write(bytes.TrimSuffix(part, []byte{'\n'})); !errors.Is(err, bufio.ErrBufferFull) {
			return err
		}
	}
}
