package langevin

import (
	"errors"
	"fmt"
	"slices"
	"sort"

	"github.com/driftwell-sci/driftwell/histogram"
	"github.com/driftwell-sci/driftwell/internal/kernel"
)

// Start places the particles at time T, in one of three ways. The zero Start is a point at 0.
type Start struct {
	// X is a point, or the mean of a Gaussian if Std is positive. What the Gaussian puts
	// beyond a wall is reflected, wrapped or absorbed at once, as the wall's kind says.
	X, Std float64
	// Density, if it has Values, is scaled to a mass of 1. Its own time is not read.
	Density histogram.Density
	// Positions, if not empty, are dealt to the particles in turn, and repeat if there are more particles.
	Positions []float64

	T float64
}

// IsGaussian reports whether the start is given by X and Std.
func (s Start) IsGaussian() bool { return s.Density.Values == nil && len(s.Positions) == 0 }

// Range returns bounds on where particles start, before any wall acts. That of a Gaussian is seven standard deviations.
func (s Start) Range() (low, high float64) {
	switch {
	case len(s.Positions) > 0:
		return slices.Min(s.Positions), slices.Max(s.Positions)
	case s.Density.Values != nil:
		first, end := 0, len(s.Density.Values)
		for first < end && s.Density.Values[first] == 0 {
			first++
		}
		for first < end && s.Density.Values[end-1] == 0 {
			end--
		}
		return s.Density.Grid.Edge(first), s.Density.Grid.Edge(end)
	}
	return s.X - 7*s.Std, s.X + 7*s.Std
}

func (s Start) validate(walls Walls) error {
	points := s.Positions
	switch {
	case !kernel.Finite([]float64{s.X, s.Std, s.T}) || s.Std < 0:
		return fmt.Errorf("the start must be finite, with Std at least 0, not X = %v, Std = %v, T = %v", s.X, s.Std, s.T)
	case s.IsGaussian():
		points = []float64{s.X}
	case s.X != 0 || s.Std != 0 || s.Density.Values != nil && len(s.Positions) > 0:
		return errors.New("the start takes only one of X and Std, Density, and Positions")
	case s.Density.Values != nil:
		s.Density.T = 0
		if err := s.Density.Validate(); err != nil {
			return fmt.Errorf("the start: %w", err)
		}
		mass := s.Density.Mass()
		if !(mass > 0) || !kernel.Finite([]float64{mass}) {
			return fmt.Errorf("the start's density has a mass of %v", mass)
		}
		if beyond := 1 - slices.Max(s.cumulative(walls))*s.Density.Grid.Width()/mass; beyond > 1e-4 {
			return fmt.Errorf("the start's density has %.3g of its mass beyond the walls", beyond)
		}
	}
	low, high := walls.Bounds()
	if i := firstOutside(points, low, high); i >= 0 {
		return fmt.Errorf("the start %v is outside the walls [%v, %v]", points[i], low, high)
	}
	if !kernel.Finite(points) {
		return errors.New("the start's positions must be finite")
	}
	return nil
}

// cumulative sums the density's values up to each cell, leaving out cells beyond the walls.
func (s Start) cumulative(walls Walls) (sums []float64) {
	low, high := walls.Bounds()
	var sum float64
	for i, value := range s.Density.Values {
		if s.Density.Grid.Edge(i+1) > low && s.Density.Grid.Edge(i) < high {
			sum += value
		}
		sums = append(sums, sum)
	}
	return sums
}

// place gives a block its first positions.
func (s *stepper) place(b *block) {
	start := &s.Start
	switch {
	case len(start.Positions) > 0:
		for i := range b.x {
			b.x[i] = start.Positions[(b.first+i)%len(start.Positions)]
		}
	case s.cumulative != nil:
		left, right := s.Walls.Bounds()
		for i := range b.x {
			random := s.keyed(b.first+i, 0, forStart)
			cell := sort.SearchFloat64s(s.cumulative, (1-random.Float64())*s.cumulative[len(s.cumulative)-1])
			low, high := max(start.Density.Grid.Edge(cell), left), min(start.Density.Grid.Edge(cell+1), right)
			b.x[i] = low + random.Float64()*(high-low)
		}
	default:
		if kernel.Fill(b.x, start.X); start.Std > 0 {
			kernel.EulerPolynomial(b.x, s.draw(b), []float64{0}, start.Std)
		}
	}
	s.mirrored.confine(b.x)
}
