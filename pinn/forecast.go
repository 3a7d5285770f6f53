package pinn

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/driftwell-sci/driftwell/fokkerplanck"
	"github.com/driftwell-sci/driftwell/histogram"
	"github.com/driftwell-sci/driftwell/internal/lawfit"
	"github.com/driftwell-sci/driftwell/internal/team"
	"github.com/driftwell-sci/driftwell/langevin"
)

// A Band is a forecast density, with the standard error that the law's uncertainty gives each cell.
type Band struct {
	histogram.Density
	Error []float64
}

// Forecast solves the learned law from a start, which it takes as exact. The errors are
// the scatter of 32 laws drawn from the estimate's uncertainty, so they are themselves good to about an eighth.
//
// Active particles are taken as those of the data, on its clock: their orientations are uniform
// if the start is no later than the data's, and are otherwise rebuilt by running the law from earlier positions.
func (e *Estimate) Forecast(ctx context.Context, start langevin.Start, grid histogram.Grid, times []float64) ([]Band, error) {
	const draws = 32
	best, err := e.solve(ctx, e.law, start, grid, times, fokkerplanck.Settings{})
	if err != nil {
		return nil, err
	}
	// The draws are solved roughly, and compared with the best law solved as roughly.
	rough := fokkerplanck.Settings{Tolerance: 2e-3, Unchecked: true, MaxWork: 2e9}
	centre, err := e.solve(ctx, e.law, start, grid, times, fokkerplanck.Settings{Tolerance: rough.Tolerance, Unchecked: true})
	if err != nil {
		return nil, err
	}
	bands := make([]Band, len(best))
	for k, d := range best {
		bands[k] = Band{d, make([]float64, grid.Cells)}
	}
	workers := team.New(e.workers)
	defer workers.Close()
	for first := 0; first < draws; first += workers.Size() {
		runs := make([][]histogram.Density, min(workers.Size(), draws-first))
		err := workers.Try(ctx, len(runs), func(_, k int) error {
			law, err := e.fit.Draw(rand.New(rand.NewPCG(1, uint64(first+k))))
			if err != nil {
				return err
			}
			// A law too wild to run counts as one that puts the mass somewhere else.
			if runs[k], err = e.solve(ctx, law, start, grid, times, rough); err != nil {
				runs[k] = slices.Repeat([]histogram.Density{histogram.NewDensity(grid, 0)}, len(times))
			}
			return ctx.Err()
		})
		if err != nil {
			return nil, err
		}
		for _, run := range runs {
			for k, d := range run {
				for i, value := range d.Values {
					bands[k].Error[i] = math.Hypot(bands[k].Error[i], (value-centre[k].Values[i])/math.Sqrt(draws))
				}
			}
		}
	}
	return bands, nil
}

func (e *Estimate) solve(ctx context.Context, law lawfit.Law, start langevin.Start, grid histogram.Grid, times []float64, settings fokkerplanck.Settings) ([]histogram.Density, error) {
	system := law.System(e.walls)
	if settings.Unchecked {
		var err error
		if system, err = law.Tabulated(e.walls); err != nil {
			return nil, err
		}
	}
	system.Start = start
	solver, err := fokkerplanck.NewSolver(system, grid, settings)
	if err != nil {
		return nil, err
	}
	if !law.Active.Propels() || start.T <= e.origin.T {
		return solver.Reference(ctx, times)
	}
	first, err := solver.Reference(ctx, []float64{start.T})
	if err != nil {
		return nil, err
	}
	system.Start = e.origin
	system.Start.T = max(e.origin.T, start.T-e.age)
	if solver, err = fokkerplanck.NewSolver(system, grid, settings); err != nil {
		return nil, err
	}
	state, err := solver.Start(first[0])
	run, now := make([]histogram.Density, len(times)), start.T
	for k := 0; k < len(times) && err == nil; k++ {
		err = state.Advance(ctx, times[k]-now)
		run[k], now = state.Density(), times[k]
		run[k].T = now
	}
	return run, err
}

// originOf returns where active particles were some time before the ends of their tracks, and that time: enough
// to forget an orientation, if the tracks are as long. The start has the earliest time of any track.
func (e *Estimate) originOf(tracks langevin.Tracks) (origin langevin.Start, age float64) {
	if !e.Active.Propels() {
		return origin, 0
	}
	earlier := langevin.Frame{T: math.Inf(1)}
	for _, track := range tracks {
		if len(track.T) == 0 {
			continue
		}
		end := track.T[len(track.T)-1]
		i, _ := slices.BinarySearch(track.T, end-5/e.Active.Decay())
		if seen := slices.IndexFunc(track.X[i:], func(x float64) bool { return !math.IsNaN(x) }); seen >= 0 {
			earlier.T, earlier.X, age = min(earlier.T, track.T[0]), append(earlier.X, track.X[i+seen]), max(age, end-track.T[i])
		}
	}
	return e.StartAt(earlier), age
}

// Window returns a grid that holds the data, and all but a thousandth of a forecast from start at the given time.
func (e *Estimate) Window(ctx context.Context, start langevin.Start, until float64) (histogram.Grid, error) {
	const cells, mostWidenings = 400, 40
	system := e.System()
	system.Start = start
	left, right := e.walls.Bounds()
	margin := (e.law.High - e.law.Low) / 10
	grid := histogram.Grid{Min: max(e.law.Low-margin, left), Max: min(e.law.High+margin, right), Cells: cells}
	for range mostWidenings {
		// The outer thirds of a grid three times as wide say which way to widen.
		width := grid.Max - grid.Min
		solver, err := fokkerplanck.NewSolver(system, histogram.Grid{Min: grid.Min - width, Max: grid.Max + width, Cells: 3}, fokkerplanck.Settings{Tolerance: 1e-2, Unchecked: true})
		if err != nil {
			return grid, err
		}
		for frame, err := range solver.Frames(ctx, []float64{until}) {
			if err != nil {
				return grid, err
			}
			masses := frame.Masses()
			missing := frame.Inside - masses[1]
			if missing < 1e-3 {
				return grid, nil
			}
			if masses[0] >= masses[2]/10 {
				grid.Min = max(grid.Min-width*max(missing, 0.2), left)
			}
			if masses[2] >= masses[0]/10 {
				grid.Max = min(grid.Max+width*max(missing, 0.2), right)
			}
		}
	}
	return grid, nil
}

// StartAt returns a start at a frame's positions. It leaves out NaN, and brings in what noise has put beyond a wall.
func (e *Estimate) StartAt(frame langevin.Frame) langevin.Start {
	start := langevin.Start{T: frame.T}
	low, high := e.walls.Bounds()
	for _, x := range frame.X {
		if !math.IsNaN(x) {
			start.Positions = append(start.Positions, min(max(e.walls.Wrap(x), low), high))
		}
	}
	return start
}

// Compare returns observed densities at several times, and what the law predicts from an earlier one. For tracks,
// it follows the particles from each time that they were seen in one narrow range. Both are empty if too few can be followed.
func (e *Estimate) Compare(ctx context.Context, grid histogram.Grid) (observed, predicted []histogram.Density, err error) {
	if len(e.cohort) < 2 {
		return nil, nil, nil
	}
	var times []float64
	start, shift := e.StartAt(e.cohort[0]), 0.0
	if e.Active.Propels() && len(e.Lags) > 0 { // the cohort's clock starts at 0, though its particles have been running
		shift = e.origin.T + e.age
	}
	start.T += shift
	for _, frame := range e.cohort[1:] {
		counts, err := histogram.NewCounts(grid)
		if err != nil {
			return nil, nil, err
		}
		counts.Add(frame.X)
		observed, times = append(observed, counts.Density(frame.T)), append(times, frame.T+shift)
	}
	predicted, err = e.solve(ctx, e.law, start, grid, times, fokkerplanck.Settings{Tolerance: 1e-3})
	for k := range predicted {
		predicted[k].T = observed[k].T
	}
	return observed, predicted, err
}
