package onnxread

import (
	"errors"
	"fmt"
	"slices"

	"github.com/owulveryck/onnx-go"
	"gonum.org/v1/gonum/graph"
	"gonum.org/v1/gonum/graph/simple"
	"gorgonia.org/tensor"
)

// A backend is an [onnx.Backend] that records what it is told.
type backend struct {
	*simple.WeightedDirectedGraph
	model Model
	// inputs has the inputs of each output. A simple graph would lose one that is used twice, as in x·x.
	inputs map[int64][]string
}

func decode(file []byte) (model *Model, err error) {
	defer func() {
		if cause := recover(); cause != nil { // as onnx-go does where data and shape disagree
			model, err = nil, fmt.Errorf("%v", cause)
		}
	}()
	b := &backend{simple.NewWeightedDirectedGraph(0, 0), Model{Constants: map[string]Tensor{}}, map[int64][]string{}}
	return &b.model, onnx.NewModel(b).UnmarshalBinary(file)
}

// A vertex is a named tensor.
type vertex struct {
	graph.Node
	name      string
	constants map[string]Tensor
}

func (v *vertex) SetName(name string)      { v.name = name }
func (v *vertex) GetName() string          { return v.name }
func (v *vertex) GetTensor() tensor.Tensor { return nil }

func (v *vertex) SetTensor(t tensor.Tensor) (err error) {
	v.constants[v.name], err = convert(t)
	return err
}

func (b *backend) NewNode() graph.Node {
	return &vertex{Node: b.WeightedDirectedGraph.NewNode(), constants: b.model.Constants}
}

// SetWeightedEdge is told of an output's inputs in their order.
func (b *backend) SetWeightedEdge(e graph.WeightedEdge) {
	b.inputs[e.From().ID()] = append(b.inputs[e.From().ID()], e.To().(*vertex).name)
}

func (b *backend) ApplyOperation(operation onnx.Operation, outputs ...graph.Node) (err error) {
	if len(outputs) == 0 {
		return fmt.Errorf("a node of %s has no output", operation.Name)
	}
	node := Node{operation.Name, b.inputs[outputs[0].ID()], outputs[0].(*vertex).name, map[string]Tensor{}, map[string]string{}}
	delete(b.inputs, outputs[0].ID())
	for name, attribute := range operation.Attributes {
		switch value := attribute.(type) {
		case string:
			node.Texts[name] = value
		case float32:
			node.Numbers[name] = Tensor{Values: widen(value)}
		case int64:
			node.Numbers[name] = Tensor{Values: widen(value)}
		case []float32:
			node.Numbers[name] = Tensor{[]int{len(value)}, widen(value...)}
		case []int64:
			node.Numbers[name] = Tensor{[]int{len(value)}, widen(value...)}
		case tensor.Tensor:
			if node.Numbers[name], err = convert(value); err != nil {
				return err
			}
		default:
			return fmt.Errorf("the attribute %q of %s is of an unknown type", name, operation.Name)
		}
	}
	b.model.Nodes = append(b.model.Nodes, node)
	return nil
}

func convert(t tensor.Tensor) (Tensor, error) {
	converted := Tensor{Shape: slices.Clone(t.Shape())}
	switch data := t.Data().(type) {
	case []float32:
		converted.Values = widen(data...)
	case []float64:
		converted.Values = data
	case []int64:
		converted.Values = widen(data...)
	case float32:
		converted.Values = widen(data)
	case float64:
		converted.Values = widen(data)
	case int64:
		converted.Values = widen(data)
	default:
		return Tensor{}, fmt.Errorf("a tensor has the unsupported type %v", t.Dtype())
	}
	if len(converted.Values) != Size(converted.Shape) {
		return Tensor{}, errors.New("a tensor's data does not fit its shape")
	}
	return converted, nil
}

// Size is the number of elements of a shape.
func Size(shape []int) int {
	size := 1
	for _, length := range shape {
		size *= length
	}
	return size
}

func widen[T float32 | float64 | int64](values ...T) []float64 {
	wide := make([]float64, len(values))
	for i, value := range values {
		wide[i] = float64(value)
	}
	return wide
}
