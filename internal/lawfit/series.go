package lawfit

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/driftwell-sci/driftwell/histogram"
	"github.com/driftwell-sci/driftwell/internal/chain"
	"github.com/driftwell-sci/driftwell/langevin"
)

const leastCells, mostCells = 200, 4096

// newLattice covers a range and a margin, and ends at any wall that it meets.
func newLattice(low, high float64, walls langevin.Walls, cells int) (lattice, histogram.Grid) {
	left, right := walls.Bounds()
	margin := (high - low) / 8
	if walls.Has(langevin.Periodic) {
		margin = math.Inf(1)
	}
	grid, l := histogram.Grid{Min: max(low-margin, left), Max: min(high+margin, right), Cells: cells}, lattice{}
	if grid.Min == left {
		l.ends[0] = walls.Left.Kind
	}
	if grid.Max == right {
		l.ends[1] = walls.Right.Kind
	}
	l.x, l.h = grid.Centres(), grid.Width()
	return l, grid
}

// basisOver lays the units over a density, between two of its edges.
func basisOver(grid histogram.Grid, masses []float64, first, end int, walls langevin.Walls, levels int) *Basis {
	masses = masses[first:end]
	below := floats.CumSum(make([]float64, len(masses)+1), slices.Concat([]float64{0}, masses))
	floats.Scale(1/below[len(masses)], below)
	edges := grid.Edges()[first : end+1]
	left, right := walls.Bounds()
	edges[0], edges[len(masses)] = max(edges[0], left), min(edges[len(masses)], right)
	mean, variance := stat.PopMeanVariance(grid.Centres()[first:end], masses)
	return newBasis(newWarp(edges, below), mean, math.Sqrt(variance+grid.Width()*grid.Width()/12), levels)
}

// A run is an experiment that carries one density through several times, and shows it at each.
type run struct {
	site    setup
	start   []float64
	elapsed []float64
	// begin, if not nil, reshapes the start by the extra weights.
	begin func(masses, extra []float64)
	// show writes the prediction for the k-th time.
	show func(w *workspace, dst []float64, k int)
}

func (r *run) setup() *setup { return &r.site }

func (r *run) expect(ctx context.Context, w *workspace, dst, extra []float64) error {
	if w.spare = append(w.spare[:0], r.start...); r.begin != nil {
		r.begin(w.spare, extra)
	}
	w.operator.Spread(chain.Cells(w.vector), w.spare)
	size, now := len(dst)/len(r.elapsed), 0.0
	for k, t := range r.elapsed {
		if err := w.advance(ctx, t-now); err != nil {
			return err
		}
		r.show(w, dst[k*size:][:size], k)
		now = t
	}
	return nil
}

// favourEarly picks up to n of the items, closer together at the beginning, where a density changes most.
func favourEarly(items []int, n int) []int {
	picked := make([]int, n)
	for i := range picked {
		picked[i] = items[(len(items)-1)*i*(i+n-1)/(2*(n-1)*(n-1))]
	}
	return slices.Compact(picked)
}

// finerLattice returns the number of cells on which the drift would no longer outrun the
// diffusion where the masses are, or the present number if it does not now.
func (f *fit) finerLattice(l *lattice, masses []float64, cells int) int {
	fields := f.basis.fields(f.basis.features(l.x), f.weights)
	squares, propulsion := 0.0, math.Sqrt(f.activity().MeanSquare())
	for i, mass := range masses {
		squares += mass * math.Pow(min(math.Hypot(fields[Drift][i], propulsion)*l.h/fields[Diffusion][i], 8), 2)
	}
	peclet := math.Sqrt(squares / floats.Sum(masses))
	if !(peclet > 0.7) || cells == mostCells {
		return cells
	}
	if peclet > 1.5 && propulsion == 0 { // D was hidden behind the lattice's own, and may have sunk to anything
		clear(weightsOf(f.weights, Diffusion))
	}
	return min(int(float64(cells)*min(peclet/0.5, 4)), mostCells)
}

// widthInCells is the standard deviation of a Gaussian with the same Fisher information.
func widthInCells(masses []float64) float64 {
	var information float64
	for i := 1; i < len(masses); i++ {
		information += 4 * math.Pow(math.Sqrt(masses[i])-math.Sqrt(masses[i-1]), 2)
	}
	return math.Sqrt(floats.Sum(masses) / information)
}
