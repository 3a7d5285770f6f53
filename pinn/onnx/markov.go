package onnx

import (
	"context"
	"io"
	"slices"

	"github.com/driftwell-sci/driftwell/internal/onnxgraph"
	"github.com/driftwell-sci/driftwell/internal/transfer"
	"github.com/driftwell-sci/driftwell/nn"
	"github.com/driftwell-sci/driftwell/pinn"
)

// tiny keeps a share of no mass from being 0/0.
const tiny = 1e-300

// WriteMarkov writes a step of [pinn.Markov.Interval] as a graph from "density" [batch, cells] and
// "hidden" [batch, H] to "next" and "next_hidden", all float32. Start with zeros in hidden,
// and feed both outputs back: it holds the mass beyond the grid and the detail within its cells.
// For active particles it also holds the orientations, which start uniform.
//
// It is an error if the graph would be too large, as where the drift carries a density by very many of its widths in one step.
func WriteMarkov(ctx context.Context, w io.Writer, m *pinn.Markov) error {
	low, high := m.Visited()
	return writeStep(ctx, w, transfer.Problem{System: m.System(), Grid: m.Grid(), Interval: m.Interval(), Low: low, High: high})
}

// writeStep's state is what the density implies on the lattice, plus hidden. Masses are in units of
// the grid's cell width, so that those on the grid are the density itself.
func writeStep(ctx context.Context, w io.Writer, problem transfer.Problem) error {
	t, err := transfer.New(ctx, problem)
	if err != nil {
		return err
	}
	g, cells, hidden := onnxgraph.New("markov"), problem.Grid.Cells, len(t.Step.First)
	in, out, step := remap(g, t.In), remap(g, t.Out), multiply(g, t.Step, hidden)
	marginal := func(v onnxgraph.Value) onnxgraph.Value { return v }
	if t.Shares != nil {
		in, step, marginal = orient(g, t, in, step)
	}
	state := step(in(wideInput(g, "density", cells)).Add(wideInput(g, "hidden", hidden)))
	// Where the state dips below zero it shows as empty, which must not add mass to the grid.
	masses := marginal(state)
	next := out(masses.Mul(masses.Sum().AtLeast(0).Div(masses.AtLeast(0).Sum().AtLeast(tiny)))).Cast(onnxgraph.Float32)
	g.Output("next", next, cells)
	// Taken from the rounded density, hidden also keeps what the rounding lost.
	g.Output("next_hidden", state.Sub(in(next.Cast(onnxgraph.Float64))).Cast(onnxgraph.Float32), hidden)
	return g.Write(w)
}

// orient extends the maps on a lattice's cells, and one hop, to the states and the whole step of an active particle.
func orient(g *onnxgraph.Graph, t *transfer.Map, toCells, hop rowMap) (in, step, marginal rowMap) {
	states := len(t.Step.First)
	cells := states / len(t.Shares)
	deal, sum := transfer.Banded{Offsets: []int{0}}, transfer.Banded{First: nn.Range(0, cells), Weights: slices.Repeat([]float64{1}, states)}
	for k, share := range t.Shares {
		deal.First, deal.Weights = append(deal.First, sum.First...), append(deal.Weights, slices.Repeat([]float64{share}, cells)...)
		sum.Offsets = append(sum.Offsets, k*cells)
	}
	toStates := multiply(g, deal, cells)
	in = func(v onnxgraph.Value) onnxgraph.Value { return toStates(toCells(v)) }
	step = func(v onnxgraph.Value) onnxgraph.Value {
		total := v.Times(t.Powers[len(t.Powers)-1])
		for _, weight := range slices.Backward(t.Powers[:len(t.Powers)-1]) { // Horner's rule
			total = hop(total).Add(v.Times(weight))
		}
		return total
	}
	return in, step, multiply(g, sum, states)
}

// A rowMap adds its nodes each time that it is called, but its constants only once.
type rowMap func(onnxgraph.Value) onnxgraph.Value

func multiply(g *onnxgraph.Graph, m transfer.Banded, columns int) rowMap {
	rows := len(m.First)
	indices := g.Ints(m.First, rows, 1).Add(g.List(m.Offsets...)).Mod(g.List(columns))
	weights := g.Floats(onnxgraph.Float64, m.Weights, rows, len(m.Offsets))
	return func(v onnxgraph.Value) onnxgraph.Value { return v.Gather(1, indices).Mul(weights).SumAway(2) }
}

// remap empties the pieces that come out negative, at the cost of the others in their cell.
// No linear rule of high order could keep a jump from ringing, and a smooth density is left as it is.
func remap(g *onnxgraph.Graph, r transfer.Remap) rowMap {
	split, owners := multiply(g, r.Split, len(r.Sources)-1), g.List(r.Owners...)
	toSources, toTargets := sumBetween(g, r.Sources), sumBetween(g, r.Targets)
	return func(v onnxgraph.Value) onnxgraph.Value {
		masses := v.AtLeast(0)
		pieces := split(masses).AtLeast(0)
		shares := masses.Div(toSources(pieces).Max(masses).AtLeast(tiny))
		return toTargets(pieces.Mul(shares.Gather(1, owners)))
	}
}

// sumBetween adds up the columns from each bound up to the next.
func sumBetween(g *onnxgraph.Graph, bounds []int) rowMap {
	indices := g.List(bounds...)
	return func(v onnxgraph.Value) onnxgraph.Value {
		below := v.Columns(0, 1).Times(0).Beside(v).RunningSum().Gather(1, indices)
		return below.Columns(1, len(bounds)).Sub(below.Columns(0, len(bounds)-1))
	}
}
