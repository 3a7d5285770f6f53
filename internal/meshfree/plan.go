package meshfree

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/driftwell-sci/driftwell/langevin"
)

const knots = 9

// outline returns a piece with its times and extents, and whether it goes round a ring.
func (p *physics) outline(start *profile, from, to, age float64) (piece *Piece, ring bool, err error) {
	piece = &Piece{From: from, To: to, Age: age, Mass: start.Mass()}
	piece.Knots = floats.Span(make([]float64, knots), piece.rho(from), piece.rho(to))
	var ends [2][]float64
	for side := range ends {
		edge, wall := start.quantile(side, math.Exp(-unlikely-1)), p.bounds()[side]
		if math.Abs(edge-wall) < (start.Grid.Max-start.Grid.Min)/64 {
			edge = wall
		}
		ends[side] = []float64{edge}
		for _, rho := range piece.Knots[1:] {
			if edge != wall {
				reached, err := p.reach(start, side, from, piece.time(rho))
				if err != nil {
					return nil, false, err
				}
				edge = []float64{min(edge, reached), max(edge, reached)}[side]
			}
			ends[side] = append(ends[side], edge)
		}
	}
	piece.Low, piece.High = ends[0], ends[1]
	if period, last := p.period(), knots-1; period > 0 && piece.High[last]-piece.Low[last] > 0.98*period {
		ring = true
		low := (piece.Low[0] + piece.High[0] - period) / 2
		piece.Low, piece.High = slices.Repeat([]float64{low}, knots), slices.Repeat([]float64{low + period}, knots)
	}
	return piece, ring, nil
}

func (p *Piece) length(knot int) float64 { return p.High[knot] - p.Low[knot] }

// isGentle reports whether a piece is short enough that the fields have not reshaped the density much,
// and that it meets no wall which it did not touch at its start.
func (p *physics) isGentle(piece *Piece, ring bool) (bool, error) {
	last := knots - 1
	low, high := piece.Low[last], piece.High[last]
	if bounds := p.bounds(); low == bounds[0] && piece.Low[0] != low || high == bounds[1] && piece.High[0] != high || ring && piece.Age < piece.To-piece.From {
		return false, nil
	}
	x := floats.Span(make([]float64, 33), (3*low+high)/4, (low+3*high)/4)
	for _, t := range []float64{piece.From, (piece.From + piece.To) / 2, piece.To} {
		v, d, err := p.fields(x, t)
		if err != nil {
			return false, err
		}
		strain := floats.Distance(v[1:], v[:len(v)-1], 1) / (x[len(x)-1] - x[0]) * (piece.To - piece.From)
		if strain > 0.5 || slices.Max(d) > 4*slices.Min(d) && piece.length(last) > 2*piece.length(0) {
			return false, nil
		}
	}
	return true, nil
}

// outruns reports whether the drift carries the density by so many of its widths that its end no longer overlaps its start.
func (m *march) outruns(piece *Piece) bool {
	v, d, err := m.fields([]float64{m.start.quantile(0, 0.5)}, piece.From)
	if err != nil {
		return false
	}
	span, last := piece.To-piece.From, knots-1
	moved := min(math.Abs(v[0])*span, math.Abs(piece.High[last]-piece.High[0]+piece.Low[last]-piece.Low[0]))
	return moved > 4*math.Sqrt(m.start.Variance()+2*d[0]*span)
}

// fitFrame makes z run from about -1 to 1 over the extent, and s from -1 to 1 over the time.
// If the density has spread from a point, z is its similarity variable.
func (p *Piece) fitFrame(source *float64) {
	last := knots - 1
	first, end := p.Knots[0], p.Knots[last]
	centre, width := (p.Low[last]+p.High[last])/2, p.length(last)/2
	p.S, p.Unit = through(first, -1, end, 1), width
	p.Centre, p.Width = through(first, (p.Low[0]+p.High[0])/2, end, centre), through(first, p.length(0)/2, end, width)
	if source != nil {
		p.Centre, p.Width = through(0, *source, end, centre), through(0, 0, end, width)
	}
}

// plan returns an untrained piece of at most about the given span, and points the loss at it.
func (m *march) plan(from, span, until float64) (*Piece, error) {
	first := len(m.result.Pieces) == 0
	to := until
	if parts := math.Ceil((until-from)/span - 0.3); parts > 1 {
		to = from + (until-from)/parts
	}
	for ; to > from; to = from + (to-from)/1.5 {
		age := min(m.age, 4*(to-from))
		if first && m.source == nil {
			age = (to - from) / 400
		}
		piece, ring, err := m.outline(m.start, from, to, age)
		fits := err == nil && piece.length(knots-1) <= 3*piece.length(0)
		if err == nil && first {
			fits, err = m.isGentle(piece, ring)
		}
		if err != nil && to-from < 1e-6*until {
			return nil, err
		}
		if !fits || m.outruns(piece) {
			continue
		}
		source := m.source
		if !first || piece.Knots[0] > 0.3*piece.Knots[knots-1] {
			source = nil
		}
		piece.fitFrame(source)
		piece.Absorbing = m.absorbingWalls(piece)
		m.loss.piece, m.loss.start, m.loss.ring = piece, m.start, ring
		return piece, nil
	}
	return nil, fmt.Errorf("at t = %.6g the density changes too fast to be followed", m.epoch+from)
}

// absorbingWalls lists those that the piece's extent touches.
func (p *physics) absorbingWalls(piece *Piece) (walls []float64) {
	for side, wall := range []langevin.Wall{p.walls.Left, p.walls.Right} {
		if wall.Kind == langevin.Absorbing && slices.Contains([][]float64{piece.Low, piece.High}[side], wall.At) {
			walls = append(walls, wall.At)
		}
	}
	return walls
}
