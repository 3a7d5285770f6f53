package langevin

import (
	"math"
	"math/bits"
	"math/rand/v2"

	"github.com/driftwell-sci/driftwell/internal/kernel"
)

// Within a step, a path is a Brownian bridge. If its ends are a and b from a
// wall, it touches the wall with the chance exp(-a·b/DΔt) (Gobet, Stoch. Proc.
// Appl. 87, 167, 2000). Beyond this exponent, the chance is not worth a draw.
const bridgeReach = 20

// meetWalls applies the bridged walls to the step that b has just taken.
func (s *stepper) meetWalls(b *block) {
	low, high := s.bridged.Bounds()
	s.readWalls(b)
	for first := 0; first < len(b.x); first += 64 {
		end := min(first+64, len(b.x))
		near := kernel.Near(s.before[first:end], b.x[first:end], s.diffusion[first:end], low, high, bridgeReach*s.Dt)
		if b.roster != nil {
			near &^= b.gone[first/64]
		}
		for ; near != 0; near &= near - 1 {
			s.meetNearWalls(b, first+bits.TrailingZeros64(near))
		}
		if b.roster != nil {
			for gone := b.gone[first/64]; gone != 0; gone &= gone - 1 {
				slot := first + bits.TrailingZeros64(gone)
				b.x[slot] = s.before[slot]
			}
		}
	}
}

// readWalls finds D at each bridged wall, or NaN if a step is to be read with the D of its start, as Euler's scheme takes it.
func (s *stepper) readWalls(b *block) {
	s.atWalls = [2]float64{math.NaN(), math.NaN()}
	if _, constant := s.law.Diffusion.(Constant); constant || s.Scheme == Euler {
		return
	}
	for side, wall := range [2]Wall{s.bridged.Left, s.bridged.Right} {
		if x := s.spare[0][:1]; wall.Kind != Open {
			x[0] = wall.At
			s.law.Diffusion.Eval(s.atWalls[side:side+1], x, s.time(b.step))
		}
	}
}

// A bridge is one step, as distances from one wall towards the inside.
type bridge struct{ from, to, spread float64 } // spread is D·Δt

func (s *stepper) meetNearWalls(b *block, slot int) {
	if math.IsInf(b.x[slot], 0) {
		return // it has blown up, which is an error and not an exit
	}
	earliest, exit := math.Inf(1), None
	for side := Left; side <= Right; side++ {
		wall, inwards, why := s.bridged.Left, 1.0, forLeftWall
		if side == Right {
			wall, inwards, why = s.bridged.Right, -1, forRightWall
		}
		path := bridge{inwards * (s.before[slot] - wall.At), inwards * (b.x[slot] - wall.At), s.diffusion[slot] * s.Dt}
		if wall.Kind == Open || !(path.from*path.to <= bridgeReach*path.spread) {
			continue
		}
		// What counts is D between the path and the wall. To first order that is D at half the path's mean distance.
		if atWall := s.atWalls[side-Left] * s.Dt; atWall > 0 && path.from > 0 {
			path.spread = max(atWall+(path.spread-atWall)*(path.from+max(path.to, 0))/(4*path.from), 0)
		}
		random := s.keyed(b.particle(slot), b.step, why)
		depth, touched := path.deepest(s.source.Uint64())
		switch {
		case !touched:
		case wall.Kind == Reflecting:
			// The wall pushes by as much as the path would have passed it (Lépingle, Math. Comput. Simul. 38, 119, 1995).
			b.x[slot] += inwards * depth
		default:
			if fraction := path.firstTouch(random); fraction < earliest {
				earliest, exit = fraction, side
			}
		}
	}
	if exit != None {
		b.absorb(slot, min(s.time(b.step)+earliest*s.Dt, s.time(b.step+1)), exit)
	}
}

// deepest draws how far beyond the wall the path goes, from a random word.
func (p bridge) deepest(word uint64) (depth float64, touched bool) {
	// The word's leading zeros bound the exponential number, which spares most paths a logarithm.
	if p.from*p.to > float64(bits.LeadingZeros64(word)+1)*math.Ln2*p.spread {
		return 0, false
	}
	exponential := -math.Log((float64(word>>11) + 0.5) * 0x1p-53)
	depth = (math.Sqrt((p.from-p.to)*(p.from-p.to)+4*p.spread*exponential) - p.from - p.to) / 2
	return depth, depth >= 0 || p.to <= 0
}

// firstTouch draws the fraction f of the step at which a path that touches the wall first does.
// f/(1 - f) is inverse Gaussian, and is drawn as by Michael, Schucany and Haas (Am. Stat. 30, 88, 1976).
func (p bridge) firstTouch(random *rand.Rand) float64 {
	if p.from <= 0 {
		return 0
	}
	z := random.NormFloat64() / p.from
	ratio, q := math.Abs(p.to)/p.from, z*z*p.spread
	inverse := ratio + q + math.Sqrt(q*(q+2*ratio))
	if random.Float64()*(inverse+ratio) > inverse {
		inverse = ratio * ratio / inverse
	}
	return 1 / (1 + inverse)
}
