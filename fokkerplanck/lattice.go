package fokkerplanck

import (
	"fmt"
	"math"

	"github.com/driftwell-sci/driftwell/histogram"
)

const (
	// MaxLatticeCells is the most cells that a [Solver] uses to follow a density.
	MaxLatticeCells = 2_000_000
	// leastBoxCells keeps a lattice between two walls from coarsening away when the density is flat.
	leastBoxCells = 64
	// negligible is the share of the mass below which a cell counts as empty.
	negligible = 1e-13
	// slack is the share of a cell that is put down to rounding.
	slack = 1e-6
)

// spacingFor returns the widest spacing of at most width. A spacing is the window's cell times a power of two.
func (s *Solver) spacingFor(width float64) float64 {
	return math.Ldexp(s.window.Width(), int(math.Floor(math.Log2(width/s.window.Width())+slack)))
}

// cover returns a grid from about low to high, of cells no wider than the
// spacing h. It ends exactly at any wall that it meets. If it meets none, it
// lines up with the window, so that reading the density out is a plain sum.
func (s *Solver) cover(low, high, h float64) (histogram.Grid, error) {
	low, high = math.Floor(low/h+slack)*h, math.Ceil(high/h-slack)*h
	left, right := low <= s.low+2*h, high >= s.high-2*h
	if left {
		low = s.low
	}
	if right {
		high = s.high
	}
	cells := math.Ceil((high-low)/h - slack)
	switch {
	case left && right:
		cells = max(cells, leastBoxCells)
	case left:
		high = low + cells*h
	case right:
		low = high - cells*h
	}
	if !(cells <= MaxLatticeCells) {
		return histogram.Grid{}, fmt.Errorf("following the density on [%.4g, %.4g] takes %.3g cells, over the limit of %d: the drift is too strong for the diffusion, or runs away",
			s.grid.Min+low, s.grid.Min+high, cells, MaxLatticeCells)
	}
	grid := histogram.Grid{Min: low, Max: high, Cells: int(cells)}
	return grid, grid.Validate()
}

// A lattice is a grid with the system's chain on it.
type lattice struct {
	grid     histogram.Grid
	operator *Operator
	// For the estimate of the error: each cell's Péclet number |v|h/D, and how much the fields change across it.
	peclet, roughness []float64
	// undefined lists the cells where a field has no valid value. The lattice reaches beyond
	// the density, as past the zero of a diffusion, so that is an error only if mass gets there.
	undefined []int
}

func (s *Solver) newLattice(grid histogram.Grid, t float64) (*lattice, error) {
	n, h := grid.Cells, grid.Width()
	l := &lattice{grid: grid, peclet: make([]float64, n), roughness: make([]float64, n)}
	x, drift, diffusion := make([]float64, n), make([]float64, n), make([]float64, n)
	for i := range x {
		x[i] = s.grid.Min + grid.Centre(i)
	}
	if s.system.Eval(drift, diffusion, x, t) != nil {
		for i := range x {
			if s.system.Eval(drift[i:i+1], diffusion[i:i+1], x[i:i+1], t) != nil {
				l.undefined, drift[i], diffusion[i] = append(l.undefined, i), 0, 0
			}
		}
	}
	const most = 1e6 // stands for the infinity of a vanishing D
	var previous float64
	for i, d := range diffusion {
		var signed float64
		if drift[i] != 0 {
			signed = min(max(drift[i]*h/d, -most), most)
		}
		if i > 0 {
			change := 2 * (d - diffusion[i-1]) / max(d+diffusion[i-1], math.SmallestNonzeroFloat64)
			l.roughness[i] = math.Abs(signed-previous) + change*change
		}
		l.peclet[i], previous = math.Abs(signed), signed
	}
	var err error
	l.operator, err = newOperator(h, drift, diffusion)
	return l, err
}

// estimate returns the L1 error that the lattice will cause as these masses
// evolve, in two parts that both fall as h².
//
// For a Gaussian of width σ in constant fields, the chain's wrong third and
// fourth cumulants cost at most 0.048·|v|h²/Dσ and 0.029·h²/σ², whatever the
// time. The sums below equal those, and extend them to any shape: the first
// through ∫|P′|, and the second, the sharpness, through the Fisher information.
func (l *lattice) estimate(masses []float64, total float64) (fields, sharpness float64) {
	root := math.Sqrt(masses[0])
	for i := 1; i < len(masses); i++ {
		next := math.Sqrt(masses[i])
		fields += 0.06*l.peclet[i]*math.Abs(masses[i]-masses[i-1]) + 0.1*l.roughness[i]*masses[i]
		sharpness += 0.12 * (next - root) * (next - root)
		root = next
	}
	return fields / total, sharpness / total
}
