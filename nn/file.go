package nn

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/driftwell-sci/driftwell/internal/kernel"
	"github.com/driftwell-sci/driftwell/internal/modelfile"
)

const fileKind = "network"

type fileHeader struct {
	Architecture Architecture `json:"architecture"`
	Precision    Precision    `json:"precision"`
}

var errNotFinite = errors.New("the network's weights are not finite")

// Save writes the network in a versioned, checksummed format that [Load] reads back exactly.
func (n *Network) Save(w io.Writer) error {
	parameters := n.Parameters()
	if !kernel.Finite(parameters) {
		return errNotFinite
	}
	payload, err := binary.Append(nil, binary.LittleEndian, parameters)
	if err != nil {
		return err
	}
	return modelfile.Write(w, fileKind, fileHeader{n.architecture, n.precision}, payload)
}

// Load reads all of r as a saved network. A truncated or damaged file is an error.
func Load(r io.Reader) (*Network, error) {
	header, payload, err := modelfile.Read[fileHeader](r, fileKind)
	if err != nil {
		return nil, err
	}
	n, err := newNetwork(header.Architecture, header.Precision)
	if err != nil {
		return nil, err
	}
	parameters := make([]float64, n.graph.parameters)
	if used, err := binary.Decode(payload, binary.LittleEndian, parameters); err != nil || used != len(payload) {
		return nil, fmt.Errorf("the network has %d parameters, but its file has %d bytes of them", len(parameters), len(payload))
	}
	if !kernel.Finite(parameters) {
		return nil, errNotFinite
	}
	n.SetParameters(parameters)
	return n, nil
}
