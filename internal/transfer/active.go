package transfer

import (
	"fmt"
	"slices"

	"github.com/driftwell-sci/driftwell/internal/chain"
)

const (
	orientations = 24
	// mostHops bounds the length of a graph, and mostUpdates the time of one step.
	mostHops    = chain.MostHops
	mostUpdates = 1e8
)

// hops makes m that of an active particle, and returns the edges of its cells. The matrix of a whole interval
// would be dense in the orientations, so Step is one hop of the chain, and Powers says how many to take.
func (m *Map) hops(l *lattice) (edges []float64, err error) {
	var o chain.Operator
	for _, parts := range []int{3, 2, 1} {
		var drift, diffusion []float64
		gaps := []float64{0}
		centres := make([]float64, l.cells()*parts)
		edges = make([]float64, len(centres)+1)
		for i := range centres {
			centres[i], _, _ = l.offset(i/parts, (float64(i%parts)+0.5)/float64(parts))
			if edges[i], _, _ = l.offset(i/parts, float64(i%parts)/float64(parts)); i > 0 {
				gaps = append(gaps, centres[i]-centres[i-1])
			}
		}
		n := len(centres)
		edges[0], edges[n] = l.edges[0], l.edges[l.cells()]
		gaps[0], gaps = edges[1]-edges[0], append(gaps, edges[n]-edges[n-1])
		if drift, diffusion, err = l.fields(centres...); err != nil {
			return nil, err
		}
		c := chain.Chain{Compass: chain.NewCompass(l.System.Active, orientations)}
		c.SetRates(drift, diffusion, gaps, l.ends)
		if o.Set(c); o.Rate()*l.Interval <= mostHops/2 && o.Rate()*l.Interval*float64(len(c.Left)) <= mostUpdates/20 {
			break
		}
	}
	states, hops := len(o.Left), o.Rate()*l.Interval
	if !(hops <= mostHops && hops*float64(states) <= mostUpdates) {
		return nil, fmt.Errorf("%w: a step of its active particles takes %.3g hops among %d states", ErrTooLarge, hops, states)
	}
	cells := len(edges) - 1
	m.Powers, m.Shares = chain.Poisson(nil, hops, 1e-12), o.Shares
	m.Step = Banded{Offsets: []int{0, -1, 1, -cells, cells}}
	if l.ring() {
		m.Step.Offsets = append(m.Step.Offsets, 1-cells, cells-1)
	}
	width := len(m.Step.Offsets)
	m.Step.Weights = make([]float64, states*width)
	for state := range states {
		m.Step.First, m.Step.Weights[state*width] = append(m.Step.First, state), 1
	}
	o.EachHop(func(from, to int, rate float64) {
		if m.Step.Weights[from*width] -= rate / o.Rate(); to >= 0 {
			m.Step.Weights[to*width+slices.Index(m.Step.Offsets, from-to)] += rate / o.Rate()
		}
	})
	return edges, nil
}
