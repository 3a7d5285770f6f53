package meshfree

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/driftwell-sci/driftwell/nn"
)

// weights views the parameters of a piece's network.
type weights struct {
	all            []float64
	inZ, inS, bias []float64 // of the first layer
	head           []float64 // a row for each unit of the last hidden layer, then the biases
}

func viewWeights(network *nn.Network) weights {
	all, layers := network.Parameters(), network.Architecture().Layers
	units := layers[0].Width
	return weights{all, all[:units], all[units : 2*units], all[2*units : 3*units], all[len(all)-(layers[len(layers)-2].Width+1)*Outputs:]}
}

func newNetwork(widths []int, random *rand.Rand) (*nn.Network, error) {
	return nn.New(nn.Dense(Inputs, nn.Layers(nn.Tanh, widths...)...).Then(nn.Layer{Width: Outputs}), nn.Options{Seed: random.Uint64(), Precision: nn.Float64})
}

// gaussianWeights turns a new network's into those of the Gaussian with the start's mean and variance.
func (p *Piece) gaussianWeights(start *profile, random *rand.Rand) []float64 {
	w := viewWeights(p.Network)
	floats.Scale(2, w.inZ)
	floats.Scale(0.5, w.inS)
	for unit, slope := range w.inZ { // each unit turns somewhere within the extent
		w.bias[unit] = slope * (2*random.Float64() - 1)
	}
	rho := p.Knots[0]
	width := p.Width.at(rho)
	mean, variance := (start.Mean()-p.Centre.at(rho))/width, start.Variance()/width/width
	factor, _ := p.envelope(start.Mean(), rho)
	peak := p.Mass / (factor * width * math.Sqrt(2*math.Pi*variance))
	clear(w.head)
	copy(w.head[len(w.head)-Outputs:], []float64{math.Log(peak) - mean*mean/(2*variance), mean / variance, -1 / (2 * variance)})
	return w.all
}

// inheritedWeights are those of the piece before, in this one's inputs. They start
// exactly as it ended, and keep the shapes that it has learned.
func (p *Piece) inheritedWeights(before *Piece, mean float64) []float64 {
	w, rho, ended := viewWeights(before.Network), p.Knots[0], before.rho(before.To)
	const inertia = 0.3 // how much of its pace it carries on with
	// The earlier z is shift + scale times this one.
	scale, shift := p.Width.at(rho)/before.Width.at(ended), (p.Centre.at(rho)-before.Centre.at(ended))/before.Width.at(ended)
	for unit := range w.bias {
		w.bias[unit] += w.inZ[unit]*shift + w.inS[unit]*(before.S.at(ended)+inertia)
		w.inZ[unit] *= scale
		w.inS[unit] *= inertia
	}
	for row := range slices.Chunk(w.head, Outputs) {
		row[0], row[1], row[2] = quadratic(row, shift), scale*(row[1]+2*shift*row[2]), scale*scale*row[2]
	}
	was, _ := before.envelope(mean, ended)
	is, _ := p.envelope(mean, rho)
	w.head[len(w.head)-Outputs] += math.Log(was / is)
	return w.all
}
