package nn

import (
	"gonum.org/v1/gonum/floats"
)

// A desk is where one worker passes single samples between a tape and the caller's float64.
type desk struct {
	inputs, streams         []float64 // of input; of output, then of gradient
	input, output, gradient Jet
	_                       [64]byte // keeps workers off each other's cache lines
}

func newDesk(g *graph, derivatives []Derivative) *desk {
	const line = 8
	width, count := g.output().Width, countStreams(derivatives)
	size := count * width
	d := &desk{
		inputs: make([]float64, count*g.inputs, count*g.inputs+line), streams: make([]float64, 2*size, 2*size+line),
		input: newJet(derivatives), output: newJet(derivatives), gradient: newJet(derivatives),
	}
	d.input.point(derivatives, d.inputs, g.inputs)
	d.output.point(derivatives, d.streams, width)
	d.gradient.point(derivatives, d.streams[size:], width)
	return d
}

// fewValues is the length below which a loop converts faster than a kernel is called.
const fewValues = 8

// load sets the inputs of one row, in as many streams as are given.
func (t *tape[T]) load(row int, streams []float64) {
	for i := range t.nodes {
		n := &t.nodes[i]
		for stream := 0; n.isInput() && stream*t.inputs < len(streams); stream++ {
			if to, from := t.row(i, t.records[i].out, stream, row), streams[stream*t.inputs+n.offset:][:n.Width]; len(to) >= fewValues {
				t.ops.Narrow(to, from)
			} else {
				for k, value := range from {
					to[k] = T(value)
				}
			}
		}
	}
}

// ask loads one row with a sample of the objective.
func (t *tape[T]) ask(d *desk, objective *Objective, row, sample int) {
	if objective.Input(d.input.Value, sample); objective.InputDerivatives == nil {
		t.load(row, d.input.Value)
		return
	}
	clear(d.inputs[t.inputs:])
	for k, derivative := range objective.Derivatives {
		d.input.First[k][derivative.Input] = 1
	}
	objective.InputDerivatives(d.input, sample)
	t.load(row, d.inputs)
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
