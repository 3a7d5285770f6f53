package lawfit

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/driftwell-sci/driftwell/fokkerplanck"
	"github.com/driftwell-sci/driftwell/langevin"
)

// Frames do not show which way particles face, and only at the origin is that known. So every run of an active fit begins there.

// mostActiveCells keeps a fit quick where D is too small to resolve. The solver's corrections make up for much of that.
const mostActiveCells = 600

// readOrigin puts the origin's masses on the lattice. A point is widened, so that it keeps its place within a cell.
func (s *frameStage) readOrigin(ctx context.Context) error {
	system := Walled(langevin.Constant(0), langevin.Constant(1), s.Walls)
	if system.Start = s.Origin; s.Origin.IsGaussian() {
		system.Start.Std = max(s.Origin.Std, s.h/2)
	}
	solver, err := fokkerplanck.NewSolver(system, s.grid, fokkerplanck.Settings{Unchecked: true})
	if err != nil {
		return err
	}
	first, err := solver.Reference(ctx, []float64{s.Origin.T})
	if err == nil {
		s.origin = first[0].Masses()
	}
	return err
}

// guessSpreading is the fastest that the frames' variance grows, as a diffusion coefficient.
func (f *Frames) guessSpreading() (fastest float64) {
	first := f.Densities[f.Starts[0]]
	for _, d := range f.Densities[f.Starts[0]+1:] {
		if d.Mass() > 0 {
			fastest = max(fastest, (d.Variance()-first.Variance())/(2*(d.T-first.T)))
		}
	}
	return fastest
}

// approachActive fits a cubic law to ever longer runs, from a few guesses at the persistence, and then frees the best.
func (s *frameFit) approachActive(ctx context.Context) (err error) {
	if s.frameStage, err = s.newStage(ctx, s.low, s.high, leastCells); err != nil {
		return err
	}
	duration := s.Densities[len(s.Densities)-1].T - s.Origin.T
	spreading := max(s.guessSpreading(), 0.01*s.basis.Spread*s.basis.Spread/duration)
	s.basis.Diffusion, s.basis.Drift = spreading/3, max(spreading/s.basis.Spread*3, s.basis.Spread/duration)
	s.activate(newActivity(s.Kind, spreading*3/duration, 3/duration))
	s.dispersion, s.fields = 1e-6*s.change(), cubic

	var best []float64
	least := math.Inf(1)
	for _, logFactor := range []float64{0, 2, -1.5} {
		s.weights = make([]float64, lawWeights)
		s.weights[rateWeight], s.weights[speedWeight] = logFactor, max(logFactor, 0)/2
		for _, share := range []float64{0.2, 1} {
			s.experiments = []experiment{s.runUpTo(share)}
			err = s.converge(ctx, 15, relative(0.03))
		}
		if loss, lossErr := s.loss(ctx, s.weights); errors.Join(err, lossErr) == nil && loss < least {
			best, least = slices.Clone(s.weights), loss
		}
		if ctx.Err() != nil || least < 1e-3*s.change() {
			break
		}
	}
	if best == nil {
		return errors.Join(err, errNoLaw(s.Densities[0].Grid))
	}
	s.weights, s.fields = best, supple
	for {
		s.experiments = []experiment{s.longRun()}
		if err := s.converge(ctx, 12, relative(0.05)); err != nil {
			return err
		}
		cells := min(s.finerLattice(&s.lattice, s.frame(len(s.Densities)-1), len(s.x)), mostActiveCells)
		if cells == len(s.x) {
			return nil
		}
		if s.frameStage, err = s.newStage(ctx, s.low, s.high, cells); err != nil {
			return err
		}
	}
}
