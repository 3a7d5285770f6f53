package langevin

import (
	"context"
	"fmt"
	"iter"
	"math"
	"slices"
	"sync"

	"github.com/driftwell-sci/driftwell/histogram"
	"github.com/driftwell-sci/driftwell/internal/kernel"
	"github.com/driftwell-sci/driftwell/internal/team"
)

// A Frame is the position of every particle at one time. That of an absorbed particle is NaN.
type Frame struct {
	Step int // the number of steps taken
	T    float64
	X    []float64
}

const (
	// MaxFrameParticles is the most particles in [Frames], which needs 32 bytes for each.
	MaxFrameParticles = 500_000_000
	// MaxHistogramCells is the largest product of frames and cells in [Histograms].
	MaxHistogramCells = 1 << 27
)

// Frames simulates the system and yields each saved frame in turn. A frame's X
// is valid until the loop body ends; copy it to keep it. A failure is yielded
// once, and ends the sequence.
func Frames(ctx context.Context, system System, settings Settings) iter.Seq2[Frame, error] {
	return func(yield func(Frame, error) bool) {
		r, err := newRun(system, settings)
		if err == nil {
			err = r.stream(ctx, func(frame Frame) bool { return yield(frame, nil) })
		}
		if err != nil {
			yield(Frame{}, err)
		}
	}
}

func (r *run) stream(ctx context.Context, yield func(Frame) bool) error {
	n := r.Particles
	if n > MaxFrameParticles {
		return fmt.Errorf("%d Particles is over the limit of %d for whole frames; Histograms has none", n, MaxFrameParticles)
	}
	// Frames are made a few at a time: enough that a block stays in the
	// first-level cache for a while, and few enough that they arrive promptly.
	const batchPositions, batchSteps = 1 << 18, 1 << 24
	batch := max(1, min(r.Frames(), batchPositions/n, batchSteps/n/r.Step(1)))
	positions, blocks, steppers := make([]float64, batch*n), make([]block, r.blocks), r.newSteppers()
	workers := team.New(r.workers)
	defer workers.Close()

	for first := 0; first < r.Frames(); first += batch {
		frames := min(batch, r.Frames()-first)
		err := workers.Try(ctx, r.blocks, func(worker, index int) error {
			s, b := &steppers[worker], blocks[index] // a copy, since neighbours share a cache line
			if first == 0 {
				s.start(&b, index)
			}
			for k := range frames {
				if err := s.advance(ctx, &b, first+k); err != nil {
					return err
				}
				if err := s.explain(&b, nil); err != nil { // before the frame is shown
					return err
				}
				copy(positions[k*n+b.first-r.First:], s.positions(&b))
			}
			blocks[index] = b
			return nil
		})
		if err != nil {
			return err
		}
		for k := range frames {
			step := r.Step(first + k)
			if !yield(Frame{Step: step, T: r.time(step), X: positions[k*n:][:n:n]}) {
				return nil
			}
		}
	}
	return nil
}

// blockByBlock runs each block to the end in turn, and shows its positions to observe at every frame.
func (r *run) blockByBlock(ctx context.Context, observe func(worker, frame, first int, x []float64)) error {
	steppers := r.newSteppers()
	return team.Try(ctx, r.workers, r.blocks, func(worker, index int) error {
		s := &steppers[worker]
		s.start(&s.own, index)
		for frame := range r.Frames() {
			if err := s.advance(ctx, &s.own, frame); err != nil {
				return err
			}
			observe(worker, frame, s.own.first-r.First, s.positions(&s.own))
		}
		return nil
	})
}

// Histograms simulates the system and returns the histogram of each saved
// frame on grid. [Settings.Times] gives the frames' times.
func Histograms(ctx context.Context, system System, settings Settings, grid histogram.Grid) ([]*histogram.Counts, error) {
	r, err := newRun(system, settings)
	if err != nil {
		return nil, err
	}
	if err := grid.Validate(); err != nil {
		return nil, err
	}
	fitting := MaxHistogramCells / grid.Cells / r.Frames()
	if fitting == 0 {
		return nil, fmt.Errorf("%d frames of %d cells are over the limit of %d", r.Frames(), grid.Cells, MaxHistogramCells)
	}
	// Each worker counts in a copy of its own, until those take 64 MiB. Further workers share them, frame by frame.
	copies := min(max(fitting/16, 1), r.workers)
	counts, locks := make([]*histogram.Counts, copies*r.Frames()), make([]sync.Mutex, copies*r.Frames())
	for i := range counts {
		if counts[i], err = histogram.NewCounts(grid); err != nil {
			return nil, err
		}
	}
	err = r.blockByBlock(ctx, func(worker, frame, _ int, x []float64) {
		i := worker%copies*r.Frames() + frame
		locks[i].Lock()
		counts[i].Add(x)
		locks[i].Unlock()
	})
	if err != nil {
		return nil, err
	}
	sums := slices.Clone(counts[:r.Frames()])
	for i, other := range counts[r.Frames():] {
		sums[i%r.Frames()].Merge(other)
	}
	return sums, nil
}

// Record simulates the system into dst, frame after frame: particle i of frame
// k is dst[k*settings.Particles+i]. It panics unless dst has exactly
// settings.Frames()*settings.Particles elements. With float32, only what is
// stored is rounded.
func Record[T float32 | float64](ctx context.Context, dst []T, system System, settings Settings) error {
	r, err := newRun(system, settings)
	if err != nil {
		return err
	}
	if len(dst)%r.Particles != 0 || len(dst)/r.Particles != r.Frames() {
		panic(fmt.Sprintf("langevin: Record needs room for %d frames of %d particles, not %d numbers", r.Frames(), r.Particles, len(dst)))
	}
	if kernel.Line[T]() == kernel.Line[float32]() {
		r.largest = math.MaxFloat32
		if low, high := system.Start.Range(); max(-low, high) > r.largest {
			return fmt.Errorf("the start, from %v to %v, is too large for float32", low, high)
		}
	}
	ops := kernel.For[T]()
	return r.blockByBlock(ctx, func(_, frame, first int, x []float64) {
		ops.Narrow(dst[frame*r.Particles+first:][:len(x)], x)
		if next := (frame+1)*r.Particles + first; next < len(dst) { // too far on for the processor to foresee
			ops.Prefetch(dst[next:][:len(x)])
		}
	})
}
