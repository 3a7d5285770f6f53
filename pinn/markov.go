package pinn

import (
	"fmt"

	"github.com/driftwell-sci/driftwell/fokkerplanck"
	"github.com/driftwell-sci/driftwell/histogram"
	"github.com/driftwell-sci/driftwell/internal/lawfit"
	"github.com/driftwell-sci/driftwell/langevin"
	"github.com/driftwell-sci/driftwell/nn"
)

// A Markov propagator is a learned law, v(x) and D(x), and moves a density by
//
//	P(t + Δt) = exp(Δt·L)·P(t),
//
// where L is the law's Fokker-Planck operator, on the lattice of a [fokkerplanck.Solver].
// The law of an active particle also has a speed and a rate, and P is then a density in position and orientation.
type Markov struct {
	header markovHeader
	law    lawfit.Law
	solver *fokkerplanck.Solver
	begun  bool // the solver has the start of the run
}

type markovHeader struct {
	timing
	Scales lawfit.Scales  `json:"scales"`
	Walls  langevin.Walls `json:"walls"`
	Miss   float64        `json:"miss"`
}

func newMarkov(header markovHeader, network *nn.Network) (*Markov, error) {
	l := lawfit.Law{Scales: header.Scales, Network: network}
	if header.Interval <= 0 || !l.IsValid() {
		return nil, errInconsistent
	}
	m := &Markov{header: header, law: l}
	return m.solving(m.System())
}

// solving returns a copy of m with a solver for the system.
func (m *Markov) solving(system langevin.System) (*Markov, error) {
	var settings fokkerplanck.Settings
	if system.Active.Propels() && m.header.Miss == 0 { // precision is dear here, and a law from samples has five times this error
		settings.Tolerance = 2e-3
	}
	solver, err := fokkerplanck.NewSolver(system, m.header.Grid, settings)
	if err != nil {
		return nil, err
	}
	return &Markov{m.header, m.law, solver, m.begun}, nil
}

// Start returns a state that begins as d, at any time, and takes steps of any length.
// Active particles get their orientations from the origin of their run, as in [fokkerplanck.Solver.Start].
// A model that was loaded or estimated has none, and takes only a start at t = 0 until [Markov.From] gives it one.
func (m *Markov) Start(d histogram.Density) (fokkerplanck.State, error) {
	if err := checkInput(d, m.header.Grid); err != nil {
		return nil, err
	}
	if m.law.Active.Propels() && !m.begun && d.T > 0 {
		return nil, fmt.Errorf("a density at t = %v does not say which way active particles face: give the origin of their run to Markov.From", d.T)
	}
	return m.solver.Start(d)
}

// From returns the propagator for a run that began at origin, with uniform orientations. Only active particles need that.
func (m *Markov) From(origin langevin.Start) (*Markov, error) {
	system := m.System()
	system.Start = origin
	resuming := Markov{header: m.header, law: m.law, begun: true}
	return resuming.solving(system)
}

// System returns the learned law with its walls, to be read, simulated or
// solved. Set its Start first.
func (m *Markov) System() langevin.System { return m.law.System(m.header.Walls) }

// Grid is the grid of the training frames, which a start must share.
func (m *Markov) Grid() histogram.Grid { return m.header.Grid }

// Interval is the time between the training frames.
func (m *Markov) Interval() float64 { return m.header.Interval }

// TrainingError is the worst L1 error of a closed loop through the training
// frames. No forecast can be expected to do better. It is 0 for the law of an [Estimate].
func (m *Markov) TrainingError() float64 { return m.header.Miss }

// Visited is the range that the training frames covered. Outside it the law is
// only continued, as [Estimate.Visited] says.
func (m *Markov) Visited() (low, high float64) { return m.law.Low, m.law.High }
