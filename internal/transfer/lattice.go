package transfer

import (
	"math"
	"slices"

	"github.com/driftwell-sci/driftwell/fokkerplanck"
	"github.com/driftwell-sci/driftwell/histogram"
	"github.com/driftwell-sci/driftwell/langevin"
)

// A lattice has cells of width 1 in a coordinate y, of which the offset is a cubic B-spline.
// The law is carried over to y, since an operator needs equal cells.
type lattice struct {
	*terrain
	controls []float64 // of the spline: one for each edge, and one more at each end
	edges    []float64
	// drift and diffusion hold in y, at the cells' centres.
	drift, diffusion []float64
	// rough marks the cells that are not resolved. They count as flat, which is only of first order but cannot ring.
	rough []bool
}

func newLattice(p Problem) (*lattice, error) {
	t, err := newTerrain(p)
	if err != nil {
		return nil, err
	}
	var halves [2][]float64
	for side := range halves {
		if halves[side], t.ends[side], err = t.march(side); err != nil {
			return nil, err
		}
	}
	slices.Reverse(halves[0])
	c := slices.Concat([]float64{0}, halves[0], []float64{(t.window[0] + t.window[1]) / 2}, halves[1], []float64{0})
	n := len(c) - 3
	c[0], c[n+2] = 2*c[1]-c[2], 2*c[n+1]-c[n] // so that the spline ends at the outer edges
	if t.ends[0] == langevin.Periodic {       // and on a ring has the same slope at both
		slope := (c[2] - c[1] + c[n+1] - c[n]) / 2
		c[0], c[2], c[n], c[n+2] = c[1]-slope, c[1]+slope, c[n+1]-slope, c[n+1]+slope
	}
	l := &lattice{terrain: t, controls: c, edges: slices.Clone(c[1 : n+2])}
	for i := 1; i < n; i++ {
		l.edges[i], _, _ = l.offset(i, 0)
	}
	if l.drift, l.diffusion, err = l.fieldsInY(0, n, 1); err != nil {
		return nil, err
	}
	l.markRough()
	return l, nil
}

func (l *lattice) cells() int { return len(l.edges) - 1 }
func (l *lattice) ring() bool { return l.ends[0] == langevin.Periodic }

func (l *lattice) peclet(cell int) float64 { return math.Abs(l.drift[cell]) / l.diffusion[cell] }

func (l *lattice) markRough() {
	const (
		mostInWindow, mostBeyond = 16, 4 // Péclet numbers
		mostSpread               = 16    // cells
	)
	n := l.cells()
	l.rough = make([]bool, n)
	for i, u := range l.edges[:n] {
		wild := l.peclet(i) > mostInWindow || l.spread(l.diffusion[i]) > mostSpread
		l.rough[i] = l.known.distance(u) > 0 && wild || l.window.distance(u) > 0 && l.peclet(i) > mostBeyond
	}
	for side, outermost := range [2]int{0, n - 1} {
		if l.ends[side] == langevin.Open || !l.ring() && l.peclet(outermost) > 1 {
			copy(l.rough[side*(n-endCells):], slices.Repeat([]bool{true}, endCells))
		}
	}
}

// offset returns the spline and its derivatives, at the share s of the way across a cell.
func (l *lattice) offset(cell int, s float64) (u, slope, bend float64) {
	c := l.controls[cell:]
	first, second := (c[2]-c[0])/2, c[0]-2*c[1]+c[2]
	third := c[1] - 2*c[2] + c[3] - second
	return c[1] + second/6 + s*(first+s*(second/2+s*third/6)), first + s*(second+s*third/2), second + s*third
}

// fieldsInY applies Itô's lemma at the centres of equal parts of the cells from first up to end.
func (l *lattice) fieldsInY(first, end, parts int) (drift, diffusion []float64, err error) {
	n := (end - first) * parts
	offsets, slopes, bends := make([]float64, n), make([]float64, n), make([]float64, n)
	for i := range n {
		offsets[i], slopes[i], bends[i] = l.offset(wrap(first+i/parts, l.cells()), (float64(i%parts)+0.5)/float64(parts))
	}
	drift, diffusion, err = l.fields(offsets...)
	for i, slope := range slopes {
		diffusion[i] /= slope * slope
		drift[i] = (drift[i] - diffusion[i]*bends[i]) / slope
	}
	return drift, diffusion, err
}

// operator acts on equal parts of the cells from first up to end. Where those stop short of a wall, it reflects.
func (l *lattice) operator(first, end, parts int) (*fokkerplanck.Operator, error) {
	drift, diffusion, err := l.fieldsInY(first, end, parts)
	if err != nil {
		return nil, err
	}
	tabulated := func(values []float64) langevin.Func {
		return func(y float64) float64 { return values[min(max(int(y*float64(parts)), 0), len(values)-1)] }
	}
	length := float64(end - first)
	walls := langevin.Box(0, length)
	if first == 0 && l.ends[0] == langevin.Absorbing {
		walls.Left.Kind = langevin.Absorbing
	}
	if end == l.cells() && l.ends[1] == langevin.Absorbing {
		walls.Right.Kind = langevin.Absorbing
	}
	if l.ring() && end-first == l.cells() {
		walls = langevin.Ring(0, length)
	}
	system := langevin.System{Drift: tabulated(drift), Diffusion: tabulated(diffusion), Walls: walls, Start: langevin.Start{X: length / 2}}
	return fokkerplanck.NewOperator(system, histogram.Grid{Max: length, Cells: len(drift)})
}

// parts gives the masses of a cell's parts that are equal in y, as [split] does.
func (l *lattice) parts(cell, count int) []band {
	if l.rough[cell] {
		return slices.Repeat([]band{{cell, []float64{1 / float64(count)}}}, count)
	}
	cuts := make([]float64, count-1)
	for k := range cuts {
		cuts[k], _, _ = l.offset(cell, float64(k+1)/float64(count))
	}
	return split(l.edges, cell, cuts)
}
