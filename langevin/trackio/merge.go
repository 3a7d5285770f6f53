package trackio

import (
	"bufio"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"iter"

	"github.com/driftwell-sci/driftwell/langevin"
)

// Histograms yields the whole ensemble's counts, frame by frame. A failure is yielded once, and ends the sequence.
func (s *Shards) Histograms(ctx context.Context) iter.Seq2[Histogram, error] {
	return sequence(ctx, s, countsName, func(all pieces, yield func(Histogram) bool) error {
		for range s.parts[0].Histograms {
			var sum countsSum
			if err := all.round(func(_ storedShard, from *bufio.Reader) error { return sum.add(from) }); err != nil {
				return err
			}
			h, err := sum.histogram()
			if err != nil {
				return err
			}
			if !yield(h) {
				return errStopped
			}
		}
		return nil
	})
}

// Exits yields the exit of each particle in order, as [langevin.Exits] does for the whole ensemble.
func (s *Shards) Exits(ctx context.Context) iter.Seq2[langevin.Exit, error] {
	return sequence(ctx, s, ExitsName, func(all pieces, yield func(langevin.Exit) bool) error {
		return all.round(func(shard storedShard, from *bufio.Reader) error {
			if _, err := from.Discard(len(exitsHeader)); err != nil {
				return err
			}
			for i := range shard.Particles {
				exit, err := readExit(from, shard.First+i)
				if err != nil {
					return err
				}
				if !yield(exit) {
					return errStopped
				}
			}
			return nil
		})
	})
}

func sequence[T Histogram | langevin.Exit](ctx context.Context, s *Shards, name string, read func(pieces, func(T) bool) error) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		err := s.read(ctx, name, func(all pieces) error { return read(all, func(item T) bool { return yield(item, nil) }) })
		if err != nil && !errors.Is(err, errStopped) {
			yield(*new(T), err)
		}
	}
}

// read hands a file of every shard to use, and then checks their sums. Those
// come before use's own error, since damage to one shard can make a sound one look wrong.
func (s *Shards) read(ctx context.Context, name string, use func(pieces) error) error {
	if !s.Has(name) {
		return fmt.Errorf("the shards have no %s", name)
	}
	all := s.open(ctx, name)
	err := use(all)
	if errors.Is(err, errStopped) {
		return err
	}
	return cmp.Or(s.check(ctx, func(part storedShard) error { return all[part.Index].finish() }), err)
}

// MergeTrajectories writes the file that a [Writer] makes of the whole ensemble, and returns its manifest,
// which has the kernel of shard 0. It holds no frame in memory. After an error, what it wrote is worthless.
// Progress, if not nil, is told the fraction done.
func (s *Shards) MergeTrajectories(ctx context.Context, w io.Writer, progress func(fraction float64)) (Manifest, error) {
	m, err := s.describeTrajectories(ctx)
	if err != nil {
		return Manifest{}, err
	}
	rows, copyRow := m.Frames+1, copyCSVRow // the header is merged like any row
	if s.Format == Binary {
		if err := s.checkRounding(ctx, m.Frames); err != nil {
			return Manifest{}, err
		}
		rows, copyRow = m.Frames, copyBinaryRow
	}
	var merged digest
	to := &rowWriter{Writer: bufio.NewWriterSize(io.MultiWriter(w, &merged), mostBuffer)}
	err = s.read(ctx, s.Format.FileName(), func(all pieces) error {
		for row := range rows {
			if err := all.round(func(shard storedShard, from *bufio.Reader) error { return copyRow(to, shard, from) }); to.err != nil {
				return errStopped
			} else if err != nil {
				return err
			}
			if s.Format == CSV {
				to.write([]byte{'\n'})
			}
			if progress != nil {
				progress(float64(row+1) / float64(rows))
			}
		}
		return nil
	})
	if err := cmp.Or(to.err, err, to.Flush()); err != nil {
		return Manifest{}, err
	}
	m.Version, m.Shard, m.Particles, m.Bytes, m.Checksum = manifestVersion, "", s.Particles, merged.bytes, merged.checksum
	return m, nil
}

// describeTrajectories returns the manifest of shard 0, once the others agree with it.
func (s *Shards) describeTrajectories(ctx context.Context) (Manifest, error) {
	if s.Format == "" {
		return Manifest{}, errors.New("the shards have no trajectories")
	}
	first, err := readSidecar(s.Path(0, s.Format.FileName()), s.Format)
	if err != nil || first == nil {
		return Manifest{}, cmp.Or(err, fmt.Errorf("%v has lost the manifest of its trajectories", s.parts[0]))
	}
	return *first, s.check(ctx, func(part storedShard) error {
		m, err := readSidecar(s.Path(part.Index, s.Format.FileName()), s.Format)
		if err == nil && (m == nil || m.Frames != first.Frames || m.Start != first.Start) {
			err = fmt.Errorf("%v is foreign: its frames are not the %d from t = %v of %v", part, first.Frames, first.Start, s.parts[0])
		}
		return err
	})
}

// checkRounding applies the test of a single run, which no shard can make by itself.
func (s *Shards) checkRounding(ctx context.Context, frames int) error {
	return s.read(ctx, roundingName, func(all pieces) error {
		var allowed resolution
		for range frames {
			var whole, part rounding
			err := all.round(func(_ storedShard, from *bufio.Reader) error {
				err := binary.Read(from, binary.LittleEndian, &part)
				whole.merge(part)
				return err
			})
			if err := cmp.Or(err, allowed.check(whole, s.Particles, 1)); err != nil {
				return err
			}
		}
		return nil
	})
}
