package trackio

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"strings"

	"github.com/driftwell-sci/driftwell/langevin"
)

// The limits of [ReadTracks] and [ReadSnapshots], which need about 40 bytes of memory for each position.
const (
	MaxPositions = 100_000_000
	MaxColumns   = 1_000_000
	MaxLineBytes = 32 << 20
	MaxTextBytes = 16 << 30
)

// Columns names the columns of position, time and identity.
type Columns struct{ X, T, ID string }

// TrackOptions says how to read measured positions. The zero value suits a file with the usual names.
type TrackOptions struct {
	// Columns overrides the recognised ones, in any letter case. An empty name is recognised.
	Columns
	// Interval is the time from one frame number to the next. It overrides a time column where there
	// is a frame column, and is an error where there are only times. 0 is none.
	Interval float64
	// Scale is the length of one unit of position. 0 is none.
	Scale float64
}

// A Source says how a file was read.
type Source struct {
	// Columns holds the names as found, or "" where there is none. A wide table's X is "first … last".
	Columns
	// PerFrame reports that the times are frame numbers, for want of a time column or an Interval.
	PerFrame bool
	// Rows counts the observed positions, and Tracks the tracks. Snapshots have no tracks.
	Rows, Tracks int
}

// ReadTracks reads a text or Parquet table, or a simulation.bin. docs/tracks.md in the repository gives the rules.
//
// The tracks hold no NaN and none is empty. They come in the order of their ids, numbers before text,
// or of the numbers of a wide table's columns. A position whose id is missing is left out.
func ReadTracks(ctx context.Context, path string, options TrackOptions) (tracks langevin.Tracks, source Source, err error) {
	seen, err := observe(ctx, path, options, true)
	if err == nil {
		tracks, err = seen.tracks(ctx)
	}
	if err != nil {
		return nil, Source{}, fmt.Errorf("%s: %w", path, err)
	}
	seen.Tracks = len(tracks)
	return tracks, seen.Source, nil
}

// ReadSnapshots reads the same files as [ReadTracks], but ignores identity. It returns a frame for each
// distinct time, in order, with its positions sorted. A frame's Step is its place in that order.
func ReadSnapshots(ctx context.Context, path string, options TrackOptions) (frames []langevin.Frame, source Source, err error) {
	seen, err := observe(ctx, path, options, false)
	if err == nil {
		frames, err = seen.snapshots(ctx)
	}
	if err != nil {
		return nil, Source{}, fmt.Errorf("%s: %w", path, err)
	}
	return frames, seen.Source, nil
}

func observe(ctx context.Context, path string, options TrackOptions, identify bool) (*observations, error) {
	for _, factor := range []float64{options.Interval, options.Scale} {
		if !(factor >= 0) || math.IsInf(factor, 0) {
			return nil, fmt.Errorf("the interval %v and the scale %v must be finite and not negative", options.Interval, options.Scale)
		}
	}
	options.Scale = cmp.Or(options.Scale, 1)
	seen := &observations{options: options, identify: identify}
	read := seen.readTable
	if strings.EqualFold(filepath.Ext(path), ".bin") {
		read = seen.readSimulation
	}
	switch err := read(ctx, path); {
	case err != nil:
		return nil, err
	case seen.Rows == 0 && seen.unlinked > 0:
		return nil, fmt.Errorf("no position has an id in column %q", seen.ID)
	case seen.Rows == 0:
		return nil, errors.New("it holds no positions")
	}
	return seen, nil
}
