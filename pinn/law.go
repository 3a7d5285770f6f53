package pinn

import (
	"math"
	"math/bits"
	"slices"

	"github.com/driftwell-sci/driftwell/langevin"
	"github.com/driftwell-sci/driftwell/nn"
)

// The law's network is a straight line beside one hidden layer of tanh units
// in levels: 2, 4, 8 and 16 ever narrower ones across the data. They stay where
// they are, and the output layer is fitted. That makes the fit nearly linear,
// and a penalty on the weights a penalty on the law's roughness.
//
// The output layer has a weight for v and one for ln D from each unit, then
// from the line, then from the bias. A simpler law uses only its last weights.
const (
	lawUnits        = 2 + 4 + 8 + 16
	constantWeights = 2
	lineWeights     = 4
	lawWeights      = 2*lawUnits + lineWeights
)

// lawScales makes the network's input and outputs of order 1.
type lawScales struct {
	Low       float64 `json:"low"` // the range that the training frames cover
	High      float64 `json:"high"`
	Drift     float64 `json:"drift"`
	Diffusion float64 `json:"diffusion"`
}

// A law is a network from x to (v, ln D).
type law struct {
	lawScales
	network *nn.Network
}

// unitLevel is the number of units in the level of the given one, and its place among them.
func unitLevel(unit int) (count, place int) {
	count = 1 << (bits.Len(uint(unit+2)) - 1)
	return count, unit + 2 - count
}

func lawArchitecture() nn.Architecture {
	return nn.Join(nn.Dense(1, nn.Layer{Width: lawUnits, Activation: nn.Tanh}), nn.Dense(1)).Then(nn.Layer{Width: 2})
}

func newLaw(scales lawScales, weights []float64) (law, error) {
	network, err := nn.New(lawArchitecture(), nn.Options{Precision: nn.Float64})
	if err != nil {
		return law{}, err
	}
	slopes, biases := make([]float64, lawUnits), make([]float64, lawUnits)
	for unit := range lawUnits {
		count, place := unitLevel(unit)
		const overhang = 1.2
		slopes[unit] = 0.25 * float64(count)
		biases[unit] = -slopes[unit] * overhang * (float64(2*place+1)/float64(count) - 1)
	}
	network.SetParameters(slices.Concat(slopes, biases, weights))
	return law{scales, network}, nil
}

// lawPenalties is the cost of each squared weight: narrow units cost more, and a straight line nothing.
func lawPenalties(strength float64) []float64 {
	penalties := make([]float64, lawWeights)
	for i := range 2 * lawUnits {
		count, _ := unitLevel(i / 2)
		penalties[i] = strength * math.Pow(float64(count)/2, 4)
	}
	return penalties
}

// field returns the drift (0) or the diffusion (1), as a [langevin.Constant] if it is one.
func (l law) field(output int) langevin.Field {
	f := lawField{l, output}
	weights := l.network.Parameters()
	weights = weights[len(weights)-lawWeights : len(weights)-constantWeights]
	if slices.ContainsFunc(weights, func(w float64) bool { return w != 0 }) {
		return f
	}
	value := make([]float64, 1)
	f.Eval(value, []float64{l.Low}, 0)
	return langevin.Constant(value[0])
}

func (l law) system(walls langevin.Walls) langevin.System {
	return walled(l.field(0), l.field(1), walls)
}

type lawField struct {
	law
	output int
}

func (lawField) DependsOnTime() bool { return false }

func (f lawField) Eval(dst, x []float64, _ float64) {
	inputs, outputs := make([]float64, 2*len(x)), make([]float64, 2*len(x))
	for i := range x {
		inputs[2*i] = 2*(x[i]-f.Low)/(f.High-f.Low) - 1
		inputs[2*i+1] = inputs[2*i]
	}
	f.network.Predict(outputs, inputs)
	for i := range dst {
		if f.output == 0 {
			dst[i] = f.Drift * outputs[2*i]
		} else {
			dst[i] = f.Diffusion * math.Exp(outputs[2*i+1])
		}
	}
}
