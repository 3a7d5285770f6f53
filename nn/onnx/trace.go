package onnx

import (
	"errors"
	"fmt"
	"slices"

	"github.com/driftwell-sci/driftwell/internal/kernel"
	"github.com/driftwell-sci/driftwell/internal/onnxgraph"
	"github.com/driftwell-sci/driftwell/internal/onnxread"
	"github.com/driftwell-sci/driftwell/nn"
)

// A value is what is known of a tensor: it is a constant, or a function of each output of a branch.
type value struct {
	constant onnxread.Tensor
	branch   *branch
	curve    *curve // nil for the branch's outputs themselves
}

// A branch is the part of a network that reads the inputs from first up to end. It never changes.
type branch struct {
	architecture nn.Architecture
	parameters   [][]float64 // the weights and the biases of each layer in turn
	first, end   int
	width        int
	rank         int // of the tensor, whose last axis has the width
}

// trace follows the nodes from the input, and builds the network that reaches the output.
func trace(model *onnxread.Model) (*nn.Network, error) {
	if len(model.Inputs) != 1 || len(model.Outputs) != 1 {
		return nil, fmt.Errorf("a network has one input and one output, not %d and %d", len(model.Inputs), len(model.Outputs))
	}
	input := model.Inputs[0]
	precision, known := map[onnxgraph.Type]nn.Precision{onnxgraph.Float32: nn.Float32, onnxgraph.Float64: nn.Float64}[input.Type]
	rank := len(input.Shape)
	if !known || rank == 0 || input.Shape[rank-1] < 1 {
		return nil, errors.New("the input must be float32 or float64, with a last axis of a fixed size")
	}
	inputs := input.Shape[rank-1]
	values := map[string]value{input.Name: {branch: &branch{architecture: nn.Dense(inputs), end: inputs, width: inputs, rank: rank}}}
	for name, tensor := range model.Constants {
		values[name] = value{constant: tensor}
	}
	for _, node := range model.Nodes {
		output, err := evaluate(node, values)
		if err != nil {
			return nil, fmt.Errorf("the %s that gives %q: %w", node.Operator, node.Output, err)
		}
		values[node.Output] = output
	}
	whole, err := values[model.Outputs[0].Name].settle()
	if err != nil {
		return nil, fmt.Errorf("the output: %w", err)
	}
	if whole.first != 0 || whole.end != inputs {
		return nil, errors.New("the network does not read all of its input")
	}
	return whole.network(precision)
}

func evaluate(node onnxread.Node, values map[string]value) (value, error) {
	o := operatorNamed(node.Operator)
	var inputs []value
	for i, name := range node.Inputs {
		if o.most == 0 || name == "" && i == len(node.Inputs)-1 { // onnx-go invents an input where there is none
			break
		}
		input, ok := values[name]
		if !ok {
			return value{}, fmt.Errorf("nothing before it gives its input %q", name)
		}
		inputs = append(inputs, input)
	}
	if len(inputs) < o.least || len(inputs) > o.most {
		return value{}, fmt.Errorf("it cannot take %d inputs", len(inputs))
	}
	return o.apply(node, inputs)
}

func (b *branch) network(precision nn.Precision) (*nn.Network, error) {
	network, err := nn.New(b.architecture, nn.Options{Precision: precision})
	if err != nil {
		return nil, err
	}
	if network.SetParameters(slices.Concat(b.parameters...)); !kernel.Finite(network.Parameters()) {
		return nil, errors.New("the network's weights are not finite")
	}
	return network, nil
}

// settle returns the branch whose outputs are the value.
func (v value) settle() (*branch, error) {
	if v.branch == nil {
		return nil, errors.New("it does not depend on the network's input")
	}
	if v.curve == nil {
		return v.branch, nil
	}
	activation, err := v.curve.activation()
	if err != nil {
		return nil, err
	}
	return v.branch.activated(activation)
}

// endsInSums reports whether the branch ends in a layer that has no activation yet.
func (b *branch) endsInSums() bool {
	layers := b.architecture.Layers
	return len(layers) > 0 && layers[len(layers)-1].Activation == nn.Linear
}

func (b branch) activated(activation nn.Activation) (*branch, error) {
	if activation == nn.Linear {
		return &b, nil
	}
	if !b.endsInSums() {
		return nil, fmt.Errorf("the activation %s must come straight after a dense layer", activation)
	}
	layers := slices.Clone(b.architecture.Layers)
	layers[len(layers)-1].Activation, b.architecture.Layers = activation, layers
	return &b, nil
}

func (b *branch) isLastAxis(axis float64) bool { return axis == -1 || axis == float64(b.rank-1) }
