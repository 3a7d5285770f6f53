package lawfit

import (
	"context"
	"fmt"
	"math"

	"github.com/driftwell-sci/driftwell/internal/team"
	"github.com/driftwell-sci/driftwell/langevin"
)

// Tracks are valid tracks, and how they were observed.
type Tracks struct {
	Data     langevin.Tracks
	Walls    langevin.Walls
	Kind     langevin.ActiveKind
	Exposure float64
	Noise    *float64 // its standard deviation, or nil if that is to be estimated
	Lag      int      // the fewest rows between the two positions of a pair
}

// TrackResult is a law from tracks, and the checks on it.
type TrackResult struct {
	*Estimate
	Walls             langevin.Walls // those given, and any that the data shows
	Interval          float64
	Noise, NoiseError float64
	Lags              []LagCheck
	Residuals         Residuals
	// Cohort is the positions, at several times after that, of the particles that were seen in one narrow range.
	Cohort []langevin.Frame
}

// A trackFit is the search for the law of some tracks.
type trackFit struct {
	fit
	*sample
	camera  camera
	lag     int
	longest int // of the lags in use
}

// The first extra weight is the noise's variance, in units of D times the interval.
const noiseWeight, noisePrior = lawWeights, 100

// cubic, with a smooth diffusion, is the core of the law that a fit to samples starts with: it is cheap and hard to lead astray.
var cubic = [2]smoothness{{powers: [powers]float64{10, 1, 1}}, {powers: [powers]float64{0.3}, size: 0.3, width: 3}}

// Fit maximises the likelihood of pairs of positions. With noise, tracks are not Markovian, and the pairs at
// longer lags are what tells noise from diffusion. Their sum is a composite likelihood, which the dispersion allows for.
func (t Tracks) Fit(ctx context.Context, workers *team.Team, progress func(float64)) (*TrackResult, error) {
	s, err := newSample(t)
	if err != nil {
		return nil, err
	}
	if t.Exposure > 1.001*s.interval {
		return nil, fmt.Errorf("the exposure, %v, is longer than the time between observations, %.6g", t.Exposure, s.interval)
	}
	f, err := t.newFit(s, workers)
	if err != nil {
		return nil, err
	}
	if err := f.approach(ctx); err != nil {
		return nil, err
	}
	progress(0.2)
	leastDispersion := 1.0
	if s.blocks > 30 { // enough to believe one below 1
		leastDispersion = 0.7
	}
	q, err := f.selectLaw(ctx, leastDispersion, f.judgeNoise, func(done float64) { progress(0.2 + 0.5*done) })
	if err != nil {
		return nil, err
	}
	result := &TrackResult{Interval: s.interval, Cohort: s.cohort(), Walls: s.walls}
	// Of what a pixel adds to the noise, half is the rounding's and half the dither's.
	result.Noise = math.Sqrt(max(f.camera.variance(f.weights[noiseWeight:])-s.pixel*s.pixel/12, 0))
	var hidden float64 // the share of the diffusion that may be noise too faint to see
	if t.Noise == nil {
		_, standardError := f.noise(q, f.belief)
		if result.NoiseError = math.Sqrt(result.Noise*result.Noise+f.camera.unit*standardError) - result.Noise; f.weights[noiseWeight] == 0 {
			hidden, f.positive = standardError*f.camera.unit/(f.typicalDiffusion()*s.interval*float64(f.lag)), 0
		}
	}
	if t.Noise == nil && t.Kind != langevin.Passive && s.walls.Has(langevin.Reflecting) && f.weights[noiseWeight] < 0.01 {
		// So little stands in for the lattice's error in the thin layer at a wall, and says nothing of the camera.
		result.Noise, result.NoiseError = 0, result.Noise+result.NoiseError
	}
	if t.Noise == nil && f.positive == 0 && t.Kind == langevin.Passive { // without noise, the first lag alone is the exact likelihood
		if err := f.use(f.noiseRatio()); err != nil {
			return nil, err
		}
		if q, err = f.selectLaw(ctx, leastDispersion, f.judgeNoise, func(float64) {}); err != nil {
			return nil, err
		}
	}
	progress(0.8)
	result.Estimate = f.estimate(q)
	result.widen(0, min(hidden, 0.5)/2)
	return result, f.check(ctx, result)
}

func (t Tracks) newFit(s *sample, workers *team.Team) (*trackFit, error) {
	basis := newBasis(s.warp, s.mean, s.spread, levels-1)
	basis.walls, basis.Diffusion = s.walls, s.stepStd*s.stepStd/(2*s.interval)
	basis.Drift = max(math.Abs(s.stepMean)/s.interval, basis.Diffusion/s.spread)
	f := &trackFit{fit: newFit(basis, workers, 1e-3, []float64{0}), sample: s, lag: t.Lag, camera: camera{exposure: t.Exposure}}
	f.fields, f.weights[constant] = cubic, s.stepMean/s.interval/basis.Drift
	if t.Noise == nil {
		f.camera.unit, f.extra[0], f.positive = basis.Diffusion*s.interval, noisePrior, noiseWeight
	} else if f.camera.known = *t.Noise * *t.Noise; 2*f.camera.known > 1.2*s.stepStd*s.stepStd+basis.Diffusion*t.Exposure {
		return nil, fmt.Errorf("a noise of %v would by itself make the steps longer than they are, %.3g", *t.Noise, s.stepStd)
	}
	if f.camera.known += s.pixel * s.pixel / 6; t.Kind != langevin.Passive {
		f.startActive()
	} else { // a cubic that is forced on a drift with more bends goes wild at the ends, where it is slow to run and to tame
		f.fields[Drift].size, f.fields[Drift].width = 3, 6
	}
	return f, nil
}

// approach fits a first law, and again on longer lags for as long as the noise proves larger than they allowed for,
// or the propulsion other than they did.
func (f *trackFit) approach(ctx context.Context) error {
	for round := 0; ; round++ {
		ratio, decay, layer := f.noiseRatio(), f.activity().Decay(), f.layer()
		if ratio > 100 {
			return fmt.Errorf("the noise, about %.3g, hides the motion: its variance is over 100 times what diffusion adds in a step", math.Sqrt(f.camera.variance(f.weights[noiseWeight:])))
		}
		if err := f.use(ratio); err != nil {
			return err
		}
		if err := f.converge(ctx, 12, near); err != nil {
			return err
		}
		moved := f.kind != langevin.Passive && (round == 0 || max(math.Abs(math.Log(f.activity().Decay()/decay)), math.Abs(math.Log(f.layer()/layer))) > 0.5)
		if f.noiseRatio() <= 0.3+2*ratio && (!moved || round >= 3) {
			return f.straighten(ctx, f.warp)
		}
	}
}

func (f *trackFit) typicalDiffusion() float64 { return f.diffusionOver(f.warp) }

// noiseRatio is the noise's variance over D times the time between the closest pairs.
func (f *trackFit) noiseRatio() float64 {
	dt := f.interval * float64(f.lag)
	return f.camera.variance(f.weights[noiseWeight:]) / ((f.typicalDiffusion() + f.activity().MeanSquare()*dt/2) * dt)
}

// use pairs the rows for a given noise ratio. Each lag counts as one over the square of its steps' variance.
func (f *trackFit) use(ratio float64) error {
	lags := []lag{{f.lag, 1}}
	for multiple := 2; (f.positive > 0 || ratio > 0.1) && multiple <= min(max(4, int(4*ratio)), 128); multiple *= 2 {
		lags = append(lags, lag{f.lag * multiple, math.Pow((1+ratio)/(float64(multiple)+ratio), 2)})
	}
	if f.kind != langevin.Passive {
		lags = f.activeLags(ratio)
		f.longest = lags[len(lags)-1].rows
		f.reserve(f.longest)
	}
	p, err := f.pair(lags)
	if err != nil {
		return err
	}
	if f.experiments = p.experiments(); f.kind != langevin.Passive && !f.walls.Has(langevin.Absorbing) {
		f.experiments = append(f.experiments, f.newBalance())
	}
	return nil
}

func (p *pairing) experiments() (all []experiment) {
	for _, t := range p.transitions {
		all = append(all, t)
	}
	return all
}

func withNoise(b belief, size float64) belief {
	b.extra = append([]float64{size}, b.extra[1:]...)
	return b
}

// noise returns the noise's weight, free to take either sign, and its standard error.
func (f *trackFit) noise(q scaled, b belief) (value, standardError float64) {
	post := q.solve(withNoise(b, noisePrior).prior(), 0)
	if math.IsInf(post.evidence, -1) {
		return 0, noisePrior
	}
	place, unit := sortedBelow(q.free, noiseWeight), make([]float64, len(q.free))
	unit[place] = 1 / float64(noisePrior)
	standardError = post.times(unit)[place]
	pulls, _ := q.scatter(post)
	for _, pull := range pulls {
		standardError = math.Hypot(standardError, pull[place])
	}
	return post.mode[noiseWeight], standardError
}

// judgeNoise keeps the noise only if it stands out from zero, since it costs the diffusion much of its precision.
func (f *trackFit) judgeNoise(q scaled, b belief) belief {
	if f.positive == 0 {
		return b
	}
	was := b.extra[0]
	b = withNoise(b, 0)
	if value, standardError := f.noise(q, b); value > 3*standardError {
		b = withNoise(b, noisePrior)
	}
	if b.extra[0] != was {
		b = q.choose(b)
	}
	return b
}
