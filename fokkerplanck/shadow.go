package fokkerplanck

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/driftwell-sci/driftwell/histogram"
	"github.com/driftwell-sci/driftwell/internal/chain"
	"github.com/driftwell-sci/driftwell/langevin"
)

const (
	leastOrientations, mostOrientations = 16, 256
	// upwindPeclet is the Péclet number above which the chain is of first order.
	upwindPeclet = 2
)

// A shadow follows a state on cells twice as wide, and a second one also with half the orientations.
// The error that each adds is four times as large, so it differs from the layer before by three times that one's own.
type shadow struct {
	layer
	// weight is the share of that difference by which results are corrected (Richardson's
	// extrapolation). Only an active system needs it: its states are too many to refine instead.
	weight float64
}

func (s *Solver) newShadows() []shadow {
	if !s.system.Active.Propels() {
		if s.checks {
			return []shadow{{}}
		}
		return nil
	}
	shadows := []shadow{{weight: 1. / 3}}
	if d, constant := langevin.ConstantValue(s.law.Diffusion); constant && d == 0 { // the error only doubles
		shadows[0].weight = 1
	}
	if s.system.Active.Kind != langevin.RunAndTumble {
		shadows = append(shadows, shadow{weight: 1. / 3})
	}
	return shadows
}

// follow has the shadows take the step that the state has taken.
func (s *state) follow(ctx context.Context, taken chain.Step) error {
	for k := range s.shadows {
		l := &s.shadows[k]
		next, err := l.Follow(ctx, l.lattice, l.vector, s.now(), taken)
		if err != nil {
			return err
		}
		l.accept(next)
	}
	return nil
}

// extrapolate returns what measure finds on the fine layer, corrected by the given number of shadows.
func (s *state) extrapolate(shadows int, measure func(*layer) []float64) []float64 {
	result := measure(&s.fine)
	for k, finer := 0, result; k < shadows && s.shadows[k].weight > 0; k++ {
		coarser := measure(&s.shadows[k].layer)
		floats.AddScaled(result, s.shadows[k].weight, floats.SubTo(make([]float64, len(result)), finer, coarser))
		finer = coarser
	}
	return result
}

// splitsBadly is the L1 error of sharing a shadow's cells among the window's, where those are narrower. No extrapolation
// takes that out. It is large in a thin layer at a wall, and shows when the fine layer's own masses are paired up.
func (s *state) splitsBadly(coarse *layer) float64 {
	if coarse.Width() < 1.01*s.from.window.Width() || !slices.Contains(coarse.ends[:], langevin.Reflecting) {
		return 0
	}
	paired := make([]float64, coarse.Cells)
	for i, mass := range s.fine.masses {
		paired[i/2] += mass
	}
	return histogram.L1(s.from.fold(s.from.window, coarse.edges, paired), s.from.fold(s.from.window, s.fine.edges, s.fine.masses))
}

// refine splits the cells or the orientations if the shadows show too much error for the given mass, and reports whether it did.
//
// Where D is too small for any lattice, fronts stay sharp and the error falls only slowly. An active system then stops at a fixed size.
func (s *state) refine(mass float64) (refined bool, err error) {
	const firstOrderOrientations = 32
	firstOrderSplit := 8 / float64(s.fine.compass.Count())
	allowed, finer := 4*s.solver.target*mass, &s.fine
	for k := range s.shadows {
		excess := finer.differs(&s.shadows[k].layer, s.from.domain) / allowed
		if k == 0 && s.shadows[k].weight > 0 {
			excess = max(excess, s.splitsBadly(&s.shadows[k].layer)/(allowed/4))
		}
		if finer = &s.shadows[k].layer; excess <= 1 {
			continue
		}
		halvings, firstOrder := int(min(math.Ceil(math.Log2(1.5*excess)/2), 3)), false
		if s.solver.system.Active.Propels() {
			_, _, swept := s.fine.estimate(s.fine.states(), upwindPeclet)
			halvings, firstOrder = 1, swept > 0.01
		}
		switch {
		case k == 0 && !(firstOrder && s.split >= firstOrderSplit):
			s.split, refined = math.Ldexp(s.split, halvings), true
		case k == 0 || refined || firstOrder && s.orientations >= firstOrderOrientations:
		case s.orientations == mostOrientations:
			return false, fmt.Errorf("at t = %.6g: the density takes over %d orientations to resolve; a larger Tolerance takes fewer", s.now(), mostOrientations)
		default:
			s.orientations, refined = 2*s.orientations, true
		}
	}
	return refined, nil
}
