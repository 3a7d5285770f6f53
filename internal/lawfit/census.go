package lawfit

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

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

func (h *heap) merge(o *heap) {
	h.pairs, h.count, h.from, h.dt = h.pairs+o.pairs, h.count+o.count, h.from+o.from, h.dt+o.dt
	h.step, h.squares = h.step+o.step, h.squares+o.squares
	h.fromSquares, h.product = h.fromSquares+o.fromSquares, h.product+o.product
	h.shortest, h.longest = min(h.shortest, o.shortest), max(h.longest, o.longest)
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

// A census sums up pairs by class. Both slices of a class are nil if it has none.
type census struct {
	heaps     [classes][]heap // one for each node
	marginals [classes][]float64
}

// classOf returns false for a pair that has none.
func (s *sample) classOf(from, to int) (int, bool) {
	ratio := (s.t[to] - s.t[from]) / s.interval
	_, exponent := math.Frexp(ratio * ratio * math.Sqrt2) // one more than 2·log₂(ratio), rounded
	class := exponent - 1 + classes/3
	return class, s.nodes[from] != noNode && class >= 0 && class < classes && ratio > 0x1p-100 && ratio < 0x1p100
}

// takeCensus goes by a fixed number of parts, so that no sum depends on the workers.
func (f *trackFit) takeCensus(lags []lag) census {
	var parts [16]census
	f.workers.Run(len(parts), func(_, k int) {
		for _, l := range lags {
			f.eachPairAt(f.part(k, len(parts)), l.rows, func(from, to int) { parts[k].add(f.sample, from, to, l.weight) })
		}
	})
	sum := parts[0]
	for k := 1; k < len(parts); k++ {
		for class, heaps := range &parts[k].heaps {
			if sum.heaps[class] == nil {
				sum.heaps[class], sum.marginals[class] = heaps, parts[k].marginals[class]
			} else if heaps != nil {
				floats.Add(sum.marginals[class], parts[k].marginals[class])
				for node := range heaps {
					sum.heaps[class][node].merge(&heaps[node])
				}
			}
		}
	}
	return sum
}

func (c *census) add(s *sample, from, to int, weight float64) {
	class, ok := s.classOf(from, to)
	if !ok {
		return
	}
	if c.heaps[class] == nil {
		c.heaps[class], c.marginals[class] = make([]heap, s.nodeCount()), make([]float64, marginalBins)
	}
	x, step, dt, low := s.position(from), s.x[to]-s.x[from], s.t[to]-s.t[from], s.breaks[0]
	c.marginals[class][min(int((x-low)/(s.breaks[len(s.breaks)-1]-low)*marginalBins), marginalBins-1)] += weight
	if math.Abs(step-s.stepMean*dt/s.interval) > 100*s.stepStd*math.Sqrt(dt/s.interval) {
		return // it is no step at all, and would only coarsen the lattice
	}
	x -= s.breaks[int(s.nodes[from])/s.pasts]
	c.heaps[class][s.nodes[from]].merge(&heap{
		pairs: 1, count: weight, from: weight * x, dt: weight * dt, step: weight * step, squares: weight * step * step,
		fromSquares: weight * x * x, product: weight * x * step, shortest: step, longest: step,
	})
}
