package fokkerplanck

import (
	"math"
	"slices"

	"github.com/driftwell-sci/driftwell/internal/chain"
	"github.com/driftwell-sci/driftwell/internal/kernel"
	"github.com/driftwell-sci/driftwell/langevin"
)

// A lattice is a span with the system's chain on it. It is a [chain.Generator].
type lattice struct {
	span
	law      langevin.Law
	x, gaps  []float64
	operator *chain.Operator // nil if the fields depend on time

	// The rest holds at time t.
	t                float64
	drift, diffusion []float64
	rates            chain.Chain
	// undefined lists the cells where a field has no valid value. The lattice reaches beyond
	// the density, as past the zero of a diffusion, so that is an error only if mass gets there.
	undefined []int
	// For the estimate of the error, or nil until it asks: each state's Péclet number, and how much that changes across it.
	peclet, roughness []float64
}

func (d *domain) newLattice(law langevin.Law, compass chain.Compass, s span, t float64) (*lattice, error) {
	n, h := s.Cells, s.Width()
	l := &lattice{span: s, law: law, t: math.NaN(), x: make([]float64, n), gaps: make([]float64, n+1), drift: make([]float64, n), diffusion: make([]float64, n)}
	l.rates.Compass = compass
	for i := range l.gaps {
		u := s.Centre(i)
		if l.gaps[i] = h; u-h < d.coreLow || u > d.coreHigh {
			l.gaps[i] = d.offset(u) - d.offset(u-h)
		}
		if i < n {
			l.x[i] = d.position(u)
		}
	}
	c, err := l.At(t)
	if err == nil && !law.Drift.DependsOnTime() && !law.Diffusion.DependsOnTime() {
		l.operator = new(chain.Operator)
		l.operator.Set(*c)
	}
	return l, err
}

func (l *lattice) Fixed() *chain.Operator { return l.operator }

func (l *lattice) At(t float64) (*chain.Chain, error) {
	if l.operator != nil || t == l.t {
		return &l.rates, nil
	}
	l.t, l.undefined, l.peclet = t, l.undefined[:0], l.peclet[:0]
	if l.law.Eval(l.drift, l.diffusion, l.x, t) != nil {
		l.law.Drift.Eval(l.drift, l.x, t)
		for i, d := range l.diffusion {
			if !(d >= 0 && d+math.Abs(l.drift[i]) <= math.MaxFloat64) {
				l.undefined, l.drift[i], l.diffusion[i] = append(l.undefined, i), 0, 0
			}
		}
	}
	if l.rates.SetRates(l.drift, l.diffusion, l.gaps, l.ends); l.rates.Count() == 1 {
		l.closeUnreachable()
	}
	return &l.rates, l.rates.CheckFinite(l.Width())
}

// closeUnreachable stops hops across a zero of D that no particle crosses, since the drift there points
// away from it by at least D′ (Feller's condition). What a change of lattice has spilt over it flows back.
func (l *lattice) closeUnreachable() {
	const spill = 16 // cells
	hops, drained := [3][]float64{l.rates.Left, nil, l.rates.Right}, map[int]bool{}
	for _, i := range l.undefined {
		for _, inwards := range [2]int{-1, 1} {
			near, far := i+inwards, i+2*inwards
			if far < 0 || far >= len(l.x) || l.diffusion[near] == 0 {
				continue
			}
			rise := l.diffusion[far] - l.diffusion[near]
			if l.diffusion[near] < 1.5*rise && float64(inwards)*l.drift[near]*l.gaps[max(near, far)] > 0.99*rise {
				hops[1-inwards][near] = 0
				for k := i; k >= max(i-spill, 0) && k < min(i+spill, len(l.x)) && l.diffusion[k] == 0; k -= inwards {
					hops[1+inwards][k], drained[k] = hops[1+inwards][near], true
				}
			}
		}
	}
	l.undefined = slices.DeleteFunc(l.undefined, func(i int) bool { return drained[i] })
}

// measure fills in the Péclet numbers, of the drift that is left once D′ is taken out.
func (l *lattice) measure() {
	const most = 1e6 // stands for the infinity of a vanishing D
	n, h, states := len(l.x), l.Width(), len(l.rates.Left)
	l.peclet, l.roughness = slices.Grow(l.peclet, states)[:states], slices.Grow(l.roughness[:0], states)[:states]
	for k := range l.rates.Count() {
		var previous float64
		peclet, roughness, propulsion := l.peclet[k*n:], l.roughness[k*n:], l.rates.Velocity(k)
		for i := 1; i < n; i++ {
			var signed float64
			if push := ((l.drift[i-1]+l.drift[i])/2+propulsion)*l.gaps[i] - (l.diffusion[i] - l.diffusion[i-1]); push != 0 {
				signed = min(max(2*push/(l.diffusion[i-1]+l.diffusion[i]), -most), most)
			}
			if i == 1 {
				previous = signed
			}
			// What happens far outside the window hardly shows in it.
			weight := h / l.gaps[i] * h / l.gaps[i]
			peclet[i], roughness[i], previous = weight*weight*math.Abs(signed), weight*weight*math.Abs(signed-previous), signed
		}
	}
}

// estimate returns the L1 error that the lattice will cause as these masses
// evolve, in two parts that both fall as h².
//
// For a Gaussian of width σ in constant fields, the chain's wrong third and
// fourth cumulants cost at most 0.048·|v|h²/Dσ and 0.029·h²/σ², whatever the
// time. The sums below equal those, and extend them to any shape: the first
// through ∫|P′|, and the second, the sharpness, through the Fisher information.
//
// It also returns the share of the mass in states whose Péclet number is above the given one.
func (l *lattice) estimate(states []float64, mostPeclet float64) (fields, sharpness, swept float64) {
	if len(l.peclet) == 0 {
		l.measure()
	}
	var total float64
	for k := range l.rates.Count() {
		masses, peclet, roughness := l.rates.Facing(k, states), l.rates.Facing(k, l.peclet), l.rates.Facing(k, l.roughness)
		root := math.Sqrt(masses[0])
		total += masses[0]
		for i := 1; i < len(masses); i++ {
			next := math.Sqrt(masses[i])
			fields += 0.06*peclet[i]*math.Abs(masses[i]-masses[i-1]) + 0.1*roughness[i]*masses[i]
			sharpness += 0.12 * (next - root) * (next - root)
			root, total = next, total+masses[i]
			if peclet[i] > mostPeclet {
				swept += masses[i]
			}
		}
	}
	return fields / total, sharpness / total, swept / total
}

// survey returns the widest spacing at which no bump in the fields between low and
// high can hide between two cells. It sees those down to a sixteenth of cell.
func survey(law langevin.Law, low, high, cell, t float64) float64 {
	if langevin.Coefficients(law.Drift) != nil && langevin.Coefficients(law.Diffusion) != nil || !(low < high) {
		return math.Inf(1)
	}
	n := 1 << int(min(max(math.Ceil(math.Log2(16*(high-low)/cell)), 14), 21))
	h := (high - low) / float64(n)
	x, drift, diffusion := make([]float64, n), make([]float64, n), make([]float64, n)
	for i := range x {
		x[i] = low + (float64(i)+0.5)*h
	}
	law.Drift.Eval(drift, x, t)
	law.Diffusion.Eval(diffusion, x, t)
	// bump is how far a field strays beyond its values at the two ends of a stretch.
	bump := func(values []float64) float64 {
		first, last := values[0], values[len(values)-1]
		if kernel.Within(values, min(first, last), max(first, last)) {
			return 0
		}
		return max(slices.Max(values)-max(first, last), min(first, last)-slices.Min(values))
	}
	for stride := 4; stride < n; stride *= 2 {
		for i := 0; i+stride < n; i += stride {
			if d := max(diffusion[i], diffusion[i+stride]); d > 0 && bump(drift[i:i+stride+1])*float64(stride)*h+bump(diffusion[i:i+stride+1]) > 0.01*d {
				return float64(stride/2) * h
			}
		}
	}
	return high - low
}
