package lawfit

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/driftwell-sci/driftwell/histogram"
	"github.com/driftwell-sci/driftwell/langevin"
)

// Residuals is pinn.Residuals, which documents it.
type Residuals struct {
	Count                                 int
	Density                               histogram.Density
	Persistence, PersistenceError         float64
	Kurtosis                              float64
	Autocorrelation, AutocorrelationError []float64
	FromCamera                            []float64
	Times, Baseline, BaselineError        []float64
	BaselineScale                         float64
}

func (f *trackFit) residuals(p *pairing, expected [][]float64) (r Residuals) {
	edges, total := map[*transition][]float64{}, p.count()
	var speed, squaredDrift, noise, spreading, information float64 // speed is the velocity that a score of 1 stands for
	for k, t := range p.transitions {
		edges[t] = floats.CumSum(make([]float64, len(expected[k])+1), slices.Concat([]float64{0}, expected[k]))
		fields, share := f.basis.fields(f.basis.features([]float64{t.from}), f.weights), t.count/total
		v, d := fields[Drift][0], fields[Diffusion][0]
		net := f.camera.variance(f.weights[noiseWeight:]) - d*t.exposure/3
		noise, spreading, information = noise+share*net, spreading+share*d*t.dt, information+share*t.slope*t.slope
		speed, squaredDrift = speed+share*math.Sqrt(2*d*t.dt+2*net+f.activity().MeanSquare()*t.dt*t.dt)/t.dt, squaredDrift+share*v*v
	}
	r.BaselineScale = max(math.Sqrt(squaredDrift), f.basis.Diffusion/f.spread)
	// Noise, too, acts as a velocity, which changes as the density does.
	r.BaselineScale += math.Abs(noise) * math.Sqrt(information) / (f.interval * float64(f.lag))

	z, random := slices.Repeat([]float64{math.NaN()}, len(p.x)), rand.New(rand.NewPCG(1, 1))
	p.eachPair(f.lag, func(from, to int) {
		if t := p.transitionOf(from, to); edges[t] != nil {
			own := edges[t]
			place, bins := t.place(p.step(t, from, to))+0.5, float64(len(own)-1)
			if t.site.added > 0 {
				place += math.Sqrt(t.addedVariance()) * random.NormFloat64()
			}
			if t.site.ends[0] != langevin.Open {
				place = math.Abs(place)
			}
			if t.site.ends[1] != langevin.Open {
				place = bins - math.Abs(bins-place)
			}
			place = min(max(place, 0), bins)
			i := min(int(place), len(own)-2)
			below := (own[i] + (place-float64(i))*(own[i+1]-own[i])) / own[len(own)-1]
			z[from] = min(max(math.Sqrt2*math.Erfinv(min(2*below-1, 1)), -5), 5)
		}
	})
	counts, _ := histogram.NewCounts(histogram.Grid{Min: -5, Max: 5, Cells: 50}) // the grid is valid
	var second, fourth float64
	for stretch := range slices.Chunk(z, 4096) {
		kept := slices.DeleteFunc(slices.Clone(stretch), math.IsNaN)
		counts.Add(kept)
		for _, score := range kept {
			r.Count, second, fourth = r.Count+1, second+score*score, fourth+score*score*score*score
		}
	}
	variance := second / float64(r.Count)
	r.Density, r.Kurtosis = counts.Density(0), fourth/second/variance
	p.follow(&r, z, f.lag, speed)
	if a := f.activity(); a.Propels() { // its steps do remember each other, so their mean scatters more
		r.BaselineScale = max(r.BaselineScale, math.Sqrt(a.MeanSquare()))
		floats.Scale(math.Sqrt(1+2*a.Diffusion()/(speed*speed*f.interval*float64(f.lag))), r.BaselineError)
		return r
	}
	p.correlate(&r, z, f.lag, variance)
	p.persist(&r, z, f.lag, variance, fourth/float64(r.Count))
	r.FromCamera = noisyTrap(len(r.Autocorrelation), noise, spreading, information)
	return r
}

// correlate finds the autocorrelation between steps that do not overlap.
func (s *sample) correlate(r *Residuals, z []float64, lag int, variance float64) {
	const most = 12
	for k := 1; k <= most; k++ {
		var sum, count float64
		s.eachPair(k*lag, func(from, to int) {
			if product := z[from] * z[to]; !math.IsNaN(product) {
				sum, count = sum+product, count+1
			}
		})
		if count < LeastSteps/2 {
			return
		}
		r.Autocorrelation, r.AutocorrelationError = append(r.Autocorrelation, sum/count/variance), append(r.AutocorrelationError, math.Sqrt(float64(lag)/count))
	}
}

// persist finds the correlation between the squares of scores a few steps apart, where the camera gives them none.
func (s *sample) persist(r *Residuals, z []float64, lag int, second, fourth float64) {
	var sum, count float64
	for _, apart := range []int{2, 3, 5, 8} {
		s.eachPair(apart*lag, func(from, to int) {
			if product := (z[from]*z[from] - second) * (z[to]*z[to] - second); !math.IsNaN(product) {
				sum, count = sum+product, count+1
			}
		})
	}
	count = max(count, 1)
	r.Persistence, r.PersistenceError = sum/count/(fourth-second*second), math.Sqrt(float64(lag)/count)
}

// noisyTrap is the autocorrelation that noise gives the residuals in a harmonic trap
// with the same D·Δt, whose observed positions have the same Fisher information.
func noisyTrap(lags int, noise, spreading, information float64) (correlations []float64) {
	seen := max(min(1/information, 1e6*spreading), 1.25*noise)
	covariance := func(lag int) float64 {
		if lag == 0 {
			return seen
		}
		return (seen - noise) * math.Exp(-spreading*float64(lag)/(seen-noise))
	}
	memory := covariance(1) / seen
	for lag := 1; lag <= lags; lag++ {
		correlations = append(correlations, (covariance(lag)*(1+memory*memory)-memory*(covariance(lag-1)+covariance(lag+1)))/(seen*(1-memory*memory)))
	}
	return correlations
}

// follow finds the velocity that the law leaves unexplained in each stretch of the run.
func (s *sample) follow(r *Residuals, z []float64, lag int, speed float64) {
	const stretches = 20
	first, last := floats.Min(s.t), floats.Max(s.t)
	var sums, counts, times [stretches]float64
	for row, score := range z {
		if !math.IsNaN(score) {
			k := min(int(stretches*(s.t[row]-first)/(last-first)), stretches-1)
			sums[k], counts[k], times[k] = sums[k]+score, counts[k]+1, times[k]+s.t[row]-first
		}
	}
	for k, count := range counts {
		if count >= 10 {
			r.Times, r.Baseline = append(r.Times, first+times[k]/count), append(r.Baseline, speed*sums[k]/count)
			r.BaselineError = append(r.BaselineError, speed*math.Sqrt(float64(lag)/count))
		}
	}
}
