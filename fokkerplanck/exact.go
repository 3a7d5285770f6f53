package fokkerplanck

import (
	"context"
	"iter"

	"github.com/driftwell-sci/driftwell/histogram"
	"github.com/driftwell-sci/driftwell/langevin"
)

// A ClosedForm is an exact density at one time.
type ClosedForm interface {
	// At is the density at x.
	At(x float64) float64
	// Density is its average over each cell.
	Density(grid histogram.Grid) histogram.Density
}

// Exact returns whichever of [FreeGaussian], [OrnsteinUhlenbeck], [Sedimentation]
// and [Absorption] holds for the system at time t, or false if none does.
func Exact(system langevin.System, t float64) (ClosedForm, bool) {
	if g, ok := FreeGaussian(system, t); ok {
		return g, true
	}
	if g, ok := OrnsteinUhlenbeck(system, t); ok {
		return g, true
	}
	if s, ok := Sedimentation(system, t); ok {
		return s, true
	}
	if a, ok := Absorption(system, t); ok {
		return a, true
	}
	return nil, false
}

// Reference returns the best density that the package has at each of the
// times: the closed form if one holds throughout, and otherwise what [Solver.Solve] gives.
func (s *Solver) Reference(ctx context.Context, times []float64) ([]histogram.Density, error) {
	frames := make([]histogram.Density, 0, len(times))
	for d, err := range s.best(ctx, times, func(form ClosedForm, _ float64) histogram.Density { return form.Density(s.grid) }) {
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
	return s.best(ctx, times, func(form ClosedForm, t float64) histogram.Density {
		d := histogram.NewDensity(s.grid, t)
		for i, x := range centres {
			d.Values[i] = form.At(x)
		}
		return d
	})
}

// best yields the closed form, put on the grid by sample, if one holds at all the times. Otherwise it is Solve.
func (s *Solver) best(ctx context.Context, times []float64, sample func(ClosedForm, float64) histogram.Density) iter.Seq2[histogram.Density, error] {
	forms := make([]ClosedForm, len(times))
	for i, t := range times {
		var holds bool
		if forms[i], holds = Exact(s.system, t); !holds {
			return s.Solve(ctx, times)
		}
	}
	return func(yield func(histogram.Density, error) bool) {
		for i, form := range forms {
			if err := ctx.Err(); err != nil {
				yield(histogram.Density{}, err)
				return
			}
			if !yield(sample(form, times[i]), nil) {
				return
			}
		}
	}
}
