package fokkerplanck

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/driftwell-sci/driftwell/histogram"
	"github.com/driftwell-sci/driftwell/langevin"
)

const (
	// MaxLatticeCells is the most cells that a [Solver] uses to follow a density.
	MaxLatticeCells = 2_000_000
	// leastBoxCells keeps a lattice between two walls from coarsening away when the density is flat.
	leastBoxCells = 64
	// slack is the share of a cell that is put down to rounding.
	slack = 1e-6
)

// A domain is the line on which lattices are uniform. Its coordinate counts from
// the window's lower edge, so that a distant origin costs no digits. Around the
// window and the start it is just x. Beyond that core, x grows exponentially with
// it, so that a heavy tail or a distant wall takes few cells.
//
// A ring is unrolled for as long as the density covers only part of it.
type domain struct {
	origin            float64
	window            histogram.Grid
	coreLow, coreHigh float64
	low, high         float64 // the walls
	ends              [2]langevin.WallKind
	// Spacings are unit times a power of two, and lattices start a whole number of them from anchor.
	unit, anchor float64
	widest       float64 // spacing
}

// newDomain takes the range of x that the start covers.
func (s *Solver) newDomain(startLow, startHigh float64) *domain {
	grid, walls := s.grid, s.system.Walls
	width := grid.Max - grid.Min
	low, high := walls.Bounds()
	d := &domain{
		origin: grid.Min, window: histogram.Grid{Max: width, Cells: grid.Cells}, unit: grid.Width(), widest: s.widest,
		coreLow: min(startLow-grid.Min, 0) - width/2, coreHigh: max(startHigh-grid.Min, width) + width/2,
		ends: [2]langevin.WallKind{walls.Left.Kind, walls.Right.Kind},
	}
	if d.periodic() || s.trustsEstimate {
		d.coreLow, d.coreHigh = math.Inf(-1), math.Inf(1)
	}
	if d.periodic() {
		d.anchor, d.unit = low-grid.Min, (high-low)/2/math.Ceil(max((high-low)/d.unit, leastBoxCells)/2-slack)
		d.widest = min(d.widest, d.unit) // so that the walls fall between cells
	}
	d.low, d.high = d.coordinate(low-grid.Min), d.coordinate(high-grid.Min)
	d.widest = min(d.widest, (d.high-d.low)/leastBoxCells)
	return d
}

func (d *domain) periodic() bool { return d.ends[0] == langevin.Periodic }

func (d *domain) beyondCore(u float64, f func(float64) float64) float64 {
	edge, scale := min(max(u, d.coreLow), d.coreHigh), (d.coreHigh-d.coreLow)/6
	if edge == u {
		return u
	}
	return edge + scale*f((u-edge)/scale)
}

// offset is x - origin at the coordinate u, and coordinate is its inverse.
func (d *domain) offset(u float64) float64          { return d.beyondCore(u, math.Sinh) }
func (d *domain) coordinate(offset float64) float64 { return d.beyondCore(offset, math.Asinh) }

// position is the x at which the fields are read for the coordinate u.
func (d *domain) position(u float64) float64 { return d.origin + d.offset(d.wrapped(u)) }

// wrapped brings a coordinate of an unrolled ring back between its walls.
func (d *domain) wrapped(u float64) float64 {
	if d.periodic() {
		u -= (d.high - d.low) * math.Floor((u-d.low)/(d.high-d.low))
	}
	return u
}

// spacingFor returns the widest spacing of at most width.
func (d *domain) spacingFor(width float64) float64 {
	return math.Ldexp(d.unit, int(math.Floor(math.Log2(min(width, d.widest)/d.unit)+slack)))
}

// A span is a grid of coordinates, and what each of its ends does.
type span struct {
	histogram.Grid
	ends [2]langevin.WallKind
}

// cover returns a span from about low to high, of an even number of cells no wider than
// the spacing h. It ends exactly at any wall that it meets. If it meets none, it
// lines up with the window, so that reading the density out is a plain sum.
func (d *domain) cover(low, high, h float64) (span, error) {
	pair := 2 * h
	low, high = d.anchor+math.Floor((low-d.anchor)/pair+slack)*pair, d.anchor+math.Ceil((high-d.anchor)/pair-slack)*pair
	left, right := low <= d.low+pair, high >= d.high-pair
	if d.periodic() {
		left = high-low >= d.high-d.low-pair
		right = left
	}
	var s span
	if left {
		low, s.ends[0] = d.low, d.ends[0]
	}
	if right {
		high, s.ends[1] = d.high, d.ends[1]
	}
	cells := 2 * max(math.Ceil((high-low)/pair-slack), 2)
	switch {
	case left && !right:
		high = low + cells*h
	case right && !left:
		low = high - cells*h
	}
	if !(cells <= MaxLatticeCells) {
		return s, fmt.Errorf("following the density on [%.4g, %.4g] takes %.3g cells, over the limit of %d: the drift is too strong for the diffusion, or runs away",
			d.origin+d.offset(low), d.origin+d.offset(high), cells, MaxLatticeCells)
	}
	s.Grid = histogram.Grid{Min: low, Max: high, Cells: int(cells)}
	return s, s.Validate()
}

// fold returns the density on grid of masses between edges, with an unrolled ring rolled up again.
func (d *domain) fold(grid histogram.Grid, edges, masses []float64) histogram.Density {
	if !d.periodic() {
		return histogram.Rebin(grid, 0, edges, masses)
	}
	sum, period := histogram.NewDensity(grid, 0), d.high-d.low
	turn := func(cell int) float64 { return math.Floor(((edges[cell]+edges[cell+1])/2 - d.low) / period) }
	for begin, end := 0, 0; begin < len(masses); begin = end {
		for end < len(masses) && turn(end) == turn(begin) {
			end++
		}
		shifted := floats.ScaleTo(make([]float64, end-begin+1), 1, edges[begin:end+1])
		floats.AddConst(-turn(begin)*period, shifted)
		floats.Add(sum.Values, histogram.Rebin(grid, 0, shifted, masses[begin:end]).Values)
	}
	return sum
}
