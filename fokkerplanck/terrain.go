package fokkerplanck

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"

	"github.com/driftwell-sci/driftwell/langevin"
)

// A terrain is all of the line that matters in the long run, in panels over
// which D and the climb Φ = ∫v/D dx change gently. No panel straddles an edge of the window's cells.
type terrain struct {
	law    langevin.Law
	t      float64
	breaks []float64
	ends   [2]ending
}

// An ending is what becomes of particles at one end of a terrain.
type ending int

const (
	closed    ending = iota // a wall, a hill or a vanishing D turns them back
	absorbing               // at a wall
	escaping                // they drift or diffuse away, or pile up in a point
	joined                  // to the other end
)

const (
	// deepest is the fall in Φ past which a density is below the range of float64.
	deepest      = 700
	mostPanels   = MaxLatticeCells / 2
	mostOutlying = 20_000 // panels outside the window
)

// A raised field is another plus a constant.
type raised struct {
	langevin.Field
	by float64
}

func (r raised) Eval(dst, x []float64, t float64) {
	r.Field.Eval(dst, x, t)
	floats.AddConst(r.by, dst)
}

// newTerrain takes an active particle as it looks from afar: as a passive one with a larger D.
func (s *Solver) newTerrain(ctx context.Context) (*terrain, error) {
	if a := s.system.Active; a.Propels() {
		afar := *s
		afar.law.Diffusion = raised{s.law.Diffusion, min(a.Diffusion(), a.Speed*(s.grid.Max-s.grid.Min))}
		s = &afar
	}
	if s.system.DependsOnTime() {
		return nil, ErrTimeDependent
	}
	first, last := s.system.Start.Range()
	low, high := s.system.Walls.Bounds()
	scout := scout{Solver: s, nearLow: min(first, s.grid.Min), nearHigh: max(last, s.grid.Max), width: min(s.grid.Max-s.grid.Min, high-low)}
	origin := min(max(first/2+last/2, low), high)
	if start := s.system.Start; start.IsGaussian() {
		origin = start.X
	}
	// The start may be on a zero of D.
	candidates := []float64{origin, min(origin+1e-9*scout.width, high), max(origin-1e-9*scout.width, low)}
	valid := slices.IndexFunc(candidates, func(x float64) bool { return scout.probe(x, 0).valid })
	if valid < 0 {
		return nil, errors.Join(s.law.Eval([]float64{0}, []float64{0}, []float64{origin}, s.system.Start.T), fmt.Errorf("the diffusion must be above 0 at the start, x = %v", origin))
	}

	var treks [2]trek
	for side, wall := range []float64{low, high} {
		var err error
		if treks[side], err = scout.march(ctx, candidates[valid], wall); err != nil {
			return nil, err
		}
	}
	slices.Reverse(treks[0].breaks)
	t := &terrain{law: s.law, t: s.system.Start.T, breaks: slices.Concat(treks[0].breaks, candidates[valid:valid+1], treks[1].breaks)}
	if len(t.breaks) < 2 {
		return nil, fmt.Errorf("the diffusion vanishes all around x = %v", origin)
	}
	for side, wall := range []langevin.Wall{s.system.Walls.Left, s.system.Walls.Right} {
		switch trek := treks[side]; {
		case wall.Kind == langevin.Periodic && !trek.atWall:
			return nil, errors.New("between periodic walls, the fields must be finite and the diffusion above 0 all the way round")
		case wall.Kind == langevin.Periodic:
			t.ends[side] = joined
		case wall.Kind == langevin.Absorbing && trek.atWall:
			t.ends[side] = absorbing
		case !trek.walled && trek.lastMass >= max(treks[0].mostMass, treks[1].mostMass)+math.Log(s.tolerance/10):
			t.ends[side] = escaping
		}
	}
	return t, nil
}

// A scout lays out panels.
type scout struct {
	*Solver
	nearLow, nearHigh float64 // around the window and the start
	width             float64
}

// A trek is the panels in one direction.
type trek struct {
	breaks []float64
	// atWall says that it got to the wall but for rounding, and walled that the fields are valid on it too.
	atWall, walled bool
	// These are logarithms of the mass of exp(Φ)/D: in the heaviest panel, and around the end.
	mostMass, lastMass float64
}

// A sounding is what the fields do over one panel.
type sounding struct {
	valid           bool
	climb, logEnd   float64 // the change in Φ, and ln D at the end
	bend, roughness float64 // of Φ; of ln D and of the rule that gives climb
}

func (s scout) probe(from, step float64) (p sounding) {
	var x, v, d [5]float64
	for k := range x {
		x[k] = from + step*float64(k)/4
	}
	if s.law.Eval(v[:], d[:], x[:], s.system.Start.T) != nil || slices.Min(d[:]) == 0 {
		return p
	}
	for k := range v {
		v[k] *= step / d[k]
	}
	first, second := (v[0]+4*v[1]+v[2])/12, (v[2]+4*v[3]+v[4])/12
	p.climb, p.bend, p.logEnd = first+second, math.Abs(first-second), math.Log(d[4])
	p.roughness = math.Log(slices.Max(d[:])/slices.Min(d[:])) + 1e5*math.Abs(p.climb-(v[0]+4*v[2]+v[4])/6)/(1+math.Abs(p.climb))
	p.valid = !math.IsNaN(p.roughness)
	return p
}

func (s scout) march(ctx context.Context, origin, wall float64) (t trek, err error) {
	direction, edges := math.Copysign(1, wall-origin), s.grid.Edges()
	x, step, outlying := origin, s.width/1024, 0
	var climb, highest float64
	t.mostMass, t.lastMass = math.Inf(-1), math.Inf(-1)
	for x != wall {
		near := x >= s.nearLow && x <= s.nearHigh
		if near {
			step = min(step, max(min(s.widest, s.width/64), (s.nearHigh-s.nearLow)/(mostPanels/8))) // a window may be a mere sliver
		}
		end := direction * min(direction*x+step, direction*wall, direction*nextEdge(edges, x, direction))
		length, shortest := math.Abs(end-x), max(0x1p-44*math.Abs(x), 1e-30*s.width)
		p := s.probe(x, end-x)
		// Far below the highest ground so far, or below the top that a steady climb heads for, only the total climb matters.
		depth := highest - max(climb, climb+p.climb)
		if p.climb > 2 {
			depth = max(depth, min(p.climb*p.climb/(8*p.bend), p.climb*(math.Abs(wall-x)/length-1), 1e3*p.climb))
		}
		slack := max(depth-deepest, 0) / 4
		if gentle := p.valid && math.Abs(p.climb) <= 2+slack && p.bend <= 0.2+slack && p.roughness <= 0.5; !gentle && length > shortest {
			step = length / 2
			continue
		}
		if !p.valid {
			t.atWall = math.Abs(wall-x) <= 4*shortest
			return t, nil
		}
		x, climb, step = end, climb+p.climb, max(step, 2*length)
		highest, t.breaks = max(highest, climb), append(t.breaks, x)
		t.lastMass = climb - p.logEnd + math.Log(length)
		t.mostMass = max(t.mostMass, t.lastMass)

		if len(t.breaks) > mostPanels {
			return t, fmt.Errorf("resolving the fields from x = %.4g to %.4g takes over %d cells: the drift is too strong for the diffusion", origin, x, 2*mostPanels)
		}
		if len(t.breaks)%1024 == 0 && ctx.Err() != nil {
			return t, ctx.Err()
		}
		if !near && !s.system.Walls.Has(langevin.Periodic) {
			outlying++
			step = min(step, math.Abs(x-origin)/4)
			if climb < highest-deepest || math.IsInf(wall, 0) && (outlying > mostOutlying || math.Abs(x-origin) > 1e12*s.width) {
				t.lastMass += math.Log(math.Abs(x-origin) / length)
				return t, nil
			}
		}
	}
	t.atWall, t.walled = true, true
	return t, nil
}

// nextEdge is the first of the edges that lies ahead of x, or else infinity.
func nextEdge(edges []float64, x, direction float64) float64 {
	i := sort.SearchFloat64s(edges, x) - 1
	if direction > 0 {
		i = sort.SearchFloat64s(edges, math.Nextafter(x, math.Inf(1)))
	}
	if i < 0 || i >= len(edges) {
		return math.Inf(int(direction))
	}
	return edges[i]
}
