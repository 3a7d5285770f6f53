package lawfit

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/driftwell-sci/driftwell/internal/kernel"
)

// An Estimate is a law that was fitted to noisy data, with its uncertainty.
type Estimate struct {
	basis   *Basis
	weights []float64
	// errors are independent changes of the weights, each of one standard deviation.
	errors [][]float64
}

// settled is when a step promises less than a tenth of a standard error, squared.
func settled(float64) float64 { return 0.05 }

// near is when it promises less than a few.
func near(float64) float64 { return 5 }

// straighten changes from fitting ln D to fitting D itself, unless that varies tenfold over the bulk of the data.
// A diffusion is more often simple than its logarithm is, and a simple one takes fewer weights.
func (f *fit) straighten(ctx context.Context, w warp) error {
	x := make([]float64, 64)
	for i := range x {
		x[i] = w.at(0.1 + 0.8*float64(i)/63)
	}
	features := f.basis.features(x)
	d := f.basis.fields(features, f.weights)[Diffusion]
	if f.basis.Linear || floats.Max(d) > 10*floats.Min(d) {
		return nil
	}
	// To first order, D is its mean times 1 + ln(D/mean).
	mean, weights := math.Exp(floats.Sum(features.TransposeTimes(weightsOf(f.weights, Diffusion)))/64), weightsOf(f.weights, Diffusion)
	f.basis.Linear, f.basis.Diffusion = true, f.basis.Diffusion*mean
	weights[constant] += 1 - math.Log(mean)
	floats.Scale(0.8, weights) // a little flatter, so that it starts positive
	weights[constant] += 0.2
	err := f.converge(ctx, 8, near)
	return err
}

// selectLaw lets the evidence choose the prior, and refits, until the law stays put.
// amend may change the chosen belief. It returns the last quadratic in all the weights.
func (f *fit) selectLaw(ctx context.Context, leastDispersion float64, amend func(scaled, belief) belief, progress func(float64)) (q scaled, err error) {
	const rounds = 6
	f.units = min(f.units, 2<<(levels-2)-2) // the finest level doubles the cost, so it waits until the others prove rough
	for round := range rounds {
		all, err := f.survey(ctx)
		if err != nil {
			return q, err
		}
		q = all.scale(f.dispersion)
		if post := q.solve(f.prior(), 0); !math.IsInf(post.evidence, -1) {
			f.dispersion = max(q.measureDispersion(post), leastDispersion)
		}
		q = all.scale(f.dispersion)
		f.adopt(ctx, q, amend(q, q.choose(f.belief)))
		// Near its own weights the quadratic is all but exact, and the jump has landed on the mode.
		step := make([]float64, len(q.free))
		for k, index := range q.free {
			step[k] = f.weights[index] - q.weights[index]
		}
		moved := floats.Dot(q.full.TransposeTimes(step), step)
		rough := slices.ContainsFunc(f.fields[:], func(s smoothness) bool { return s.size > 0 && s.decay > 0.4 })
		if rough && f.units < len(f.basis.slopes) && round < rounds-1 {
			f.units = len(f.basis.slopes)
		} else if moved > 0 && moved < 30 && round > 0 {
			break
		}
		if err := f.converge(ctx, 8, settled); err != nil {
			return q, err
		}
		progress(1 - math.Pow(0.5, float64(round+1)))
	}
	return q, ctx.Err()
}

// estimate takes the covariance as the mean of two: the posterior's, which is steady, and the
// sandwich, which holds even where the likelihood does not. The prior allows for what the evidence left out.
func (f *fit) estimate(q scaled) *Estimate {
	e := &Estimate{basis: f.basis, weights: f.weights}
	post := q.solve(q.doubt(f.belief).prior(), 0)
	if math.IsInf(post.evidence, -1) {
		post = q.solve(f.prior(), 0)
	}
	changes, _ := q.scatter(post)
	for i, k := range post.active {
		ofPrior, ofFactor := make([]float64, len(q.free)), make([]float64, len(q.free))
		ofPrior[k] = 1 / post.stds[i]
		for j := i; j < len(post.active); j++ {
			ofFactor[post.active[j]] = post.factor.Row(i)[j] / post.stds[j]
		}
		changes = append(changes, post.times(ofPrior), post.times(ofFactor))
	}
	for _, change := range changes {
		all := make([]float64, len(f.weights))
		for k, index := range q.free {
			all[index] = change[k] / math.Sqrt2
		}
		e.errors = append(e.errors, all)
	}
	return e
}

// widen adds errors of the given shares of the whole drift and of the whole diffusion.
func (e *Estimate) widen(drift, diffusion float64) {
	ofDrift, ofDiffusion := make([]float64, len(e.weights)), make([]float64, len(e.weights))
	floats.ScaleTo(weightsOf(ofDrift, Drift), drift, weightsOf(e.weights, Drift))
	if weightsOf(ofDiffusion, Diffusion)[constant] = diffusion; e.basis.Linear {
		floats.ScaleTo(weightsOf(ofDiffusion, Diffusion), diffusion, weightsOf(e.weights, Diffusion))
	}
	e.errors = append(e.errors, ofDrift, ofDiffusion)
}

// Law is the best law.
func (e *Estimate) Law() (Law, error) { return e.basis.Law(e.weights) }

// outwardGrowth is how fast an error grows beyond the data, in units of itself for each standard deviation of the positions.
const outwardGrowth = 2

// EachError shows how each independent error changes v and ln D at the positions.
func (e *Estimate) EachError(x []float64, visit func(drift, logDiffusion []float64)) {
	features, growth := e.basis.features(x), make([]float64, len(x))
	for i := range x {
		growth[i] = 1 + outwardGrowth*math.Abs(x[i]-e.basis.held(x[i]))/e.basis.Spread
	}
	fields, gains := e.basis.fieldsAndGains(features, e.weights)
	floats.Div(gains[Diffusion], fields[Diffusion])
	for _, weights := range e.errors {
		change := [2][]float64{features.TransposeTimes(weightsOf(weights, Drift)), features.TransposeTimes(weightsOf(weights, Diffusion))}
		for field := range change {
			floats.Mul(change[field], gains[field])
			floats.Mul(change[field], growth)
		}
		visit(change[Drift], change[Diffusion])
	}
}

// Draw returns a law that is off by a random error.
func (e *Estimate) Draw(random *rand.Rand) (Law, error) {
	change := make([]float64, len(e.weights))
	for _, weights := range e.errors {
		kernel.Float64.AddScaled(change, weights, random.NormFloat64())
	}
	best, err := e.Law()
	if err != nil {
		return best, err
	}
	law, err := e.basis.Law(floats.AddTo(slices.Clone(change), change, e.weights))
	if err != nil {
		return law, err
	}
	// Beyond the data only the drift is off, since a slope in ln D would soon overflow. Particles that the
	// best law turns back are still turned back: that they have never escaped is known better than the drift out there.
	ends := e.basis.features([]float64{e.basis.Low, e.basis.High})
	drifts := ends.TransposeTimes(weightsOf(e.weights, Drift))
	for end, miss := range ends.TransposeTimes(weightsOf(change, Drift)) {
		outwards, slope := float64(2*end-1), best.Beyond[Drift][end]
		law.Beyond[Drift][end] = min(slope+outwards*outwardGrowth*miss, max(slope, 0))
		if outwards*drifts[end] < 0 && slope < 0 {
			law.Beyond[Drift][end] = min(law.Beyond[Drift][end], slope/2, -2*outwardGrowth*outwards*(drifts[end]+miss))
		}
	}
	return law, nil
}
