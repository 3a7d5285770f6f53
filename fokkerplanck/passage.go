package fokkerplanck

import (
	"context"
	"errors"
	"math"
	"sort"

	"gonum.org/v1/gonum/floats"

	"github.com/driftwell-sci/driftwell/histogram"
	"github.com/driftwell-sci/driftwell/internal/chain"
	"github.com/driftwell-sci/driftwell/internal/kernel"
	"github.com/driftwell-sci/driftwell/langevin"
)

// Passage is how the particles of a system's start leave it in the end.
type Passage struct {
	// MeanTime is the mean time of exit, on the system's clock. It is +Inf if some
	// particles may never leave, or wander too far before they do.
	MeanTime float64
	// Left and Right are the splitting probabilities.
	Left, Right float64
}

// FirstPassage solves for the passage through the absorbing walls directly, so
// a high barrier takes no longer and loses no digits. The fields must not depend on time,
// and active particles must be confined.
func (s *Solver) FirstPassage(ctx context.Context) (Passage, error) {
	if !s.system.Walls.Has(langevin.Absorbing) {
		return Passage{}, errors.New("the system has no absorbing wall to pass through")
	}
	t, err := s.newTerrain(ctx)
	if err != nil {
		return Passage{}, err
	}
	if t.ends[0] != absorbing && t.ends[1] != absorbing {
		return Passage{MeanTime: math.Inf(1)}, nil
	}
	if s.system.Active.Propels() {
		return s.activePassage(ctx, t)
	}
	points, masses, err := s.startAsPoints()
	if err != nil {
		return Passage{}, err
	}
	finite := t.checkNoEscape() == nil
	const least = 1e-200 // the results are extrapolated as logarithms
	logs, err := t.converge(ctx, s.tolerance, func(m *mesh) ([]float64, error) {
		c, first := m.hops()
		nodes := m.share(points, masses)
		// The time spent in each cell solves -L·times = start.
		times := nodes[first:][:len(c.Left)]
		var r chain.Resolvent
		r.FactorLine(c, 0, 1)
		r.SolveLine(times)
		left, right := c.Leaks(times)
		logs := []float64{math.Log(least), math.Log(least), 0}
		if t.ends[0] == absorbing {
			logs[0] = math.Log(max(left+nodes[0], least))
		}
		if t.ends[1] == absorbing {
			logs[1] = math.Log(max(right+nodes[len(nodes)-1], least))
		}
		if finite {
			logs[2] = math.Log(max(floats.Sum(times), least))
		}
		if !kernel.Finite(logs) {
			return nil, errors.New("a barrier is too high: the mean time of passage is beyond the range of float64")
		}
		return logs, nil
	})
	if err != nil {
		return Passage{}, err
	}
	value := func(log float64) float64 {
		if log < math.Log(2*least) {
			return 0
		}
		return math.Exp(log)
	}
	p := Passage{MeanTime: math.Inf(1), Left: min(value(logs[0]), 1), Right: min(value(logs[1]), 1)}
	if finite {
		p.MeanTime = s.system.Start.T + value(logs[2])
	}
	return p, nil
}

// startAsPoints stands many points in for a start that is spread out.
func (s *Solver) startAsPoints() (points, masses []float64, err error) {
	start := s.system.Start
	if start.IsGaussian() && start.Std == 0 {
		return []float64{start.X}, []float64{1}, nil
	}
	if n := len(start.Positions); n > 0 {
		masses = make([]float64, n)
		kernel.Fill(masses, 1/float64(n))
		return start.Positions, masses, nil
	}
	from, err := s.begin()
	if err != nil {
		return nil, nil, err
	}
	fine := histogram.Rebin(histogram.Grid{Min: from.edges[0], Max: from.edges[len(from.masses)], Cells: max(1<<14, len(from.masses))}, 0, from.edges, from.masses)
	low, high := s.system.Walls.Bounds()
	points = fine.Grid.Centres()
	floats.AddConst(from.origin, points)
	return append(points, low, high), append(fine.Masses(), from.absorbed[:]...), nil
}

// share divides each mass between the two nodes around its point.
func (m *mesh) share(points, masses []float64) []float64 {
	nodes := make([]float64, len(m.x))
	for k, x := range points {
		i := min(max(sort.SearchFloat64s(m.x, x)-1, 0), len(m.gaps)-1)
		upper := 1.0
		if x < m.x[i+1] {
			upper = max((x-m.x[i])/m.gaps[i], 0)
		}
		nodes[i] += masses[k] * (1 - upper)
		nodes[i+1] += masses[k] * upper
	}
	return nodes
}
