package pinn

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/driftwell-sci/driftwell/histogram"
	"github.com/driftwell-sci/driftwell/internal/team"
)

// MarkovSettings says how to train a [Markov] propagator. There is nothing to
// tune and nothing random: the frames choose how smooth the law is.
type MarkovSettings struct {
	// Workers is the most goroutines to use; 0 means one for each core.
	Workers int
	// Progress, if not nil, is told the fraction done.
	Progress func(fraction float64)
}

// TrainMarkov learns a law from the frames by Levenberg-Marquardt steps,
// starting from no drift and a diffusion of one cell in one frame.
//
// Where no particle went the frames say nothing, so it returns the smoothest
// law that reproduces them in closed loop: constants if they do, else straight
// lines, and otherwise it lowers a penalty on roughness for as long as that helps.
func TrainMarkov(ctx context.Context, problem PropagatorProblem, settings MarkovSettings) (*Markov, error) {
	p, err := newPairs(problem)
	if err != nil {
		return nil, err
	}
	floor, err := p.prepareForLaw()
	if err != nil {
		return nil, err
	}
	f := &lawFit{pairs: p, reproduced: floor, scales: p.lawScales(), workers: team.New(settings.Workers)}
	defer f.workers.Close()
	best, err := f.search(ctx, stage(settings.Progress, 0, 1))
	if err != nil {
		return nil, err
	}
	l, err := newLaw(f.scales, best.weights)
	if err != nil {
		return nil, err
	}
	stage(settings.Progress, 0, 1)(1)
	return newMarkov(markovHeader{timing: p.timing(), Scales: f.scales, Walls: p.Walls, Miss: best.miss}, l)
}

// prepareForLaw drops the starts that lie mostly off the grid, since what flows
// in from there is a guess. It returns the closed-loop error that even the true
// law would make: the solver's, and that of reading the first start off its cells.
func (p *pairs) prepareForLaw() (floor float64, err error) {
	outside := func(from int) float64 { return p.masses[from][p.grid.Cells] }
	least := outside(slices.MinFunc(p.Starts, func(a, b int) int { return cmp.Compare(outside(a), outside(b)) }))
	p.Starts = slices.DeleteFunc(p.Starts, func(from int) bool { return outside(from) > least+0.05 })

	first := p.Starts[0]
	floor = 1.5e-4 + 0.01*p.roughness[first]*p.roughness[first] + 0.01*outside(first)
	var change float64
	for _, frame := range p.Frames[first:] {
		change = max(change, histogram.L1(frame, p.Frames[first]))
	}
	if change < 1e-3 {
		return 0, fmt.Errorf("the frames change by only %.1e in L1: a steady density does not show how fast its particles move", change)
	}
	return floor, nil
}

func (p *pairs) lawScales() lawScales {
	peaks := make([]float64, p.grid.Cells) // the most that each cell ever holds
	for _, masses := range p.masses[p.Starts[0]:] {
		for i := range peaks {
			peaks[i] = max(peaks[i], masses[i])
		}
	}
	least := 1e-4 * slices.Max(peaks)
	visited := func(peak float64) bool { return peak >= least }
	first := slices.IndexFunc(peaks, visited)
	slices.Reverse(peaks)
	h := p.grid.Width()
	return lawScales{
		Low: p.grid.Edge(first), High: p.grid.Edge(p.grid.Cells - slices.IndexFunc(peaks, visited)),
		Drift: h / p.interval, Diffusion: h * h / p.interval,
	}
}

// A lawFit is the search for a law's output weights.
type lawFit struct {
	*pairs
	scales     lawScales
	reproduced float64 // the error at which a law cannot be told from the truth
	workers    *team.Team
}

// A candidate is a fitted law.
type candidate struct {
	weights []float64
	free    int // how many of the last weights are used
	penalty float64
	loss    float64
	miss    float64 // in closed loop; +Inf if that was not worth running, or could not be run
}

func unfitted(free int, penalty float64) candidate {
	return candidate{weights: make([]float64, lawWeights), free: free, penalty: penalty, miss: math.Inf(1)}
}

// beats asks a rougher law to earn its place with a clearly smaller error.
func (c candidate) beats(smoother candidate) bool { return c.miss < 0.8*smoother.miss }

// The penalties on roughness that are tried. Below the weak one, matching
// rates would fit its own truncation error, so only the exponential goes further.
const strongestPenalty, weakPenalty, weakestPenalty, penaltyStep = 1e-2, 1e-8, 1e-13, 30

func (f *lawFit) search(ctx context.Context, progress func(float64)) (candidate, error) {
	best := unfitted(0, 0)
	if err := f.calibrate(ctx); err != nil {
		return best, err
	}
	// A law is worth running if it explains 99% of the change between frames, or nearly all that any can.
	flexible := sync.OnceValue(func() candidate { return f.improve(ctx, unfitted(lawWeights, weakPenalty), ratesOnly) })
	promising := func(c candidate) bool { return c.loss <= 0.01 || c.loss <= 1.5*flexible().loss }

	for _, free := range []int{constantWeights, lineWeights} {
		// A simple law is cheap to run even if it fits only roughly, unless its fit has driven D to nothing.
		if c := f.improve(ctx, unfitted(free, 0), ratesOnly); promising(c) || c.loss < 0.25 && c.weights[lawWeights-1] > -2 {
			if c = f.curriculum(ctx, c); c.beats(best) {
				best = c
			}
		}
		if best.miss < f.reproduced {
			return best, ctx.Err()
		}
	}
	progress(0.2)
	rough := f.relax(flexible(), strongestPenalty, weakPenalty, func(c candidate) candidate {
		// A fit that was held too stiff can have driven D to nothing, so each starts afresh.
		if c = f.improve(ctx, unfitted(lawWeights, c.penalty), ratesOnly); promising(c) {
			return f.score(ctx, c)
		}
		return c
	})
	if !math.IsInf(best.miss, 1) && !rough.beats(best) {
		return best, ctx.Err() // what is left is not the law's fault
	}
	progress(0.4)
	rough = f.curriculum(ctx, rough)
	progress(0.7)
	rough = f.relax(rough, rough.penalty/penaltyStep, weakestPenalty, func(c candidate) candidate { return f.score(ctx, f.improve(ctx, c, f.Gap)) })
	if rough.beats(best) {
		best = rough
	}
	if ctx.Err() == nil && math.IsInf(best.miss, 1) {
		return best, fmt.Errorf("no law could be fitted: the frames are not those of a diffusion that %v can show", f.grid)
	}
	return best, ctx.Err()
}

// calibrate sets the scales to those that the frames show. Their rates of
// change are linear in v and in a constant D, so each round is one regression.
func (f *lawFit) calibrate(ctx context.Context) error {
	for range 2 {
		c := unfitted(lawWeights, weakPenalty)
		problem := f.leastSquares(c, ratesOnly)
		for i := 1; i < lawWeights-constantWeights; i += 2 {
			problem.penalties[i] = 1e12 // holds D constant
		}
		curvature, slope, err := problem.linearise(ctx, c.weights)
		if err != nil {
			return err
		}
		if step := dampedStep(curvature, slope, 1e-12); step != nil {
			f.scales.Diffusion *= max(1-step[lawWeights-1], 1e-2)
			f.scales.Drift = max(f.scales.Drift*math.Abs(step[lawWeights-2]), 10*f.scales.Diffusion/(f.scales.High-f.scales.Low))
		}
	}
	return nil
}

func (f *lawFit) curriculum(ctx context.Context, c candidate) candidate {
	for _, gap := range slices.Compact([]int{f.widestGap(0), f.widestGap(0.25), f.widestGap(1)}) {
		c = f.improve(ctx, c, gap)
	}
	return f.score(ctx, c)
}

// relax tries ever weaker penalties, until the frames are reproduced or the error stops falling.
func (f *lawFit) relax(best candidate, penalty, weakest float64, try func(candidate) candidate) candidate {
	const patience = 2
	c := best
	for failures := 0; best.miss >= f.reproduced && failures < patience && penalty >= weakest; penalty /= penaltyStep {
		c.penalty = penalty
		if c = try(c); c.beats(best) {
			best, failures = c, 0
		} else if !math.IsInf(best.miss, 1) {
			failures++
		}
	}
	return best
}

// improve minimises the loss. A law that the solver cannot follow is not an error, only a bad candidate.
func (f *lawFit) improve(ctx context.Context, c candidate, gap int) candidate {
	c.loss, c.miss = math.Inf(1), math.Inf(1)
	if weights, loss, err := f.leastSquares(c, gap).minimise(ctx, c.weights); err == nil {
		c.weights, c.loss = weights, loss
	}
	return c
}

func (f *lawFit) score(ctx context.Context, c candidate) candidate {
	if miss, err := f.closedLoop(ctx, c.weights); err == nil {
		c.miss = miss
	}
	return c
}
