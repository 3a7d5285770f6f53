package pinn

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/driftwell-sci/driftwell/fokkerplanck"
	"github.com/driftwell-sci/driftwell/histogram"
	"github.com/driftwell-sci/driftwell/internal/kernel"
	"github.com/driftwell-sci/driftwell/internal/lawfit"
	"github.com/driftwell-sci/driftwell/langevin"
	"github.com/driftwell-sci/driftwell/nn"
)

// MaxGap is the largest value of [PropagatorProblem.Gap].
const MaxGap = 1000

// A PropagatorProblem is what a propagator learns from.
type PropagatorProblem struct {
	// Frames are the densities of one run, in order of time.
	Frames []histogram.Density
	// Starts are the indices of the frames that may begin a training pair; nil means all.
	// Frames too narrow for the grid, under about two cells, are passed over.
	Starts []int
	// Gap is the most frames that a pair spans at the end of the curriculum; 0 means 15.
	Gap   int
	Walls langevin.Walls

	// Active is the kind of particle, whose speed and rate a [Markov] propagator then learns too. The frames do not show
	// orientations, so those must be uniform in the first. If that is too narrow for the grid, as a point is, Origin must give it.
	Active langevin.ActiveKind
	Origin *langevin.Start

	// Weight is λ, and Drift and Diffusion are the law in the residual, in Itô's form (see
	// [langevin.System.Law]). They are not read if Weight is 0. A [Dense] propagator has no residual for an active system.
	Weight           float64
	Drift, Diffusion langevin.Field
}

// A pair is two frames, gap apart.
type pair struct{ from, gap int }

func (p pair) to() int { return p.from + p.gap }

// pairs is a checked problem with the loss that the dense propagator minimises.
type pairs struct {
	PropagatorProblem
	grid     histogram.Grid
	interval float64 // the usual time between frames
	residual *fokkerplanck.Stencil

	masses      [][]float64 // the classes of each frame
	rootWeights [][]float64 // of the norm around each frame
	roughness   []float64   // of each start: the L1 norm of its fourth differences
	typical     float64     // the usual squared change in one frame
}

func newPairs(problem PropagatorProblem) (*pairs, error) {
	grid, err := checkFrames(problem.Frames)
	if err != nil {
		return nil, err
	}
	p := &pairs{PropagatorProblem: problem, grid: grid}
	if err := p.check(); err != nil {
		return nil, err
	}
	if p.Weight > 0 {
		if p.residual, err = fokkerplanck.NewStencil(lawfit.Walled(p.Drift, p.Diffusion, p.Walls), grid); err != nil {
			return nil, fmt.Errorf("the law of the residual: %w", err)
		}
	}
	for _, frame := range p.Frames {
		// The floor keeps the far tails, which hold no mass to speak of, from ruling the norm.
		masses := classes(frame)
		floor, roots := 1e-3*slices.Max(masses), make([]float64, len(masses))
		for i, mass := range masses {
			roots[i] = 1 / math.Sqrt(mass+floor)
		}
		p.masses, p.rootWeights = append(p.masses, masses), append(p.rootWeights, roots)
	}
	if err := p.keepResolvedStarts(); err != nil {
		return nil, err
	}

	var intervals, changes []float64
	for _, from := range p.Starts {
		intervals, changes = append(intervals, p.dt(pair{from, 1})), append(changes, p.change(pair{from, 1}))
	}
	// Where most frames are steady, the median is rounding, and a loss scaled by it would favour a law under which nothing moves.
	p.interval, p.typical = median(intervals), max(median(changes), 0.2*stat.Mean(changes, nil), 1e-24)
	p.Gap = min(p.Gap, len(p.Frames)-1-p.Starts[0])
	return p, nil
}

func (p *pairs) check() error {
	if p.Gap = cmp.Or(p.Gap, 15); p.Gap < 1 || p.Gap > MaxGap {
		return fmt.Errorf("the Gap must be from 1 to %d frames, not %d", MaxGap, p.Gap)
	}
	if !(p.Weight >= 0) || math.IsInf(p.Weight, 0) {
		return fmt.Errorf("the Weight must be finite and at least 0, not %v", p.Weight)
	}
	for i, frame := range p.Frames[1:] {
		if frame.T <= p.Frames[i].T {
			return fmt.Errorf("the frames are out of order: t = %v follows t = %v", frame.T, p.Frames[i].T)
		}
	}
	if p.Starts == nil {
		p.Starts = nn.Range(0, len(p.Frames))
	}
	for _, from := range p.Starts {
		if from < 0 || from >= len(p.Frames) {
			return fmt.Errorf("the start %d is not among the %d frames", from, len(p.Frames))
		}
	}
	return cmp.Or(langevin.Activity{Kind: p.Active}.Validate(), p.Walls.Validate())
}

// keepResolvedStarts drops the starts that have no next frame, that have left
// the grid, or whose shape within a cell cannot be told from the cells around it.
func (p *pairs) keepResolvedStarts() error {
	low, high := p.Walls.Bounds()
	first, end := 0, p.grid.Cells
	for first < end && p.grid.Edge(first) < low {
		first++
	}
	for first < end && p.grid.Edge(end) > high {
		end--
	}
	starts := slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(p.Starts))), func(from int) bool {
		return from == len(p.Frames)-1 || floats.Sum(p.masses[from][first:end]) < 1e-3
	})
	if len(starts) == 0 {
		return errors.New("a propagator needs a frame with mass on the grid, and a later one")
	}
	p.roughness = make([]float64, len(p.Frames))
	var all []float64
	for _, from := range starts {
		m := p.masses[from][first:end]
		var sum float64
		for i := 4; i < len(m); i++ {
			sum += math.Abs(m[i] - 4*m[i-1] + 6*m[i-2] - 4*m[i-3] + m[i-4])
		}
		p.roughness[from] = sum / floats.Sum(m)
		all = append(all, p.roughness[from])
	}
	const gaussianOfTwoCells = 0.15
	limit := max(gaussianOfTwoCells, median(all)) // noisy frames are all rough: keep the better half
	p.Starts = slices.DeleteFunc(starts, func(from int) bool { return p.roughness[from] > limit })
	return nil
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[(len(values)-1)/2] }

// pair shortens the gap if the run ends first.
func (p *pairs) pair(from, gap int) pair { return pair{from, min(gap, len(p.Frames)-1-from)} }

func (p *pairs) dt(pr pair) float64 { return p.Frames[pr.to()].T - p.Frames[pr.from].T }

// widestGap is the curriculum: the gap grows from 1 to Gap over the first half of training.
func (p *pairs) widestGap(progress float64) int {
	return min(1+int(2*progress*float64(p.Gap-1)), p.Gap)
}

// change is the squared norm of the difference between a pair's frames.
func (p *pairs) change(pr pair) (sum float64) {
	from, roots := p.masses[pr.from], p.rootWeights[pr.to()]
	for i, mass := range p.masses[pr.to()] {
		miss := roots[i] * (mass - from[i])
		sum += miss * miss
	}
	return sum
}

// scale makes the loss of a pair about that of its error relative to its change,
// so that fast early frames and long gaps do not drown the rest, whatever the units.
func (p *pairs) scale(pr pair) float64 {
	return 1 / math.Sqrt(p.change(pr)+p.typical*float64(pr.gap*pr.gap))
}

// misfit takes a propagator's output and its rate of change, and writes the
// two vectors whose squares sum to the loss.
func (p *pairs) misfit(data, physics []float64, pr pair, scale float64, output, rate []float64) {
	roots := p.rootWeights[pr.to()]
	kernel.Float64.Mul(data, floats.SubTo(data, output, p.masses[pr.to()]), roots)
	floats.Scale(scale, data)
	if p.residual == nil {
		clear(physics)
		return
	}
	first, end := p.residual.Cells()
	p.residual.Apply(physics, output)
	floats.Sub(physics[first:end], rate[first:end])
	kernel.Float64.Mul(physics, physics, roots)
	floats.Scale(scale*p.physicsScale(pr), physics)
}

func (p *pairs) physicsScale(pr pair) float64 { return math.Sqrt(p.Weight) * p.dt(pr) }

// misfitGradient replaces what misfit wrote with the loss's gradients in the output and in the rate.
func (p *pairs) misfitGradient(data, physics, scratch []float64, pr pair, scale float64) {
	roots := p.rootWeights[pr.to()]
	kernel.Float64.Mul(data, data, roots)
	floats.Scale(2*scale, data)
	if p.residual == nil {
		return
	}
	kernel.Float64.Mul(physics, physics, roots)
	floats.Scale(-2*scale*p.physicsScale(pr), physics)
	p.residual.ApplyTranspose(scratch, physics)
	floats.Sub(data, scratch)
}
