package fokkerplanck

import (
	"context"
	"iter"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/driftwell-sci/driftwell/histogram"
	"github.com/driftwell-sci/driftwell/internal/chain"
)

// An Orientation is one of those that stand for all that a particle can have.
type Orientation struct {
	// C is its x component, and Share its weight when orientations are uniform.
	C, Share float64
}

func orientations(c chain.Compass) []Orientation {
	all := slices.Repeat([]Orientation{{Share: 1}}, c.Count())
	for k := range c.Cosines {
		all[k] = Orientation{c.Cosines[k], c.Shares[k]}
	}
	return all
}

// A Joint is the density in position and orientation. A passive system has one orientation, with C = 0.
type Joint struct {
	// Density is the marginal in x.
	histogram.Density
	// Polarisation is ∫c·P(x, c) dc in each cell. Divided by the density, it is the mean orientation there.
	// It is nil for a passive system.
	Polarisation []float64
	// Facing has the part of the density that has each of the Orientations. Their number may change from one time to the next.
	Orientations []Orientation
	Facing       [][]float64
}

func unoriented(d histogram.Density) Joint {
	return Joint{d, nil, orientations(chain.Compass{}), [][]float64{slices.Clone(d.Values)}}
}

// Joints is like [Solver.Solve], and also resolves the orientation.
func (s *Solver) Joints(ctx context.Context, times []float64) iter.Seq2[Joint, error] {
	return each(ctx, s, times, (*state).joint)
}

// polarisation is that of the present density d.
func (s *state) polarisation(d histogram.Density) []float64 {
	if s.fine.compass.Count() == 1 {
		return nil
	}
	if d.T == s.from.t {
		return make([]float64, len(d.Values))
	}
	// (1 + c)/2 weights a density that is nowhere negative, as Rebin needs.
	values := s.show(func(l *layer) []float64 {
		forwards := make([]float64, len(l.masses))
		for k, c := range l.compass.Cosines {
			floats.AddScaled(forwards, (1+c)/2, l.compass.Facing(k, l.states()))
		}
		return forwards
	}, len(s.shadows)).Values
	for i, density := range d.Values {
		values[i] = 2*min(values[i], density) - density
	}
	return values
}

// joint divides the present density d among the orientations.
func (s *state) joint(d histogram.Density) Joint {
	compass := &s.fine.compass
	if compass.Count() == 1 {
		return unoriented(d)
	}
	j, sum := Joint{Density: d, Polarisation: s.polarisation(d), Orientations: orientations(*compass)}, make([]float64, len(d.Values))
	for k, o := range j.Orientations {
		part := s.show(func(l *layer) []float64 { return compass.Facing(k, l.states()) }, 1).Values
		floats.AddConst(1e-200*o.Share, part) // for the cells that d alone fills
		j.Facing = append(j.Facing, part)
		floats.Add(sum, part)
	}
	for _, part := range j.Facing {
		floats.Div(part, sum)
		floats.Mul(part, d.Values)
	}
	return j
}
