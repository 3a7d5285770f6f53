package lawfit

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"sort"

	"github.com/driftwell-sci/driftwell/internal/linalg"
	"github.com/driftwell-sci/driftwell/langevin"
)

// layOut makes a transition for each heap that has enough pairs, in the classes that have most.
func (p *pairing) layOut(c camera) error {
	type total struct {
		class                 int
		count, variance, rank float64
	}
	var totals []total
	var all, ranks, lost float64
	for class, heaps := range p.heaps {
		sum := total{class: class}
		for _, h := range heaps {
			if h.count > 0 {
				sum.count, sum.variance = sum.count+h.count, sum.variance+h.squares-h.step*h.step/h.count
				sum.rank += float64(h.pairs)
			}
		}
		if p.kind == langevin.Passive { // the long lags of an active particle count for little, but they alone show its rate
			sum.rank = sum.count
		}
		totals, all, ranks = append(totals, sum), all+sum.count, ranks+sum.rank
	}
	slices.SortStableFunc(totals, func(a, b total) int { return cmp.Compare(b.rank, a.rank) })
	for _, sum := range totals[:mostClasses] {
		if sum.rank <= ranks/500 {
			break
		}
		for node := range p.heaps[sum.class] {
			const leastPairs = 4
			h := &p.heaps[sum.class][node]
			if h.pairs < leastPairs || h.dt/h.count < 0.999*c.exposure {
				continue
			}
			if h.transition = p.newTransition(h, node, sum.variance/sum.count, c); h.transition == nil {
				if p.kind == langevin.Passive {
					lost += h.count
				}
				continue
			}
			h.transition.slope, h.transition.bend = p.tweedie(p.marginals[sum.class], node/p.pasts, h.transition.from)
			p.transitions = append(p.transitions, h.transition)
		}
	}
	switch {
	case lost > all/2:
		return errors.New("the drift carries a particle over 20 times further in a step than diffusion does, which is too far to fit; subtract the mean motion first")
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
	t := &transition{camera: c, from: p.breaks[node/p.pasts] + h.from/h.count, dt: h.dt / h.count, trend: h.trend()}
	// A rare long step may be a hop over a barrier, so the lattice reaches out for it.
	low := t.from + min(-3*std, mean-6*std, max(h.shortest-2*std, mean-20*std))
	high := t.from + max(3*std, mean+6*std, min(h.longest+2*std, mean+20*std))
	diffused := max(std*std-2*p.noise, std*std/4) // the drift must not outrun that across a cell
	spacing := min(std/cellsPerStd, 0.55*diffused/math.Abs(mean), max(p.spread/12, std/12))

	if p.kind != langevin.Passive {
		if low, high, spacing = p.activate(t, h, node, std); spacing == 0 {
			return nil
		}
	}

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
	t.stepVariance = std * std / (t.site.h * t.site.h)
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

// layOutNodes makes them closer where there is more data, and closer still at a wall, where the law of a step changes fast.
func (s *sample) layOutNodes() {
	steps := float64(len(s.x) - len(s.ends))
	count := min(max(math.Round(math.Sqrt(steps)/4), 3), max(48, 2*(s.warp.at(1)-s.warp.at(0))/s.stepStd), 80)
	count = math.Round(min(count, max(16, 400*s.stepStd*s.stepStd/(s.stepMean*s.stepMean)))) // a strong drift makes each costly, and blurs the detail
	deepest, growth := 8.0, 0.25
	if s.kind != langevin.Passive { // each costs more, and has weights of its own
		count, deepest, growth = min(max(math.Ceil(count/3), 2), 12), 16, 0.5
	}
	for k := 0.0; k <= count; k++ {
		s.breaks = append(s.breaks, s.warp.at(k/count))
	}
	for side, wall := range []langevin.Wall{s.walls.Left, s.walls.Right} {
		for depth := 0.0; depth < deepest && (wall.Kind == langevin.Reflecting || wall.Kind == langevin.Absorbing); depth += max(0.3, depth*growth) {
			s.breaks = append(s.breaks, wall.At+float64(1-2*side)*depth*s.stepStd)
			if depth > 0 && depth < 2 { // noise puts some observations beyond it
				s.breaks = append(s.breaks, wall.At-float64(1-2*side)*depth*s.stepStd)
			}
		}
	}
	slices.Sort(s.breaks)
	closest := min(s.stepStd/8, s.spread/100)
	s.breaks = slices.CompactFunc(s.breaks, func(a, b float64) bool { return math.Abs(a-b) < closest/8 })
	s.breaks[len(s.breaks)-1] += closest / 8 // so that the last node holds the highest position

	s.nodes, s.blocks = make([]uint8, len(s.x)), int(min(max(steps/100, 8), 64))
	node := 0
	s.pasts = 1
	for row := range s.x {
		if x := s.position(row); node < 0 || node >= len(s.breaks)-1 || x < s.breaks[node] || x >= s.breaks[node+1] {
			node = sort.SearchFloat64s(s.breaks, math.Nextafter(x, math.Inf(1))) - 1
		}
		if s.nodes[row] = uint8(node); node < 0 || node >= len(s.breaks)-1 {
			s.nodes[row] = noNode
		}
	}
}
