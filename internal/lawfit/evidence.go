package lawfit

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/driftwell-sci/driftwell/internal/kernel"
)

// A smoothness is the prior of one field.
type smoothness struct {
	powers [powers]float64 // the size of each power's weight
	// The weights of the widest units have this size, and those of each next level decay times less.
	size, decay float64
	// If width is not 0, the waves have the weights instead: of this size around the wave numbered centre, and width to each side.
	centre, width float64
	// rest is the size of further weights on the units, which stand for whatever the other parts cannot show.
	rest float64
}

// A belief is the prior of a law, and of any extra weights.
type belief struct {
	fields [2]smoothness
	active float64 // the size of the weights of the speed and the rate
	extra  []float64
	units  int     // how many are in use
	least  float64 // a unit with a smaller weight changes nothing, and is left out
}

// worth is the evidence by which each power, and last the units or the waves as a whole, must earn its place.
// 3 stands for odds of 20 to 1. A restoring force is so common that it needs less. A high
// power is rare, and one taken up by chance ruins a forecast that leaves the bulk of the data.
var worth = [2][powers + 1]float64{Drift: {1.5, 4.5, 3.5, 9, 7, 3.5}, Diffusion: {3.5, 4.5, powers: 3.5}}

var (
	constants = [2]smoothness{}
	lines     = [2]smoothness{{powers: [powers]float64{100}}, {powers: [powers]float64{3}}}
	// supple is enough to get near any law before the evidence is asked.
	supple = [2]smoothness{{powers: [powers]float64{10, 1, 1}, size: 10, decay: 0.5}, {powers: [powers]float64{0.3}, size: 0.3, decay: 0.2}}
	// widest has every part that a field may have, at its largest. Higher powers in ln D would soon overflow where data is scarce.
	widest = [2]smoothness{{powers: [powers]float64{1, 1, 1, 1, 1}, size: 1e3, decay: 1}, {powers: [powers]float64{1, 1}, size: 10, decay: 1}}
)

func (b belief) prior() prior {
	p := make(prior, lawWeights, lawWeights+len(b.extra))
	for field, s := range b.fields {
		b.fill(weightsOf(p, field), s)
	}
	p[speedWeight], p[rateWeight] = b.active, b.active
	return append(p, b.extra...)
}

// fill writes the prior of one field.
func (b belief) fill(stds []float64, s smoothness) {
	clear(stds)
	for first, std := 0, s.size; first < b.units && std >= b.least && s.width == 0; first, std = 2*first+2, std*s.decay {
		kernel.Fill(stds[first:2*first+2], std)
	}
	for unit := 0; unit < b.units && s.rest > 0; unit++ {
		const decay = 0.6
		stds[unit] = math.Hypot(stds[unit], s.rest*math.Pow(decay, float64(unitLevel(unit))))
	}
	for wave := 0; wave < waves && s.width > 0; wave++ {
		away := (float64(wave+1) - s.centre) / s.width
		if std := s.size * math.Exp(-away*away/2); std >= b.least/10 {
			stds[firstWave+wave] = std
		}
	}
	copy(stds[units:], s.powers[:])
	stds[constant] = 1e3
}

// price is the evidence that a field's parts must bring.
func (s smoothness) price(field int) (sum float64) {
	if s.size > 0 && s.centre > 0 { // it is the best of many periods
		sum = math.Log(waves)
	}
	for part, size := range append(s.powers[:], s.size) {
		if size > 0 {
			sum += worth[field][part]
		}
	}
	return sum
}

// score is the evidence, less the price of the law.
func (q scaled) score(b belief) float64 {
	return q.solve(b.prior(), 0).evidence - b.fields[Drift].price(Drift) - b.fields[Diffusion].price(Diffusion)
}

// choose returns the belief with the best score. The quadratic has all weights free.
// Powers and units can stand in for each other, so the search starts once from each.
func (q scaled) choose(b belief) belief {
	best := q.score(b)
	for _, field := range []int{Diffusion, Drift, Diffusion} {
		for _, from := range []smoothness{{powers: widest[field].powers}, {}} {
			trial := b
			if trial.fields[field] = from; from.powers[0] > 0 {
				trial = q.choosePowers(trial, field)
			}
			trial = q.choosePowers(q.chooseUnits(trial, field), field)
			if trial.fields[field].size > 0 {
				trial = q.chooseUnits(trial, field)
			}
			if score := q.score(trial); score > best {
				best, b = score, trial
			}
		}
	}
	return b
}

// chooseUnits climbs to the best size for each decay, from the best size for the decay before.
func (q scaled) chooseUnits(b belief, field int) belief {
	b.fields[field].size = 0
	shaping := func(index int) bool {
		return index/terms == field && (index%terms < units || index%terms >= firstWave)
	}
	m, p := q.marginal(b.prior(), shaping), make(prior, len(q.weights))
	own := func(s smoothness) float64 {
		b.fill(weightsOf(p, field), s)
		clear(weightsOf(p, field)[units:firstWave])
		return m.solve(p, 0).evidence - s.price(field)
	}
	chosen, best := b, own(b.fields[field])
	score := func(size float64, shape smoothness) float64 {
		if size > widest[field].size {
			return math.Inf(-1)
		}
		shape.powers, shape.size = b.fields[field].powers, size
		b.fields[field] = shape
		s := own(shape)
		if s > best {
			chosen, best = b, s
		}
		return s
	}
	sizes := floats.LogSpan(make([]float64, 8), 1e-4, 1e3)
	scores := make([]float64, len(sizes))
	for k, size := range sizes {
		scores[k] = score(size, smoothness{decay: 0.25})
	}
	var periodic []smoothness
	for centre := 3.0; centre < waves; centre++ {
		periodic = append(periodic, smoothness{centre: centre, width: 1.2}) // fewer waves cannot make every phase
	}
	for _, shapes := range [][]smoothness{
		{{decay: 0.25}, {decay: 0.12}, {decay: 0.05}},
		{{decay: 0.45}, {decay: 0.7}, {decay: 1}},
		{{width: 8}, {width: 11}},
		{{width: 6}, {width: 4.5}, {width: 3.4}, {width: 2.6}, {width: 2}, {width: 1.5}},
		periodic,
	} {
		size := sizes[floats.MaxIdx(scores)]
		for _, shape := range shapes {
			here := score(size, shape)
			for _, factor := range []float64{2, 0.5} {
				for next := score(size*factor, shape); next > here+0.05; next = score(size*factor, shape) {
					size, here = size*factor, next
				}
			}
		}
	}
	return chosen
}

// choosePowers gives each power in turn its best size, which has a closed form (Tipping and Faul, AISTATS 2003).
func (q scaled) choosePowers(b belief, field int) belief {
	for range 2 {
		for power := powers - 1; power >= 0; power-- {
			if widest[field].powers[power] == 0 {
				continue
			}
			const unbounded = 1e3
			size := &b.fields[field].powers[power]
			*size = unbounded
			value, variance := q.estimate(b, field*terms+units+power)
			if signal := value * value / variance; !(signal > 1 && (signal-1-math.Log(signal))/2 > worth[field][power]) {
				*size = 0
			} else {
				*size = math.Sqrt(value*value - variance)
			}
		}
	}
	return b
}

// estimate returns one weight's value and variance under a belief.
func (q scaled) estimate(b belief, index int) (value, variance float64) {
	p, unit := q.solve(b.prior(), 0), make([]float64, len(q.free))
	if math.IsInf(p.evidence, -1) {
		return 0, 1
	}
	place := slices.Index(q.free, index)
	unit[place] = 1
	return p.mode[index], p.times(unit)[place]
}

// doubt returns the belief for error bars, in which each field has the largest rest that the evidence does not speak against.
func (q scaled) doubt(b belief) belief {
	for field := range b.fields {
		if b.fields[field].centre > 0 { // a period that the bulk of the data shows need not hold in its tails
			b.fields[field].width *= 2
		}
		floor, trial := q.solve(b.prior(), 0).evidence-0.5, b
		for size := 1e-5; size < 1e3; size *= math.Sqrt2 {
			if trial.fields[field].rest = size; q.solve(trial.prior(), 0).evidence < floor {
				break
			}
			b = trial
		}
	}
	return b
}
