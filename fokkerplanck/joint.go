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
	Polarisation []float64
	// Facing has the part of the density that has each of the Orientations. Their number may change from one time to the next.
	Orientations []Orientation
	Facing       [][]float64
}

func unoriented(d histogram.Density) Joint {
	return Joint{d, make([]float64, len(d.Values)), orientations(chain.Compass{}), [][]float64{slices.Clone(d.Values)}}
}

// Joints is like [Solver.Solve], and also resolves the orientation.
func (s *Solver) Joints(ctx context.Context, times []float64) iter.Seq2[Joint, error] {
	return each(ctx, s, times, (*state).joint)
}

// joint divides the density d among the orientations.
func (s *state) joint(d histogram.Density) Joint {
	compass := &s.fine.compass
	if compass.Count() == 1 {
		return unoriented(d)
	}
	j := Joint{Density: d, Orientations: orientations(*compass)}
	// (1 + c)/2 weights a density that is nowhere negative, as Rebin needs.
	j.Polarisation = s.show(func(l *layer) []float64 {
		forwards := make([]float64, len(l.masses))
		for k, c := range l.compass.Cosines {
			floats.AddScaled(forwards, (1+c)/2, l.compass.Facing(k, l.states()))
		}
		return forwards
	}, len(s.shadows)).Values
	sum, marginal := make([]float64, len(d.Values)), s.Density().Values
	for k := range compass.Count() {
		j.Facing = append(j.Facing, s.show(func(l *layer) []float64 { return compass.Facing(k, l.states()) }, 1).Values)
		floats.Add(sum, j.Facing[k])
	}
	for i, value := range d.Values {
		if sum[i] == 0 || marginal[i] == 0 {
			j.Polarisation[i] = 0
			for k, o := range j.Orientations {
				j.Facing[k][i] = value * o.Share
			}
			continue
		}
		j.Polarisation[i] = value * (2*min(j.Polarisation[i]/marginal[i], 1) - 1)
		for _, part := range j.Facing {
			part[i] = value * (part[i] / sum[i])
		}
	}
	return j
}
