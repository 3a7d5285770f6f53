// Package meshfree is the physics-informed network behind pinn.Solution.
//
// It marches through time in pieces. Each is a small network, fitted to the end
// of the piece before it and to the Fokker-Planck equation. Positions count from
// an origin and times from the start, so that neither costs digits.
package meshfree

import (
	"math"
	"sort"

	"github.com/driftwell-sci/driftwell/nn"
)

// A Piece is the density from one time to another:
//
//	P = Mass · exp(a + b·z + c·z²) · Π(distance to each absorbing wall / Unit) / w
//
// where (a, b, c) = Network(z, s). The inputs follow the density as it moves and
// spreads: z = (x - centre)/w, and s, centre and w are straight lines in ρ = √(t - From + Age).
type Piece struct {
	From   float64 `json:"from"`
	To     float64 `json:"to"`
	Age    float64 `json:"age"`
	S      Line    `json:"s"`
	Centre Line    `json:"centre"`
	Width  Line    `json:"width"`
	Mass   float64 `json:"mass"`
	// Absorbing lists the absorbing walls that the piece touches.
	Absorbing []float64 `json:"absorbing"`
	Unit      float64   `json:"unit"`
	// The density is zero outside Low and High, which are straight between the values Knots of ρ.
	Knots []float64 `json:"knots"`
	Low   []float64 `json:"low"`
	High  []float64 `json:"high"`

	Network *nn.Network `json:"-"`
}

// A Line is a function of ρ.
type Line struct {
	Intercept float64 `json:"intercept"`
	Slope     float64 `json:"slope"`
}

func (l Line) at(rho float64) float64 { return l.Intercept + l.Slope*rho }

func through(rho0, y0, rho1, y1 float64) Line {
	slope := (y1 - y0) / (rho1 - rho0)
	return Line{y0 - slope*rho0, slope}
}

// The numbers of a piece's inputs and outputs.
const (
	Inputs  = 2
	Outputs = 3
)

// Adopt gives a piece that has been read from a file its network, and reports whether the two fit.
func (p *Piece) Adopt(network *nn.Network) bool {
	p.Network = network
	return network.Inputs() == Inputs && network.Outputs() == Outputs && len(p.Knots) > 1 && len(p.Low) == len(p.Knots) && len(p.High) == len(p.Knots)
}

func (p *Piece) rho(t float64) float64    { return math.Sqrt(t - p.From + p.Age) }
func (p *Piece) time(rho float64) float64 { return p.From + (rho*rho - p.Age) }

// Extent is the range outside which the density is zero at time t.
func (p *Piece) Extent(t float64) (low, high float64) { return p.extent(p.rho(t)) }

func (p *Piece) extent(rho float64) (low, high float64) {
	k := min(max(sort.SearchFloat64s(p.Knots, rho), 1), len(p.Knots)-1)
	share := (rho - p.Knots[k-1]) / (p.Knots[k] - p.Knots[k-1])
	return p.Low[k-1] + share*(p.Low[k]-p.Low[k-1]), p.High[k-1] + share*(p.High[k]-p.High[k-1])
}

// inputs lists (z, s) for each position.
func (p *Piece) inputs(x []float64, rho float64) []float64 {
	inputs := make([]float64, 0, Inputs*len(x))
	centre, width, s := p.Centre.at(rho), p.Width.at(rho), p.S.at(rho)
	for _, position := range x {
		inputs = append(inputs, (position-centre)/width, s)
	}
	return inputs
}

// envelope is the factor of the density that the network does not give, and its logarithmic derivative in x.
func (p *Piece) envelope(x, rho float64) (factor, slope float64) {
	factor = p.Mass / p.Width.at(rho)
	for _, wall := range p.Absorbing {
		factor, slope = factor*math.Abs(x-wall)/p.Unit, slope+1/(x-wall)
	}
	return factor, slope
}

func quadratic(coefficients []float64, z float64) float64 {
	return coefficients[0] + z*(coefficients[1]+z*coefficients[2])
}

// Values returns the density at positions within the extent, at time t.
func (p *Piece) Values(x []float64, t float64) []float64 { return p.values(x, p.rho(t)) }

func (p *Piece) values(x []float64, rho float64) []float64 {
	inputs, outputs, values := p.inputs(x, rho), make([]float64, Outputs*len(x)), make([]float64, len(x))
	p.Network.Predict(outputs, inputs)
	for i, position := range x {
		factor, _ := p.envelope(position, rho)
		values[i] = factor * math.Exp(quadratic(outputs[Outputs*i:], inputs[Inputs*i]))
	}
	return values
}
