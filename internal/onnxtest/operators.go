package onnxtest

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/driftwell-sci/driftwell/internal/onnxgraph"
	"github.com/driftwell-sci/driftwell/internal/onnxread"
	"github.com/driftwell-sci/driftwell/nn"
)

var moreElementwise = map[string]func(x []float64) float64{
	"Identity": func(x []float64) float64 { return x[0] },
	"Min":      slices.Min[[]float64],
	"And":      slices.Min[[]float64],
	"Mod":      func(x []float64) float64 { return x[0] - x[1]*math.Floor(x[0]/x[1]) },
	"LessOrEqual": func(x []float64) float64 {
		if x[0] <= x[1] {
			return 1
		}
		return 0
	},
}

// apply knows each operator only with the axes that onnxgraph uses.
func apply(node onnxread.Node, in []tensor) tensor {
	if operator, ok := onnxread.ElementwiseOperator(node.Operator); ok {
		return broadcast(in, operator.Apply)
	}
	if f, ok := moreElementwise[node.Operator]; ok {
		return broadcast(in, f)
	}
	switch node.Operator {
	case "Cast":
		return cast(in[0], onnxgraph.Type(node.Number("to", 0)))
	case "Gemm":
		return byRow(in[0], len(in[2].Values), func(dst, row []float64) {
			copy(dst, in[2].Values)
			for i, x := range row {
				floats.AddScaled(dst, x, in[1].Values[i*len(dst):][:len(dst)])
			}
		})
	case "Softmax":
		return byRow(in[0], in[0].Shape[1], func(dst, row []float64) { nn.Probabilities(dst, row) })
	case "CumSum":
		return byRow(in[0], in[0].Shape[1], func(dst, row []float64) { floats.CumSum(dst, row) })
	case "ReduceSum":
		sums := byRow(in[0], 1, func(dst, row []float64) { dst[0] = floats.Sum(row) })
		sums.Shape = sums.Shape[:len(sums.Shape)-1+int(node.Number("keepdims", 1))]
		return sums
	case "Slice":
		first, end := int(in[1].Values[0]), int(in[2].Values[0])
		return byRow(in[0], end-first, func(dst, row []float64) { copy(dst, row[first:end]) })
	case "Concat":
		return concat(in)
	case "Gather":
		return gather(in[0], in[1], int(node.Number("axis", 0)))
	case "NonZero":
		return nonZero(in[0])
	case "Unsqueeze":
		return matrix(in[0].Values, 1)
	case "ScatterND":
		column := matrix(slices.Clone(in[0].Values), 1)
		for k, row := range in[1].Values {
			column.Values[int(row)] = in[2].Values[k]
		}
		return column
	}
	panic("onnxtest: unknown operator " + node.Operator)
}

// byRow replaces the last axis with one of the given width.
func byRow(x tensor, width int, f func(dst, row []float64)) tensor {
	last := len(x.Shape) - 1
	shape := slices.Concat(x.Shape[:last], []int{width})
	result := tensor{Shape: shape, Values: make([]float64, onnxread.Size(shape))}
	for row := range len(result.Values) / width {
		f(result.Values[row*width:][:width], x.Values[row*x.Shape[last]:][:x.Shape[last]])
	}
	return result
}

func concat(parts []tensor) tensor {
	result := tensor{Shape: []int{parts[0].Shape[0], 0}}
	for _, part := range parts {
		result.Shape[1] += part.Shape[1]
	}
	for row := range result.Shape[0] {
		for _, part := range parts {
			result.Values = append(result.Values, part.Values[row*part.Shape[1]:][:part.Shape[1]]...)
		}
	}
	return result
}

func gather(x, indices tensor, axis int) tensor {
	shape, inner := slices.Concat(x.Shape[:axis], indices.Shape, x.Shape[axis+1:]), onnxread.Size(x.Shape[axis+1:])
	result := tensor{Shape: shape, Values: make([]float64, 0, onnxread.Size(shape))}
	for outer := range onnxread.Size(x.Shape[:axis]) {
		for _, index := range indices.Values {
			result.Values = append(result.Values, x.Values[(outer*x.Shape[axis]+int(index))*inner:][:inner]...)
		}
	}
	return result
}

func nonZero(column tensor) tensor {
	var rows []float64
	for row, value := range column.Values {
		if value != 0 {
			rows = append(rows, float64(row))
		}
	}
	return tensor{Shape: []int{2, len(rows)}, Values: append(rows, make([]float64, len(rows))...)}
}
