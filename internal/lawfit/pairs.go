package lawfit

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/driftwell-sci/driftwell/internal/linalg"
	"github.com/driftwell-sci/driftwell/langevin"
)

// A lag pairs each row with a later one of its track, and says how much such pairs count.
type lag struct {
	rows   int
	weight float64
}

// Pairs fall into classes by the time between them, each √2 times the last. A class takes its mean time.
const (
	classes     = 48
	mostClasses = 12 // that are used
	// marginalBins divide the first positions of a class finely.
	marginalBins = 4096
)

// A heap sums up the pairs of one class that start in one node.
type heap struct {
	pairs                          int
	count, from, dt, step, squares float64
	fromSquares, product           float64
	shortest, longest              float64
	transition                     *transition
}

// A pairing is a sample's pairs at some lags, as transitions.
type pairing struct {
	*sample
	heaps       [classes][]heap
	marginals   [classes][]float64
	transitions []*transition

	lastDt    float64 // most pairs are as far apart as the one before
	lastClass int
}

// heapOf returns nil for a pair that has none.
func (p *pairing) heapOf(from, to int) (h *heap, class int) {
	if dt := p.t[to] - p.t[from]; math.Abs(dt-p.lastDt) > 1e-6*dt {
		p.lastDt, p.lastClass = dt, int(math.Round(2*math.Log2(dt/p.interval)))+classes/3
	}
	if p.nodes[from] == noNode || p.lastClass < 0 || p.lastClass >= classes {
		return nil, 0
	}
	if p.heaps[p.lastClass] == nil {
		p.heaps[p.lastClass], p.marginals[p.lastClass] = make([]heap, len(p.breaks)-1), make([]float64, marginalBins)
	}
	return &p.heaps[p.lastClass][p.nodes[from]], p.lastClass
}

var errNoPairs = errors.New("too little data: no part of the range has enough pairs of positions, so far apart in time, to fit")

func (s *sample) pair(lags []lag, c camera) (*pairing, error) {
	p := &pairing{sample: s}
	low, scale := s.breaks[0], marginalBins/(s.breaks[len(s.breaks)-1]-s.breaks[0])
	for _, l := range lags {
		s.eachPair(l.rows, func(from, to int) {
			h, class := p.heapOf(from, to)
			if h == nil {
				return
			}
			x, step := s.position(from), s.x[to]-s.x[from]
			p.marginals[class][min(int((x-low)*scale), marginalBins-1)] += l.weight
			if math.Abs(step-s.stepMean*p.lastDt/s.interval) > 100*s.stepStd*math.Sqrt(p.lastDt/s.interval) {
				return // it is no step at all, and would only coarsen the lattice
			}
			h.pairs++
			x -= s.breaks[s.nodes[from]]
			h.count, h.from, h.dt = h.count+l.weight, h.from+l.weight*x, h.dt+l.weight*p.lastDt
			h.fromSquares, h.product = h.fromSquares+l.weight*x*x, h.product+l.weight*x*step
			h.step, h.squares = h.step+l.weight*step, h.squares+l.weight*step*step
			h.shortest, h.longest = min(h.shortest, step), max(h.longest, step)
		})
	}
	if err := p.layOut(c); err != nil {
		return nil, err
	}
	for _, l := range lags {
		s.eachPair(l.rows, func(from, to int) {
			if h, _ := p.heapOf(from, to); h != nil && h.transition != nil {
				h.transition.tally(s.step(h.transition, from, to), l.weight, int(int64(from)*int64(s.blocks)/int64(len(s.x))))
			}
		})
	}
	for _, t := range p.transitions {
		t.site.observed = t.site.blocks.TransposeTimes(slices.Repeat([]float64{1}, s.blocks))
		t.count = floats.Sum(t.site.observed)
	}
	p.transitions = slices.DeleteFunc(p.transitions, func(t *transition) bool { return t.count == 0 })
	return p, nil
}

// step is that of a pair, as it would be if the pair started exactly where its transition does.
func (s *sample) step(t *transition, from, to int) float64 {
	return s.x[to] - s.x[from] - t.trend*(s.position(from)-t.from)
}

// trend is the slope of the step against the start within a heap, shrunk to 0 unless it is clear.
func (h *heap) trend() float64 {
	spread, product := h.fromSquares-h.from*h.from/h.count, h.product-h.from*h.step/h.count
	clarity := float64(h.pairs) * product * product / (spread * (h.squares - h.step*h.step/h.count))
	if !(clarity > 4 && spread > 1e-6*h.fromSquares) {
		return 0
	}
	return (1 - 1/clarity) * product / spread
}

// tally counts one step in a block.
func (t *transition) tally(step, weight float64, block int) {
	row, place := t.site.blocks.Row(block), t.place(step)
	n := float64(len(row))
	if place < 0 && (t.site.ends[0] == langevin.Open || place < -n) || place > n-1 && (t.site.ends[1] == langevin.Open || place > 2*n) {
		return
	}
	nearest, shares := spline(place)
	for k, share := range shares {
		row[folded(nearest+k-1, len(row), langevin.Reflecting)] += weight * share
	}
}

// layOut makes a transition for each heap that has enough pairs, in the classes that have most.
func (p *pairing) layOut(c camera) error {
	type total struct {
		class           int
		count, variance float64
	}
	var totals []total
	var all, lost float64
	for class, heaps := range p.heaps {
		sum := total{class: class}
		for _, h := range heaps {
			if h.count > 0 {
				sum.count, sum.variance = sum.count+h.count, sum.variance+h.squares-h.step*h.step/h.count
			}
		}
		totals, all = append(totals, sum), all+sum.count
	}
	slices.SortStableFunc(totals, func(a, b total) int { return cmp.Compare(b.count, a.count) })
	for _, sum := range totals[:mostClasses] {
		if sum.count <= all/500 {
			break
		}
		for node := range p.heaps[sum.class] {
			const leastPairs = 4
			h := &p.heaps[sum.class][node]
			if h.pairs < leastPairs || h.dt/h.count < 0.999*c.exposure {
				continue
			}
			if h.transition = p.newTransition(h, node, sum.variance/sum.count, c); h.transition == nil {
				lost += h.count
				continue
			}
			h.transition.slope, h.transition.bend = p.tweedie(p.marginals[sum.class], node, h.transition.from)
			p.transitions = append(p.transitions, h.transition)
		}
	}
	switch {
	case lost > all/2:
		return errors.New("the drift carries a particle over 17 times further in a step than diffusion does, which is too far to fit; subtract the mean motion first")
	case len(p.transitions) == 0:
		return errNoPairs
	}
	return nil
}

// newTransition lays a lattice around a heap's steps, or returns nil if that would take too many cells.
func (p *pairing) newTransition(h *heap, node int, classVariance float64, c camera) *transition {
	const cellsPerStd, mostCells, borrowed = 6, 1500, 5 // pairs' worth of the class's variance
	mean, pairs := h.step/h.count, float64(h.pairs)
	std := math.Sqrt((pairs*max(h.squares/h.count-mean*mean, 0) + borrowed*classVariance) / (pairs + borrowed))
	t := &transition{camera: c, from: p.breaks[node] + h.from/h.count, dt: h.dt / h.count, trend: h.trend()}
	// A rare long step may be a hop over a barrier, so the lattice reaches out for it.
	low := t.from + min(-3*std, mean-6*std, max(h.shortest-2*std, mean-20*std))
	high := t.from + max(3*std, mean+6*std, min(h.longest+2*std, mean+20*std))
	spacing := min(std/cellsPerStd, 0.35*std*std/math.Abs(mean), max(p.spread/12, std/12))

	if left, right := p.walls.Bounds(); !p.walls.Has(langevin.Periodic) {
		if low <= left {
			low, high, t.site.ends[0] = left, max(high, left+6*std), p.walls.Left.Kind
		}
		if high >= right {
			low, high, t.site.ends[1] = max(min(low, right-6*std), left), right, p.walls.Right.Kind
		}
	}
	cells := max(math.Ceil((high-low)/spacing), 8)
	if !(cells <= mostCells) {
		return nil
	}
	t.site.h, t.site.blocks = (high-low)/cells, linalg.New(p.blocks, int(cells))
	for i := range int(cells) {
		t.site.x = append(t.site.x, low+(float64(i)+0.5)*t.site.h)
	}
	return t
}

// tweedie returns the first two derivatives of ln p at a node, from the moments of the counts under a Gaussian
// window. The window is about a step wide: noise in the slope would be taken as a sign that there is none in the data.
func (p *pairing) tweedie(counts []float64, node int, at float64) (slope, bend float64) {
	low, bin := p.breaks[0], (p.breaks[len(p.breaks)-1]-p.breaks[0])/marginalBins
	window := max(p.breaks[node+1]-p.breaks[node], 0.6*p.stepStd, 2*bin)
	var moments [4]float64
	for i := int(math.Floor((at - 5*window - low) / bin)); float64(i)*bin < at+5*window-low; i++ {
		if u := (low + (float64(i)+0.5)*bin - at) / window; i >= 0 && i < marginalBins || p.walls.Has(langevin.Periodic) {
			weight := counts[folded(i, marginalBins, langevin.Periodic)] * math.Exp(-u*u/2)
			for k := range moments {
				moments[k], weight = moments[k]+weight, weight*u
			}
		}
	}
	mean := moments[1] / moments[0]
	variance := max(moments[2]/moments[0]-mean*mean, 0.05)
	skew := moments[3]/moments[0] - mean*(3*variance+mean*mean)
	if moments[0] < 100 { // too few to show one
		skew = 0
	}
	return (mean - skew/(2*variance)) / variance / window, (1 - 1/variance) / (window * window)
}
