package fokkerplanck

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/driftwell-sci/driftwell/histogram"
	"github.com/driftwell-sci/driftwell/internal/chain"
)

// resume returns an active state that runs from the system's own start up to d's time,
// and from there on has d's positions with the orientations that it found at each.
func (s *Solver) resume(d histogram.Density) (State, error) {
	if d.Grid != s.grid {
		return nil, fmt.Errorf("to take up an active run at t = %v, the density needs the solver's %v, not %v", d.T, s.grid, d.Grid)
	}
	st, err := s.ownState()
	if err != nil {
		return nil, err
	}
	st.later, st.pending = new(d.Clone()), true
	return st, nil
}

// catchUp runs to the time of the later density, if that is still to come, and adopts its positions.
func (s *state) catchUp(ctx context.Context) error {
	if !s.pending {
		return nil
	}
	if err := s.runTo(ctx, s.later.T-s.from.t); err != nil {
		return err
	}
	if s.fine.inside < chain.Vanished {
		return fmt.Errorf("by t = %v, where the run resumes, the walls have absorbed all of the system's start", s.later.T)
	}
	low, high := s.fine.support()
	for i, value := range s.later.Values {
		if value*s.later.Grid.Width() > negligible {
			low, high = min(low, s.from.window.Edge(i)), max(high, s.from.window.Edge(i+1))
		}
	}
	s.spacing, s.pending, s.settled = max(s.spacing, s.from.spacingFor((high-low)/4096)), false, 0
	if err := s.move(low-16*s.spacing, high+16*s.spacing); err != nil {
		return err
	}
	s.fine.reweigh(s.from.domain, s.later.Masses())
	for k := range s.shadows {
		s.shadows[k].reweigh(s.from.domain, s.later.Masses())
	}
	return nil
}

// reweigh scales the states so that the window's cells have the given masses. What
// the window does not show stays as it is: the orientations, and the detail within its cells.
func (l *layer) reweigh(d *domain, masses []float64) {
	wanted := l.covered(d, masses)
	for k := range l.compass.Count() { // a trace of uniform orientations, for where the layer is empty
		floats.AddScaled(l.compass.Facing(k, l.states()), 1e-9*l.compass.Share(k), wanted)
	}
	l.tally()
	shown := d.fold(d.window, l.edges, l.masses).Masses()
	present, within := l.covered(d, shown), l.covered(d, slices.Repeat([]float64{d.window.Width() / l.Width()}, len(masses)))
	// What lies beyond the window makes up for the mass that it gains or loses.
	beyond := min(max((l.inside-floats.Sum(masses))/max(l.inside-floats.Sum(shown), negligible), 0), 2)
	for i := range wanted {
		factor := within[i]*wanted[i]/max(present[i], math.SmallestNonzeroFloat64) + max(1-within[i], 0)*beyond
		for state := i; state < len(l.states()); state += l.Cells {
			l.states()[state] *= factor
		}
	}
	l.tally()
	floats.Scale(floats.Sum(masses)/d.fold(d.window, l.edges, l.masses).Mass(), l.states())
	l.tally()
}

// covered gives each of the layer's cells what it overlaps of the masses in the window's.
func (l *layer) covered(d *domain, masses []float64) []float64 {
	parts, width := make([]float64, l.Cells), d.window.Width()
	for i := range parts {
		centre := d.wrapped(l.Centre(i))
		low, high := max((centre-l.Width()/2)/width, 0), min((centre+l.Width()/2)/width, float64(len(masses)))
		for cell := math.Floor(low); cell < high && low < high; cell++ {
			parts[i] += masses[int(cell)] * (min(cell+1, high) - max(cell, low))
		}
	}
	return parts
}
