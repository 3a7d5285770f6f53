package meshfree

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/driftwell-sci/driftwell/internal/kernel"
	"github.com/driftwell-sci/driftwell/internal/linalg"
	"github.com/driftwell-sci/driftwell/nn"
)

var derivatives = []nn.Derivative{{Input: 0}, {Input: 1}}

// A form is a quantity P·(constant + inZ·∂u/∂z + inS·∂u/∂s), where u is the network's part of ln P.
type form struct{ constant, inZ, inS float64 }

// A slice is the points at one time. Its residuals are those of the equation integrated over x,
//
//	∫∂P/∂t dx + J(x) - J(left end) = 0,
//
// which needs only first derivatives, holds the walls' conditions in itself, and weighs
// a slow leak of mass as it should. The first slice of a piece has P - target instead.
type slice struct {
	inputs, envelopes []float64
	rate, local       []form    // ∂P/∂t, and J or P, at each point
	panels            []float64 // the lengths of the panels that hold the points
	weights           []float64 // of the residuals
	target            []float64

	// closed says that the current is zero at each end. On a ring, two more points and one more residual join the ends.
	closed [2]bool
	ring   bool

	first int // among all residuals
}

func (s *slice) points() int { return order * len(s.panels) }

// A reading is the network's output at the points of a slice.
type reading struct{ density, inZ, inS []float64 }

func (s *slice) read(network *nn.Network) reading {
	jet, _ := network.Differentiate(s.inputs, derivatives...) // the derivatives are valid
	n := len(s.envelopes)
	r := reading{make([]float64, n), make([]float64, n), make([]float64, n)}
	for i := range n {
		z, value := s.inputs[Inputs*i], jet.Value[Outputs*i:]
		r.density[i] = quadratic(value, z)
		r.inZ[i], r.inS[i] = quadratic(jet.First[0][Outputs*i:], z)+value[1]+2*z*value[2], quadratic(jet.First[1][Outputs*i:], z)
	}
	kernel.Float64.Exp(r.density, r.density)
	kernel.Float64.Mul(r.density, r.density, s.envelopes)
	return r
}

func (r reading) value(f form, i int) float64 {
	return r.density[i] * (f.constant + f.inZ*r.inZ[i] + f.inS*r.inS[i])
}

func (s *slice) residuals(dst []float64, network *nn.Network) {
	r := s.read(network)
	column := func(forms []form) linalg.Matrix {
		m := linalg.New(len(forms), 1)
		for i, f := range forms {
			m.Row(i)[0] = r.value(f, i)
		}
		return m
	}
	local, result := column(s.local), linalg.New(len(s.weights), 1)
	for i, target := range s.target {
		local.Row(i)[0] -= target
	}
	s.assemble(result, column(s.rate), local)
	for i := range dst {
		dst[i] = result.Row(i)[0]
	}
}

// jacobian takes two matrices to work in, with a row for each point.
func (s *slice) jacobian(dst, rate, local linalg.Matrix, network *nn.Network) {
	r := s.read(network)
	differentiate := func(to linalg.Matrix, forms []form) {
		n := Outputs * len(forms)
		blame := nn.Jet{Value: make([]float64, n), First: [][]float64{make([]float64, n), make([]float64, n)}}
		for i, f := range forms {
			z, value, inZ, inS := s.inputs[Inputs*i], r.value(f, i), r.density[i]*f.inZ, r.density[i]*f.inS
			slopes := [Outputs]float64{0, 1, 2 * z}
			for k, power := range [Outputs]float64{1, z, z * z} {
				blame.Value[Outputs*i+k], blame.First[0][Outputs*i+k], blame.First[1][Outputs*i+k] = value*power+inZ*slopes[k], inZ*power, inS*power
			}
		}
		_ = network.Gradients(to.Data, to.Stride, s.inputs[:Inputs*len(forms)], blame, derivatives...) // the derivatives are valid
	}
	differentiate(rate, s.rate)
	differentiate(local, s.local)
	s.assemble(dst, rate, local)
}

// assemble combines the points' rows into those of the residuals. It is linear, so it serves for values and for their gradients.
func (s *slice) assemble(dst, rate, local linalg.Matrix) {
	n, ops := s.points(), kernel.Float64
	copy(dst.Data[:n*dst.Stride], local.Data)
	if s.target == nil {
		total, integrate := make([]float64, dst.Columns), linalg.New(order, order)
		for panel, length := range s.panels {
			floats.ScaleTo(integrate.Data, length, gauss.integrals.Data)
			dst.Slice(panel*order, order).AddProduct(integrate, rate.Slice(panel*order, order))
			for k := range order {
				kernel.Add(dst.Row(panel*order+k), dst.Row(panel*order+k), total)
			}
			for k, weight := range gauss.weights {
				ops.AddScaled(total, rate.Row(panel*order+k), length*weight)
			}
		}
		if !s.closed[0] {
			entering := total
			if !s.closed[1] {
				entering = s.weightedMean(dst)
			}
			for i := range n {
				kernel.Sub(dst.Row(i), dst.Row(i), entering)
			}
		}
		if len(s.weights) > n {
			copy(dst.Row(n), total)
		}
		if s.ring {
			kernel.Sub(dst.Row(n+1), local.Row(n), local.Row(n+1))
		}
	}
	for i, weight := range s.weights {
		floats.Scale(weight, dst.Row(i))
	}
}

// weightedMean is the current at the left end that fits best, where nothing prescribes it.
func (s *slice) weightedMean(rows linalg.Matrix) []float64 {
	weights := s.weights[:s.points()]
	mean, norm := make([]float64, rows.Columns), math.Pow(floats.Norm(weights, 2), 2)
	for i, weight := range weights {
		kernel.Float64.AddScaled(mean, rows.Row(i), weight*weight/norm)
	}
	return mean
}
