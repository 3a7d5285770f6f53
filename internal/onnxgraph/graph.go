// Package onnxgraph builds ONNX graphs and writes them, with only such
// operators and types as ONNX Runtime has kernels for on the CPU.
package onnxgraph

import (
	"encoding/binary"
	"errors"
	"io"
	"math"
	"strconv"

	"github.com/driftwell-sci/driftwell/internal/kernel"
)

// These are the versions of ONNX 1.12.
const formatVersion, operatorSet = 8, 17

// A Graph is a computation whose inputs and outputs have one row for each sample of a batch.
type Graph struct {
	message   Message
	values    int
	notFinite bool
}

// A Value is a tensor in a graph.
type Value struct {
	graph   *Graph
	name    string
	element Type
}

// New returns an empty graph.
func New(name string) *Graph { return &Graph{message: Message{}.Text(GraphName, name)} }

func (g *Graph) newValue(element Type) Value {
	g.values++
	return Value{g, "v" + strconv.Itoa(g.values), element}
}

// Input declares an input of the shape [batch, width].
func (g *Graph) Input(name string, element Type, width int) Value {
	g.message = g.message.Bytes(GraphInput, port(name, element, width))
	return Value{g, name, element}
}

// Output declares a value of the shape [batch, width] to be an output.
func (g *Graph) Output(name string, v Value, width int) {
	g.node("Identity", Value{g, name, v.element}, []Value{v})
	g.message = g.message.Bytes(GraphOutput, port(name, v.element, width))
}

func port(name string, element Type, width int) Message {
	shape := Message{}.Bytes(ShapeDimension, Message{}.Text(DimensionName, "batch")).Bytes(ShapeDimension, Message{}.Int(DimensionValue, int64(width)))
	tensor := Message{}.Int(TensorTypeElement, int64(element)).Bytes(TensorTypeShape, shape)
	return Message{}.Text(PortName, name).Bytes(PortType, Message{}.Bytes(TypeTensor, tensor))
}

// Floats returns a constant of the type Float32 or Float64. Without a shape it is a scalar.
func (g *Graph) Floats(element Type, values []float64, shape ...int) Value {
	g.notFinite = g.notFinite || !kernel.Finite(values)
	var raw []byte
	for _, value := range values {
		if element == Float32 {
			raw = binary.LittleEndian.AppendUint32(raw, math.Float32bits(float32(value)))
		} else {
			raw = binary.LittleEndian.AppendUint64(raw, math.Float64bits(value))
		}
	}
	return g.constant(element, raw, shape)
}

// Ints returns a constant of the type Int64. Without a shape it is a scalar.
func (g *Graph) Ints(values []int, shape ...int) Value {
	var raw []byte
	for _, value := range values {
		raw = binary.LittleEndian.AppendUint64(raw, uint64(value))
	}
	return g.constant(Int64, raw, shape)
}

// List returns a vector of integers.
func (g *Graph) List(values ...int) Value { return g.Ints(values, len(values)) }

func (g *Graph) constant(element Type, raw []byte, shape []int) Value {
	v := g.newValue(element)
	var tensor Message
	for _, size := range shape {
		tensor = tensor.Int(TensorDims, int64(size))
	}
	g.message = g.message.Bytes(GraphInitializer, tensor.Int(TensorType, int64(element)).Text(TensorName, v.name).Bytes(TensorRawData, raw))
	return v
}

type attribute struct {
	name  string
	value int
}

func (g *Graph) node(operator string, output Value, inputs []Value, attributes ...attribute) Value {
	var node Message
	for _, input := range inputs {
		node = node.Text(NodeInput, input.name)
	}
	node = node.Text(NodeOutput, output.name).Text(NodeOperator, operator)
	for _, a := range attributes {
		node = node.Bytes(NodeAttribute, Message{}.Text(AttributeName, a.name).Int(AttributeInt, int64(a.value)).Int(AttributeType, attributeTypeOfOneInteger))
	}
	g.message = g.message.Bytes(GraphNode, node)
	return output
}

// Write writes the graph as an ONNX model.
func (g *Graph) Write(w io.Writer) error {
	if g.notFinite {
		return errors.New("the model's weights or scales are not finite")
	}
	model := Message{}.Int(ModelVersion, formatVersion).Text(ModelProducer, "driftwell").Bytes(ModelGraph, g.message)
	_, err := w.Write(model.Bytes(ModelOperatorSet, Message{}.Int(OperatorSetVersion, operatorSet)))
	return err
}
