package pinn

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/driftwell-sci/driftwell/histogram"
)

// Split deals the items at random into two parts, each in its original order.
// The first has the given fraction of them, and with a fraction strictly
// between 0 and 1, two or more items leave neither part empty.
func Split(items []int, fraction float64, seed uint64) (first, second []int) {
	n := int(math.Round(fraction * float64(len(items))))
	if fraction > 0 && fraction < 1 {
		n = max(min(n, len(items)-1), 1)
	}
	for i, rank := range rand.New(rand.NewPCG(seed, uint64(len(items)))).Perm(len(items)) {
		if rank < n {
			first = append(first, items[i])
		} else {
			second = append(second, items[i])
		}
	}
	return first, second
}

// spread picks at most n of the items, evenly, with the first and the last among them.
func spread(items []int, n int) []int {
	if len(items) <= n {
		return items
	}
	picked := make([]int, n)
	for i := range picked {
		picked[i] = items[i*(len(items)-1)/(n-1)]
	}
	return picked
}

// checkFrames returns the grid that the frames share.
func checkFrames(frames []histogram.Density) (histogram.Grid, error) {
	if len(frames) == 0 {
		return histogram.Grid{}, errors.New("there are no frames to train on")
	}
	for _, frame := range frames {
		if err := checkInput(frame, frames[0].Grid); err != nil {
			return histogram.Grid{}, err
		}
	}
	return frames[0].Grid, nil
}

func checkInput(d histogram.Density, grid histogram.Grid) error {
	if err := d.Validate(); err != nil {
		return err
	}
	if d.Grid != grid {
		return fmt.Errorf("the density at t = %v has %v, but the model has %v", d.T, d.Grid, grid)
	}
	if mass := d.Mass(); mass > 1.001 {
		return fmt.Errorf("the density at t = %v has a mass of %.6g, above 1", d.T, mass)
	}
	return nil
}

// classes lists the mass in each cell, and then the mass that is not on the grid.
func classes(d histogram.Density) []float64 {
	masses := slices.Grow(d.Masses(), 1)
	return append(masses, max(1-floats.Sum(masses), 0))
}

func fromClasses(grid histogram.Grid, t float64, masses []float64) histogram.Density {
	d := histogram.NewDensity(grid, t)
	floats.ScaleTo(d.Values, 1/grid.Width(), masses[:grid.Cells])
	return d
}

// encode returns what a density encoder reads: the square roots of the classes,
// a vector of unit length whose sampling noise is the same in every cell.
func encode(masses []float64) []float64 {
	roots := make([]float64, len(masses))
	for i, mass := range masses {
		roots[i] = math.Sqrt(mass)
	}
	return roots
}
