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
// A shadow takes the same steps on cells twice as wide. Its error is four times
// as large, so the two differ by three times the state's own. If that is too
// much, the state runs again from its beginning with every cell split.
type state struct {
	solver *Solver
	from   beginning
	// The clock counts from the beginning, where the first steps are too short to add to a large time.
	elapsed float64

	fine    layer
	shadow  *layer  // nil if the solver checks nothing
	spacing float64 // before splitting
	split   float64 // the number of cells that each becomes
}

func (s *Solver) newState(from beginning) (*state, error) {
	st := &state{solver: s, from: from, split: 1}
	if st.fine.Tolerance = s.tolerance / 300; s.checks {
		st.shadow = new(layer)
	}
	return st, st.restart()
}

func (s *state) now() float64 { return s.from.t + s.elapsed }

func (s *state) restart() error {
	s.elapsed, s.spacing = 0, s.from.spacingFor(s.from.width)
	for {
		// Each trial starts from the given cells, so that they are interpolated only once.
		if s.fine.load(s.from); s.shadow != nil {
			s.shadow.load(s.from)
		}
		if s.fine.inside < chain.Vanished {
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

func (s *state) wantedSpacing() float64 {
	fields, sharpness, swept := s.fine.estimate(s.fine.masses())
	estimate, tolerance := fields+sharpness, s.solver.tolerance/(s.split*s.split)
	// The estimate counts detail that the window may never show, such as mass piling up in a
	// corner of one cell. So past this many cells, only the shadow can ask for more,
	// unless the bulk of the density is about to be smeared.
	finest := 0.0
	if low, high := s.fine.support(); !s.solver.trustsEstimate && swept*s.split < 0.1 {
		finest = s.from.spacingFor((high - low) * math.Sqrt(s.solver.tolerance) / 40)
	}
	if 5*estimate < tolerance && float64(s.fine.Cells) >= 2*leastBoxCells*s.split || 2*s.spacing < finest && swept == 0 {
		return s.from.spacingFor(2 * s.spacing)
	}
	// A jump looks sharp on any lattice, but this far below the window's cells it no longer shows there.
	if cell := s.from.window.Width(); s.spacing*s.spacing < 4*s.solver.tolerance*cell*cell {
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
	if to.Cells /= 2; err == nil && s.shadow != nil {
		err = s.shadow.moveTo(s.from.domain, s.solver.law, to, s.now())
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
	wanted := s.wantedSpacing()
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
	for until := s.elapsed + dt; ; {
		if err := s.runTo(ctx, until); err != nil || s.shadow == nil || s.fine.lattice == nil {
			return err
		}
		excess := s.fine.differs(s.shadow, s.from.domain) / (4 * s.solver.tolerance * floats.Sum(s.from.masses))
		if excess <= 1 {
			return nil
		}
		s.split = math.Ldexp(s.split, int(min(math.Ceil(math.Log2(1.5*excess)/2), 3)))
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
			return fmt.Errorf("%w, and particles get there; if they should not, put a wall before it", s.solver.law.Eval([]float64{0}, []float64{0}, []float64{x}, s.fine.t))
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
		low, high := s.fine.Min, s.fine.Max
		more := (high - low) / 4
		if left {
			low -= more
		}
		if right {
			high += more
		}
		if err := s.move(low, high); err != nil {
			return 0, err
		}
	}
}

// follow has the shadow take the step that the state has taken.
func (s *state) follow(ctx context.Context, taken chain.Step) error {
	if s.shadow == nil {
		return nil
	}
	next, err := s.shadow.Follow(ctx, s.shadow.lattice, s.shadow.vector, s.now(), taken)
	if err == nil {
		s.shadow.accept(next)
	}
	return err
}

// Density implements [State].
func (s *state) Density() histogram.Density {
	d := histogram.NewDensity(s.solver.grid, s.now())
	if s.fine.inside >= chain.Vanished {
		d.Values = s.from.fold(s.from.window, s.fine.edges, s.fine.masses()).Values
	}
	return d
}

func (s *state) survival() Survival {
	result := Survival{Left: s.fine.absorbed[0], Right: s.fine.absorbed[1]}
	if s.fine.inside >= chain.Vanished {
		result.Inside = s.fine.inside
		result.LeftRate, result.RightRate = s.fine.rates.Leaks(s.fine.masses())
	}
	return result
}
