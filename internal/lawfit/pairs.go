package lawfit

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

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
	heaps            [classes][]heap
	marginals        [classes][]float64
	transitions      []*transition
	noise            float64 // its variance, as far as that is known yet
	diffusion, speed float64 // a typical one, and the highest
	activity         langevin.Activity
	driftSlope       func(low, high float64) float64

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
		p.heaps[p.lastClass], p.marginals[p.lastClass] = make([]heap, p.nodeCount()), make([]float64, marginalBins)
	}
	return &p.heaps[p.lastClass][p.nodes[from]], p.lastClass
}

var errNoPairs = errors.New("too little data: no part of the range has enough pairs of positions, so far apart in time, to fit")

func (f *trackFit) pair(lags []lag) (*pairing, error) {
	s := f.sample
	p := &pairing{sample: s, noise: f.camera.variance(f.weights[noiseWeight:]), diffusion: f.typicalDiffusion(), speed: f.fastest(), activity: f.activity(), driftSlope: f.driftSlope}
	low, scale := s.breaks[0], marginalBins/(s.breaks[len(s.breaks)-1]-s.breaks[0])
	for _, l := range lags {
		f.eachPairAt(l.rows, func(from, to int) {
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
			x -= s.breaks[int(s.nodes[from])/s.pasts]
			h.count, h.from, h.dt = h.count+l.weight, h.from+l.weight*x, h.dt+l.weight*p.lastDt
			h.fromSquares, h.product = h.fromSquares+l.weight*x*x, h.product+l.weight*x*step
			h.step, h.squares = h.step+l.weight*step, h.squares+l.weight*step*step
			h.shortest, h.longest = min(h.shortest, step), max(h.longest, step)
		})
	}
	if err := p.layOut(f.camera); err != nil {
		return nil, err
	}
	for _, l := range lags {
		f.eachPairAt(l.rows, func(from, to int) {
			if h, _ := p.heapOf(from, to); h != nil && h.transition != nil {
				h.transition.tally(s.step(h.transition, from, to), l.weight, int(int64(from)*int64(s.blocks)/int64(len(s.x))))
			}
		})
	}
	for _, t := range p.transitions {
		if t.site.added > 0 {
			blur := bell(t.addedVariance())
			for block := range s.blocks {
				convolve(t.site.blocks.Row(block), slices.Clone(t.site.blocks.Row(block)), blur)
			}
		}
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
