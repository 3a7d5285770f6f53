package fokkerplanck

import (
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/driftwell-sci/driftwell/histogram"
	"github.com/driftwell-sci/driftwell/internal/chain"
)

// A state is masses on a lattice that follows them: it moves and grows with
// the density, and halves or doubles its cells to hold an estimate of the error near the tolerance.
//
// Shadows take the same steps more coarsely, and show its error. If that is too
// much, the state runs again from its beginning with every cell or orientation split.
type state struct {
	solver *Solver
	from   beginning
	// The clock counts from the beginning, where the first steps are too short to add to a large time.
	elapsed float64

	fine         layer
	shadows      []shadow
	spacing      float64 // before splitting
	split        float64 // the number of cells that each becomes
	orientations int
	// settled is the time up to which the spacing needs no new estimate: that of a few hops.
	settled float64

	// later, if not nil, replaces the positions when the clock reaches its time, which is still pending at first.
	later   *histogram.Density
	pending bool
}

func (s *Solver) newState(from beginning) (*state, error) {
	st := &state{solver: s, from: from, split: 1, orientations: leastOrientations, shadows: s.newShadows()}
	return st, st.restart()
}

func (s *state) now() float64 { return s.from.t + s.elapsed }

func (s *state) restart() error {
	s.elapsed, s.settled, s.spacing, s.pending = 0, 0, s.from.spacingFor(s.from.width), s.later != nil
	for {
		// Each trial starts from the given cells, so that they are interpolated only once.
		if s.load(); s.fine.inside < chain.Vanished {
			return nil
		}
		if err := s.refit(); err != nil {
			return err
		}
		wanted := s.wantedSpacing()
		if wanted >= s.spacing {
			return nil
		}
		s.spacing = wanted
	}
}

func (s *state) load() {
	active := s.solver.system.Active
	s.fine.load(s.from, chain.NewCompass(active, s.orientations), s.solver)
	for k := range s.shadows {
		s.shadows[k].load(s.from, chain.NewCompass(active, s.orientations>>k), s.solver)
	}
}

// spacings bounds the spacing: the estimate may ask for none below finest, and one below least or above widest must change.
//
// The estimate counts detail that the window may never show, such as mass piling up in a corner of one cell. So past some number
// of cells, only the shadow can ask for more, unless the bulk of a passive density is about to be smeared.
func (s *state) spacings(swept float64) (least, finest, widest float64) {
	low, high := s.fine.support()
	cell, finest := s.from.window.Width(), (high-low)*math.Sqrt(s.solver.target)/40
	switch {
	case s.solver.system.Active.Propels():
		if swept > 0.5 {
			finest = max(finest, min(cell/16, high-low))
		}
		// The shadow's cells should be no wider than the window's: an error in dividing them could not be extrapolated away.
		return s.from.spacingFor(0.85 * finest), s.from.spacingFor(finest), s.from.spacingFor(max(cell/2, (high-low)/256, finest))
	case s.solver.trustsEstimate || swept*s.split >= 0.1:
		return 0, 0, math.Inf(1)
	case swept > 0:
		return 0, s.from.spacingFor(finest), math.Inf(1)
	}
	return s.from.spacingFor(finest) / 2, s.from.spacingFor(finest), math.Inf(1)
}

func (s *state) wantedSpacing() float64 {
	mostPeclet := 0.5
	if s.solver.system.Active.Propels() {
		mostPeclet = upwindPeclet
	}
	fields, sharpness, swept := s.fine.estimate(s.fine.states(), mostPeclet)
	estimate, tolerance := fields+sharpness, s.solver.target/(s.split*s.split)
	least, finest, widest := s.spacings(swept)
	if s.spacing > widest {
		return widest
	}
	if 5*estimate < tolerance && 2*s.spacing <= widest && float64(s.fine.Cells) >= 2*leastBoxCells*s.split || s.spacing < least {
		return s.from.spacingFor(2 * s.spacing)
	}
	// A jump looks sharp on any lattice, but this far below the window's cells it no longer shows there.
	if cell := s.from.window.Width(); s.spacing*s.spacing < 4*s.solver.target*cell*cell {
		estimate = fields
	}
	if estimate > tolerance {
		const mostHalvings = 4 // the estimate is rough when it is large
		return min(max(math.Ldexp(s.spacing, -int(min(math.Ceil(math.Log2(estimate/tolerance)/2), mostHalvings))), finest), s.spacing)
	}
	return s.spacing
}

// refit moves the masses to a new lattice around their support.
func (s *state) refit() error {
	low, high := s.fine.support()
	margin := (high-low)/6 + 16*s.spacing
	return s.move(low-margin, high+margin)
}

func (s *state) move(low, high float64) error {
	to, err := s.from.cover(low, high, s.spacing/s.split)
	if err == nil {
		err = s.fine.moveTo(s.from.domain, s.solver.law, to, s.now())
	}
	to.Cells /= 2
	for k := 0; k < len(s.shadows) && err == nil; k++ {
		err = s.shadows[k].moveTo(s.from.domain, s.solver.law, to, s.now())
	}
	if err != nil {
		return fmt.Errorf("at t = %.6g: %w", s.now(), err)
	}
	return nil
}

// adapt refits the lattice if its cells are of the wrong size, or if it is too short or mostly empty.
func (s *state) adapt() error {
	low, high := s.fine.support()
	left, right := s.fine.touches(s.fine.vector, negligible, 0)
	wanted := s.spacing
	if s.elapsed >= s.settled {
		if wanted = s.wantedSpacing(); wanted == s.spacing && s.fine.operator != nil {
			s.settled = s.elapsed + 64/s.fine.operator.Rate()
		}
	}
	if left || right || wanted != s.spacing || 3*(high-low+32*s.spacing) < s.fine.Max-s.fine.Min {
		s.spacing = wanted
		return s.refit()
	}
	return nil
}

// Advance implements [State].
func (s *state) Advance(ctx context.Context, dt float64) error {
	if err := checkInterval(dt); err != nil {
		return err
	}
	s.fine.Work = 0
	until := s.elapsed + dt
	if s.pending {
		until = s.later.T - s.from.t + dt
	}
	for {
		if err := s.catchUp(ctx); err != nil {
			return err
		}
		if err := s.runTo(ctx, until); err != nil || !s.solver.checks || s.fine.lattice == nil {
			return err
		}
		if refined, err := s.refine(floats.Sum(s.from.masses)); !refined {
			return err
		}
		if err := s.restart(); err != nil {
			return err
		}
	}
}

func (s *state) runTo(ctx context.Context, until float64) error {
	for s.elapsed < until && s.fine.inside >= chain.Vanished {
		if err := s.adapt(); err != nil {
			return err
		}
		most := until - s.elapsed
		if s.fine.Fixed() == nil { // a long step could pass over a pulse
			most /= math.Ceil(100 * most / until)
		}
		dt, err := s.step(ctx, most)
		switch {
		case err != nil:
			return err
		case dt == until-s.elapsed:
			s.elapsed = until
		case s.elapsed+dt == s.elapsed || !(s.fine.Work <= s.solver.maxWork):
			return fmt.Errorf("at t = %.6g: reaching t = %.6g on %d cells takes over %g cell updates", s.now(), s.from.t+until, s.fine.Cells, s.solver.maxWork)
		default:
			s.elapsed += dt
		}
		if x, found := s.fine.stranded(1e-3 * s.solver.tolerance * s.fine.inside); found {
			return s.strandedAt(x)
		}
	}
	s.elapsed = until
	return nil
}

// step advances by at most the given time. If the mass reaches an end that
// should not be there, it widens the lattice and tries again.
func (s *state) step(ctx context.Context, most float64) (float64, error) {
	for {
		next, step, err := s.fine.Advance(ctx, s.fine.lattice, s.fine.vector, s.now(), most)
		if err != nil {
			return 0, err
		}
		left, right := s.fine.touches(next, 1e3*negligible, step.Dt)
		if !left && !right {
			s.fine.accept(next)
			return step.Dt, s.follow(ctx, step)
		}
		if err := s.move(widened(s.fine.Min, s.fine.Max, left, right)); err != nil {
			return 0, err
		}
	}
}

func widened(low, high float64, left, right bool) (float64, float64) {
	more := (high - low) / 4
	if left {
		low -= more
	}
	if right {
		high += more
	}
	return low, high
}

func (s *state) strandedAt(x float64) error {
	return fmt.Errorf("%w, and particles get there; if they should not, put a wall before it", s.solver.law.Eval([]float64{0}, []float64{0}, []float64{x}, s.fine.t))
}

// Density implements [State].
func (s *state) Density() histogram.Density {
	if s.pending {
		return s.later.Clone()
	}
	return s.show(func(l *layer) []float64 { return l.masses }, len(s.shadows))
}

// show puts masses of the layers on the window, and corrects them by the given number of shadows.
func (s *state) show(masses func(*layer) []float64, shadows int) histogram.Density {
	d := histogram.Density{Grid: s.solver.grid, T: s.now()}
	if s.fine.inside < chain.Vanished {
		return histogram.NewDensity(d.Grid, d.T)
	}
	d.Values = s.extrapolate(shadows, func(l *layer) []float64 { return s.from.fold(s.from.window, l.edges, masses(l)).Values })
	chain.RemoveNegatives(d.Values, d.Values)
	return d
}

func (s *state) survival() Survival {
	v := s.extrapolate(len(s.shadows), func(l *layer) []float64 {
		if l.inside < chain.Vanished {
			return []float64{0, l.absorbed[0], l.absorbed[1], 0, 0}
		}
		left, right := l.rates.Leaks(l.states())
		return []float64{l.inside, l.absorbed[0], l.absorbed[1], left, right}
	})
	chain.RemoveNegatives(v[:3], v[:3])
	return Survival{Inside: v[0], Left: v[1], Right: v[2], LeftRate: max(v[3], 0), RightRate: max(v[4], 0)}
}
