package lawfit

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/driftwell-sci/driftwell/langevin"
)

// activate makes a transition that of an active particle, and returns the range and the spacing of its
// lattice. The spacing is 0 if the steps reach a wall whose layer is too thin to resolve; shorter ones then carry the fit.
func (p *pairing) activate(t *transition, h *heap, node int, std float64) (low, high, spacing float64) {
	const mostPeclet = 0.8
	count := leanings(p.kind)
	first := firstLeaning + node*count
	t.leanings, t.site.ignores = [2]int{first, first + count}, func(extra int) bool { return extra >= firstLeaning && (extra < first || extra >= first+count) }
	// The steps' own trend is mostly that of the orientations, and taking it out would blur them.
	t.trend = math.Expm1(min(p.driftSlope(p.breaks[node/p.pasts], p.breaks[node/p.pasts+1])*t.dt, 0.5))
	// Moving steps to one start would smear the layer at a wall, so long ones, and those near it, get a start that is spread out.
	left, right := p.walls.Bounds()
	variance, walled := max(h.fromSquares/h.count-h.from*h.from/(h.count*h.count), 0), !p.walls.Has(langevin.Periodic)
	mean := h.step / h.count
	if std*std > 12*variance && t.dt > 1.5*p.interval || walled && min(t.from+min(mean, 0)-left, right-t.from-max(mean, 0)) < 3*std+math.Sqrt(3*variance) {
		t.trend, t.scatter = -1, variance
	}
	low, high = max(min(h.shortest-std, mean-3*std), mean-10*std), min(max(h.longest+std, mean+3*std), mean+10*std)
	low, high = t.from+min(low, -std), t.from+max(high, std)

	// A trap makes the steps narrower than their spread suggests, and forgets what happened early in them.
	centre := t.from + mean
	central := -p.driftSlope(centre-std, centre+std)
	stiffness := max(central, -p.driftSlope(centre-1.5*std, centre-std/2), -p.driftSlope(centre+std/2, centre+1.5*std), 0)
	layer := min(p.diffusion/p.speed, math.Sqrt(p.diffusion/stiffness)/5)
	t.relaxation = max(central*t.dt, stiffness*t.dt/2)
	// With less diffusion than this, the few orientations that stand for a Brownian particle's would show as separate peaks.
	var blending float64
	if a := p.activity; a.Kind != langevin.RunAndTumble {
		needed := func(orientations int) float64 {
			return math.Pow(0.55*math.Pi/float64(orientations)*a.Speed, 2)*t.dt/2/(1+4*a.Decay()*t.dt) - p.noise/t.dt
		}
		if blending = needed(fitOrientations); blending > 2*p.diffusion {
			blending, t.site.orientations = needed(2*fitOrientations), 2*fitOrientations
		}
	}
	if walled && (low <= left || high >= right) {
		if spacing = min(std/8, max(0.6*layer, min(std/16, layer), std/40)); spacing > 1.5*layer || blending > 2*p.diffusion {
			spacing = 0
		}
		return low, high, spacing
	}
	// Cells that the propulsion outruns would blur the steps. So the model and the data are both given more diffusion, by a known amount.
	spacing = min(std/6, max(mostPeclet*layer, mostPeclet*blending/p.speed, std*min(math.Sqrt(max(t.dt/p.interval/2, 1))/40, 1/min(12+12*t.relaxation, 24))))
	t.site.added = max(spacing*p.speed/mostPeclet, blending, p.diffusion) - p.diffusion
	margin := max(5*math.Sqrt(2*t.site.added*t.dt)-std, 0)
	if walled { // it must not make the lattice end at a wall
		margin = min(margin, 0.99*(low-left), 0.99*(right-high))
	}
	return low - margin, high + margin, spacing
}

// kept is the share that a trap leaves of a cumulant of the given order, which is added steadily during the step.
func (t *transition) kept(order float64) float64 {
	decay := max(order*t.relaxation, 1e-9)
	return -math.Expm1(-decay) / decay
}

// addedVariance is what the added diffusion does to a step, in cells².
func (t *transition) addedVariance() float64 {
	return 2 * t.site.added * (t.dt - t.exposure/3) * t.kept(2) / (t.site.h * t.site.h)
}

// sharpen takes out the lattice's error, whose false kurtosis would pass for propulsion. In units of
// cells, and for constant fields, that error is -∂³(y·P)/6 - (D·t/4 + σ₀²/6)·∂⁴P, where y is the displacement.
func (t *transition) sharpen(masses, spare []float64, origin, spreading, startVariance float64) {
	floats.ScaleTo(spare, t.kept(3), masses)
	for i := 2; i+1 < len(masses); i++ {
		moment := func(k int) float64 { return (float64(k) - origin) * spare[k] }
		bend := (moment(i-2) - moment(i-1) - moment(i) + moment(i+1)) / 2
		flux := bend/6 + (spreading/4+startVariance/6)*(spare[i+1]-3*spare[i]+3*spare[i-1]-spare[i-2])
		masses[i-1], masses[i] = masses[i-1]+flux, masses[i]-flux
	}
}

// boxed widens centred weights by an even spread of the given variance, in cells².
func boxed(weights []float64, variance float64) []float64 {
	if variance == 0 {
		return weights
	}
	m := math.Floor((math.Sqrt(1+12*variance) - 1) / 2) // whole cells to each side; the next has a part
	part := (2*m + 1) * (variance - m*(m+1)/3) / (2 * ((m+1)*(m+1) - variance))
	wider := make([]float64, len(weights)+2*int(m)+2)
	for k := range 2*int(m) + 3 {
		share := 1.0
		if k == 0 || k == 2*int(m)+2 {
			share = part
		}
		floats.AddScaled(wider[k:k+len(weights)], share/(2*m+1+2*part), weights)
	}
	return wider
}
