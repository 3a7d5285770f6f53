package trackio

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
)

// The buffers of a merge share bufferBudget bytes.
const bufferBudget, leastBuffer, mostBuffer = 32 << 20, 4 << 10, 1 << 20

// A piece is one shard's part of a file. It sums what it reads, and is open
// only during its turn, so there can be more shards than a process may open files.
type piece struct {
	buffered *bufio.Reader
	ctx      context.Context
	shard    storedShard
	name     string
	file     *os.File
	digest   digest
}

func (s storedShard) open(ctx context.Context, name string, buffer int) *piece {
	p := &piece{ctx: ctx, shard: s, name: name}
	p.buffered = bufio.NewReaderSize(p, int(min(int64(buffer), s.Files[name].Bytes+1)))
	return p
}

func (p *piece) Read(to []byte) (n int, err error) {
	if err := p.ctx.Err(); err != nil {
		return 0, err
	}
	if p.file == nil {
		if p.file, err = os.Open(filepath.Join(p.shard.folder, p.name)); err != nil {
			return 0, err
		}
	}
	n, err = p.file.ReadAt(to, p.digest.bytes)
	_, _ = p.digest.Write(to[:n]) // it cannot fail
	return n, err
}

// turn lets read go on from where the last turn ended, and blames the shard for its error.
func (p *piece) turn(read func(*bufio.Reader) error) error {
	err := read(p.buffered)
	if p.file != nil {
		p.file.Close()
		p.file = nil
	}
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	if err != nil {
		return p.shard.damaged(p.name, err)
	}
	return nil
}

// finish reads what is left, and holds the whole to the manifest.
func (p *piece) finish() error {
	return p.turn(func(from *bufio.Reader) error {
		for {
			if _, err := from.Discard(mostBuffer); errors.Is(err, io.EOF) {
				return p.digest.sum().verify(p.shard.Files[p.name])
			} else if err != nil {
				return err
			}
		}
	})
}

// pieces is a file of every shard, in order.
type pieces []*piece

func (s *Shards) open(ctx context.Context, name string) (all pieces) {
	for _, part := range s.parts {
		all = append(all, part.open(ctx, name, min(max(bufferBudget/s.Count, leastBuffer), mostBuffer)))
	}
	return all
}

// round gives each piece a turn.
func (all pieces) round(read func(shard storedShard, from *bufio.Reader) error) error {
	for _, p := range all {
		if err := p.turn(func(from *bufio.Reader) error { return read(p.shard, from) }); err != nil {
			return err
		}
	}
	return nil
}
