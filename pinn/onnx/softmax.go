package onnx

import (
	"io"

	"github.com/driftwell-sci/driftwell/histogram"
	"github.com/driftwell-sci/driftwell/internal/onnxgraph"
	"github.com/driftwell-sci/driftwell/internal/pinnfile"
	"github.com/driftwell-sci/driftwell/pinn"
)

// WritePredictor writes [pinn.Predictor.Predict] as a graph from "histogram" [batch, cells] and
// "t" [batch, 1] to "density", all float32. A time outside the predictor's range counts as the nearest within it.
func WritePredictor(w io.Writer, p *pinn.Predictor) error {
	h, network, err := openSingle[pinnfile.Predictor](p.Save, pinnfile.PredictorKind)
	if err != nil {
		return err
	}
	g := onnxgraph.New("predictor")
	observed := classes(wideInput(g, "histogram", h.Grid.Cells), h.Grid)
	t := wideInput(g, "t", 1).AtLeast(h.First).AtMost(h.Last).Plus(-h.Origin).Over(h.Last - h.Origin)
	masses := observed.Sqrt().Times(pinnfile.HistogramStrength).
		Beside(t.Times(4).Plus(-2), t.Sqrt().Times(4).Plus(-2), t.Log().Times(-4).Over(h.LogSpan()).Plus(2)).
		Through(network).Softmax()

	threshold := shortOfOne(observed.Mul(observed)).AtLeast(h.Noise).Times(pinnfile.NoiseMargin * h.Noise)
	difference := masses.Sub(observed)
	miss := difference.Mul(difference).Sum()
	shrunk := miss.Above(threshold).Choose(observed.Add(difference.Mul(threshold.Div(miss))), masses)
	g.Output("density", fromClasses(shrunk, h.Grid), h.Grid.Cells)
	return g.Write(w)
}

type denseHeader struct {
	Grid histogram.Grid `json:"grid"`
	pinnfile.DenseScales
}

// WriteDense writes [pinn.Dense.Step] as a graph from "density" [batch, cells] and "dt" [batch, 1] to "next", all float32.
func WriteDense(w io.Writer, p *pinn.Dense) error {
	h, network, err := openSingle[denseHeader](p.Save, pinnfile.DenseKind)
	if err != nil {
		return err
	}
	g := onnxgraph.New("dense")
	masses := classes(wideInput(g, "density", h.Grid.Cells), h.Grid)
	step := wideInput(g, "dt", 1).Over(h.Longest)
	change := masses.Sqrt().Beside(step).Through(network).Mul(step.Times(h.Gain))
	g.Output("next", fromClasses(masses.AtLeast(pinnfile.LeastMass).Log().Add(change).Softmax(), h.Grid), h.Grid.Cells)
	return g.Write(w)
}

// wideInput declares a float32 input and widens it, since sums and scalings are float64, as in the models.
func wideInput(g *onnxgraph.Graph, name string, width int) onnxgraph.Value {
	return g.Input(name, onnxgraph.Float32, width).Cast(onnxgraph.Float64)
}

// classes has the mass in each cell, and then the mass that is not on the grid.
func classes(density onnxgraph.Value, grid histogram.Grid) onnxgraph.Value {
	masses := density.AtLeast(0).Times(grid.Width())
	return masses.Beside(shortOfOne(masses).AtLeast(0))
}

func fromClasses(masses onnxgraph.Value, grid histogram.Grid) onnxgraph.Value {
	return masses.Columns(0, grid.Cells).Over(grid.Width()).Cast(onnxgraph.Float32)
}

func shortOfOne(terms onnxgraph.Value) onnxgraph.Value { return terms.Scalar(1).Sub(terms.Sum()) }
