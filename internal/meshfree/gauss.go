package meshfree

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/integrate/quad"

	"github.com/driftwell-sci/driftwell/internal/linalg"
)

// order is the number of points in a panel.
const order = 8

// A rule is Gauss-Legendre quadrature on [0, 1].
type rule struct {
	nodes, weights []float64
	// integrals takes values at the nodes to the integrals up to each node.
	integrals linalg.Matrix
	// highest takes them to the last coefficient of their Chebyshev series, which is small if they are resolved.
	highest []float64
}

var gauss = newRule()

func newRule() rule {
	r := rule{nodes: make([]float64, order), weights: make([]float64, order), integrals: linalg.New(order, order)}
	quad.Legendre{}.FixedLocations(r.nodes, r.weights, 0, 1)
	slices.Sort(r.nodes) // the weights are symmetric
	for k, node := range r.nodes {
		vanishing := func(x float64) float64 {
			product := 1.0
			for _, other := range slices.Concat(r.nodes[:k], r.nodes[k+1:]) {
				product *= x - other
			}
			return product
		}
		for i, upTo := range r.nodes {
			r.integrals.Row(i)[k] = quad.Fixed(vanishing, 0, upTo, order, nil, 0) / vanishing(node)
		}
		r.highest = append(r.highest, math.Ldexp(1/vanishing(node), 3-2*order))
	}
	return r
}

// place returns the nodes and weights of the panels between the breaks.
func (r rule) place(breaks []float64) (x, weights []float64) {
	for i, from := range breaks[:len(breaks)-1] {
		for k, node := range r.nodes {
			x, weights = append(x, from+(breaks[i+1]-from)*node), append(weights, (breaks[i+1]-from)*r.weights[k])
		}
	}
	return x, weights
}
