package fokkerplanck

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/driftwell-sci/driftwell/histogram"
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
	// Tolerance is the L1 error to aim at, from 1e-8 to 0.1; the default is
	// 1e-4. It steers an estimate, and is not a bound. A hundredth of the
	// tolerance costs about a thousand times the work.
	Tolerance float64
	// MaxWork is the most cell updates that one advance may take before it gives
	// up with an error. The default, 10¹³, takes about an hour.
	MaxWork float64
	// Progress, if not nil, is told the fraction of the times that [Solver.Solve] has reached.
	Progress func(fraction float64)
}

// A Solver evolves densities under one system, and reports them on one grid.
// It is safe for concurrent use.
type Solver struct {
	system    langevin.System
	grid      histogram.Grid
	tolerance float64
	maxWork   float64
	progress  func(float64)

	// Inside, positions count from the grid's lower edge, so that a distant origin costs no digits.
	window    histogram.Grid
	low, high float64 // the walls
}

// NewSolver returns a solver for a system whose diffusion is positive and whose fields do not depend on time.
func NewSolver(system langevin.System, grid histogram.Grid, settings Settings) (*Solver, error) {
	if err := checkFields(system, grid); err != nil {
		return nil, err
	}
	tolerance := cmp.Or(settings.Tolerance, 1e-4)
	if !(tolerance >= 1e-8 && tolerance <= 0.1) {
		return nil, fmt.Errorf("the setting Tolerance must be from 1e-8 to 0.1, not %v", tolerance)
	}
	if d, ok := langevin.ConstantValue(system.Diffusion); ok && d == 0 {
		return nil, errors.New("the solver needs a diffusion above 0")
	}
	low, high := system.Walls.Bounds()
	return &Solver{
		system: system, grid: grid, tolerance: tolerance, progress: settings.Progress, maxWork: cmp.Or(settings.MaxWork, 1e13),
		window: histogram.Grid{Max: grid.Max - grid.Min, Cells: grid.Cells}, low: low - grid.Min, high: high - grid.Min,
	}, nil
}

// Start returns a state that begins as the density d, on any grid, at its time.
//
// If d has a mass below 1 and is cut off by an open end of its grid, the tail
// is continued beyond the grid as a Gaussian, with at most the missing mass,
// since particles out there can return.
func (s *Solver) Start(d histogram.Density) (State, error) {
	if err := d.Validate(); err != nil {
		return nil, err
	}
	masses, width := d.Masses(), d.Grid.Width()
	if floats.Sum(masses) == 0 {
		return nil, fmt.Errorf("the density at t = %v has no mass on its grid", d.T)
	}
	first := d.Grid.Min - s.grid.Min
	masses, added := continueTails(masses, (first-s.low)/width, (s.high-first)/width-float64(len(masses)))
	edges := make([]float64, len(masses)+1)
	for i := range edges {
		edges[i] = first + float64(i-added)*width
	}

	// Cells beyond a wall are dropped, and one that a wall cuts ends at the wall.
	begin, end := 0, len(masses)
	for begin < end && edges[begin+1] <= s.low+slack*width {
		begin++
	}
	for begin < end && edges[end-1] >= s.high-slack*width {
		end--
	}
	if beyond := floats.Sum(masses[:begin]) + floats.Sum(masses[end:]); beyond > 1e-4*floats.Sum(masses) {
		return nil, fmt.Errorf("the density has a mass of %.3g beyond the walls", beyond)
	}
	masses, edges = masses[begin:end], edges[begin:end+1]
	edges[0], edges[len(masses)] = max(edges[0], s.low), min(edges[len(masses)], s.high)
	return s.newState(d.T, edges, masses, width)
}

// begin returns the state at the system's own start.
func (s *Solver) begin() (State, error) {
	// A point becomes a Gaussian far narrower than anything that the grid can show.
	start := s.system.Start
	g := Gaussian{Mean: start.X - s.grid.Min, Std: max(start.Std, 1e-4*min(s.window.Width(), s.high-s.low))}
	g.Std = min(g.Std, 3*(s.high-s.low)) // reflected, a wider one is just as uniform
	const cellsPerStd = 16
	spacing := s.spacingFor(min(g.Std/cellsPerStd, (s.high-s.low)/leastBoxCells))
	grid, err := s.cover(g.Mean-tailReach*g.Std, g.Mean+tailReach*g.Std, spacing)
	if err != nil {
		return nil, err
	}
	masses := g.Density(grid).Masses()
	// What lies beyond a wall comes back as an image, mirrored in that wall, then in the other, and so on.
	for _, walls := range [][2]float64{{s.low, s.high}, {s.high, s.low}} {
		for image := g; math.Abs(walls[0]-image.Mean) < tailReach*g.Std+grid.Max-grid.Min; walls[0], walls[1] = walls[1], walls[0] {
			image.Mean = 2*walls[0] - image.Mean
			floats.Add(masses, image.Density(grid).Masses())
		}
	}
	return s.newState(start.T, grid.Edges(), masses, spacing)
}

// Solve yields the density at each of the times, which must not decrease, from
// the system's own start. A failure is yielded once, and ends the sequence.
func (s *Solver) Solve(ctx context.Context, times []float64) iter.Seq2[histogram.Density, error] {
	return func(yield func(histogram.Density, error) bool) {
		state, err := s.begin()
		start, now := s.system.Start, s.system.Start.T
		for i := 0; i < len(times) && err == nil; i++ {
			if err = state.Advance(ctx, times[i]-now); err != nil {
				break
			}
			d := state.Density()
			if now, d.T = times[i], times[i]; now == start.T && start.Std == 0 {
				d = Gaussian{T: now, Mean: start.X}.Density(s.grid)
			}
			if s.progress != nil {
				s.progress(float64(i+1) / float64(len(times)))
			}
			if !yield(d, nil) {
				return
			}
		}
		if err != nil {
			yield(histogram.Density{}, err)
		}
	}
}

// Reference returns the best density that the package has at each of the
// times: the closed form if one holds throughout, and otherwise what [Solver.Solve] gives.
func (s *Solver) Reference(ctx context.Context, times []float64) ([]histogram.Density, error) {
	frames := make([]histogram.Density, 0, len(times))
	for d, err := range s.best(ctx, times, func(g Gaussian) histogram.Density { return g.Density(s.grid) }) {
		if err != nil {
			return nil, err
		}
		frames = append(frames, d)
	}
	return frames, nil
}

// Tabulate yields, for each of the times, the density at the centres of the
// grid's cells, where [Solver.Reference] gives its averages. Without a closed
// form the averages stand in, and differ by Δx²·P″/24.
func (s *Solver) Tabulate(ctx context.Context, times []float64) iter.Seq2[histogram.Density, error] {
	centres := s.grid.Centres()
	return s.best(ctx, times, func(g Gaussian) histogram.Density {
		d := histogram.NewDensity(s.grid, g.T)
		for i, x := range centres {
			d.Values[i] = g.At(x)
		}
		return d
	})
}

// best yields the closed form, put on the grid by sample, if one holds at all the times. Otherwise it is Solve.
func (s *Solver) best(ctx context.Context, times []float64, sample func(Gaussian) histogram.Density) iter.Seq2[histogram.Density, error] {
	forms := make([]Gaussian, len(times))
	for i, t := range times {
		var holds bool
		if forms[i], holds = FreeGaussian(s.system, t); !holds {
			return s.Solve(ctx, times)
		}
	}
	return func(yield func(histogram.Density, error) bool) {
		for _, g := range forms {
			if err := ctx.Err(); err != nil {
				yield(histogram.Density{}, err)
				return
			}
			if !yield(sample(g), nil) {
				return
			}
		}
	}
}
