package pinn

import (
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/driftwell-sci/driftwell/fokkerplanck"
	"github.com/driftwell-sci/driftwell/histogram"
	"github.com/driftwell-sci/driftwell/internal/pinnfile"
	"github.com/driftwell-sci/driftwell/nn"
)

// A Dense propagator is a network from density to density,
//
//	P(t + Δt) = softmax(ln P(t) + Δt·net(√P(t), Δt)),
//
// over the cells and one more class for the mass outside them. Feed it only
// densities of the run that it was trained on: on its own output it diverges.
type Dense struct {
	header  denseHeader
	network *nn.Network
}

type denseHeader struct {
	timing
	pinnfile.DenseScales
}

// timing is what a propagator records of its training frames.
type timing struct {
	Grid     histogram.Grid `json:"grid"`
	Interval float64        `json:"interval"`
	First    float64        `json:"first"`
	Last     float64        `json:"last"`
}

func (p *pairs) timing() timing {
	return timing{Grid: p.grid, Interval: p.interval, First: p.Frames[0].T, Last: p.Frames[len(p.Frames)-1].T}
}

func logarithms(masses []float64) []float64 {
	logs := make([]float64, len(masses))
	for i, mass := range masses {
		logs[i] = math.Log(max(mass, pinnfile.LeastMass))
	}
	return logs
}

// Step returns the density dt after d. It refuses a step longer than those of its training.
func (p *Dense) Step(d histogram.Density, dt float64) (histogram.Density, error) {
	h := p.header
	if err := checkInput(d, h.Grid); err != nil {
		return histogram.Density{}, err
	}
	slack := 1e-6 * h.Interval
	if !(dt >= 0 && dt <= h.Longest+slack) {
		return histogram.Density{}, fmt.Errorf("the dense propagator takes steps from 0 to %.6g, not %v", h.Longest, dt)
	}
	if d.T < h.First-slack || d.T+dt > h.Last+slack {
		return histogram.Density{}, fmt.Errorf("the dense propagator holds from t = %v to %v, not from %v to %v", h.First, h.Last, d.T, d.T+dt)
	}
	masses, logits := classes(d), make([]float64, p.network.Outputs())
	p.network.Predict(logits, append(encode(masses), dt/h.Longest))
	floats.AddScaledTo(logits, logarithms(masses), h.Gain*dt/h.Longest, logits)
	nn.Probabilities(masses, logits)
	next := fromClasses(h.Grid, d.T+dt, masses)
	return next, next.Validate()
}

// Start returns a state that takes a [Dense.Step] on its own output each time it is advanced.
func (p *Dense) Start(d histogram.Density) (fokkerplanck.State, error) {
	if err := checkInput(d, p.header.Grid); err != nil {
		return nil, err
	}
	return &denseState{p, d.Clone()}, nil
}

type denseState struct {
	propagator *Dense
	density    histogram.Density
}

func (s *denseState) Advance(ctx context.Context, dt float64) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	next, err := s.propagator.Step(s.density, dt)
	if err == nil {
		s.density = next
	}
	return err
}

func (s *denseState) Density() histogram.Density { return s.density.Clone() }
