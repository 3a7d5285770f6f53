package trackio

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/driftwell-sci/driftwell/langevin"
)

type observation struct {
	t, x        float64
	group, line int32 // the group is a track or a snapshot
}

// observations gathers a file's positions, and then sorts them into tracks or snapshots.
type observations struct {
	Source
	options  TrackOptions
	identify bool
	lineWord string

	blocks   [][]observation // so that growing copies nothing
	sizes    []int           // of the groups
	ids      ids
	times    map[float64]int // the snapshots' groups
	unlinked int             // positions with no id
}

func checkPositions(count float64) error {
	if count > MaxPositions {
		return fmt.Errorf("%.0f positions are over the limit of %d", count, MaxPositions)
	}
	return nil
}

func (o *observations) add(track int, t, x float64, line int) error {
	const blockSize = 1 << 13
	if x *= o.options.Scale; math.IsInf(x, 0) || math.IsInf(t, 0) {
		return fmt.Errorf("x = %v and t = %v must be finite", x, t)
	}
	if o.Rows%blockSize == 0 {
		o.blocks = append(o.blocks, make([]observation, 0, blockSize))
	}
	group := track
	if !o.identify {
		group = o.snapshotAt(t)
	}
	for len(o.sizes) <= group {
		o.sizes = append(o.sizes, 0)
	}
	block := &o.blocks[len(o.blocks)-1]
	*block = append(*block, observation{t, x, int32(group), int32(line)})
	o.sizes[group]++
	o.Rows++
	return checkPositions(float64(o.Rows))
}

func (o *observations) snapshotAt(t float64) int {
	if o.times == nil {
		o.times = map[float64]int{}
	}
	group, ok := o.times[t]
	if !ok {
		group = len(o.times)
		o.times[t] = group
	}
	return group
}

func (o *observations) all(yield func(observation) bool) {
	for _, block := range o.blocks {
		for _, seen := range block {
			if !yield(seen) {
				return
			}
		}
	}
}

// carve returns an empty slice for each group, with room for just its members, from one allocation.
func (o *observations) carve() [][]float64 {
	parts, rest := make([][]float64, len(o.sizes)), make([]float64, o.Rows)
	for i, size := range o.sizes {
		parts[i], rest = rest[:0:size], rest[size:]
	}
	return parts
}

func (o *observations) snapshots(ctx context.Context) ([]langevin.Frame, error) {
	x := o.carve()
	for seen := range o.all {
		x[seen.group] = append(x[seen.group], seen.x)
	}
	frames := make([]langevin.Frame, len(x))
	for t, group := range o.times {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		slices.Sort(x[group])
		frames[group] = langevin.Frame{T: t, X: x[group]}
	}
	slices.SortFunc(frames, func(a, b langevin.Frame) int { return cmp.Compare(a.T, b.T) })
	for i := range frames {
		frames[i].Step = i
	}
	return frames, nil
}

func (o *observations) tracks(ctx context.Context) (langevin.Tracks, error) {
	t, x := o.carve(), o.carve()
	for seen := range o.all {
		t[seen.group], x[seen.group] = append(t[seen.group], seen.t), append(x[seen.group], seen.x)
	}
	var order []int
	for group, size := range o.sizes {
		if size > 0 {
			order = append(order, group)
		}
	}
	if o.ids.all != nil {
		slices.SortFunc(order, o.ids.compare)
	}
	tracks := make(langevin.Tracks, len(order))
	var scratch []point
	for k, group := range order {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		tracks[k] = langevin.Track{T: t[group], X: x[group]}
		scratch = sortByTime(tracks[k], scratch)
		for i, time := range t[group][1:] {
			if time == t[group][i] {
				return nil, o.repeated(group, time)
			}
		}
	}
	return tracks, nil
}

type point struct{ t, x float64 }

// sortByTime returns the scratch space for the next call.
func sortByTime(track langevin.Track, scratch []point) []point {
	if slices.IsSorted(track.T) {
		return scratch
	}
	scratch = slices.Grow(scratch[:0], len(track.T))
	for i, t := range track.T {
		scratch = append(scratch, point{t, track.X[i]})
	}
	slices.SortFunc(scratch, func(a, b point) int { return cmp.Compare(a.t, b.t) })
	for i, p := range scratch {
		track.T[i], track.X[i] = p.t, p.x
	}
	return scratch
}

func (o *observations) repeated(group int, t float64) error {
	var lines []int32
	for seen := range o.all {
		if int(seen.group) == group && seen.t == t {
			lines = append(lines, seen.line)
		}
	}
	both := fmt.Sprintf("%ss %d and %d both give a position at t = %v", o.lineWord, lines[0], lines[1], t)
	if o.ids.all == nil {
		return fmt.Errorf("%s; if they are different particles, name the id column or read snapshots", both)
	}
	return fmt.Errorf("%s for %s %.40s", both, o.ID, o.ids.all[group].text)
}
