package onnx

import (
	"io"
	"math"

	"github.com/driftwell-sci/driftwell/internal/meshfree"
	"github.com/driftwell-sci/driftwell/internal/onnxgraph"
	"github.com/driftwell-sci/driftwell/internal/pinnfile"
	"github.com/driftwell-sci/driftwell/langevin"
	"github.com/driftwell-sci/driftwell/nn"
	"github.com/driftwell-sci/driftwell/pinn"
)

// WriteSolution writes [pinn.Solution.At] as a graph from "points" [batch, 2], as (x, t), to "density"
// [batch, 1], both float64. A time outside the solution's range counts as the nearest within it.
func WriteSolution(w io.Writer, s *pinn.Solution) error {
	h, networks, err := open[pinnfile.Solution](s.Save, pinnfile.SolutionKind)
	if err != nil {
		return err
	}
	g := solutionGraph{onnxgraph.New("solution"), h}
	points := g.Input("points", onnxgraph.Float64, 2)
	x, elapsed := points.Columns(0, 1), points.Columns(1, 2).AtLeast(h.First).AtMost(h.Last).Plus(-h.First)

	// Each piece sees only its own points. Those after the last piece, when all has been absorbed, stay at zero.
	density, after := elapsed.Times(0), -1.0
	for k, piece := range h.Pieces {
		if piece.Network, err = nn.Load(io.LimitReader(networks, int64(h.Bytes[k]))); err != nil {
			return err
		}
		rows := elapsed.Within(x.Scalar(math.Nextafter(after, math.Inf(1))), x.Scalar(piece.To)).Rows()
		density, after = density.SetRows(rows, g.piece(piece, x.Gather(0, rows), elapsed.Gather(0, rows))), piece.To
	}
	left, right := h.Walls.Bounds()
	between := x.Within(x.Scalar(max(left, -math.MaxFloat64)), x.Scalar(min(right, math.MaxFloat64)))
	g.Output("density", between.Choose(density, x.Scalar(0)), 1)
	return g.Write(w)
}

type solutionGraph struct {
	*onnxgraph.Graph
	header pinnfile.Solution
}

// piece is the density that [meshfree.Piece] describes.
func (g solutionGraph) piece(p *meshfree.Piece, x, elapsed onnxgraph.Value) onnxgraph.Value {
	rho := elapsed.Plus(-p.From).Plus(p.Age).Sqrt()
	line := func(l meshfree.Line) onnxgraph.Value { return rho.Times(l.Slope).Plus(l.Intercept) }
	low, high := g.extent(p, rho)
	position, width := g.image(x, low, high), line(p.Width)
	z := position.Sub(line(p.Centre)).Div(width)
	outputs := z.Beside(line(p.S)).Through(p.Network)
	exponent := outputs.Columns(2, 3).Mul(z).Add(outputs.Columns(1, 2)).Mul(z).Add(outputs.Columns(0, 1))
	density := exponent.Exp().Times(p.Mass).Div(width)
	for _, wall := range p.Absorbing {
		density = density.Mul(position.Plus(-wall).Abs().Over(p.Unit))
	}
	return position.Within(low, high).Choose(density, x.Scalar(0))
}

func (g solutionGraph) extent(p *meshfree.Piece, rho onnxgraph.Value) (low, high onnxgraph.Value) {
	last := len(p.Knots) - 1
	table := func(values []float64) onnxgraph.Value { return g.Floats(onnxgraph.Float64, values, len(values)) }
	passed := rho.Above(table(p.Knots[1:])).Cast(onnxgraph.Float64).Sum().AtMost(float64(last - 1)).Cast(onnxgraph.Int64)
	segment := func(values []float64) (start, rise onnxgraph.Value) {
		start = table(values[:last]).Gather(0, passed)
		return start, table(values[1:]).Gather(0, passed).Sub(start)
	}
	knot, gap := segment(p.Knots)
	share := rho.Sub(knot).Div(gap)
	interpolate := func(values []float64) onnxgraph.Value {
		start, rise := segment(values)
		return start.Add(share.Mul(rise))
	}
	return interpolate(p.Low), interpolate(p.High)
}

// image counts x from the origin. On a ring it takes the last copy that the extent holds, if there is one.
func (g solutionGraph) image(x, low, high onnxgraph.Value) onnxgraph.Value {
	origin, position := g.header.Origin, x.Plus(-g.header.Origin)
	if !g.header.Walls.Has(langevin.Periodic) {
		return position
	}
	left, right := g.header.Walls.Bounds()
	// Truncation and rounding can leave this guess off, so the turns around it are tried too.
	guess := high.Sub(position).Over(right - left).Cast(onnxgraph.Int64).Cast(onnxgraph.Float64)
	for _, more := range []float64{-2, -1, 0, 1} {
		unrolled := guess.Plus(more).Times(right - left)
		candidate := x.Sub(x.Scalar(origin).Sub(unrolled))
		position = candidate.Within(low, high).And(high.Above(unrolled.Plus(left-origin))).Choose(candidate, position)
	}
	return position
}
