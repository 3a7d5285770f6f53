package histogram

import (
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"

	"github.com/driftwell-sci/driftwell/internal/kernel"
)

// Rebin returns the density on grid, at time t, of masses that lie between
// increasing edges, of which there is one more. Mass beyond the grid is left out.
//
// Where the grid cuts a source cell, the cell's mass is divided by
// interpolating the cumulative mass of up to nine cells around it. The result
// is of high order for a smooth density, does not ring at a jump, keeps the
// mass of each source cell and is never negative.
func Rebin(grid Grid, t float64, edges, masses []float64) Density {
	if len(edges) != len(masses)+1 {
		panic("histogram: Rebin needs one more edge than masses")
	}
	width := grid.Width()
	edge := func(i int) float64 {
		if i > grid.Cells {
			return math.Inf(1)
		}
		return grid.Edge(i)
	}
	next := sort.Search(grid.Cells+1, func(i int) bool { return edge(i) >= edges[0] })
	cut := edge(next) // the first edge of the grid that is still ahead
	// sums has a place for what lies below each edge of the grid, and one for what lies above them all.
	sums := make([]float64, grid.Cells+2)

	var pieces []float64
	var cumulative newtonForm
	for i, mass := range masses {
		if edges[i+1] <= cut {
			sums[next] += mass
			continue
		}
		// Edges this close are the same edge, rounded differently.
		snap := 1e-6 * (edges[i+1] - edges[i])
		if snap > 1e-6*width {
			snap = 1e-6 * width
		}
		for cut <= edges[i]+snap {
			next++
			cut = edge(next)
		}
		if mass == 0 || cut >= edges[i+1]-snap {
			sums[next] += mass
			continue
		}

		first, below, perWidth := next, 0.0, 1/(edges[i+1]-edges[i])
		for pieces = pieces[:0]; cut < edges[i+1]-snap; cut = edge(next) {
			pieces = append(pieces, (cut-edges[i])*perWidth)
			next++
		}
		cumulative.interpolate(edges, masses, i)
		cumulative.eval(pieces)
		for k, upTo := range pieces {
			pieces[k], below = max(upTo-below, 0), upTo
		}
		pieces = append(pieces, max(mass-below, 0))
		if total := floats.Sum(pieces); total > 0 {
			floats.AddScaled(sums[first:][:len(pieces)], mass/total, pieces)
		}
	}
	d := Density{Grid: grid, T: t, Values: sums[1 : grid.Cells+1 : grid.Cells+1]}
	floats.Scale(1/width, d.Values)
	return d
}

// reach is the number of cells on each side that shape the density within a cell.
const reach = 4

// A newtonForm is the mass from the lower edge of one cell up to x, as a polynomial.
type newtonForm struct {
	terms              int
	nodes, differences [2*reach + 2]float64
}

func (p *newtonForm) interpolate(edges, masses []float64, cell int) {
	// Near an end the stencil narrows: a wide, lopsided one would swing.
	half := max(min(reach, cell, len(masses)-1-cell), 2)
	last := min(max(cell+half, 2*half), len(masses)-1)
	first := max(last-2*half, 0)

	*p = newtonForm{terms: last - first + 2}
	for k := range p.terms {
		p.nodes[k] = (edges[first+k] - edges[cell]) / (edges[cell+1] - edges[cell])
	}
	// The first divided differences of the cumulative mass are the cells' densities.
	for k := 1; k < p.terms; k++ {
		p.differences[k] = masses[first+k-1] / (p.nodes[k] - p.nodes[k-1])
	}
	densities := p.differences
	for order := 2; order < p.terms; order++ {
		for k := p.terms - 1; k >= order; k-- {
			p.differences[k] = (p.differences[k] - p.differences[k-1]) / (p.nodes[k] - p.nodes[k-order])
		}
	}
	p.differences[0] = -floats.Sum(masses[first:cell])
	if p.lastTerm() > 1e-3*slices.Max(densities[:]) {
		*p = p.limited(cell-first+1, densities[:p.terms])
	}
}

// lastTerm is the size of the highest term in the middle of the cell, which is small where the density is smooth.
func (p *newtonForm) lastTerm() float64 {
	term := p.differences[p.terms-1]
	for _, node := range p.nodes[:p.terms-1] {
		term *= 0.5 - node
	}
	return math.Abs(term)
}

// limited is the fallback for cell k of the stencil, counted from 1: a density with the gentler of the
// slopes to its neighbours, and flat at a peak or a plateau (the minmod limiter).
func (p *newtonForm) limited(k int, densities []float64) newtonForm {
	var half float64 // of the slope
	if k > 1 && k+1 < len(densities) {
		left, right := (densities[k]-densities[k-1])/(1-p.nodes[k-2]), (densities[k+1]-densities[k])/p.nodes[k+1]
		half = max(min(left, right), 0) + min(max(left, right), 0)
	}
	return newtonForm{terms: 3, nodes: [2*reach + 2]float64{0, 1}, differences: [2*reach + 2]float64{0, densities[k], half}}
}

// eval replaces each place, in widths of the cell from its lower edge, with the mass up to it. It uses the form up.
func (p *newtonForm) eval(places []float64) {
	powers := p.differences[:p.terms]
	for k := p.terms - 2; k >= 0; k-- { // multiplies the form out
		for j := k; j < p.terms-1; j++ {
			powers[j] -= p.nodes[k] * powers[j+1]
		}
	}
	kernel.Polynomial(places, places, powers)
}
