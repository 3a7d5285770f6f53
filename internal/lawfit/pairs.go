package lawfit

import (
	"errors"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/driftwell-sci/driftwell/langevin"
)

// A lag pairs each row with a later one of its track, and says how much such pairs count.
type lag struct {
	rows   int
	weight float64
}

// A pairing is a sample's pairs at some lags, as transitions.
type pairing struct {
	*sample
	census
	transitions      []*transition
	noise            float64 // its variance, as far as that is known yet
	diffusion, speed float64 // a typical one, and the highest
	activity         langevin.Activity
	driftSlope       func(low, high float64) float64
}

// transitionOf returns nil for a pair that has none.
func (p *pairing) transitionOf(from, to int) *transition {
	if class, ok := p.classOf(from, to); ok && p.heaps[class] != nil {
		return p.heaps[class][p.nodes[from]].transition
	}
	return nil
}

var errNoPairs = errors.New("too little data: no part of the range has enough pairs of positions, so far apart in time, to fit")

func (f *trackFit) pair(lags []lag) (*pairing, error) {
	s := f.sample
	p := &pairing{sample: s, noise: f.camera.variance(f.weights[noiseWeight:]), diffusion: f.typicalDiffusion(), speed: f.fastest(), activity: f.activity(), driftSlope: f.driftSlope}
	p.census = f.takeCensus(lags)
	if err := p.layOut(f.camera); err != nil {
		return nil, err
	}
	f.workers.Run(s.blocks, func(_, block int) {
		for _, l := range lags {
			f.eachPairAt(s.part(block, s.blocks), l.rows, func(from, to int) {
				if t := p.transitionOf(from, to); t != nil {
					t.tally(s.step(t, from, to), l.weight, block)
				}
			})
		}
	})
	for _, t := range p.transitions {
		if t.site.added > 0 {
			weights := bell(t.addedVariance())
			for block := range s.blocks {
				blur(t.site.blocks.Row(block), weights, nil)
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

// tally counts one step in a block.
func (t *transition) tally(step, weight float64, block int) {
	row, place := t.site.blocks.Row(block), t.place(step)
	n := float64(len(row))
	if place < 0 && (t.site.ends[0] == langevin.Open || place < -n) || place > n-1 && (t.site.ends[1] == langevin.Open || place > 2*n) {
		return
	}
	nearest, shares := spline(place)
	if nearest >= 1 && nearest < len(row)-1 {
		bins := row[nearest-1:][:3]
		bins[0], bins[1], bins[2] = bins[0]+weight*shares[0], bins[1]+weight*shares[1], bins[2]+weight*shares[2]
		return
	}
	for k, share := range shares {
		row[folded(nearest+k-1, len(row), langevin.Reflecting)] += weight * share
	}
}
