package pinn

import (
	"bytes"
	"errors"
	"io"

	"github.com/driftwell-sci/driftwell/internal/modelfile"
	"github.com/driftwell-sci/driftwell/internal/pinnfile"
	"github.com/driftwell-sci/driftwell/nn"
)

var errInconsistent = errors.New("the model's header does not fit its network")

func save[H predictorHeader | denseHeader | markovHeader](w io.Writer, kind string, header H, network *nn.Network) error {
	var payload bytes.Buffer
	if err := network.Save(&payload); err != nil {
		return err
	}
	return modelfile.Write(w, kind, header, payload.Bytes())
}

func load[H predictorHeader | denseHeader | markovHeader](r io.Reader, kind string) (H, *nn.Network, error) {
	header, payload, err := modelfile.Read[H](r, kind)
	if err != nil {
		return header, nil, err
	}
	network, err := nn.Load(bytes.NewReader(payload))
	return header, network, err
}

// Save writes the model in a versioned, checksummed format that [LoadPredictor] reads back exactly.
func (p *Predictor) Save(w io.Writer) error {
	return save(w, pinnfile.PredictorKind, p.header, p.network)
}

// LoadPredictor reads all of r as a saved predictor. A truncated or damaged file is an error.
func LoadPredictor(r io.Reader) (*Predictor, error) {
	h, network, err := load[predictorHeader](r, pinnfile.PredictorKind)
	if err != nil {
		return nil, err
	}
	if h.validate() != nil || network.Outputs() != h.Grid.Cells+1 || network.Inputs() != network.Outputs()+predictorTimes {
		return nil, errInconsistent
	}
	return &Predictor{h, network}, nil
}

// Save writes the model in a versioned, checksummed format that [LoadDense] reads back exactly.
func (p *Dense) Save(w io.Writer) error { return save(w, pinnfile.DenseKind, p.header, p.network) }

// LoadDense reads all of r as a saved dense propagator. A truncated or damaged file is an error.
func LoadDense(r io.Reader) (*Dense, error) {
	h, network, err := load[denseHeader](r, pinnfile.DenseKind)
	if err != nil {
		return nil, err
	}
	if h.Longest <= 0 || network.Outputs() != h.Grid.Cells+1 || network.Inputs() != network.Outputs()+1 {
		return nil, errInconsistent
	}
	return &Dense{h, network}, nil
}

// Save writes the model in a versioned, checksummed format that [LoadMarkov] reads back exactly.
func (m *Markov) Save(w io.Writer) error {
	return save(w, pinnfile.MarkovKind, m.header, m.law.Network)
}

// LoadMarkov reads all of r as a saved Markov propagator. A truncated or damaged file is an error.
func LoadMarkov(r io.Reader) (*Markov, error) {
	h, network, err := load[markovHeader](r, pinnfile.MarkovKind)
	if err != nil {
		return nil, err
	}
	return newMarkov(h, network)
}

// Save writes the model in a versioned, checksummed format that [LoadSolution] reads back exactly.
func (s *Solution) Save(w io.Writer) error {
	var payload bytes.Buffer
	header := s.header
	header.Bytes = nil
	for _, piece := range header.Pieces {
		before := payload.Len()
		if err := piece.Network.Save(&payload); err != nil {
			return err
		}
		header.Bytes = append(header.Bytes, payload.Len()-before)
	}
	return modelfile.Write(w, pinnfile.SolutionKind, header, payload.Bytes())
}

// LoadSolution reads all of r as a saved mesh-free solution. A truncated or damaged file is an error.
func LoadSolution(r io.Reader) (*Solution, error) {
	h, payload, err := modelfile.Read[solutionHeader](r, pinnfile.SolutionKind)
	if err != nil {
		return nil, err
	}
	if len(h.Pieces) == 0 || len(h.Bytes) != len(h.Pieces) || h.Walls.Validate() != nil {
		return nil, errInconsistent
	}
	networks := bytes.NewReader(payload)
	for k, piece := range h.Pieces {
		network, err := nn.Load(io.LimitReader(networks, int64(h.Bytes[k])))
		if err != nil {
			return nil, err
		}
		if piece == nil || !piece.Adopt(network) {
			return nil, errInconsistent
		}
	}
	return &Solution{h}, nil
}
