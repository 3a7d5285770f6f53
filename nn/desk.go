package nn

import (
	"gonum.org/v1/gonum/floats"
)

// A desk is where one worker passes single samples between a tape and the caller's float64.
type desk struct {
	input            []float64
	streams          []float64 // of output, then of gradient
	output, gradient Jet
	_                [64]byte // keeps workers off each other's cache lines
}

func newDesk(g *graph, derivatives []Derivative) *desk {
	const line = 8
	width := g.output().Width
	size := countStreams(derivatives) * width
	d := &desk{
		input: make([]float64, g.inputs, g.inputs+line), streams: make([]float64, 2*size, 2*size+line),
		output: newJet(derivatives), gradient: newJet(derivatives),
	}
	d.output.point(derivatives, d.streams, width)
	d.gradient.point(derivatives, d.streams[size:], width)
	return d
}

// fewValues is the length below which a loop converts faster than a kernel is called.
const fewValues = 8

// load sets the inputs of one row.
func (t *tape[T]) load(row int, input []float64) {
	for i := range t.nodes {
		if n := &t.nodes[i]; n.isInput() {
			if to, from := t.row(i, t.records[i].out, 0, row), input[n.offset:][:n.Width]; len(to) >= fewValues {
				t.ops.Narrow(to, from)
			} else {
				for k, value := range from {
					to[k] = T(value)
				}
			}
		}
	}
}

// score returns the loss of one row, and seeds the backward pass with weight times its gradient.
func (t *tape[T]) score(d *desk, objective *Objective, row, sample int, weight float64) float64 {
	last := len(t.nodes) - 1
	r, width, stride := &t.records[last], t.nodes[last].Width, t.layers[last].stride
	output, gradient := d.streams[:r.streams*width], d.streams[r.streams*width:]
	for stream := range r.streams {
		if to, from := output[stream*width:][:width], r.out[(stream*t.rows+row)*stride:][:width]; width >= fewValues {
			t.ops.Widen(to, from)
		} else {
			for k, value := range from {
				to[k] = float64(value)
			}
		}
	}
	clear(gradient)
	loss := objective.Loss(d.gradient, d.output, sample)
	for stream := range r.streams {
		if to, from := r.delta[(stream*t.rows+row)*stride:][:width], gradient[stream*width:][:width]; width >= fewValues {
			floats.Scale(weight, from)
			t.ops.Narrow(to, from)
		} else {
			for k, value := range from {
				to[k] = T(weight * value)
			}
		}
	}
	return loss
}
