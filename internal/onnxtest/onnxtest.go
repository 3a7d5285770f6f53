// Package onnxtest runs the graphs that package onnxgraph writes, so that tests need no runtime.
// It computes in float64, and rounds only where a graph casts.
package onnxtest

import (
	"bytes"
	"io"
	"maps"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/driftwell-sci/driftwell/internal/onnxgraph"
	"github.com/driftwell-sci/driftwell/internal/onnxread"
)

type tensor = onnxread.Tensor

// A Graph is a model that is ready to run.
type Graph struct{ *onnxread.Model }

// Load reads the graph that write writes.
func Load(t *testing.T, write func(io.Writer) error) Graph {
	t.Helper()
	var file bytes.Buffer
	require.NoError(t, write(&file))
	model, err := onnxread.Read(file.Bytes(), nil, func(string) bool { return true })
	require.NoError(t, err)
	return Graph{model}
}

// Port describes an input or an output with a dynamic batch.
func Port(name string, element onnxgraph.Type, width int) onnxread.Port {
	return onnxread.Port{Name: name, Type: element, Shape: []int{0, width}}
}

// Run takes the inputs and returns the outputs, each row after row.
func (g Graph) Run(inputs ...[]float64) (outputs [][]float64) {
	values := maps.Clone(g.Constants)
	for i, port := range g.Inputs {
		values[port.Name] = cast(matrix(inputs[i], port.Shape[1]), port.Type)
	}
	for _, node := range g.Nodes {
		var arguments []tensor
		for _, name := range node.Inputs {
			arguments = append(arguments, values[name])
		}
		values[node.Output] = apply(node, arguments)
	}
	for _, port := range g.Outputs {
		outputs = append(outputs, values[port.Name].Values)
	}
	return outputs
}

func matrix(values []float64, width int) tensor {
	return tensor{Shape: []int{len(values) / width, width}, Values: values}
}

func cast(x tensor, to onnxgraph.Type) tensor {
	return broadcast([]tensor{x}, func(x []float64) float64 {
		switch to {
		case onnxgraph.Float32:
			return float64(float32(x[0]))
		case onnxgraph.Int64:
			return math.Trunc(x[0])
		case onnxgraph.Bool, onnxgraph.Float64:
		}
		return x[0]
	})
}

// broadcast takes shapes that, but for leading and trailing axes of 1, are a stretch of the result's.
func broadcast(inputs []tensor, f func([]float64) float64) tensor {
	var shape []int
	for _, input := range inputs {
		shape = append(slices.Repeat([]int{1}, max(len(input.Shape)-len(shape), 0)), shape...)
		for i, size := range input.Shape {
			if size != 1 {
				shape[len(shape)-len(input.Shape)+i] = size
			}
		}
	}
	repeats := slices.Repeat([]int{1}, len(inputs))
	for k, input := range inputs {
		for back := 1; back <= len(input.Shape) && input.Shape[len(input.Shape)-back] == 1; back++ {
			repeats[k] *= shape[len(shape)-back]
		}
	}
	result, arguments := tensor{Shape: shape, Values: make([]float64, onnxread.Size(shape))}, make([]float64, len(inputs))
	for i := range result.Values {
		for k, input := range inputs {
			arguments[k] = input.Values[i/repeats[k]%len(input.Values)]
		}
		result.Values[i] = f(arguments)
	}
	return result
}
