package onnx

import (
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/driftwell-sci/driftwell/internal/onnxgraph"
	"github.com/driftwell-sci/driftwell/internal/onnxread"
	"github.com/driftwell-sci/driftwell/nn"
)

type operator struct {
	least, most int // inputs
	apply       func(node onnxread.Node, inputs []value) (value, error)
}

// operatorNamed returns the zero operator for one that is not supported.
func operatorNamed(name string) operator {
	if e, ok := onnxread.ElementwiseOperator(name); ok {
		return operator{e.Inputs, e.Inputs, elementwise}
	}
	return map[string]operator{
		"Constant": {0, 0, constant}, "Identity": {1, 1, identity}, "Cast": {1, 1, cast}, "Transpose": {1, 1, transpose},
		"Gemm": {2, 3, dense}, "MatMul": {2, 2, dense}, "Softmax": {1, 1, softmax}, "Slice": {4, 5, slice}, "Concat": {1, nn.MaxLayers, concat},
	}[name]
}

var errAxis = errors.New("it must act along the last axis")

func constant(node onnxread.Node, _ []value) (value, error) {
	for _, tensor := range node.Numbers { // under whichever name its type has
		if len(node.Numbers) == 1 {
			return value{constant: tensor}, nil
		}
	}
	return value{}, errors.New("it must hold one tensor of numbers")
}

func identity(_ onnxread.Node, inputs []value) (value, error) { return inputs[0], nil }

func cast(node onnxread.Node, inputs []value) (value, error) {
	if to := onnxgraph.Type(node.Number("to", 0)); to != onnxgraph.Float32 && to != onnxgraph.Float64 {
		return value{}, errors.New("it must convert to float32 or float64")
	}
	return inputs[0], nil
}

func transpose(node onnxread.Node, inputs []value) (value, error) {
	if order := node.Numbers["perm"].Values; len(inputs[0].constant.Shape) != 2 || order != nil && !slices.Equal(order, []float64{1, 0}) {
		return value{}, errors.New("it must swap the axes of a matrix of weights")
	}
	return value{constant: transposed(inputs[0].constant)}, nil
}

func transposed(matrix onnxread.Tensor) onnxread.Tensor {
	rows, columns, values := matrix.Shape[0], matrix.Shape[1], make([]float64, len(matrix.Values))
	for i, entry := range matrix.Values {
		values[i%columns*rows+i/columns] = entry
	}
	return onnxread.Tensor{Shape: []int{columns, rows}, Values: values}
}

func dense(node onnxread.Node, inputs []value) (value, error) {
	source, err := inputs[0].settle()
	if err != nil {
		return value{}, err
	}
	weights := inputs[1].constant
	if len(weights.Shape) != 2 || node.Number("transA", 0) != 0 {
		return value{}, errors.New("it must multiply rows of samples by a constant matrix")
	}
	if node.Number("transB", 0) != 0 {
		weights = transposed(weights)
	}
	if weights.Shape[0] != source.width {
		return value{}, fmt.Errorf("it has weights for %d inputs, but gets %d", weights.Shape[0], source.width)
	}
	if len(source.parameters) >= 2*nn.MaxLayers {
		return value{}, fmt.Errorf("a network has at most %d layers", nn.MaxLayers)
	}
	b := *source
	b.width = weights.Shape[1]
	b.architecture = b.architecture.Then(nn.Layer{Width: b.width})
	scaled := floats.ScaleTo(make([]float64, len(weights.Values)), node.Number("alpha", 1), weights.Values)
	b.parameters = append(slices.Clip(b.parameters), scaled, make([]float64, b.width))
	if len(inputs) == 2 {
		return value{branch: &b}, nil
	}
	return b.biased(inputs[2].constant, node.Number("beta", 1))
}

func (b branch) biased(bias onnxread.Tensor, scale float64) (value, error) {
	if size := len(bias.Values); size != 1 && (size != b.width || bias.Shape[len(bias.Shape)-1] != size) {
		return value{}, fmt.Errorf("its bias must be a constant row of %d", b.width)
	}
	last := len(b.parameters) - 1
	sums := slices.Clone(b.parameters[last])
	for i := range sums {
		sums[i] += scale * bias.Values[i%len(bias.Values)]
	}
	b.parameters, b.rank = append(b.parameters[:last:last], sums), max(b.rank, len(bias.Shape))
	return value{branch: &b}, nil
}

func softmax(node onnxread.Node, inputs []value) (value, error) {
	b, err := inputs[0].settle()
	if err != nil {
		return value{}, err
	}
	if !b.isLastAxis(node.Number("axis", -1)) {
		return value{}, errAxis
	}
	b, err = b.activated(nn.Softmax)
	return value{branch: b}, err
}

func slice(_ onnxread.Node, inputs []value) (value, error) {
	source := inputs[0].branch
	if source == nil || inputs[0].curve != nil || len(source.parameters) > 0 {
		return value{}, errors.New("only the network's input can be sliced")
	}
	arguments := [4]float64{3: 1} // the start, the end, the axis and the step
	for i, input := range inputs[1:] {
		if len(input.constant.Values) != 1 {
			return value{}, errAxis
		}
		arguments[i] = input.constant.Values[0]
	}
	column := func(index float64) int {
		if index < 0 {
			index += float64(source.width)
		}
		return source.first + int(min(max(index, 0), float64(source.width)))
	}
	first, end := column(arguments[0]), column(arguments[1])
	if !source.isLastAxis(arguments[2]) || arguments[3] != 1 || first >= end {
		return value{}, errors.New("it must take neighbouring columns of the last axis")
	}
	return value{branch: &branch{architecture: nn.Dense(end - first), first: first, end: end, width: end - first, rank: source.rank}}, nil
}

func concat(node onnxread.Node, inputs []value) (value, error) {
	var joined branch
	for i, input := range inputs {
		b, err := input.settle()
		switch {
		case err != nil:
			return value{}, err
		case !b.isLastAxis(node.Number("axis", 1)):
			return value{}, errAxis
		case i == 0:
			joined.first, joined.rank = b.first, b.rank
		case b.first != joined.end:
			return value{}, errors.New("its encoders must read successive stretches of the input")
		}
		joined.architecture.Encoders, joined.parameters = append(joined.architecture.Encoders, b.architecture), append(joined.parameters, b.parameters...)
		joined.end, joined.width = b.end, joined.width+b.width
	}
	return value{branch: &joined}, nil
}
