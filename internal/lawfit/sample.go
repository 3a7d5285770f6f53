package lawfit

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/driftwell-sci/driftwell/langevin"
)

// LeastSteps is the fewest steps, in all tracks together, that a law is fitted to.
const LeastSteps = 100

// A sample is tracks end to end, without the positions that were not observed.
type sample struct {
	t, x      []float64 // on a ring, x is unrolled
	ends      []int     // of the tracks
	stops     []int     // if not nil, of the rows in each track that may start a pair
	walls     langevin.Walls
	kind      langevin.ActiveKind
	warp      warp
	low, high float64 // the extreme positions
	mean      float64
	spread    float64

	// interval is the median time between observations. The rest describe steps of about that time.
	interval, stepMean, stepStd float64

	// pixel is the step to which the positions were rounded, if that matters, and otherwise 0.
	pixel float64

	// Pairs are grouped by the node in which they start.
	breaks []float64
	nodes  []uint8 // of each row, or noNode
	pasts  int     // the nodes that each stretch between breaks has
	blocks int
}

const noNode = math.MaxUint8

func newSample(t Tracks) (*sample, error) {
	tracks, walls := t.Data, t.Walls
	s := &sample{walls: walls, kind: t.Kind, t: make([]float64, 0, tracks.Rows()), x: make([]float64, 0, tracks.Rows())}
	low, high := walls.Bounds()
	for _, track := range tracks {
		begin := len(s.x)
		for i, x := range track.X {
			if math.IsNaN(x) {
				continue
			}
			if last := len(s.x) - 1; walls.Has(langevin.Periodic) && last >= begin {
				x = s.x[last] + math.Remainder(x-s.x[last], high-low)
			}
			s.t, s.x = append(s.t, track.T[i]), append(s.x, x)
		}
		if len(s.x) > begin+1 {
			s.ends = append(s.ends, len(s.x))
		} else {
			s.t, s.x = s.t[:begin], s.x[:begin]
		}
	}
	if steps := len(s.x) - len(s.ends); steps < LeastSteps {
		return nil, fmt.Errorf("too little data: the tracks have %d steps from one position to the next, and a law needs at least %d", steps, LeastSteps)
	}
	err := s.describe()
	if err == nil {
		err = cmp.Or(s.checkWrapping(), s.checkRounding(t.Lag))
	}
	if err == nil && s.repair() {
		err = s.describe()
	}
	if err != nil {
		return nil, err
	}
	s.layOutNodes()
	return s, nil
}

// position is that of a row, between the walls of a ring.
func (s *sample) position(row int) float64 { return s.walls.Wrap(s.x[row]) }

// A span is the rows from first up to end.
type span struct{ first, end int }

// part is one of so many equal spans.
func (s *sample) part(index, parts int) span {
	edge := func(k int) int { return int((int64(k)*int64(len(s.x)) + int64(parts) - 1) / int64(parts)) }
	return span{edge(index), edge(index + 1)}
}

// eachTrack visits the rows of each track in a span that may start a pair, and the end of that track.
func (s *sample) eachTrack(within span, visit func(starts span, end int)) {
	for track, _ := slices.BinarySearch(s.ends, within.first+1); within.first < within.end; track++ {
		stop := s.ends[track]
		if s.stops != nil {
			stop = s.stops[track]
		}
		visit(span{within.first, min(stop, within.end)}, s.ends[track])
		within.first = s.ends[track]
	}
}

// eachPair visits every row that has another, lag rows later, in its track.
func (s *sample) eachPair(lag int, visit func(from, to int)) { s.eachPairIn(s.part(0, 1), lag, visit) }

func (s *sample) eachPairIn(within span, lag int, visit func(from, to int)) {
	s.eachTrack(within, func(starts span, end int) {
		for from := starts.first; from < min(starts.end, end-lag); from++ {
			visit(from, from+lag)
		}
	})
}

// describe takes the sample's statistics from a part of it, which the golden ratio spreads evenly over any period in the tracks.
func (s *sample) describe() error {
	const most = 100_000
	var intervals, steps, positions, next []float64
	chance, phase := min(most/float64(len(s.x)), 1), 0.0
	s.eachPair(1, func(from, to int) {
		if phase += math.Phi - 1; phase >= 1 {
			phase--
		}
		if phase <= chance {
			intervals, steps, positions = append(intervals, s.t[to]-s.t[from]), append(steps, s.x[to]-s.x[from]), append(positions, s.position(from))
		}
	})
	s.interval = quantile(slices.Sorted(slices.Values(intervals)), 0.5)
	for i := range steps {
		next = append(next, positions[i]+steps[i])
	}
	s.stepMean = floats.Sum(steps) / floats.Sum(intervals) * s.interval
	for i, dt := range intervals {
		steps[i] = math.Abs(steps[i]-s.stepMean*dt/s.interval) * math.Sqrt(s.interval/dt)
	}
	slices.Sort(steps)
	kept := steps[:len(steps)-len(steps)/200] // wild steps must not set the scale
	s.stepStd = floats.Norm(kept, 2) / math.Sqrt(float64(len(kept)))

	sorted, low, high := slices.Sorted(slices.Values(positions)), math.Inf(1), math.Inf(-1)
	for row := range s.x {
		low, high = min(low, s.position(row)), max(high, s.position(row))
	}
	switch {
	case low == high:
		return fmt.Errorf("the position is constant: every one is %v", low)
	case s.stepStd <= 1e-6*math.Abs(s.stepMean) || s.stepStd <= 0x1p-50*max(-low, high):
		return errors.New("the steps have no random part, so there is no diffusion to learn")
	}
	if err := checkWalls(low, high, s.walls, 6*s.stepStd); err != nil {
		return err
	}
	s.low, s.high, s.pixel = low, high, cmp.Or(s.pixel, pixelOf(sorted, s.stepStd))
	s.warp, s.mean, s.spread = warpOver(sorted, low, high, s.walls)
	if memory := stat.Correlation(clipped(positions, sorted), clipped(next, sorted), nil); memory < max(0.03, 2/math.Sqrt(float64(len(next)))) {
		return fmt.Errorf("each position is unrelated to the one before (correlation %.2g): the interval is too long to show any motion, or the rows are not tracks", memory)
	}
	return nil
}

func quantile(sorted []float64, share float64) float64 {
	return sorted[int(share*float64(len(sorted)-1))]
}

// clipped holds values to the bulk of the sorted ones, so that a wild one cannot rule a correlation.
func clipped(values, sorted []float64) (held []float64) {
	for _, x := range values {
		held = append(held, min(max(x, quantile(sorted, 0.005)), quantile(sorted, 0.995)))
	}
	return held
}

func checkWalls(low, high float64, walls langevin.Walls, slack float64) error {
	if left, right := walls.Bounds(); low < left-slack || high > right+slack {
		return fmt.Errorf("the positions run from %.6g to %.6g, beyond the walls [%v, %v]", low, high, left, right)
	}
	return nil
}

// warpOver takes sorted positions and the extremes of all. It leaves out the few that lie far from the rest.
func warpOver(sorted []float64, low, high float64, walls langevin.Walls) (w warp, mean, std float64) {
	left, right := walls.Bounds()
	first, last := quantile(sorted, 0.005), quantile(sorted, 0.995)
	if first < last {
		low, high = max(low, first-(last-first)), min(high, last+(last-first))
	}
	if low, high = max(low, left), min(high, right); walls.Has(langevin.Periodic) {
		low, high = left, right
	}
	sorted = sorted[sort.SearchFloat64s(sorted, low):sort.SearchFloat64s(sorted, math.Nextafter(high, math.Inf(1)))]
	x, below := []float64{low}, []float64{0}
	const knots = 64
	for k := 1.0; k < knots && len(sorted) > 0; k++ {
		// Many equal positions, as at a common start, still get units of some width.
		if at := quantile(sorted, k/knots); at > x[len(x)-1]+(high-low)/2000 && at < high-(high-low)/2000 {
			x, below = append(x, at), append(below, k/knots)
		}
	}
	mean, std = stat.PopMeanStdDev(append(slices.Clip(sorted), low, high), nil)
	return newWarp(append(x, high), append(below, 1)), mean, std
}

func (s *sample) nodeCount() int { return (len(s.breaks) - 1) * s.pasts }
