package fokkerplanck

import (
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/driftwell-sci/driftwell/internal/chain"
)

// A mesh divides each panel of a terrain into equal intervals. Between the nodes it
// takes Φ as straight, which gives a chain whose equilibrium is exact (Scharfetter and
// Gummel, IEEE Trans. Electron Devices 16, 64, 1969) and whose errors go in even powers of the intervals.
type mesh struct {
	*terrain
	parts        int
	x, diffusion []float64 // at the nodes
	gaps, climbs []float64 // over the intervals
}

func (t *terrain) newMesh(parts int) (*mesh, error) {
	m := &mesh{terrain: t, parts: parts}
	var inner []float64 // the two Gauss points of each interval
	for panel, from := range t.breaks[:len(t.breaks)-1] {
		gap := (t.breaks[panel+1] - from) / float64(parts)
		for k := range parts {
			at, offset := float64(k), math.Sqrt(3)/6
			m.x, m.gaps = append(m.x, from+at*gap), append(m.gaps, gap)
			inner = append(inner, from+(at+0.5-offset)*gap, from+(at+0.5+offset)*gap)
		}
	}
	m.x = append(m.x, t.breaks[len(t.breaks)-1])
	m.diffusion, m.climbs = make([]float64, len(m.x)), make([]float64, len(m.gaps))
	v, d := make([]float64, len(inner)), make([]float64, len(inner))
	if err := t.law.Eval(v[:len(m.x)], m.diffusion, m.x, t.t); err != nil {
		return nil, err
	}
	if err := t.law.Eval(v, d, inner, t.t); err != nil {
		return nil, err
	}
	for i, gap := range m.gaps {
		m.climbs[i] = gap * (v[2*i]/d[2*i] + v[2*i+1]/d[2*i+1]) / 2
	}
	return m, nil
}

// bernoulli is z/(exp(z) - 1).
func bernoulli(z float64) float64 {
	if z == 0 {
		return 1
	}
	return z / math.Expm1(z)
}

// hops is the chain with a cell around each node, but for one that absorbs or that repeats the first of a ring.
// It also returns the node of its first cell.
func (m *mesh) hops() (c *chain.Chain, first int) {
	n := len(m.x)
	c = &chain.Chain{Left: make([]float64, n), Right: make([]float64, n), Ring: m.ends[0] == joined}
	capacity := make([]float64, n) // a cell's mass for each unit of D·P
	for i, gap := range m.gaps {
		c.Right[i], c.Left[i+1] = bernoulli(-m.climbs[i])/gap, bernoulli(m.climbs[i])/gap
		capacity[i] += gap / 2 / m.diffusion[i]
		capacity[i+1] += gap / 2 / m.diffusion[i+1]
	}
	if c.Ring {
		c.Left[0], capacity[0] = c.Left[n-1], capacity[0]+capacity[n-1]
	}
	floats.Div(c.Left, capacity)
	floats.Div(c.Right, capacity)
	if m.ends[0] == absorbing || m.ends[0] == escaping {
		first = 1
	}
	if m.ends[1] != closed {
		n--
	}
	c.Left, c.Right = c.Left[first:n], c.Right[first:n]
	return c, first
}

// converge halves the intervals, and extrapolates what measure finds on each mesh
// (Romberg's method), until the L1 change is far below the tolerance, or below it on a large mesh.
func (t *terrain) converge(ctx context.Context, tolerance float64, measure func(*mesh) ([]float64, error)) ([]float64, error) {
	const large = 100_000
	var previous [][]float64
	change := math.Inf(1)
	for parts := 1; parts*(len(t.breaks)-1) <= MaxLatticeCells && ctx.Err() == nil; parts *= 2 {
		m, err := t.newMesh(parts)
		if err != nil {
			return nil, err
		}
		values, err := measure(m)
		if err != nil {
			return nil, err
		}
		row := [][]float64{values}
		for order, coarser := range previous[:min(len(previous), 4)] {
			step := floats.SubTo(make([]float64, len(values)), row[order], coarser)
			row = append(row, floats.AddScaledTo(step, row[order], 1/(math.Pow(4, float64(order+1))-1), step))
		}
		best := row[len(row)-1]
		if previous != nil {
			change = floats.Distance(best, previous[len(previous)-1], 1)
		}
		if previous = row; change <= 1e-4*tolerance || change <= tolerance && len(m.x) > large {
			return best, nil
		}
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return nil, fmt.Errorf("on %d cells the result still changes by %.2g, above the tolerance of %v", MaxLatticeCells, change, tolerance)
}
