package histogram

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// A Density is a probability density at time T, as its average over each cell of Grid.
type Density struct {
	Grid   Grid
	T      float64
	Values []float64
}

// NewDensity returns a density that is zero everywhere.
func NewDensity(grid Grid, t float64) Density {
	return Density{Grid: grid, T: t, Values: make([]float64, grid.Cells)}
}

// Clone returns a copy that shares no memory with d.
func (d Density) Clone() Density {
	d.Values = slices.Clone(d.Values)
	return d
}

// Validate returns an error unless d has a valid grid, a finite time, and a
// finite value of at least zero for each cell.
func (d Density) Validate() error {
	if err := d.Grid.Validate(); err != nil {
		return err
	}
	if len(d.Values) != d.Grid.Cells {
		return fmt.Errorf("the density has %d values for %v", len(d.Values), d.Grid)
	}
	if math.IsNaN(d.T) || math.IsInf(d.T, 0) {
		return fmt.Errorf("the density's time is %v", d.T)
	}
	for i, value := range d.Values {
		if !(value >= 0) || math.IsInf(value, 1) {
			return fmt.Errorf("the density is %v at x = %v, t = %v", value, d.Grid.Centre(i), d.T)
		}
	}
	return nil
}

// Masses lists the probability in each cell.
func (d Density) Masses() []float64 {
	return floats.ScaleTo(make([]float64, len(d.Values)), d.Grid.Width(), d.Values)
}

// Mass is the probability on the grid.
func (d Density) Mass() float64 { return floats.Sum(d.Values) * d.Grid.Width() }

// Mean is the mean position of the mass on the grid, with each cell's at its
// centre. Without any mass it is the middle of the grid.
func (d Density) Mean() float64 { return d.Grid.at(d.meanInCells()) }

// Variance is CentralMoment(2). For a smooth density it exceeds the true
// variance by Width²/12, which is Sheppard's correction.
func (d Density) Variance() float64 { return d.CentralMoment(2) }

// CentralMoment is the mean of (x - Mean)^order, in the sense of [Density.Mean].
func (d Density) CentralMoment(order int) float64 {
	return d.momentInCells(order, d.meanInCells()) * math.Pow(d.Grid.Width(), float64(order))
}

// Moments are summed in cells from the grid's lower edge, so a distant origin costs no digits.
func (d Density) meanInCells() float64 {
	middle := float64(d.Grid.Cells) / 2
	return middle + d.momentInCells(1, middle)
}

func (d Density) momentInCells(order int, about float64) float64 {
	var sum, total float64
	for i, term := range d.Values {
		total += term
		for range order {
			term *= float64(i) + 0.5 - about
		}
		sum += term
	}
	if total == 0 {
		return 0
	}
	return sum / total
}

// L1 is ∫|a - b| dx over the grid: 0 for equal densities and 2 for ones that do
// not overlap. It panics if the grids differ.
func L1(a, b Density) float64 {
	checkSameGrid(a.Grid, b.Grid)
	return floats.Distance(a.Values, b.Values, 1) * a.Grid.Width()
}

// L2 is the square root of ∫(a - b)² dx over the grid. It panics if the grids differ.
func L2(a, b Density) float64 {
	checkSameGrid(a.Grid, b.Grid)
	return floats.Distance(a.Values, b.Values, 2) * math.Sqrt(a.Grid.Width())
}

func checkSameGrid(a, b Grid) {
	if a != b {
		panic(fmt.Sprintf("histogram: grids differ: %v and %v", a, b))
	}
}
