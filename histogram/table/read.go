package table

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/driftwell-sci/driftwell/histogram"
	"github.com/driftwell-sci/driftwell/internal/texttable"
)

type sample struct {
	x, density float64
	line       int
}

// ReadDensity reads a CSV file with the columns x and density, and returns the
// density on grid at time 0, with the mass that the file gives it.
//
// Each row is the average over a cell that reaches halfway to the next x on
// each side, so a file of the grid's own centres is read exactly. Rows may come
// in any order and at any spacing. Semicolons or tabs, decimal commas, a title,
// blank rows and letter case make no difference. Mass outside the grid is an error.
func ReadDensity(r io.Reader, grid histogram.Grid) (histogram.Density, error) {
	if err := grid.Validate(); err != nil {
		return histogram.Density{}, err
	}
	samples, err := readSamples(r)
	if err != nil {
		return histogram.Density{}, err
	}
	edges, err := cellEdges(samples)
	if err != nil {
		return histogram.Density{}, err
	}
	// A table that runs from one end of the grid to the other has nothing beyond them.
	if samples[0].x >= grid.Min && samples[len(samples)-1].x <= grid.Max {
		edges[0], edges[len(samples)] = max(edges[0], grid.Min), min(edges[len(samples)], grid.Max)
	}
	masses := make([]float64, len(samples))
	for i, s := range samples {
		masses[i] = s.density * (edges[i+1] - edges[i])
	}
	d, total := histogram.Rebin(grid, 0, edges, masses), floats.Sum(masses)
	switch {
	case !(total > 0) || math.IsInf(total, 0):
		return histogram.Density{}, fmt.Errorf("the density's mass is %v", total)
	case d.Mass() < (1-1e-4)*total:
		return histogram.Density{}, fmt.Errorf("%.3g%% of the density lies outside the %v", 100*(1-d.Mass()/total), grid)
	}
	return d, nil
}

func readSamples(r io.Reader) ([]sample, error) {
	rows, err := texttable.NewReader(r, "x", "density")
	if err != nil {
		return nil, err
	}
	xColumn, xErr := rows.Column("x")
	densityColumn, densityErr := rows.Column("density")
	if err := cmp.Or(xErr, densityErr); err != nil {
		return nil, err
	}
	var samples []sample
	for err = rows.Next(); err == nil; err = rows.Next() {
		s := sample{line: rows.Line()}
		s.x, xErr = rows.Number(xColumn)
		s.density, densityErr = rows.Number(densityColumn)
		switch {
		case xErr != nil || densityErr != nil:
			return nil, cmp.Or(xErr, densityErr)
		case math.IsNaN(s.x) || math.IsInf(s.x, 0) || !(s.density >= 0) || math.IsInf(s.density, 0):
			return nil, fmt.Errorf("line %d: x = %v and density = %v must be finite, and the density at least 0", s.line, s.x, s.density)
		case len(samples) == histogram.MaxCells:
			return nil, fmt.Errorf("a density has at most %d rows", histogram.MaxCells)
		}
		samples = append(samples, s)
	}
	if !errors.Is(err, io.EOF) {
		return nil, err
	}
	slices.SortStableFunc(samples, func(a, b sample) int { return cmp.Compare(a.x, b.x) })
	return samples, nil
}

func cellEdges(samples []sample) ([]float64, error) {
	n := len(samples)
	if n < 2 {
		return nil, fmt.Errorf("a density needs at least two rows, not %d", n)
	}
	edges := make([]float64, n+1)
	for i := 1; i < n; i++ {
		a, b := samples[i-1], samples[i]
		if edges[i] = a.x + (b.x-a.x)/2; edges[i] <= a.x || edges[i] >= b.x {
			return nil, fmt.Errorf("lines %d and %d both give the density at x = %v", a.line, b.line, a.x)
		}
	}
	edges[0], edges[n] = 2*samples[0].x-edges[1], 2*samples[n-1].x-edges[n-1]
	return edges, nil
}
