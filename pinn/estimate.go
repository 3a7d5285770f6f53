package pinn

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/driftwell-sci/driftwell/histogram"
	"github.com/driftwell-sci/driftwell/internal/lawfit"
	"github.com/driftwell-sci/driftwell/langevin"
)

// An Estimate is a law learned from measured positions, with its error bars and the checks on it.
// It is safe for concurrent use.
type Estimate struct {
	Verdict Verdict
	// Noise is the standard deviation of the localisation error. If it was
	// estimated and cannot be told from 0, it is 0, and NoiseError says how large it could be.
	Noise, NoiseError float64
	// Active is the learned propulsion, if a kind was given. The others are the standard errors of its speed and rate.
	Active                langevin.Activity
	SpeedError, RateError float64
	// Lags and Residuals are empty for snapshots.
	Lags      []LagCheck
	Residuals Residuals

	fit      *lawfit.Estimate
	law      lawfit.Law
	walls    langevin.Walls
	interval float64
	cohort   []langevin.Frame
	workers  int
	// Active particles get their orientations by running from origin for at most age.
	origin langevin.Start
	age    float64
}

func newEstimate(fit *lawfit.Estimate, walls langevin.Walls, interval float64, settings FitSettings) (*Estimate, error) {
	law, err := fit.Law()
	e := &Estimate{Active: law.Active, fit: fit, law: law, walls: walls, interval: interval, workers: settings.Workers}
	e.SpeedError, e.RateError = fit.ActivityErrors()
	return e, err
}

// System returns the learned law with its walls, to be read, simulated or solved. Set its Start first.
func (e *Estimate) System() langevin.System { return e.law.System(e.walls) }

// Visited is the range of the data. Beyond it the diffusion stays as it is at the end, and so does the drift unless it is a
// straight line or grows towards the data. No data supports that.
func (e *Estimate) Visited() (low, high float64) { return e.law.Low, e.law.High }

// Interval is the usual time between observations.
func (e *Estimate) Interval() float64 { return e.interval }

// Markov returns the law as a propagator on a grid, to be saved or rolled out.
func (e *Estimate) Markov(grid histogram.Grid) (*Markov, error) {
	return newMarkov(markovHeader{timing: timing{Grid: grid, Interval: e.interval}, Scales: e.law.Scales, Walls: e.walls}, e.law.Network)
}

// A Profile is a law at some positions, each value with its standard error.
type Profile struct {
	X []float64
	// Drift is Itô's, so it includes D′.
	Drift, DriftError         []float64
	Diffusion, DiffusionError []float64
	// Potential is ln D - ∫v/D dx, in units of kT, with its minimum over X at 0. Its error is that of the height above the minimum.
	// Active particles do not settle into its Boltzmann distribution.
	Potential, PotentialError []float64
}

// Profile tabulates the law at the centres of a grid's cells. The errors widen where few particles went, and further beyond
// the data. They include as much as the estimate moves with the lag.
func (e *Estimate) Profile(grid histogram.Grid) (Profile, error) {
	if err := grid.Validate(); err != nil {
		return Profile{}, err
	}
	// The integral is taken on finer cells, of which every few is one of the grid's.
	parts := 1 + 2*(1000/grid.Cells)
	fine := histogram.Grid{Min: grid.Min, Max: grid.Max, Cells: parts * grid.Cells}
	x, v, d := fine.Centres(), make([]float64, fine.Cells), make([]float64, fine.Cells)
	if err := e.System().Law(fine.Width()).Eval(v, d, x, 0); err != nil {
		return Profile{}, err
	}
	pick := func(values []float64) (picked []float64) {
		for i := parts / 2; i < len(values); i += parts {
			picked = append(picked, values[i])
		}
		return picked
	}
	// potential is ln D - ∫force dx, or the change of that.
	potential := func(logD []float64, force func(i int) float64) []float64 {
		values, integral := slices.Clone(logD), 0.0
		for i := 1; i < len(values); i++ {
			integral += (force(i-1) + force(i)) / 2 * fine.Width()
			values[i] -= integral
		}
		return pick(values)
	}
	logD := make([]float64, len(d))
	for i := range d {
		logD[i] = math.Log(d[i])
	}
	zeros := func() []float64 { return make([]float64, grid.Cells) }
	p := Profile{
		X: grid.Centres(), Drift: pick(v), Diffusion: pick(d), Potential: potential(logD, func(i int) float64 { return v[i] / d[i] }),
		DriftError: zeros(), DiffusionError: zeros(), PotentialError: zeros(),
	}
	lowest := floats.MinIdx(p.Potential)
	floats.AddConst(-p.Potential[lowest], p.Potential)

	e.fit.EachError(x, func(ofDrift, ofLogD []float64) {
		ofPotential := potential(ofLogD, func(i int) float64 { return (ofDrift[i] - v[i]*ofLogD[i]) / d[i] })
		for i := range p.X {
			k := parts/2 + i*parts
			p.DriftError[i] = math.Hypot(p.DriftError[i], ofDrift[k])
			p.DiffusionError[i] = math.Hypot(p.DiffusionError[i], d[k]*ofLogD[k])
			p.PotentialError[i] = math.Hypot(p.PotentialError[i], ofPotential[i]-ofPotential[lowest])
		}
	})
	return p, nil
}
