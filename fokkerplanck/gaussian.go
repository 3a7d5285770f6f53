package fokkerplanck

import (
	"math"

	"github.com/driftwell-sci/driftwell/histogram"
	"github.com/driftwell-sci/driftwell/langevin"
)

// A Gaussian is a normal density at time T. With Std 0 it is a point.
type Gaussian struct {
	T, Mean, Std float64
}

// tailReach is how many standard deviations hold all of a Gaussian but 10⁻¹⁷.
const tailReach = 8.5

// FreeGaussian returns the exact density at time t of a system with constant v
// and D: mean x₀ + v·(t - t₀) and variance σ₀² + 2D·(t - t₀). It returns false if
// the system is not such a one, if t is before its start, or if by then a wall
// has come within 8.5 standard deviations.
func FreeGaussian(system langevin.System, t float64) (Gaussian, bool) {
	law, elapsed, ok := fromGaussian(system, t)
	v, d, constant := constantFields(law)
	if !ok || !constant {
		return Gaussian{}, false
	}
	start := system.Start
	after := func(s float64) Gaussian {
		return Gaussian{T: t, Mean: start.X + v*s, Std: math.Hypot(start.Std, math.Sqrt(2*d*s))}
	}
	// The tail that trails the drift is furthest out when it spreads as fast as the mean moves.
	turn := elapsed
	if v != 0 && d != 0 {
		std := tailReach * d / v
		turn = min(max((std*std-start.Std*start.Std)/(2*d), 0), elapsed)
	}
	low, high := system.Walls.Bounds()
	for _, g := range []Gaussian{after(turn), after(elapsed)} {
		if g.Mean-tailReach*g.Std < low || g.Mean+tailReach*g.Std > high {
			return Gaussian{}, false
		}
	}
	return after(elapsed), true
}

// OrnsteinUhlenbeck is like [FreeGaussian], for a drift a - k·x with k not 0. The mean relaxes
// to a/k as exp(-k·t), and the variance to D/k twice as fast.
func OrnsteinUhlenbeck(system langevin.System, t float64) (Gaussian, bool) {
	law, elapsed, ok := fromGaussian(system, t)
	v := langevin.Coefficients(law.Drift)
	d, constant := langevin.ConstantValue(law.Diffusion)
	if !ok || !constant || len(v) != 2 {
		return Gaussian{}, false
	}
	start, k := system.Start, -v[1]
	g := Gaussian{
		T: t, Mean: start.X - (v[0]-k*start.X)*math.Expm1(-k*elapsed)/k,
		Std: math.Hypot(start.Std*math.Exp(-k*elapsed), math.Sqrt(-d*math.Expm1(-2*k*elapsed)/k)),
	}
	low, high := system.Walls.Bounds()
	reach := tailReach * max(start.Std, g.Std)
	return g, !math.IsInf(reach+math.Abs(g.Mean), 0) && min(start.X, g.Mean)-reach >= low && max(start.X, g.Mean)+reach <= high
}

// fromGaussian returns the law and the time since the start, if the system is valid and passive, and starts from a Gaussian or a point by t.
func fromGaussian(system langevin.System, t float64) (law langevin.Law, elapsed float64, ok bool) {
	elapsed = t - system.Start.T
	if !(elapsed >= 0) || math.IsInf(elapsed, 0) || !system.Start.IsGaussian() || system.Active.Propels() || system.Validate() != nil {
		return law, 0, false
	}
	return system.Law(1), elapsed, true // no length matters to the polynomials that have closed forms
}

func constantFields(law langevin.Law) (v, d float64, ok bool) {
	v, constantDrift := langevin.ConstantValue(law.Drift)
	d, constantDiffusion := langevin.ConstantValue(law.Diffusion)
	return v, d, constantDrift && constantDiffusion
}

// At is the density at x. That of a point is +Inf at the point and 0 elsewhere.
func (g Gaussian) At(x float64) float64 {
	switch {
	case g.Std > 0:
		z := (x - g.Mean) / g.Std
		return math.Exp(-z*z/2) / (g.Std * math.Sqrt2 * math.SqrtPi)
	case x == g.Mean:
		return math.Inf(1)
	}
	return 0
}

// Density returns the exact average over each cell, with full relative accuracy
// in both tails. A point falls in the cell that a histogram would count it in.
func (g Gaussian) Density(grid histogram.Grid) histogram.Density {
	d, width := histogram.NewDensity(grid, g.T), grid.Width()
	if g.Std == 0 {
		if cell, ok := grid.Cell(g.Mean); ok {
			d.Values[cell] = 1 / width
		}
		return d
	}
	tail := func(edge int) (z, beyond float64) {
		z = (grid.Edge(edge) - g.Mean) / g.Std
		return z, math.Erfc(math.Abs(z)/math.Sqrt2) / 2
	}
	lowZ, lowTail := tail(0)
	for i := range d.Values {
		highZ, highTail := tail(i + 1)
		mass := math.Abs(highTail - lowTail)
		if lowZ < 0 && highZ > 0 {
			mass = 1 - lowTail - highTail
		}
		d.Values[i], lowZ, lowTail = mass/width, highZ, highTail
	}
	return d
}
