package nn

import "fmt"

// A Derivative asks for the derivative of the outputs in one input.
type Derivative struct {
	Input  int
	Second bool // the second derivative in that input too
}

// A Jet is a network's outputs with their derivatives. First[k] and Second[k]
// answer the k-th [Derivative]; Second[k] is nil where it was not asked for.
type Jet struct {
	Value         []float64
	First, Second [][]float64
}

func newJet(derivatives []Derivative) Jet {
	return Jet{First: make([][]float64, len(derivatives)), Second: make([][]float64, len(derivatives))}
}

// Inside a network, the parts of a jet are streams that lie one after another:
// the value, then each first derivative, followed by its second if it has one.
func countStreams(derivatives []Derivative) int {
	streams := 1
	for _, d := range derivatives {
		streams += d.streams()
	}
	return streams
}

func (d Derivative) streams() int {
	if d.Second {
		return 2
	}
	return 1
}

// point makes the jet's parts consecutive streams of the given size.
func (j *Jet) point(derivatives []Derivative, streams []float64, size int) {
	next := func() []float64 {
		stream := streams[:size:size]
		streams = streams[size:]
		return stream
	}
	j.Value = next()
	for k, d := range derivatives {
		if j.First[k] = next(); d.Second {
			j.Second[k] = next()
		}
	}
}

func (g *graph) checkDerivatives(derivatives []Derivative) error {
	for _, d := range derivatives {
		if d.Input < 0 || d.Input >= g.inputs {
			return fmt.Errorf("a derivative is asked for in input %d, but the network has inputs 0 to %d", d.Input, g.inputs-1)
		}
	}
	return nil
}
