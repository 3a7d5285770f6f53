// Package pinnfile is what the models of package pinn share with their ONNX
// graphs: the headers that they save, and the constants of their encodings.
package pinnfile

import (
	"math"

	"github.com/driftwell-sci/driftwell/histogram"
	"github.com/driftwell-sci/driftwell/internal/meshfree"
	"github.com/driftwell-sci/driftwell/langevin"
)

const (
	// HistogramStrength scales the histogram that a predictor reads. At full strength its
	// noise reaches the features, and costs a moving peak a factor of five in accuracy.
	HistogramStrength = 0.02
	// NoiseMargin is how many times the expected squared noise a histogram must miss by to
	// draw a prediction towards it. An honest one of even a few cells seldom does.
	NoiseMargin = 4
	// LeastMass gives an empty class a finite logit, so that a softmax always has one.
	LeastMass = 1e-30
)

// Predictor is the header of a predictor.
type Predictor struct {
	Grid   histogram.Grid `json:"grid"`
	Origin float64        `json:"origin"`
	First  float64        `json:"first"`
	Last   float64        `json:"last"`
	Noise  float64        `json:"noise"` // a histogram's variance per unit of mass: 1/particles
}

// LogSpan scales the logarithm of the time, where that is 0 at the Origin and 1 at the Last.
func (h Predictor) LogSpan() float64 {
	return min(math.Log((h.First-h.Origin)/(h.Last-h.Origin)), -1)
}

// DenseScales is the part of a dense propagator's header that scales its step.
type DenseScales struct {
	Longest float64 `json:"longest"` // step that it was trained on
	Gain    float64 `json:"gain"`    // the typical change of a logit in such a step
}

// Solution is the header of a mesh-free solution.
type Solution struct {
	First    float64           `json:"first"`
	Last     float64           `json:"last"`
	Origin   float64           `json:"origin"`
	Walls    langevin.Walls    `json:"walls"`
	Point    bool              `json:"point"` // the start is one, at the origin
	Residual float64           `json:"residual"`
	Pieces   []*meshfree.Piece `json:"pieces"`
	Bytes    []int             `json:"bytes"` // of each piece's network in the payload
}

// The kinds of model.
const (
	PredictorKind = "predictor"
	DenseKind     = "dense"
	MarkovKind    = "markov"
	SolutionKind  = "solution"
)
