// Package onnxread decodes an ONNX model into a list of nodes, with onnx-go.
//
// That library trusts the sizes that a file states, and knows neither external
// data nor operators' domains. So a first pass checks and completes the file.
package onnxread

import (
	"errors"
	"fmt"
	"io/fs"

	"github.com/driftwell-sci/driftwell/internal/onnxgraph"
)

// A Model is a graph, with its nodes in the order of evaluation.
type Model struct {
	Inputs, Outputs []Port
	Constants       map[string]Tensor
	Nodes           []Node
}

// A Port is an input or an output. A size that is left open is 0.
type Port struct {
	Name  string
	Type  onnxgraph.Type
	Shape []int
}

// A Tensor holds values of any type, in row-major order.
type Tensor struct {
	Shape  []int
	Values []float64
}

// A Node is an operator with its first output. An input that is left out has no name.
type Node struct {
	Operator string
	Inputs   []string
	Output   string
	Numbers  map[string]Tensor // the attributes, but for text
	Texts    map[string]string
}

// Number returns an attribute that is one number, or else its default.
func (n Node) Number(name string, fallback float64) float64 {
	if values := n.Numbers[name].Values; len(values) == 1 {
		return values[0]
	}
	return fallback
}

func damaged(cause error) error {
	return fmt.Errorf("the file is damaged, or is not an ONNX model: %w", cause)
}

// Read decodes a model whose operators are all supported. The folder holds its external data, and may be nil.
func Read(file []byte, folder fs.FS, supported func(operator string) bool) (*Model, error) {
	s := screen{folder: folder, supported: supported, room: maxExternalBytes}
	whole := s.parse(file)
	graph := s.inside(whole, onnxgraph.ModelGraph)
	if len(graph) == 0 || len(whole.all(onnxgraph.ModelOperatorSet)) == 0 {
		s.fail(damaged(errors.New("it lacks a graph or an operator set")))
	}
	screened := s.graph(graph)
	inputs, outputs := s.ports(graph.all(onnxgraph.GraphInput)), s.ports(graph.all(onnxgraph.GraphOutput))
	if s.err != nil {
		return nil, s.err
	}
	model, err := decode(onnxgraph.Message{}.Bytes(onnxgraph.ModelGraph, screened))
	if err != nil {
		return nil, damaged(err)
	}
	for _, input := range inputs {
		if _, constant := model.Constants[input.Name]; !constant {
			model.Inputs = append(model.Inputs, input)
		}
	}
	model.Outputs = outputs
	return model, nil
}

func (p *parser) ports(declared fields) (ports []Port) {
	for _, f := range declared {
		info := p.parse(f.bytes)
		tensor := p.inside(info, onnxgraph.PortType, onnxgraph.TypeTensor)
		port := Port{Name: info.text(onnxgraph.PortName), Type: onnxgraph.Type(tensor.last(onnxgraph.TensorTypeElement).integer)}
		for _, dimension := range p.inside(tensor, onnxgraph.TensorTypeShape).all(onnxgraph.ShapeDimension) {
			port.Shape = append(port.Shape, int(max(p.parse(dimension.bytes).last(onnxgraph.DimensionValue).integer, 0)))
		}
		ports = append(ports, port)
	}
	return ports
}
