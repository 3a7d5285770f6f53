package lawfit

import (
	"context"
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/driftwell-sci/driftwell/histogram"
	"github.com/driftwell-sci/driftwell/langevin"
)

// A LagCheck is pinn.LagCheck, which documents it.
type LagCheck struct {
	Lag                       int
	Interval                  float64
	Drift, DriftError         float64
	Diffusion, DiffusionError float64
	Miss, SamplingMiss        float64
	Observed, Predicted       histogram.Density
}

// check fills in the checks at each lag and on the residuals, and widens the errors by as much as the law moves with the lag.
func (f *trackFit) check(ctx context.Context, result *TrackResult) error {
	const mostMultiple, mostTrusted = 16, 8
	var moves [2]float64
	most, factor := mostMultiple, 2
	if f.kind != langevin.Passive {
		most, factor = f.longest/f.lag, max(int(math.Pow(float64(f.longest/f.lag), 1./3)+1e-9), 2)
	}
	for multiple := 1; multiple <= most; multiple *= factor {
		p, err := f.pair([]lag{{f.lag * multiple, 1}})
		if multiple == 1 && err != nil {
			return err
		}
		if multiple > 1 && (p == nil || p.count() < LeastSteps) { // the tracks are too short
			break
		}
		expected := make([][]float64, len(p.transitions))
		err = f.workers.Try(ctx, len(expected), func(worker, k int) error {
			t, err := f.spaces[worker].newTrial(ctx, p.transitions[k], f.basis, f.weights)
			expected[k] = t.expected
			return err
		})
		if err != nil {
			return err
		}
		if multiple == 1 {
			result.Residuals = f.residuals(p, expected)
		}
		c := p.compare(expected, f.lag*multiple)
		if err := f.rescale(ctx, p, &c); err != nil {
			return errors.Join(ctx.Err(), err)
		}
		result.Lags = append(result.Lags, c)
		for field, scale := range [2][2]float64{{c.Drift, c.DriftError}, {c.Diffusion, c.DiffusionError}} {
			if multiple <= mostTrusted { // what chance explains is in the errors already
				moves[field] = max(moves[field], math.Sqrt(max((scale[0]-1)*(scale[0]-1)-4*scale[1]*scale[1], 0)))
			}
		}
	}
	result.widen(moves[Drift], min(moves[Diffusion], 1))
	return nil
}

func (p *pairing) count() (sum float64) {
	for _, t := range p.transitions {
		sum += t.count
	}
	return sum
}

// compare is the Chapman-Kolmogorov check: the law, run for the whole lag, against the steps that were seen.
func (p *pairing) compare(expected [][]float64, rows int) LagCheck {
	const group = 6 // bins, or about a standard deviation
	c, total := LagCheck{Lag: rows}, p.count()
	var mean, squares float64
	for _, t := range p.transitions {
		c.Interval += t.dt * t.count / total
		for i, count := range t.site.observed {
			step := t.stepAt(float64(i))
			mean, squares = mean+step*count/total, squares+step*step*count/total
		}
	}
	std := math.Sqrt(squares - mean*mean)
	c.SamplingMiss = 0.15 * p.pixel * p.pixel / (std * std) // pixels leave a staircase
	grid := histogram.Grid{Min: mean - 5*std, Max: mean + 5*std, Cells: 80}
	c.Observed, c.Predicted = histogram.NewDensity(grid, c.Interval), histogram.NewDensity(grid, c.Interval)
	for k, t := range p.transitions {
		bins := len(t.site.observed)
		for first := 0; first < bins; first += group {
			seen, foreseen := floats.Sum(t.site.observed[first:min(first+group, bins)]), floats.Sum(expected[k][first:min(first+group, bins)])
			c.Miss += math.Abs(seen-foreseen) / total
			// Pairs that overlap repeat each other, which makes their counts scatter more.
			c.SamplingMiss += min(math.Sqrt(2/math.Pi*foreseen*math.Sqrt(float64(rows))), 2*foreseen) / total
		}
		own := histogram.Grid{Min: t.stepAt(-0.5), Max: t.stepAt(float64(bins) - 0.5), Cells: bins}
		scale := 1 / (total * own.Width() * grid.Width())
		floats.AddScaled(c.Observed.Values, scale, overlap(grid, histogram.Density{Grid: own, Values: t.site.observed}))
		floats.AddScaled(c.Predicted.Values, scale, overlap(grid, histogram.Density{Grid: own, Values: expected[k]}))
	}
	return c
}

// stepAt is the length of the steps that end at a place among the bins.
func (t *transition) stepAt(bin float64) float64 {
	return (bin - t.place(0)) * t.site.h
}

// rescale fits a factor on the drift and one on the diffusion to one lag's pairs alone.
// At a lag longer than the system remembers, only their ratio shows, so a weak prior holds them near 1.
func (f *trackFit) rescale(ctx context.Context, p *pairing, c *LagCheck) error {
	o, basis := *f.objective, *f.basis
	o.experiments, o.basis = p.experiments(), &basis
	var logs [2]float64
	for range 8 {
		raw, err := o.linearise(ctx, f.weights, []int{wholeDrift, wholeDiffusion})
		if err != nil {
			return err
		}
		raw.weights, raw.free = logs[:], []int{0, 1}
		q := raw.scale(float64(c.Lag))
		post := q.solve(prior{1, 1}, 0)
		if math.IsInf(post.evidence, -1) {
			return errors.New("the law cannot be checked at a longer lag, since it cannot be run")
		}
		pulls, _ := q.scatter(post)
		pulls = append(pulls, post.times([]float64{1, 0}), post.times([]float64{0, 1}))
		var errors [2]float64
		for _, pull := range pulls {
			errors = [2]float64{math.Hypot(errors[0], pull[0]), math.Hypot(errors[1], pull[1])}
		}
		moved := floats.Distance(post.mode, logs[:], math.Inf(1))
		for k := range logs {
			logs[k] += (post.mode[k] - logs[k]) / max(2*moved, 1)
		}
		c.Drift, c.Diffusion = math.Exp(logs[Drift]), math.Exp(logs[Diffusion])
		if c.DriftError, c.DiffusionError = errors[Drift]*max(c.Drift, 1), errors[Diffusion]*max(c.Diffusion, 1); moved < 0.02 {
			break
		}
		basis.Drift, basis.Diffusion = c.Drift*f.basis.Drift, c.Diffusion*f.basis.Diffusion
	}
	return nil
}
