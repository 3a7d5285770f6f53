package fokkerplanck

import (
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/driftwell-sci/driftwell/histogram"
)

// A state is masses on a lattice that follows them: it moves and grows with
// the density, and halves or doubles its cells to hold the error near the tolerance.
type state struct {
	solver   *Solver
	t, total float64

	edges, masses []float64
	lattice       *lattice
	spacing       float64 // between two walls, the lattice's cells can be a little finer
	work          uniformiser
}

func (s *Solver) newState(t float64, edges, masses []float64, width float64) (State, error) {
	st := &state{solver: s, t: t, total: floats.Sum(masses), spacing: s.spacingFor(width)}
	for {
		// Each trial starts from the given cells, so that they are interpolated only once.
		st.edges, st.masses = edges, masses
		if err := st.refit(); err != nil {
			return nil, err
		}
		wanted := st.wantedSpacing()
		if wanted >= st.spacing {
			return st, nil
		}
		st.spacing = wanted
	}
}

func (s *state) wantedSpacing() float64 {
	fields, sharpness := s.lattice.estimate(s.masses, s.total)
	estimate, tolerance := fields+sharpness, s.solver.tolerance
	if 5*estimate < tolerance && s.lattice.grid.Cells >= 2*leastBoxCells {
		return 2 * s.spacing
	}
	// A jump looks sharp on any lattice, but this far below the window's cells it no longer shows there.
	if s.spacing*s.spacing < 4*tolerance*s.solver.window.Width()*s.solver.window.Width() {
		estimate = fields
	}
	if estimate > tolerance {
		const mostHalvings = 4 // the estimate is rough when it is large
		return math.Ldexp(s.spacing, -int(min(math.Ceil(math.Log2(estimate/tolerance)/2), mostHalvings)))
	}
	return s.spacing
}

// support is the range of cells that are not empty.
func (s *state) support() (begin, end int) {
	end = len(s.masses)
	for begin < end-1 && s.masses[begin] < negligible*s.total {
		begin++
	}
	for begin < end-1 && s.masses[end-1] < negligible*s.total {
		end--
	}
	return begin, end
}

// refit moves the masses to a new lattice around their support.
func (s *state) refit() error {
	begin, end := s.support()
	low, high := s.edges[begin], s.edges[end]
	margin := (high-low)/6 + 16*s.spacing
	return s.move(low-margin, high+margin)
}

func (s *state) move(low, high float64) error {
	grid, err := s.solver.cover(low, high, s.spacing)
	if err != nil {
		return fmt.Errorf("at t = %.6g: %w", s.t, err)
	}
	next, err := s.solver.newLattice(grid, s.t)
	if err != nil {
		return err
	}
	s.edges, s.masses, s.lattice = grid.Edges(), histogram.Rebin(grid, s.t, s.edges, s.masses).Masses(), next
	floats.Scale(s.total/floats.Sum(s.masses), s.masses) // takes back what the empty cells held
	return nil
}

// touches reports whether more than the given share of the mass lies in the cell at an open end of the lattice.
func (s *state) touches(masses []float64, share float64) (left, right bool) {
	g := s.lattice.grid
	return g.Min > s.solver.low && masses[0] > share*s.total, g.Max < s.solver.high && masses[g.Cells-1] > share*s.total
}

// adapt refits the lattice if its cells are of the wrong size, or if it is too short or mostly empty.
func (s *state) adapt() error {
	begin, end := s.support()
	left, right := s.touches(s.masses, negligible)
	wanted := s.wantedSpacing()
	if left || right || wanted != s.spacing || 3*(end-begin+32) < len(s.masses) {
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
	start := s.t
	s.work.updates = 0
	for done := 0.0; done < dt; s.t = start + done {
		if err := s.adapt(); err != nil {
			return err
		}
		step, err := s.step(ctx, dt-done)
		switch {
		case err != nil:
			return err
		case step == dt-done:
			done = dt
		case done+step == done || !(s.work.updates <= s.solver.maxWork):
			return fmt.Errorf("at t = %.6g: the system is too stiff to advance by %.6g in %g cell updates", s.t, dt, s.solver.maxWork)
		default:
			done += step
		}
	}
	return nil
}

// step advances by at most the given time. If the mass reaches an end that
// should not be there, it widens the lattice and tries again.
func (s *state) step(ctx context.Context, most float64) (float64, error) {
	for {
		step := min(most, s.lattice.operator.longestStep())
		next, err := s.work.exp(ctx, s.lattice.operator, s.masses, step)
		if err != nil {
			return 0, err
		}
		left, right := s.touches(next, 1e3*negligible)
		if !left && !right {
			copy(s.masses, next)
			return step, s.checkDefined()
		}
		low, high := s.lattice.grid.Min, s.lattice.grid.Max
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

func (s *state) checkDefined() error {
	var stranded float64
	for _, i := range s.lattice.undefined {
		if stranded += s.masses[i]; stranded > 1e-3*s.solver.tolerance*s.total {
			return s.solver.system.Eval([]float64{0}, []float64{0}, []float64{s.solver.grid.Min + s.lattice.grid.Centre(i)}, s.t)
		}
	}
	return nil
}

// Density implements [State].
func (s *state) Density() histogram.Density {
	d := histogram.Rebin(s.solver.window, s.t, s.edges, s.masses)
	d.Grid = s.solver.grid
	return d
}
