package lawfit

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/driftwell-sci/driftwell/internal/kernel"
	"github.com/driftwell-sci/driftwell/internal/team"
)

// A fit is weights on their way to the posterior's mode.
type fit struct {
	*objective
	belief
	weights    []float64
	dispersion float64
	// positive, if not 0, is the index of a weight that cannot be negative.
	positive int
}

// converge takes Fisher's scoring steps, damped as Levenberg and Marquardt's are, until one promises less than enough.
// enough is given the loss.
func (f *fit) converge(ctx context.Context, steps int, enough func(loss float64) float64) error {
	p := f.prior()
	for i, std := range p {
		if std == 0 {
			f.weights[i] = 0
		}
	}
	for damping := 0.0; steps > 0; steps-- {
		raw, err := f.linearise(ctx, f.weights, p.active())
		if err != nil {
			return err
		}
		q := raw.scale(f.dispersion)
		before := q.loss/f.dispersion + p.cost(f.weights)
		if full := f.solve(q, p, 0); !math.IsInf(full.evidence, -1) && p.cost(f.weights)-full.cost < enough(q.loss/f.dispersion) {
			f.try(ctx, full.mode, p, before)
			break
		}
		for ; damping < 1e4; damping = max(10*damping, 1e-8) {
			if post := f.solve(q, p, damping); !math.IsInf(post.evidence, -1) && f.try(ctx, post.mode, p, before) {
				break
			}
		}
		if damping >= 1e4 {
			break
		}
		if damping /= 1000; damping < 1e-8 {
			damping = 0
		}
	}
	return ctx.Err()
}

// solve is that of the quadratic, with the positive weight held at 0 if it would fall below.
func (f *fit) solve(q scaled, p prior, damping float64) *posterior {
	post := q.solve(p, damping)
	if f.positive > 0 && post.mode[f.positive] < 0 {
		p = slices.Clone(p)
		p[f.positive] = 0
		return q.solve(p, damping)
	}
	return post
}

// try moves to the weights if that lowers the cost. A step that would change D, the speed or the rate many times over is shortened first.
// A law that cannot be run is not an error, only a bad step.
func (f *fit) try(ctx context.Context, weights []float64, p prior, before float64) bool {
	const mostLogChange = 2
	step := floats.SubTo(make([]float64, len(weights)), weights, f.weights)
	probes := f.basis.features(floats.Span(make([]float64, 64), f.basis.Low, f.basis.High))
	change := 2 * floats.Norm(step[speedWeight:lawWeights], math.Inf(1))
	if !f.basis.Linear {
		change = max(change, floats.Norm(probes.TransposeTimes(weightsOf(step, Diffusion)), math.Inf(1)))
	}
	if change > mostLogChange {
		weights = floats.AddScaledTo(step, f.weights, mostLogChange/change, step)
	}
	loss, err := f.loss(ctx, weights)
	if better := err == nil && loss/f.dispersion+p.cost(weights) < before; !better {
		return false
	}
	f.weights = weights
	return true
}

// survey is the quadratic in all the weights that any belief may use.
func (f *fit) survey(ctx context.Context) (*quadratic, error) {
	all := f.belief
	all.fields, all.extra = widest, slices.Repeat([]float64{1}, len(f.extra))
	p := all.prior()
	for field := range all.fields {
		kernel.Fill(weightsOf(p, field)[firstWave:], 1)
	}
	return f.linearise(ctx, f.weights, p.active())
}

func newFit(basis *Basis, workers *team.Team, least float64, extra []float64) fit {
	return fit{
		objective: &objective{basis: basis, workers: workers, spaces: make([]workspace, workers.Size())},
		belief:    belief{fields: supple, extra: extra, units: len(basis.slopes), least: least}, weights: make([]float64, lawWeights+len(extra)), dispersion: 1,
	}
}

// adopt changes the belief, and jumps to the mode that the quadratic foresees, unless that proves far worse than foreseen.
func (f *fit) adopt(ctx context.Context, q scaled, b belief) {
	post := f.solve(q, b.prior(), 0)
	loss, err := f.loss(ctx, post.mode)
	if err == nil && !math.IsInf(post.evidence, -1) && loss < 2*q.loss+100*f.dispersion {
		f.belief, f.weights = b, post.mode
		return
	}
	// The weights are too far from the mode to drop any, so they only get more freedom.
	f.units = len(f.basis.slopes)
	for field, s := range b.fields {
		old := &f.fields[field]
		copy(weightsOf(f.weights, field), f.basis.withoutWaves(weightsOf(f.weights, field)))
		*old = smoothness{powers: old.powers, size: max(old.size, s.size, supple[field].size), decay: min(max(old.decay, s.decay, 0.3), 0.5)}
	}
}

// diffusionOver is the diffusion in the middle of the data.
func (f *fit) diffusionOver(w warp) float64 {
	x := []float64{w.at(0.3), w.at(0.5), w.at(0.7)}
	return floats.Sum(f.basis.fields(f.basis.features(x), f.weights)[Diffusion]) / 3
}
