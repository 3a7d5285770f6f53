package pinn

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/driftwell-sci/driftwell/fokkerplanck"
	"github.com/driftwell-sci/driftwell/histogram"
	"github.com/driftwell-sci/driftwell/nn"
)

// ratesOnly is the limit of the curriculum in which rates of change are matched
// and no exponential is taken. That is cheap, and safe far from the truth.
const ratesOnly = 0

// leastSquares is the loss on pairs of the given gap and of half of it.
func (f *lawFit) leastSquares(c candidate, gap int) leastSquares {
	const mostPairs = 24
	var chosen []pair
	for i, from := range f.favourEarly(mostPairs) {
		chosen = append(chosen, f.pair(from, max(gap/(1+i%2), 1)))
	}
	iterations := 5 // by then a costly fit is near its end, or not worth finishing
	if gap == ratesOnly {
		iterations = 40
	}
	return leastSquares{
		iterations: iterations, workers: f.workers, penalties: lawPenalties(c.penalty), free: c.free, blocks: len(chosen), blockSize: 2 * (f.grid.Cells + 1),
		model: func(weights []float64) (blockModel, error) {
			m, err := f.newModel(weights)
			return func(ctx context.Context, dst []float64, block int) error {
				return m.misfit(ctx, dst, chosen[block], gap == ratesOnly)
			}, err
		},
	}
}

// favourEarly picks up to n starts, closer together at the beginning, where a density changes most.
func (f *lawFit) favourEarly(n int) []int {
	starts := make([]int, n)
	for i := range starts {
		starts[i] = f.Starts[(len(f.Starts)-1)*i*(i+n-1)/(2*(n-1)*(n-1))]
	}
	return slices.Compact(starts)
}

// closedLoop returns the worst L1 error of the law, run from the first start through the frames.
func (f *lawFit) closedLoop(ctx context.Context, weights []float64) (worst float64, err error) {
	m, err := f.newModel(weights)
	if err != nil {
		return 0, err
	}
	now := f.Frames[f.Starts[0]]
	state, err := m.solver.Start(now)
	if err != nil {
		return 0, err
	}
	for _, frame := range spread(nn.Range(f.Starts[0], len(f.Frames)), 12)[1:] {
		if err := state.Advance(ctx, f.Frames[frame].T-now.T); err != nil {
			return 0, err
		}
		now = f.Frames[frame]
		worst = max(worst, histogram.L1(now, state.Density()))
	}
	return worst, nil
}

// A lawModel is a trial law, ready to be applied to pairs.
type lawModel struct {
	*pairs
	solver  *fokkerplanck.Solver
	stencil *fokkerplanck.Stencil
}

func (f *lawFit) newModel(weights []float64) (m lawModel, err error) {
	l, err := newLaw(f.scales, weights)
	if err != nil {
		return m, err
	}
	system := l.system(f.Walls)
	m.pairs = f.pairs
	if m.stencil, err = fokkerplanck.NewStencil(system, f.grid); err != nil {
		return m, err
	}
	// A wild trial must fail quickly.
	m.solver, err = fokkerplanck.NewSolver(system, f.grid, fokkerplanck.Settings{MaxWork: 4e9})
	return m, err
}

func (m lawModel) misfit(ctx context.Context, dst []float64, pr pair, ratesOnly bool) error {
	n := m.grid.Cells + 1
	output, rate := slices.Clone(m.masses[pr.to()]), make([]float64, n)
	if ratesOnly {
		// The trapezium rule, in the cells that the stencil covers.
		first, end := m.stencil.Cells()
		m.stencil.Apply(rate, floats.AddTo(dst[:n], m.masses[pr.from], output))
		floats.AddScaledTo(output[first:end], m.masses[pr.from][first:end], m.dt(pr)/2, rate[first:end])
	} else {
		state, err := m.solver.Start(m.Frames[pr.from])
		if err == nil {
			err = state.Advance(ctx, m.dt(pr))
		}
		if err != nil {
			return err
		}
		output = classes(state.Density())
	}
	m.stencil.Apply(rate, output) // a Markov propagator's ∂P/∂t is its own law applied to its output
	m.pairs.misfit(dst[:n], dst[n:], pr, m.scale(pr), output, rate)
	return nil
}
