// Package lawfit learns a law, v(x) and D(x) and any propulsion, from densities, snapshots or tracks.
//
// The law is a network whose hidden units stay where they are put, so only its
// output weights are fitted. They have a Gaussian prior, whose scales are chosen
// by the evidence (MacKay, Neural Comput. 4, 415, 1992): the data decides how
// smooth the law is. Every kind of data is a set of experiments, each of which
// carries a density through the chain's exponential and compares it with what was seen.
package lawfit

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/driftwell-sci/driftwell/internal/kernel"
	"github.com/driftwell-sci/driftwell/langevin"
	"github.com/driftwell-sci/driftwell/nn"
)

// The two fields of a law.
const (
	Drift = iota
	Diffusion
)

// Scales makes the network's input and outputs of order 1.
type Scales struct {
	Low       float64 `json:"low"` // the range that the data covers
	High      float64 `json:"high"`
	Drift     float64 `json:"drift"`
	Diffusion float64 `json:"diffusion"`
	// The input is u = (x - Centre)/Spread. With no Spread, u runs from -1 to 1 over the range.
	Centre float64 `json:"centre,omitempty"`
	Spread float64 `json:"spread,omitempty"`
	// Linear makes the second output D itself, kept positive by a softplus, and not ln D.
	Linear bool `json:"linear,omitempty"`
	// Beyond, if not nil, continues each output outside the range as a straight line, with these slopes in u at each end.
	Beyond *[2][2]float64 `json:"beyond,omitempty"`
	// Active is the propulsion. In a basis it is the unit that the weights multiply.
	Active langevin.Activity `json:"active,omitzero"`
}

func (s Scales) input(x float64) float64 {
	if s.Spread == 0 {
		return 2*(x-s.Low)/(s.High-s.Low) - 1
	}
	return (x - s.Centre) / s.Spread
}

// diffusions turns second outputs into D, and returns its derivatives in them.
func (s Scales) diffusions(outputs []float64) (slopes []float64) {
	const sharpness = 10
	floor := 0.01 // a law that freezes where data is scarce could not be run
	if s.Active.Propels() {
		floor = 1e-6
	}
	if slopes = make([]float64, len(outputs)); !s.Linear {
		kernel.Float64.Exp(outputs, outputs)
		floats.Scale(s.Diffusion, outputs)
		return append(slopes[:0], outputs...)
	}
	floats.Scale(sharpness, outputs)
	kernel.Float64.Softplus(kernel.Derivatives[float64]{Value: outputs, First: slopes}, outputs)
	kernel.Polynomial(outputs, outputs, []float64{floor * s.Diffusion, s.Diffusion / sharpness})
	floats.Scale(s.Diffusion, slopes)
	return slopes
}

// held is the nearest position at which the network itself is read.
func (s Scales) held(x float64) float64 {
	if s.Beyond == nil {
		return x
	}
	return min(max(x, s.Low), s.High)
}

// A Law is a network from x to v and D: a layer of tanh units in u, beside the powers u, u², … themselves.
type Law struct {
	Scales
	Network *nn.Network
}

func architecture(units, powers int) nn.Architecture {
	return nn.Join(nn.Dense(1, nn.Layer{Width: units, Activation: nn.Tanh}), nn.Dense(powers)).Then(nn.Layer{Width: 2})
}

// IsValid reports whether a law that has been read from a file makes sense.
func (l Law) IsValid() bool {
	return l.Low < l.High && l.Network.Inputs() > 1 && l.Network.Outputs() == 2
}

// System is the law between walls. Its start lies between them, and is otherwise arbitrary.
func (l Law) System(walls langevin.Walls) langevin.System {
	system := Walled(l.field(Drift), l.field(Diffusion), walls)
	system.Active = l.Active
	return system
}

// Tabulated is like [Law.System], with tables that are rougher and far quicker to read.
func (l Law) Tabulated(walls langevin.Walls) (langevin.System, error) {
	const points = 512
	system, x := l.System(walls), floats.Span(make([]float64, points), l.Low, l.High)
	for reach := (l.High - l.Low) / points; reach < 1e6*(l.High-l.Low); reach *= 2 {
		x = slices.Concat([]float64{l.Low - reach}, x, []float64{l.High + reach})
	}
	for _, field := range []*langevin.Field{&system.Drift, &system.Diffusion} {
		values := make([]float64, len(x))
		(*field).Eval(values, x, 0)
		table, err := langevin.NewTable(x, values)
		if err != nil {
			return system, err
		}
		*field = table
	}
	return system, nil
}

// Walled is a system whose start, which is not used, lies between its walls.
func Walled(drift, diffusion langevin.Field, walls langevin.Walls) langevin.System {
	low, high := walls.Bounds()
	return langevin.System{Drift: drift, Diffusion: diffusion, Walls: walls, Start: langevin.Start{X: min(max(0, low), high)}}
}

// field is a [langevin.Constant] if no weight makes it vary.
func (l Law) field(output int) langevin.Field {
	f, weights := lawField{l, output}, l.Network.Parameters()
	read := len(l.Network.Features(make([]float64, l.Network.Inputs())))
	for row := range slices.Chunk(weights[len(weights)-2*read-2:len(weights)-2], 2) {
		if row[output] != 0 || l.Beyond != nil && l.Beyond[output] != [2]float64{} {
			return f
		}
	}
	value := make([]float64, 1)
	f.Eval(value, []float64{l.Low}, 0)
	return langevin.Constant(value[0])
}

type lawField struct {
	Law
	output int
}

func (lawField) DependsOnTime() bool { return false }

func (f lawField) Eval(dst, x []float64, _ float64) {
	width := f.Network.Inputs()
	inputs, outputs := make([]float64, width*len(x)), make([]float64, 2*len(x))
	for i := range x {
		u, row := f.input(f.held(x[i])), inputs[width*i:][:width]
		row[0], row[1] = u, u
		for k := 2; k < width; k++ {
			row[k] = row[k-1] * u
		}
	}
	f.Network.Predict(outputs, inputs)
	for i := range dst {
		value := outputs[2*i+f.output]
		if past := f.input(x[i]) - inputs[width*i]; past < 0 {
			value += past * f.Beyond[f.output][0]
		} else if past > 0 {
			value += past * f.Beyond[f.output][1]
		}
		dst[i] = value
	}
	if f.output == Drift {
		floats.Scale(f.Drift, dst)
	} else {
		f.diffusions(dst)
	}
}
