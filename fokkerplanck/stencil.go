package fokkerplanck

import (
	"math"

	"github.com/driftwell-sci/driftwell/histogram"
	"github.com/driftwell-sci/driftwell/internal/kernel"
	"github.com/driftwell-sci/driftwell/langevin"
)

// reach is the number of cells on each side that a stencil reads.
const reach = 3

// The density and its slope at a face, from the averages over the six cells around it.
var (
	faceValue = [2 * reach]float64{1. / 60, -8. / 60, 37. / 60, 37. / 60, -8. / 60, 1. / 60}
	faceSlope = [2 * reach]float64{-2. / 180, 25. / 180, -245. / 180, 245. / 180, -25. / 180, 2. / 180}
)

// A Stencil is the linear map F from a density's cell averages to their rates
// of change under the Fokker-Planck equation, to sixth order in the cell
// width. It measures how well a smooth density obeys the equation; unlike an
// [Operator], it would not keep one positive. It is safe for concurrent use.
type Stencil struct {
	first, end int
	bands      [2*reach + 1][]float64
}

// NewStencil returns the stencil of a passive system whose fields do not depend on time.
func NewStencil(system langevin.System, grid histogram.Grid) (*Stencil, error) {
	law, err := fixedLaw(system, grid)
	if err != nil {
		return nil, err
	}
	if system.Active.Propels() {
		return nil, ErrActive
	}
	h := grid.Width()
	low, high := system.Walls.Bounds()
	s := &Stencil{
		first: int(min(max(math.Ceil((low-grid.Min)/h-slack), 0), float64(grid.Cells))) + reach,
		end:   int(min(max(math.Floor((high-grid.Min)/h+slack), 0), float64(grid.Cells))) - reach,
	}
	if s.end <= s.first {
		return &Stencil{}, nil
	}

	// Each face, with a point on either side for the slope of D.
	cells := s.end - s.first
	x := make([]float64, 0, 3*(cells+1))
	for face := s.first; face <= s.end; face++ {
		x = append(x, grid.Edge(face)-h/256, grid.Edge(face), grid.Edge(face)+h/256)
	}
	drift, diffusion := make([]float64, len(x)), make([]float64, len(x))
	if err := law.Eval(drift, diffusion, x, system.Start.T); err != nil {
		return nil, err
	}
	flux := func(face, k int) float64 { // J = (v - D′)·P - D·P′
		i := 3*face + 1
		carried := drift[i] - (diffusion[i+1]-diffusion[i-1])/max(x[i+1]-x[i-1], math.SmallestNonzeroFloat64)
		return carried*faceValue[k] - diffusion[i]*faceSlope[k]/h
	}
	for k := range s.bands {
		s.bands[k] = make([]float64, cells)
	}
	for cell := range cells {
		for k := range faceValue {
			s.bands[k][cell] += flux(cell, k) / h
			s.bands[k+1][cell] -= flux(cell+1, k) / h
		}
	}
	return s, nil
}

// Cells returns the range of cells that F covers: those with three whole cells
// on each side, inside the grid and the walls.
func (s *Stencil) Cells() (first, end int) { return s.first, s.end }

// Apply sets dst to F·p, and to zero outside [Stencil.Cells]. The two must not overlap.
func (s *Stencil) Apply(dst, p []float64) {
	clear(dst)
	for k := 0; k < len(s.bands) && s.end > 0; k++ {
		kernel.Float64.AddProduct(dst[s.first:s.end], s.bands[k], p[s.first+k-reach:s.end+k-reach])
	}
}

// ApplyTranspose sets dst to Fᵀ·g, which carries a gradient back through
// [Stencil.Apply]. The two must not overlap.
func (s *Stencil) ApplyTranspose(dst, g []float64) {
	clear(dst)
	for k := 0; k < len(s.bands) && s.end > 0; k++ {
		kernel.Float64.AddProduct(dst[s.first+k-reach:s.end+k-reach], s.bands[k], g[s.first:s.end])
	}
}
