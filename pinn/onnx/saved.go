package onnx

import (
	"bytes"
	"io"

	"github.com/driftwell-sci/driftwell/internal/modelfile"
	"github.com/driftwell-sci/driftwell/nn"
)

// open reads a model's private parts from what it saves: its header, and the bytes of its networks.
func open[H any](save func(io.Writer) error, kind string) (header H, networks io.Reader, err error) {
	var file bytes.Buffer
	if err := save(&file); err != nil {
		return header, nil, err
	}
	header, payload, err := modelfile.Read[H](&file, kind)
	return header, bytes.NewReader(payload), err
}

// openSingle is open for a model of one network.
func openSingle[H any](save func(io.Writer) error, kind string) (H, *nn.Network, error) {
	header, networks, err := open[H](save, kind)
	if err != nil {
		return header, nil, err
	}
	network, err := nn.Load(networks)
	return header, network, err
}
