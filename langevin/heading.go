package langevin

import (
	"fmt"
	"math"
	"math/bits"

	"github.com/driftwell-sci/driftwell/internal/kernel"
)

// MaxTurnsPerStep is the largest product of [Activity.Rate] and [Settings.Dt].
const MaxTurnsPerStep = 100

// headings are the orientations of a block's particles, slot by slot.
type headings struct {
	c      [blockParticles]float32
	tumble [blockParticles]float64 // when the next one comes, in steps
}

func (h *headings) movePair(to, from int) {
	copy(h.c[2*to:2*to+2], h.c[2*from:])
	copy(h.tumble[2*to:2*to+2], h.tumble[2*from:])
}

// wallFields are those at the two mirrored walls, as read at a step.
type wallFields struct {
	step             int
	x, drift, spread [2]float64
}

// A rotation is how a Brownian orientation is advanced. In 2D its angle takes Gaussian steps. In 3D, c obeys
// the same equation with a further drift of -Rate·c; half of that before and after each step gives weak order 2.
type rotation struct {
	// The orientation turns several times in a long step, and once in many short ones, whose turns float32 would lose.
	perStep, every    int
	amplitude, shrink float32
}

func newRotation(a Activity, dt float64) (rotation, error) {
	const longest, shortest = 0.01, 1e-5 // Rate times the time between turns
	turns := a.Rate * dt
	if turns > MaxTurnsPerStep && a.Propels() {
		return rotation{}, fmt.Errorf("the active Rate times the time step is %.3g, over the limit of %d: such a particle only diffuses, with %.6g added to D", turns, MaxTurnsPerStep, a.Diffusion())
	}
	r := rotation{perStep: max(int(math.Ceil(min(turns, MaxTurnsPerStep)/longest)), 1), every: int(min(max(shortest/turns, 1), math.MaxInt32))}
	turns *= float64(r.every) / float64(r.perStep)
	if r.amplitude = float32(math.Sqrt(2 * turns)); a.Kind == Brownian3D {
		r.shrink = float32(math.Expm1(-turns / 2))
	}
	return r, nil
}

// orient gives a block its first orientations.
func (s *stepper) orient(b *block) {
	if b.headings == nil {
		b.headings = new(headings)
	}
	kernel.Fill(b.tumble[b.size:], math.Inf(1))
	for slot := range b.size {
		random := s.keyed(b.first+slot, 0, forOrientation)
		switch u := 2*random.Float64() - 1; s.Active.Kind {
		case RunAndTumble:
			b.c[slot], b.tumble[slot] = float32(math.Copysign(1, u)), random.ExpFloat64()/(s.Active.Rate*s.Dt)
		case Brownian2D:
			b.c[slot] = float32(math.Cos(math.Pi * u))
		case Brownian3D:
			b.c[slot] = float32(u)
		case Passive:
		}
	}
}

// steer takes the orientations through a step, and leaves their means during it in the stepper's push.
func (s *stepper) steer(b *block) {
	c, r := b.c[:len(b.x)], s.rotation
	push := s.push[:len(c)]
	switch {
	case s.Active.Kind == RunAndTumble:
		copy(push, c)
		eachOutside(b.tumble[:len(c)], float64(b.step+1), math.Inf(1), func(slot int) { s.reverse(b, slot) })
	case b.step%r.every != 0:
		copy(push, c)
	default:
		clear(push)
		for range r.perStep {
			kernel.Turn(c, s.draw(b), r.amplitude, r.shrink)
			kernel.For[float32]().AddScaled(push, c, 1/float32(r.perStep))
		}
	}
}

// reverse takes a particle through the tumbles that fall within this step, each at its own time.
func (s *stepper) reverse(b *block, slot int) {
	random, end := s.keyed(b.particle(slot), b.step, forTumble), float64(b.step+1)
	for ; b.tumble[slot] < end; b.tumble[slot] += random.ExpFloat64() / (s.Active.Rate * s.Dt) {
		b.c[slot] = -b.c[slot]
		s.push[slot] += 2 * b.c[slot] * float32(end-b.tumble[slot])
	}
}

// propel adds a step's propulsion to x.
func (s *stepper) propel(x []float64) {
	kernel.EulerPolynomial(x, s.push[:len(x)], s.nothing[:], s.Active.Speed*s.Dt)
}

func eachOutside(values []float64, low, high float64, visit func(i int)) {
	for first := 0; first < len(values); first += 64 {
		for found := kernel.Outside(values[first:min(first+64, len(values))], low, high); found != 0; found &= found - 1 {
			visit(first + bits.TrailingZeros64(found))
		}
	}
}

// rebound mirrors the ends of steps in the reflecting walls. Active particles press on a wall for long, so the
// plain mirror's error, of order v²Δt/D, would show. One that overshoots by o, in a step of mean m and
// standard deviation σ, lands nearer by 2m·o/(1.253σ + 0.66·o). That fits the map which, to first
// order in m, keeps the exact stationary density, and it holds a particle close to the wall even if σ is 0.
func (s *stepper) rebound(b *block) {
	low, high := s.mirrored.Bounds()
	if s.wallFields.step != b.step && (s.wallFields.step < 0 || s.DependsOnTime()) {
		w := &s.wallFields
		w.step, w.x = b.step, [2]float64{low, high}
		if math.IsInf(low, 0) {
			w.x[0] = high
		} else if math.IsInf(high, 0) {
			w.x[1] = low
		}
		s.law.Drift.Eval(w.drift[:], w.x[:], s.time(b.step))
		s.law.Diffusion.Eval(w.spread[:], w.x[:], s.time(b.step))
		for side, d := range w.spread {
			w.spread[side] = 1.253 * math.Sqrt(2*d*s.Dt)
		}
	}
	eachOutside(b.x, low, high, func(slot int) {
		side, outwards := 0, -1.0
		if b.x[slot] > high {
			side, outwards = 1, 1
		}
		wall := s.wallFields.x[side]
		over, mean := outwards*(b.x[slot]-wall), outwards*(s.wallFields.drift[side]+s.Active.Speed*float64(s.push[slot]))*s.Dt
		if share := 2 * mean / (s.wallFields.spread[side] + 0.66*over); share > -0.5 {
			over /= 1 + share
		}
		b.x[slot] = wall - outwards*over
	})
}
