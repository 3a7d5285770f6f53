package pinn

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/driftwell-sci/driftwell/histogram"
	"github.com/driftwell-sci/driftwell/internal/lawfit"
	"github.com/driftwell-sci/driftwell/internal/team"
	"github.com/driftwell-sci/driftwell/langevin"
)

// FitSettings says how to fit a law, to frames or to measured positions. There is nothing to
// tune and nothing random: the data chooses how smooth the law is.
type FitSettings struct {
	// Workers is the most goroutines to use; 0 means one for each core.
	Workers int
	// Progress, if not nil, is told the fraction done.
	Progress func(fraction float64)
}

// TrainMarkov learns a law that does not depend on time from exact densities, by
// Levenberg-Marquardt steps from no drift. For sampled positions, see [LearnTracks] and [LearnSnapshots].
//
// Where no particle went the frames say nothing, so it returns the smoothest
// law that reproduces them in closed loop: constants if they do, else straight
// lines, and otherwise the shape that the evidence favours.
func TrainMarkov(ctx context.Context, problem PropagatorProblem, settings FitSettings) (*Markov, error) {
	p, err := newPairs(problem)
	if err != nil {
		return nil, err
	}
	floor, err := p.prepareForLaw()
	if err != nil {
		return nil, err
	}
	workers, progress := team.New(settings.Workers), stage(settings.Progress, 0, 1)
	defer workers.Close()
	frames := lawfit.Frames{Densities: p.Frames, Starts: p.Starts, Gap: p.Gap, Walls: p.Walls, Weight: p.Weight, Known: langevin.Law{Drift: p.Drift, Diffusion: p.Diffusion}}
	if frames.Kind = p.Active; p.Active != langevin.Passive {
		if frames.Origin, err = p.origin(); err != nil {
			return nil, err
		}
	}
	law, miss, err := frames.Fit(ctx, floor, workers, progress)
	if err != nil {
		return nil, err
	}
	progress(1)
	m, err := newMarkov(markovHeader{timing: p.timing(), Scales: law.Scales, Walls: p.Walls, Miss: miss}, law.Network)
	if err != nil || p.Active == langevin.Passive {
		return m, err
	}
	return m.From(frames.Origin)
}

// origin is where active particles were when their orientations were uniform.
func (p *pairs) origin() (langevin.Start, error) {
	first := p.Frames[0]
	switch {
	case p.Origin == nil && slices.Max(first.Masses()) > 0.3*first.Mass():
		return langevin.Start{}, errors.New("the first frame is too narrow for the grid to say where the active particles began: give the Origin")
	case p.Origin == nil:
		return langevin.Start{Density: first, T: first.T}, nil
	case p.Origin.T > first.T:
		return langevin.Start{}, fmt.Errorf("the Origin, at t = %v, is after the first frame, at t = %v", p.Origin.T, first.T)
	}
	system := lawfit.Walled(langevin.Constant(0), langevin.Constant(1), p.Walls)
	system.Start = *p.Origin
	return *p.Origin, system.Validate()
}

// prepareForLaw drops the starts that lie mostly off the grid, since what flows
// in from there is a guess. It returns the closed-loop error that even the true
// law would make: the solver's, and that of reading the first start off its cells.
func (p *pairs) prepareForLaw() (floor float64, err error) {
	outside := func(from int) float64 {
		// Mass that is missing with no tail to lead to it has been absorbed.
		low, high := p.Walls.Bounds()
		masses, tails := p.masses[from], 0.0
		if low < p.grid.Min {
			tails += masses[0]
		}
		if high > p.grid.Max {
			tails += masses[p.grid.Cells-1]
		}
		return min(masses[p.grid.Cells], tails*float64(p.grid.Cells))
	}
	least := outside(slices.MinFunc(p.Starts, func(a, b int) int { return cmp.Compare(outside(a), outside(b)) }))
	p.Starts = slices.DeleteFunc(p.Starts, func(from int) bool { return outside(from) > least+0.05 })

	first := p.Starts[0]
	floor = 1.5e-4 + 0.01*p.roughness[first]*p.roughness[first] + 0.01*outside(first)
	var change float64
	for _, frame := range p.Frames[first:] {
		change = max(change, histogram.L1(frame, p.Frames[first]))
	}
	if change < 1e-3 {
		return 0, fmt.Errorf("the frames change by only %.1e in L1: a steady density does not show how fast its particles move", change)
	}
	return floor, nil
}
