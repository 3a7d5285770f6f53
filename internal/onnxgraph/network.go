package onnxgraph

import (
	"math"

	"github.com/driftwell-sci/driftwell/nn"
)

// TypeOf is the type that a network computes in.
func TypeOf(network *nn.Network) Type {
	if network.Precision() == nn.Float64 {
		return Float64
	}
	return Float32
}

// Through returns the network's outputs for the rows of v, in the type of v.
func (v Value) Through(network *nn.Network) Value {
	w := walk{input: v.Cast(TypeOf(network)), inputs: network.Inputs(), parameters: network.Parameters()}
	output, _ := w.add(network.Architecture())
	return output.Cast(v.element)
}

// A walk uses up the inputs and the parameters in the order of [nn.Network.Parameters].
type walk struct {
	input        Value
	inputs, used int
	parameters   []float64
}

func (w *walk) add(a nn.Architecture) (v Value, width int) {
	if v, width = w.input, a.Inputs; width == 0 {
		var encoded []Value
		for _, encoder := range a.Encoders {
			output, more := w.add(encoder)
			encoded, width = append(encoded, output), width+more
		}
		v = encoded[0].Beside(encoded[1:]...)
	} else if width < w.inputs {
		v, w.used = v.Columns(w.used, w.used+width), w.used+width
	}
	for _, layer := range a.Layers {
		weights := v.graph.Floats(v.element, w.take(width*layer.Width), width, layer.Width)
		biases := v.graph.Floats(v.element, w.take(layer.Width), layer.Width)
		v, width = v.apply("Gemm", weights, biases).activate(layer.Activation), layer.Width
	}
	return v, width
}

func (w *walk) take(count int) (taken []float64) {
	taken, w.parameters = w.parameters[:count], w.parameters[count:]
	return taken
}

// activate avoids Erf, Softplus and the fused x·Sigmoid(x) in float64, which ONNX Runtime has only in float32.
func (v Value) activate(activation nn.Activation) Value {
	switch activation {
	case nn.GELU:
		return v.Mul(v.Over(math.Sqrt2).Cast(Float32).apply("Erf").Cast(v.element).Plus(1)).Times(0.5)
	case nn.Tanh:
		return v.apply("Tanh")
	case nn.SiLU:
		return v.Div(v.Times(-1).Exp().Plus(1))
	case nn.Softplus:
		if v.element == Float32 {
			return v.apply("Softplus")
		}
		return v.AtLeast(0).Add(v.Abs().Times(-1).Exp().Plus(1).Log())
	case nn.Softmax:
		return v.Softmax()
	case nn.Linear:
	}
	return v
}
