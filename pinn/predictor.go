package pinn

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/driftwell-sci/driftwell/histogram"
	"github.com/driftwell-sci/driftwell/internal/kernel"
	"github.com/driftwell-sci/driftwell/internal/pinnfile"
	"github.com/driftwell-sci/driftwell/nn"
)

// A PredictorProblem is the frames that a [Predictor] learns from.
type PredictorProblem struct {
	// Histograms are the inputs, in order of time, and Targets the densities at the same times.
	Histograms, Targets []histogram.Density
	// Origin is the time at which the particles were released. Every frame is later.
	Origin float64
	// Times, if given, are further times at which the predictor will be used.
	// It accepts the range that these and the frames span.
	Times []float64
}

// A Predictor maps a histogram and its time to the smooth density, as a softmax
// over the cells and one more class for the mass outside them.
//
// For the system and start that it was trained on, the time alone decides the
// density, and the network learns to trust the time far more than the noise.
// Where a histogram contradicts it by more than sampling noise can explain,
// the result is drawn towards the histogram, so it is never much worse than
// that. The noise is that of the training histograms: give it as many particles.
type Predictor struct {
	header  predictorHeader
	network *nn.Network
}

type predictorHeader pinnfile.Predictor

const predictorTimes = 3

// input is the encoded histogram, then t, √t and ln t, each scaled to about [-2, 2].
func (h predictorHeader) input(d histogram.Density) []float64 {
	t := (d.T - h.Origin) / (h.Last - h.Origin)
	encoded := encode(classes(d))
	floats.Scale(pinnfile.HistogramStrength, encoded)
	return append(encoded, 4*t-2, 4*math.Sqrt(t)-2, 2-4*math.Log(t)/pinnfile.Predictor(h).LogSpan())
}

func (p PredictorProblem) header() (h predictorHeader, err error) {
	if len(p.Histograms) != len(p.Targets) {
		return h, fmt.Errorf("there are %d histograms for %d targets", len(p.Histograms), len(p.Targets))
	}
	grid, err := checkFrames(slices.Concat(p.Histograms, p.Targets))
	if err != nil {
		return h, err
	}
	times := slices.Clone(p.Times)
	var scatter, expected float64
	for i, d := range p.Histograms {
		target := classes(p.Targets[i])
		scatter, expected = scatter+math.Pow(floats.Distance(classes(d), target, 2), 2), expected+1-floats.Dot(target, target)
		if times = append(times, d.T); d.T != p.Targets[i].T {
			return h, fmt.Errorf("histogram %d is at t = %v, but its target is at t = %v", i, d.T, p.Targets[i].T)
		}
	}
	h = predictorHeader{Grid: grid, Origin: p.Origin, First: slices.Min(times), Last: slices.Max(times), Noise: scatter / max(expected, 1e-9)}
	return h, h.validate()
}

func (h predictorHeader) validate() error {
	if !kernel.Finite([]float64{h.Origin, h.Last}) || !(h.Origin < h.First && h.First <= h.Last) {
		return fmt.Errorf("the times, from %v to %v, must be finite and after the Origin, %v", h.First, h.Last, h.Origin)
	}
	return h.Grid.Validate()
}

// TrainPredictor minimises the cross-entropy against the targets: by Adam, and
// then by Newton's method on the last layer.
func TrainPredictor(ctx context.Context, problem PredictorProblem, settings NetworkSettings) (*Predictor, error) {
	header, err := problem.header()
	if err != nil {
		return nil, err
	}
	if settings, err = settings.complete(DefaultPredictor(), len(problem.Targets)); err != nil {
		return nil, err
	}
	network, err := settings.newNetwork(header.Grid.Cells+1, predictorTimes)
	if err != nil {
		return nil, err
	}
	examples := make([]example, len(problem.Targets))
	for i := range examples {
		examples[i] = example{target: classes(problem.Targets[i]), gain: 1, weight: 1}
	}
	inputs, entropies := make([][]float64, len(examples)), make([]float64, len(examples))
	for i, e := range examples {
		inputs[i], entropies[i] = header.input(problem.Histograms[i]), stat.Entropy(e.target)
	}

	objective := nn.Objective{
		Input: func(dst []float64, sample int) { copy(dst, inputs[sample]) },
		Loss: func(gradient, output nn.Jet, sample int) float64 {
			target := examples[sample].target
			logSum := nn.Probabilities(gradient.Value, output.Value)
			floats.Sub(gradient.Value, target)
			return logSum - floats.Dot(target, output.Value) - entropies[sample]
		},
	}
	training, validation := settings.holdOut(nn.Range(0, len(examples)))
	task := nn.Problem{Objective: objective, Training: training, Validation: validation}
	if err := fit(ctx, network, task, settings.Training, training, func(sample int) example { return examples[sample] }); err != nil {
		return nil, err
	}
	return &Predictor{header, network}, nil
}

// Predict returns the smooth density for a histogram.
func (p *Predictor) Predict(h histogram.Density) (histogram.Density, error) {
	if err := checkInput(h, p.header.Grid); err != nil {
		return histogram.Density{}, err
	}
	if h.T < p.header.First || h.T > p.header.Last {
		return histogram.Density{}, fmt.Errorf("the predictor holds from t = %v to %v, not at %v", p.header.First, p.header.Last, h.T)
	}
	masses := make([]float64, p.network.Outputs())
	p.network.Predict(masses, p.header.input(h))
	nn.Probabilities(masses, masses)
	p.header.shrink(masses, classes(h))
	d := fromClasses(h.Grid, h.T, masses)
	return d, d.Validate()
}

// shrink is the positive-part James-Stein estimator, with the network's masses as its prior.
func (h predictorHeader) shrink(masses, observed []float64) {
	threshold := pinnfile.NoiseMargin * h.Noise * max(1-floats.Dot(observed, observed), h.Noise)
	if miss := math.Pow(floats.Distance(masses, observed, 2), 2); miss > threshold {
		floats.Scale(threshold/miss, masses)
		floats.AddScaled(masses, 1-threshold/miss, observed)
	}
}
