package nn

import (
	"errors"
	"fmt"
	"slices"
)

// Limits on the size of a network.
const (
	MaxParameters = 100_000_000
	MaxLayers     = 1000 // also bounds how deeply encoders nest
)

// An Activation is the function that a layer applies to x·W + b.
type Activation string

// The activations.
const (
	Linear   Activation = ""
	GELU     Activation = "gelu" // x·Φ(x), not its tanh approximation
	Tanh     Activation = "tanh"
	SiLU     Activation = "silu"
	Softplus Activation = "softplus"
	Softmax  Activation = "softmax" // over the layer's units
)

// A Layer is one dense layer.
type Layer struct {
	Width      int        `json:"width"`
	Activation Activation `json:"activation,omitempty"`
	// Dropout is the chance that a unit is silenced in a training step. The
	// others are scaled up, so nothing changes when the network is used.
	Dropout float64 `json:"dropout,omitempty"`
}

// Layers returns a layer of each width, all with the same activation.
func Layers(activation Activation, widths ...int) []Layer {
	layers := make([]Layer, len(widths))
	for i, width := range widths {
		layers[i] = Layer{Width: width, Activation: activation}
	}
	return layers
}

// An Architecture is the shape of a network: layers on top of either inputs or
// encoders. Build one with [Dense], [Join] and [Architecture.Then].
type Architecture struct {
	Inputs   int            `json:"inputs,omitempty"`
	Encoders []Architecture `json:"encoders,omitempty"`
	Layers   []Layer        `json:"layers,omitempty"`
}

// Dense stacks layers on the given number of inputs.
func Dense(inputs int, layers ...Layer) Architecture {
	return Architecture{Inputs: inputs, Layers: layers}
}

// Join puts encoders side by side. Its inputs are theirs in order, and the
// layer that [Architecture.Then] adds reads all their outputs.
func Join(encoders ...Architecture) Architecture { return Architecture{Encoders: encoders} }

// Then returns the architecture with more layers on top.
func (a Architecture) Then(layers ...Layer) Architecture {
	a.Layers = slices.Concat(a.Layers, layers)
	return a
}

func (a Architecture) clone() Architecture {
	a.Layers, a.Encoders = slices.Clone(a.Layers), slices.Clone(a.Encoders)
	for i, encoder := range a.Encoders {
		a.Encoders[i] = encoder.clone()
	}
	return a
}

// A node is a stretch of the inputs, or a layer and the nodes that it reads.
type node struct {
	Layer
	sources []int // none for inputs
	offset  int   // of inputs, within a sample
	fanIn   int
}

func (n *node) isInput() bool { return n.sources == nil }

// A graph is an architecture laid out in the order of evaluation. The last node is the output.
type graph struct {
	nodes              []node
	inputs, parameters int
}

func (g *graph) output() *node { return &g.nodes[len(g.nodes)-1] }

func newGraph(a Architecture) (*graph, error) {
	if len(a.Layers) == 0 {
		return nil, errors.New("a network must end in a layer")
	}
	g := new(graph)
	if _, err := g.add(a, 0); err != nil {
		return nil, err
	}
	return g, nil
}

// add appends the nodes of a, and returns those that hold its outputs.
func (g *graph) add(a Architecture, depth int) (outputs []int, err error) {
	switch {
	case depth > MaxLayers || len(g.nodes)+len(a.Layers) > MaxLayers:
		return nil, fmt.Errorf("a network has at most %d layers and encoders", MaxLayers)
	case (a.Inputs != 0) == (len(a.Encoders) != 0) || a.Inputs < 0 || a.Inputs > MaxParameters:
		return nil, fmt.Errorf("a network needs from 1 to %d inputs, or else encoders; it has %d and %d", MaxParameters, a.Inputs, len(a.Encoders))
	case a.Inputs > 0:
		outputs = []int{len(g.nodes)}
		g.nodes = append(g.nodes, node{Layer: Layer{Width: a.Inputs}, offset: g.inputs})
		g.inputs += a.Inputs
	}
	for _, encoder := range a.Encoders {
		more, err := g.add(encoder, depth+1)
		if err != nil {
			return nil, err
		}
		outputs = append(outputs, more...)
	}
	for _, layer := range a.Layers {
		n := node{Layer: layer, sources: outputs}
		for _, source := range outputs {
			n.fanIn += g.nodes[source].Width
		}
		if err := layer.validate(); err != nil {
			return nil, err
		}
		if layer.Width > (MaxParameters-g.parameters)/(n.fanIn+1) {
			return nil, fmt.Errorf("a network has at most %d parameters", MaxParameters)
		}
		g.parameters += (n.fanIn + 1) * layer.Width
		outputs, g.nodes = []int{len(g.nodes)}, append(g.nodes, n)
	}
	return outputs, nil
}

func (l Layer) validate() error {
	switch {
	case l.Width < 1:
		return fmt.Errorf("a layer's Width must be at least 1, not %d", l.Width)
	case !(l.Dropout >= 0 && l.Dropout < 1):
		return fmt.Errorf("a layer's Dropout must be in [0, 1), not %v", l.Dropout)
	case !slices.Contains([]Activation{Linear, GELU, Tanh, SiLU, Softplus, Softmax}, l.Activation):
		return fmt.Errorf("unknown activation %q", l.Activation)
	}
	return nil
}
