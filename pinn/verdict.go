package pinn

import (
	"fmt"
	"math"
	"strings"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/driftwell-sci/driftwell/histogram"
)

// A Verdict says whether the data is a one-dimensional diffusion with a fixed law, or the motion of the given kind of active particle.
// An objection is raised only by an effect that is both beyond chance and large enough to matter.
type Verdict struct {
	Markovian  bool
	Objections []string
	active     bool
}

func (e *Estimate) newVerdict(objections []string) Verdict {
	if a := e.Active; a.Propels() && (e.SpeedError > a.Speed/3 || e.RateError > a.Rate/2) {
		objections = append(objections, "the steps show too little persistence, or too little of its decay, to fix a speed and a rate")
	} else if seen := e.age * a.Decay(); seen > 0 && seen < 0.4 {
		objections = append(objections, fmt.Sprintf("the tracks last only %.2g of a persistence time, too little to tell the propulsion from the drift", seen))
	}
	return Verdict{len(objections) == 0, objections, e.Active.Propels()}
}

// String gives the verdict in words.
func (v Verdict) String() string {
	model := "a one-dimensional diffusion"
	if v.active {
		model = "the motion of this kind of active particle"
	}
	if v.Markovian {
		return "The data is consistent with " + model + "."
	}
	return "The data is not " + model + ", so the law and the forecast are only an approximation: " + strings.Join(v.Objections, "; ") + "."
}

// A LagCheck holds the fitted law against the pairs of positions at one lag alone.
type LagCheck struct {
	Lag      int     // in observations
	Interval float64 // the mean time between the two of a pair
	// Drift and Diffusion are the factors on the law's fields that fit these pairs best. For a diffusion both are 1.
	Drift, DriftError         float64
	Diffusion, DiffusionError float64
	// Miss is the Chapman-Kolmogorov check: the L1 distance between the joint density of the pairs
	// and what the law makes of their first positions. SamplingMiss is what chance, and any rounding to pixels, would make it.
	Miss, SamplingMiss float64
	// Observed and Predicted are the densities of the displacement.
	Observed, Predicted histogram.Density
}

// Residuals describes the steps' normal scores: where each falls in the distribution that the
// law predicts for it, as a standard normal number. For a diffusion they are independent.
// For an active particle they are not, and the correlations are left empty.
type Residuals struct {
	Count   int
	Density histogram.Density
	// Persistence is the correlation between the squares of scores a few steps apart. It shows a D that differs
	// between particles or changes in time: one that scatters by a quarter makes it about 0.03.
	Persistence, PersistenceError float64
	Kurtosis                      float64 // 3 for a normal distribution
	// Autocorrelation is that between steps 1, 2, … apart. Noise and blur alone would make it about FromCamera.
	Autocorrelation, AutocorrelationError []float64
	FromCamera                            []float64
	// Baseline is the mean velocity that the law leaves unexplained around each of the Times, as
	// when a stage drifts. BaselineScale is a velocity typical of the law, to judge it by.
	Times, Baseline, BaselineError []float64
	BaselineScale                  float64
}

// sure is the number of standard errors beyond which an effect is not chance.
const sure = 4

func (r Residuals) objections(exposure float64) (objections []string) {
	for k, correlation := range r.Autocorrelation {
		if correlation -= r.FromCamera[k]; math.Abs(correlation) > max(0.06, sure*r.AutocorrelationError[k]) {
			objection := fmt.Sprintf("a step remembers earlier ones (at lag %d, the correlation is %+.2f)", k+1, correlation)
			if k == 0 && correlation > 0 && correlation < 0.27 && exposure == 0 {
				objection += ", as it would if the camera's exposure, which was not given, blurred the motion"
			} else if correlation > 0 {
				objection += ", as it would if the particles were active"
			}
			objections = append(objections, objection)
			break
		}
	}
	if math.Abs(r.Kurtosis-3) > max(0.7, 2*sure*math.Sqrt(24/float64(r.Count))) {
		objections = append(objections, fmt.Sprintf("the steps have the wrong shape (kurtosis %.1f in place of 3), as when particles differ or jump", r.Kurtosis))
	}
	if r.Persistence > max(0.025, sure*r.PersistenceError) {
		objections = append(objections, fmt.Sprintf("long steps follow long ones (correlation %.2f), so the diffusion differs between particles or changes in time", r.Persistence))
	}
	var chiSquare, excess float64
	for k, velocity := range r.Baseline {
		chiSquare += velocity * velocity / (r.BaselineError[k] * r.BaselineError[k])
		excess += (velocity*velocity - r.BaselineError[k]*r.BaselineError[k]) / float64(len(r.Baseline))
	}
	if len(r.Baseline) > 1 && (distuv.ChiSquared{K: float64(len(r.Baseline))}).Survival(chiSquare) < 1e-5 && math.Sqrt(excess) > 0.15*r.BaselineScale {
		objections = append(objections, fmt.Sprintf("the baseline or the law drifts in time (by a velocity of about %.2g)", math.Sqrt(excess)))
	}
	return objections
}

func lagObjections(lags []LagCheck) (objections []string) {
	var moved, missed string
	for _, c := range lags {
		if math.Abs(c.Diffusion-1) > max(0.2, sure*c.DiffusionError) {
			moved = fmt.Sprintf("the diffusion is %.2g times as large at a lag of %d", c.Diffusion, c.Lag)
		}
		if misses(c.Miss, c.SamplingMiss, 0.12) && missed == "" {
			missed = fmt.Sprintf("the law misses the steps at a lag of %d by L1 = %.2g, where sampling alone would give %.2g", c.Lag, c.Miss, c.SamplingMiss)
		}
	}
	for _, objection := range []string{moved, missed} {
		if objection != "" {
			objections = append(objections, objection)
		}
	}
	return objections
}

// misses reports whether a distance is clearly above what sampling gives, and by enough to matter.
func misses(miss, sampling, matters float64) bool {
	return miss > 1.5*sampling && miss*miss-sampling*sampling > matters*matters
}
