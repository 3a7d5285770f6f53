package fokkerplanck

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"math"

	"github.com/driftwell-sci/driftwell/histogram"
	"github.com/driftwell-sci/driftwell/internal/team"
	"github.com/driftwell-sci/driftwell/langevin"
)

// A State is a density on its way through time. It carries its clock, and
// whatever else it needs beyond the grid. It is not safe for concurrent use.
type State interface {
	// Advance moves the state on by dt.
	Advance(ctx context.Context, dt float64) error
	// Density returns the present density on the grid, in new memory.
	Density() histogram.Density
}

// Settings tunes a [Solver]. Zero means the default.
type Settings struct {
	// Tolerance is the L1 error to aim at, from 1e-8 to 0.1; the default is 1e-4. The solver
	// checks itself on cells twice as wide, and refines until the two agree within four times this.
	// For an active system it extrapolates from the two, so they may differ more, and the default is 4e-4.
	Tolerance float64
	// Unchecked skips that check and the search for narrow bumps in the fields.
	// It is for the trial laws of a fit, whose errors show in the fit itself.
	Unchecked bool
	// MaxWork is the most cell updates that one advance may take before it gives
	// up with an error. The default, 10¹², takes a few minutes.
	MaxWork float64
	// Workers is the most goroutines to use; 0 means one for each core. Only active Brownian particles take several.
	Workers int
	// Progress, if not nil, is told the fraction of the times that [Solver.Frames] has reached.
	Progress func(fraction float64)
}

// A Solver evolves densities under one system, and reports them on one grid.
// It is safe for concurrent use.
type Solver struct {
	system    langevin.System
	law       langevin.Law
	grid      histogram.Grid
	tolerance float64
	target    float64 // the error of one lattice
	maxWork   float64
	workers   int
	progress  func(float64)
	// The estimate that steers the lattice is exact for constant fields without walls. Otherwise a shadow checks it.
	trustsEstimate, checks bool
	widest                 float64 // the spacing above which a bump in the fields could be missed
}

// NewSolver returns a solver for a system that is active, or whose diffusion is not zero.
func NewSolver(system langevin.System, grid histogram.Grid, settings Settings) (*Solver, error) {
	if err := errors.Join(system.Validate(), grid.Validate()); err != nil {
		return nil, err
	}
	tolerance := cmp.Or(settings.Tolerance, 1e-4)
	if system.Active.Propels() {
		tolerance = cmp.Or(settings.Tolerance, 4e-4)
	}
	if !(tolerance >= 1e-8 && tolerance <= 0.1) {
		return nil, fmt.Errorf("the setting Tolerance must be from 1e-8 to 0.1, not %v", tolerance)
	}
	if d, ok := langevin.ConstantValue(system.Diffusion); ok && d == 0 && !system.Active.Propels() {
		return nil, errors.New("the solver needs a diffusion above 0")
	}
	low, high := system.Walls.Bounds()
	cell := min(grid.Width(), (high-low)/leastBoxCells)
	s := &Solver{
		system: system, law: system.Law(min(cell, (grid.Max-grid.Min)/512)), grid: grid, widest: math.Inf(1),
		tolerance: tolerance, target: tolerance, progress: settings.Progress, maxWork: cmp.Or(settings.MaxWork, 1e12), workers: team.Size(settings.Workers),
	}
	_, _, constant := constantFields(s.law)
	if system.Active.Propels() { // extrapolation about squares the error
		s.target, constant = max(math.Sqrt(tolerance)/10, tolerance), false
	}
	if s.trustsEstimate = constant && system.Walls == (langevin.Walls{}); !s.trustsEstimate && !settings.Unchecked {
		s.checks = true
		if s.widest = survey(s.law, max(low, grid.Min), min(high, grid.Max), cell, system.Start.T); system.DependsOnTime() {
			s.widest = min(s.widest, max(cell, (grid.Max-grid.Min)/1024)) // a bump may appear later
		}
	}
	return s, nil
}

// Start returns a state that begins as the density d, on any grid, at its time.
//
// A density in x does not say which way active particles face. If d is later than the system's own
// start, they face as the run from there would have them, and d must be on the solver's grid. Otherwise orientations are uniform.
//
// If d has a mass below 1 and is cut off by an open end of its grid, the tail
// is continued beyond the grid as a Gaussian, with at most the missing mass,
// since particles out there can return.
func (s *Solver) Start(d histogram.Density) (State, error) {
	if err := d.Validate(); err != nil {
		return nil, err
	}
	from, err := s.fromDensity(d, true)
	if err != nil {
		return nil, err
	}
	if s.system.Active.Propels() && d.T > s.system.Start.T {
		return s.resume(d)
	}
	return s.newState(from)
}

// Survival says where the particles are at one time.
type Survival struct {
	// Inside is the share that has not been absorbed, on the grid or off it. Left and Right are what each wall has taken.
	Inside, Left, Right float64
	// LeftRate and RightRate are the rates of change of those: the densities of the time of exit.
	LeftRate, RightRate float64
}

// A Frame is the solution at one time.
type Frame struct {
	histogram.Density
	Survival
	// Polarisation is that of [Joint].
	Polarisation []float64
}

// Frames yields the solution at each of the times, which must not decrease, from
// the system's own start. A failure is yielded once, and ends the sequence.
func (s *Solver) Frames(ctx context.Context, times []float64) iter.Seq2[Frame, error] {
	return each(ctx, s, times, func(st *state, d histogram.Density) Frame { return Frame{d, st.survival(), st.polarisation(d)} })
}

// each yields what read makes of the state and its density, at each of the times.
func each[T Frame | Joint | histogram.Density](ctx context.Context, s *Solver, times []float64, read func(*state, histogram.Density) T) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		st, err := s.ownState()
		now := s.system.Start.T
		for i := 0; i < len(times) && err == nil; i++ {
			if times[i] < now {
				err = fmt.Errorf("the times must not decrease from the start's, but %v follows %v", times[i], now)
			} else {
				err = st.Advance(ctx, times[i]-now)
			}
			if err != nil {
				break
			}
			d := st.Density()
			if now, d.T = times[i], times[i]; now == s.system.Start.T {
				s.showPoints(d)
			}
			if s.progress != nil {
				s.progress(float64(i+1) / float64(len(times)))
			}
			if !yield(read(st, d), nil) {
				return
			}
		}
		if err != nil {
			var none T
			yield(none, err)
		}
	}
}

// ownState is at the system's own start.
func (s *Solver) ownState() (*state, error) {
	from, err := s.begin()
	if err != nil {
		return nil, err
	}
	return s.newState(from)
}

// showPoints replaces the density of a start of points with what a histogram would count.
func (s *Solver) showPoints(d histogram.Density) {
	start, walls := s.system.Start, s.system.Walls
	points := start.Positions
	if start.IsGaussian() && start.Std == 0 {
		points = []float64{start.X}
	}
	if len(points) > 0 {
		clear(d.Values)
	}
	for _, x := range points {
		if walls.Right == (langevin.Wall{Kind: langevin.Periodic, At: x}) {
			x = walls.Left.At
		}
		absorbing := langevin.Wall{Kind: langevin.Absorbing, At: x}
		if cell, ok := d.Grid.Cell(x); ok && walls.Left != absorbing && walls.Right != absorbing {
			d.Values[cell] += 1 / d.Grid.Width() / float64(len(points))
		}
	}
}

// Solve is [Solver.Frames] for the densities alone.
func (s *Solver) Solve(ctx context.Context, times []float64) iter.Seq2[histogram.Density, error] {
	return each(ctx, s, times, func(_ *state, d histogram.Density) histogram.Density { return d })
}
