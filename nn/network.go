package nn

import (
	"fmt"
	"math"
	"math/rand/v2"
)

// Precision is the arithmetic of a network's weights and activations.
type Precision int

// The precisions.
const (
	Float32 Precision = iota // twice as fast
	Float64
)

// Options says how to build a network.
type Options struct {
	Seed      uint64 // for the starting weights
	Precision Precision
}

// A Network is an architecture and its weights. Any number of goroutines may
// evaluate it at once, as long as none is training it or setting its parameters.
type Network struct {
	architecture Architecture
	precision    Precision
	graph        *graph
	engine       engine
}

// An engine is a network's weights and arithmetic in one precision.
type engine interface {
	parameters() []float64
	setParameters(values []float64)
	evaluate(dst, x []float64, derivatives []Derivative, nodes []int)
	gradients(dst []float64, stride int, x []float64, weights [][]float64, derivatives []Derivative)
	newOptimiser(objective Objective, settings Settings) optimiser
}

// New returns a network with zero biases and normal weights of variance 1/fan-in.
func New(architecture Architecture, options Options) (*Network, error) {
	n, err := newNetwork(architecture, options.Precision)
	if err != nil {
		return nil, err
	}
	random := rand.New(rand.NewPCG(options.Seed, 0))
	values := make([]float64, 0, n.graph.parameters)
	for _, node := range n.graph.nodes {
		if !node.isInput() {
			for range node.fanIn * node.Width {
				values = append(values, random.NormFloat64()/math.Sqrt(float64(node.fanIn)))
			}
			values = values[:len(values)+node.Width]
		}
	}
	n.SetParameters(values)
	return n, nil
}

func newNetwork(architecture Architecture, precision Precision) (*Network, error) {
	g, err := newGraph(architecture)
	if err != nil {
		return nil, err
	}
	n := &Network{architecture: architecture.clone(), precision: precision, graph: g}
	switch precision {
	case Float32:
		n.engine = newModel[float32](g)
	case Float64:
		n.engine = newModel[float64](g)
	default:
		return nil, fmt.Errorf("unknown precision %d", precision)
	}
	return n, nil
}

// Architecture returns the shape that the network was built with.
func (n *Network) Architecture() Architecture { return n.architecture.clone() }

// Inputs is the number of inputs of one sample.
func (n *Network) Inputs() int { return n.graph.inputs }

// Outputs is the number of outputs for one sample.
func (n *Network) Outputs() int { return n.graph.output().Width }

// Parameters returns a copy of the weights. Layers come in order, each
// encoder's before what reads it. A layer has a row of weights for each of its
// inputs, and then a row of biases.
func (n *Network) Parameters() []float64 { return n.engine.parameters() }

// SetParameters replaces the weights, given in the order of [Network.Parameters].
func (n *Network) SetParameters(values []float64) {
	checkLength("parameters", len(values), n.graph.parameters)
	n.engine.setParameters(values)
}

// Predict evaluates the network. x holds the inputs of any number of samples,
// one after another, and dst receives their outputs in the same way.
func (n *Network) Predict(dst, x []float64) {
	checkLength("outputs", len(dst), n.samples(x)*n.Outputs())
	n.engine.evaluate(dst, x, nil, []int{len(n.graph.nodes) - 1})
}

// Differentiate is [Network.Predict] with derivatives of the outputs in the inputs.
func (n *Network) Differentiate(x []float64, derivatives ...Derivative) (Jet, error) {
	if err := n.graph.checkDerivatives(derivatives); err != nil {
		return Jet{}, err
	}
	size := n.samples(x) * n.Outputs()
	streams, jet := make([]float64, countStreams(derivatives)*size), newJet(derivatives)
	n.engine.evaluate(streams, x, derivatives, []int{len(n.graph.nodes) - 1})
	jet.point(derivatives, streams, size)
	return jet, nil
}

// Features returns what the last layer reads, for each sample of x in turn. If
// that layer is linear, the outputs are linear in the last rows of
// [Network.Parameters], with these as their coefficients.
func (n *Network) Features(x []float64) []float64 {
	last := n.graph.output()
	features := make([]float64, n.samples(x)*last.fanIn)
	n.engine.evaluate(features, x, nil, last.sources)
	return features
}

func (n *Network) samples(x []float64) int {
	samples := len(x) / n.Inputs()
	checkLength("inputs", len(x), samples*n.Inputs())
	return samples
}

func checkLength(what string, got, want int) {
	if got != want {
		panic(fmt.Sprintf("nn: %d %s where %d are needed", got, what, want))
	}
}
