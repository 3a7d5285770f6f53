package transfer

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/driftwell-sci/driftwell/langevin"
)

const (
	// growth is the share by which cells widen, from one to the next, where they matter ever less.
	growth = 0.05
	// endCells is the number at an end of the lattice in which mass may pile up unresolved.
	endCells = 12
)

type interval [2]float64

func (i interval) length() float64            { return i[1] - i[0] }
func (i interval) clamp(u float64) float64    { return min(max(u, i[0]), i[1]) }
func (i interval) distance(u float64) float64 { return math.Abs(u - i.clamp(u)) }

// A terrain says how wide the cells should be at each place. Places are
// offsets from the grid's lower edge, so that a distant origin costs no digits.
type terrain struct {
	Problem
	law                  langevin.Law
	walls, window, known interval
	ends                 [2]langevin.WallKind
	layers               [2]float64 // the thickness of each wall's boundary layer
}

func newTerrain(p Problem) (*terrain, error) {
	left, right := p.System.Walls.Bounds()
	t := &terrain{
		Problem: p, law: p.System.Law(min(p.Grid.Width(), right-left)),
		walls: interval{left - p.Grid.Min, right - p.Grid.Min}, known: interval{p.Low - p.Grid.Min, p.High - p.Grid.Min},
		ends: [2]langevin.WallKind{p.System.Walls.Left.Kind, p.System.Walls.Right.Kind},
	}
	if t.window = (interval{t.walls.clamp(0), t.walls.clamp(p.Grid.Max - p.Grid.Min)}); !(t.window.length() > 0) {
		return nil, fmt.Errorf("the grid of %v lies beyond the walls", p.Grid)
	}
	if err := t.boundDiffusion(); err != nil {
		return nil, err
	}
	for side, wall := range t.walls {
		if t.layers[side] = math.Inf(1); t.ends[side] != langevin.Open {
			v, d, err := t.fields(wall)
			if err != nil {
				return nil, err
			}
			t.layers[side] = min(d[0]/math.Abs(v[0]), t.spread(d[0])/2)
			if a := p.System.Active; a.Propels() { // its cells are divided further
				t.layers[side] = max(d[0]/(math.Abs(v[0])+a.Speed), t.spread(d[0])/2, t.Grid.Width()/2)
			}
		}
	}
	return t, nil
}

// boundDiffusion keeps the diffusion within a factor of its known values, since a continuation of ln D soon overflows.
func (t *terrain) boundDiffusion() error {
	const samples, factor = 256, 1e4
	_, d, err := t.fields(floats.Span(make([]float64, samples), t.walls.clamp(t.known[0]), t.walls.clamp(t.known[1]))...)
	if err != nil {
		return err
	}
	if slices.Min(d) == 0 {
		return errors.New("the diffusion is 0 within the range of the data")
	}
	t.law.Diffusion = bounded{t.law.Diffusion, interval{slices.Min(d) / factor, slices.Max(d) * factor}}
	return nil
}

type bounded struct {
	langevin.Field
	bounds interval
}

func (b bounded) Eval(dst, x []float64, t float64) {
	b.Field.Eval(dst, x, t)
	for i, value := range dst {
		dst[i] = b.bounds.clamp(value)
	}
}

func (t *terrain) fields(offsets ...float64) (drift, diffusion []float64, err error) {
	n := len(offsets)
	memory := make([]float64, 3*n)
	x, drift, diffusion := memory[:n], memory[n:2*n], memory[2*n:]
	for i, u := range offsets {
		x[i] = t.Grid.Min + u
	}
	return drift, diffusion, t.law.Eval(drift, diffusion, x, t.System.Start.T)
}

func (t *terrain) spread(diffusion float64) float64 {
	return math.Sqrt(2 * (diffusion + t.propelled(t.Interval)) * t.Interval)
}

// propelled is about the diffusion that any propulsion amounts to over a time.
func (t *terrain) propelled(time float64) float64 {
	a := t.System.Active
	return min(a.Diffusion(), a.MeanSquare()*time/2)
}

// spacing returns the width of a cell at u, and the fields there.
func (t *terrain) spacing(u float64) (width, drift, diffusion float64, err error) {
	span := min(t.window.length(), t.known.length())
	below, above := t.walls.clamp(u-span/1024), t.walls.clamp(u+span/1024)
	v, d, err := t.fields(u, below, above)
	if err != nil {
		return 0, 0, 0, err
	}
	cell, spread, finest := t.Grid.Width(), t.spread(d[0]), t.window.length()/8192
	var sum float64
	for _, most := range []float64{
		max(min(spread/2, max(cell, spread/4)), min(finest, cell/2)),
		span/64 + growth*t.known.distance(u),
		math.Sqrt(d[0]*(above-below)/math.Abs(v[2]-v[1])) / 3, // a third of the width of a well
		d[0] * (above - below) / math.Abs(d[2]-d[1]) / 8,
		t.layers[0]/3 + (u-t.walls[0])/8,
		t.layers[1]/3 + (t.walls[1]-u)/8,
	} {
		sum += 1 / (most * most)
	}
	// Where the law is only a continuation it may be wild, and a step should not cross too many cells.
	least := min(growth*t.known.distance(u), max(finest/2, math.Abs(v[0])*t.Interval/16, spread/8)) + growth*t.window.distance(u)
	return math.Hypot(1/math.Sqrt(sum), least), v[0], d[0], nil
}

// march lists edges from the middle of the window outwards on one side, and says what the last one does.
// It stops short of the wall where mass can hardly arrive, or hardly return.
func (t *terrain) march(side int) (edges []float64, end langevin.WallKind, err error) {
	const barrier, farthest = 40, 100
	var (
		outwards, middle = float64(2*side - 1), (t.window[0] + t.window[1]) / 2
		u                = middle
		beyond           int     // cells past the window
		climb, lastD     float64 // ∫v/D past the window, and D at its end
	)
	for len(edges) < maxCells/2 {
		width, v, d, err := t.spacing(u)
		if err != nil {
			return nil, end, err
		}
		if t.window.distance(u) == 0 {
			lastD = d
		} else {
			beyond, climb = beyond+1, climb+v*width/(d+t.propelled(1e4*t.Interval))
		}
		u += outwards * width
		if edges = append(edges, u); outwards*(u-t.walls[side]) >= 0 {
			for i, edge := range edges {
				edges[i] = t.walls[side] - (u-edge)*(t.walls[side]-middle)/(u-middle)
			}
			return edges, t.ends[side], nil
		}
		cutOff := math.Abs(climb) > barrier || t.window.distance(u) > farthest*max(t.window.length(), t.spread(lastD))
		if cutOff && beyond > 2*endCells && t.ends[side] != langevin.Periodic {
			return edges, langevin.Open, nil
		}
	}
	return nil, end, fmt.Errorf("%w: resolving its law takes over %d cells", ErrTooLarge, maxCells)
}
