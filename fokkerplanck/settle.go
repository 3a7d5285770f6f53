package fokkerplanck

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/driftwell-sci/driftwell/internal/chain"
	"github.com/driftwell-sci/driftwell/langevin"
)

// eternity is the length, in hops, of the one implicit step that takes an active system to the end of time.
const eternity = 1e120

// reach is the range that matters in the long run: all that is not far above the start, or above the lowest ground.
func (t *terrain) reach(start langevin.Start) (low, high float64, err error) {
	m, err := t.newMesh(1)
	if err != nil {
		return 0, 0, err
	}
	density, _ := m.stationary()
	low, high = start.Range()
	from, _ := slices.BinarySearch(m.x, low/2+high/2)
	least := negligible * slices.Max(density)
	if slices.Contains(t.ends[:], absorbing) {
		least = negligible * density[min(from, len(density)-1)]
	}
	for i, x := range m.x {
		if density[i] >= least || t.ends[0] == joined || i == 0 && t.ends[0] == absorbing || i == len(m.x)-1 && t.ends[1] == absorbing {
			low, high = min(low, m.x[max(i-1, 0)], x), max(high, m.x[min(i+1, len(m.x)-1)])
		}
	}
	return low, high, nil
}

// settle returns the state of an active system in the long run. With an absorbing wall,
// its masses are instead the times that are spent in each cell, in the returned unit.
func (s *Solver) settle(ctx context.Context, t *terrain) (st *state, unit float64, err error) {
	const cells, mostTrials = 1024, 40
	low, high, err := t.reach(s.system.Start)
	if err != nil {
		return nil, 0, err
	}
	points, masses, err := s.startAsPoints()
	if err != nil {
		return nil, 0, err
	}
	if st, err = s.ownState(); err != nil {
		return nil, 0, err
	}
	d := st.from.domain
	low, high = d.coordinate(low-d.origin), d.coordinate(high-d.origin)
	for range mostTrials {
		if err := ctx.Err(); err != nil {
			return nil, 0, err
		}
		st.spacing = d.spacingFor((high - low) / cells)
		on, err := d.cover(low, high, st.spacing/st.split)
		if err != nil {
			return nil, 0, err
		}
		st.from.deposit(on, points, masses)
		if st.load(); st.fine.inside == 0 {
			return st, 0, nil
		}
		if err := st.move(low, high); err != nil {
			return nil, 0, err
		}
		if unit, err = st.leap(); err != nil {
			return nil, 0, err
		}
		if left, right := st.fine.touches(st.fine.vector, 1e3*negligible, 0); left || right {
			low, high = widened(low, high, left, right)
		} else if refined, err := st.refine(1); !refined {
			return st, unit, err
		}
	}
	return nil, 0, fmt.Errorf("%w: the particles get ever further away", ErrNotStationary)
}

// leap takes every layer to the end of time, and scales what is left inside so that the fine layer has 1.
func (s *state) leap() (unit float64, err error) {
	layers, dt := []*layer{&s.fine}, eternity/s.fine.operator.Rate()
	for k := range s.shadows {
		layers = append(layers, &s.shadows[k].layer)
	}
	var left float64
	for _, l := range layers {
		var r chain.Resolvent
		if err := r.Factor(&l.rates, 1, dt); err != nil {
			return 0, err
		}
		next := slices.Clone(l.vector)
		if r.Solve(next); l == &s.fine {
			left = floats.Sum(chain.Cells(next))
		}
		floats.Scale(1/left, chain.Cells(next))
		l.accept(next)
	}
	if x, found := s.fine.stranded(1e-3 * s.solver.tolerance); found {
		return 0, s.strandedAt(x)
	}
	return left * dt, nil
}

func (s *Solver) activeStationary(ctx context.Context, t *terrain) (Stationary, error) {
	st, _, err := s.settle(ctx, t)
	if err != nil {
		return Stationary{}, err
	}
	d := st.Density()
	d.T = math.Inf(1)
	result := Stationary{Joint: st.joint(d)}
	if st.from.periodic() {
		result.Current = st.extrapolate(len(st.shadows), func(l *layer) []float64 {
			left, right := l.rates.Ends(l.states())
			return []float64{right - left}
		})[0]
		result.Velocity = result.Current * (st.from.high - st.from.low)
	}
	return result, nil
}

func (s *Solver) activePassage(ctx context.Context, t *terrain) (Passage, error) {
	if err := t.checkNoEscape(); err != nil {
		return Passage{}, fmt.Errorf("%w, so the passage of active ones can only be followed in time", err)
	}
	st, unit, err := s.settle(ctx, t)
	if err != nil {
		return Passage{}, err
	}
	end := st.extrapolate(len(st.shadows), func(l *layer) []float64 { return []float64{l.absorbed[0], l.absorbed[1], l.inside} })
	p := Passage{MeanTime: s.system.Start.T + unit*end[2], Left: min(max(end[0], 0), 1), Right: min(max(end[1], 0), 1)}
	if end[0]+end[1] < 1-1e-9 { // with no diffusion, some may be trapped for good
		p.MeanTime = math.Inf(1)
	}
	return p, nil
}
