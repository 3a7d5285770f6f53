// Package onnx writes an [nn.Network] as an ONNX model, and reads dense
// networks that other programs, such as PyTorch, have written.
package onnx

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/driftwell-sci/driftwell/internal/onnxgraph"
	"github.com/driftwell-sci/driftwell/internal/onnxread"
	"github.com/driftwell-sci/driftwell/nn"
)

// Export writes a graph from "input" [batch, inputs] to "output" [batch, outputs], in the network's precision.
func Export(w io.Writer, network *nn.Network) error {
	g := onnxgraph.New("network")
	g.Output("output", g.Input("input", onnxgraph.TypeOf(network), network.Inputs()).Through(network), network.Outputs())
	return g.Write(w)
}

// Import reads all of r as a dense network with one input and one output, in float32 or float64.
//
// A layer is a Gemm, or a MatMul with or without an Add, and then at most one
// [nn.Activation]. Encoders may Slice the input and meet in a Concat. Any other
// operator is an error that names it, and so is the tanh approximation of GELU.
func Import(r io.Reader) (*nn.Network, error) {
	file, err := io.ReadAll(r)
	if err != nil {
		return nil, err
	}
	return decode(file, nil)
}

// ImportFile is [Import] for a model that may keep its weights in other files,
// as PyTorch's do by default. Those must lie within the model's folder.
func ImportFile(path string) (*nn.Network, error) {
	file, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	folder, err := os.OpenRoot(filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	network, err := decode(file, folder.FS())
	return network, errors.Join(err, folder.Close())
}

func decode(file []byte, folder fs.FS) (*nn.Network, error) {
	model, err := onnxread.Read(file, folder, func(name string) bool { return operatorNamed(name).apply != nil })
	if err != nil {
		return nil, err
	}
	return trace(model)
}
