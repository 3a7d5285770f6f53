package lawfit

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/driftwell-sci/driftwell/fokkerplanck"
	"github.com/driftwell-sci/driftwell/langevin"
)

// Frames do not show which way particles face, and only at the origin is that known. So every run of an active fit begins there.

// mostActiveCells keeps a fit quick where D is too small to resolve. The solver's corrections make up for much of that.
const mostActiveCells = 400

// activeFloor is the solver's own error, and blurredFloor what a fit reaches where the lattice needs added diffusion.
const activeFloor, blurredFloor = 1e-3, 5e-3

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

// approachActive fits constants, from a few guesses at the persistence.
func (s *frameFit) approachActive(ctx context.Context) (err error) {
	if s.frameStage, err = s.newStage(ctx, s.low, s.high, leastCells); err != nil {
		return err
	}
	duration := s.Densities[len(s.Densities)-1].T - s.Origin.T
	spreading := max(s.guessSpreading(), 0.01*s.basis.Spread*s.basis.Spread/duration)
	s.basis.Diffusion, s.basis.Drift = spreading/5, max(spreading/s.basis.Spread*3, s.basis.Spread/duration)
	s.activate(newActivity(s.Kind, spreading*3/duration, 3/duration))
	s.fields = constants

	var best []float64
	least := math.Inf(1)
	for _, logFactor := range []float64{0, 2, -1} {
		s.weights = make([]float64, lawWeights)
		s.weights[rateWeight], s.weights[speedWeight] = logFactor, max(logFactor, 0)/2
		if _, err = s.anneal(ctx, s.runUpTo(0.2)); err != nil {
			continue
		}
		var loss float64
		if loss, err = s.anneal(ctx, s.longRun()); err == nil && loss < least {
			best, least = slices.Clone(s.weights), loss
		}
		if least < s.change() {
			break
		}
	}
	if s.weights = best; best == nil {
		return errors.Join(err, errNoLaw(s.Densities[0].Grid))
	}
	return nil
}

// anneal fits a run, trusting it only as far as the present law does fit it. That keeps what it hardly shows from running wild.
func (s *frameFit) anneal(ctx context.Context, r *frameRun) (loss float64, err error) {
	s.experiments = []experiment{r}
	for before, round := math.Inf(1), 0; ; round++ {
		if loss, err = s.loss(ctx, s.weights); err != nil || loss > 0.7*before || round == 8 {
			return loss, err
		}
		s.dispersion, before = max(loss/1000, 1e-6*s.change()), loss
		if err := s.converge(ctx, 4, relative(0.03)); err != nil {
			return 0, err
		}
	}
}

// searchActive frees the law step by step, until it reproduces the frames.
func (s *frameFit) searchActive(ctx context.Context, floor float64, progress func(float64)) (best candidate, err error) {
	best.miss = math.Inf(1)
	if err := s.approachActive(ctx); err != nil {
		return best, err
	}
	// simpler is the loss of the last polished law, if its diffusion was unresolved.
	loss, simpler := 0.0, math.Inf(1)
	for step, fields := range [][2]smoothness{constants, lines, cubic, supple, supple} {
		progress(0.18 * float64(step+1))
		// A law of any shape would bend to fit the lattice's error at a wall, so at first it sees only corrected frames.
		// That needs a cubic which is near, and failing that it starts again from the frames as they are.
		const corrected, again, near = 3, 4, 0.015
		if step == again && best.miss < near {
			break
		}
		if step == corrected { // it has the cubic's bumps as units
			copy(weightsOf(s.weights, Diffusion), s.basis.withoutWaves(weightsOf(s.weights, Diffusion)))
		}
		if s.fields = fields; step != corrected {
			loss, err = s.fitRoughly(ctx)
			s.dispersion = 1e-6 * s.change()
		} else if s.dispersion = max(s.dispersion, loss/1000); s.Kind != langevin.RunAndTumble { // many weights times many orientations
			s.frameStage, err = s.newStage(ctx, s.low, s.high, min(len(s.x), mostActiveCells/2))
		}
		if err != nil {
			return best, ctx.Err()
		}
		if fields == cubic || loss > 0.5*simpler && best.weights != nil { // polishing such a law is dear, and gains little
			continue
		}
		rough, enough := slices.Clone(s.weights), max(floor, activeFloor)
		if s.blur(); s.added > 0 {
			enough = max(floor, blurredFloor)
		}
		if simpler = math.Inf(1); s.unresolved {
			simpler = loss
		}
		best = best.or(s.polish(ctx, enough))
		if fields == constants && s.added > 0 && best.miss > enough && best.miss < 0.1 { // a layer at a wall hides the last of D from the lattice, so try without
			weightsOf(s.weights, Diffusion)[constant] -= 10
			best = best.or(s.polish(ctx, enough))
		}
		if s.added, s.unresolved, s.weights = 0, false, rough; best.miss < enough {
			break
		}
	}
	return best, nil
}

// fitRoughly fits the frames as they are, on a lattice that it refines to suit the law, and returns the loss.
func (s *frameFit) fitRoughly(ctx context.Context) (float64, error) {
	for {
		loss, err := s.anneal(ctx, s.longRun())
		if err != nil {
			return 0, err
		}
		cells := min(s.finerLattice(&s.lattice, s.frame(len(s.Densities)-1), len(s.x)), mostActiveCells)
		if cells == len(s.x) || s.fields == supple {
			return loss, nil
		}
		if s.frameStage, err = s.newStage(ctx, s.low, s.high, cells); err != nil {
			return 0, err
		}
	}
}

// blur adds diffusion to the lattice if the propulsion outruns its cells, since D would otherwise have no effect on it.
// The solver's corrections take that out again.
func (s *frameFit) blur() {
	fields, mass := s.basis.fields(s.basis.features(s.x), s.weights), s.frame(len(s.Densities)-1)
	var speed, diffusion float64
	for i := range mass {
		speed, diffusion = speed+mass[i]*math.Abs(fields[Drift][i]), diffusion+mass[i]*fields[Diffusion][i]
	}
	least := (speed + s.activity().Speed*floats.Sum(mass)) * s.h / 2
	if diffusion < 2.5*least {
		s.added = least / floats.Sum(mass)
	}
	if lift := math.Log(least / 10 / diffusion); lift > 0 { // the lattice's own error has driven it down, to where its logarithm has no pull
		weightsOf(s.weights, Diffusion)[constant] += lift
	}
	s.unresolved = diffusion < least
}

// spreadOut averages over the given number of cells to either side. Particles that have yet to turn form fronts sharper
// than the lattice, and a norm that followed those would reward a law for missing them on their heavy side.
func spreadOut(values []float64, reach int) []float64 {
	means := make([]float64, len(values))
	for i := range means {
		near := values[max(i-reach, 0):min(i+reach+1, len(values))]
		means[i] = floats.Sum(near) / float64(len(near))
	}
	return means
}
