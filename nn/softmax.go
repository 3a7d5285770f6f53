package nn

import (
	"math"

	"github.com/driftwell-sci/driftwell/internal/kernel"
)

// Probabilities sets dst to the softmax of logits, and returns ln Σ exp(logits),
// so that logits[i] minus the result is ln dst[i]. The two slices may be the same.
//
// A loss on probabilities is best computed from a linear last layer with this
// function, since the logarithms of small ones then keep their accuracy.
func Probabilities(dst, logits []float64) float64 { return softmax(kernel.Float64, dst, logits) }

func softmax[T kernel.Float](ops *kernel.Ops[T], dst, logits []T) (logSum float64) {
	checkLength("probabilities", len(dst), len(logits))
	largest := logits[0]
	for _, z := range logits {
		if z > largest {
			largest = z
		}
	}
	for i, z := range logits {
		dst[i] = z - largest
	}
	ops.Exp(dst, dst)
	var sum float64
	for _, e := range dst {
		sum += float64(e)
	}
	scale := T(1 / sum)
	for i := range dst {
		dst[i] *= scale
	}
	return float64(largest) + math.Log(sum)
}

func dot[T kernel.Float](a, b []T) (sum T) {
	for i := range a {
		sum += a[i] * b[i]
	}
	return sum
}

// softmax is activate for a softmax layer. With ⟨·⟩ the mean under y,
//
//	y′ = y·a for a = z′ - ⟨z′⟩        y″ = y·(c - ⟨c⟩) for c = a² + z″
//
// It keeps y in slope, out of dropout's way, and replaces z′ with a and z″ with c - ⟨c⟩.
func (t *tape[T]) softmax(node int) {
	r := &t.records[node]
	for row := range t.rows {
		y := t.row(node, r.slope, 0, row)
		softmax(t.ops, y, t.row(node, r.sum, 0, row))
		copy(t.row(node, r.out, 0, row), y)
		centre := func(stream int) {
			z := t.row(node, r.sum, stream, row)
			mean := dot(y, z)
			for i := range z {
				z[i] -= mean
			}
			t.ops.Mul(t.row(node, r.out, stream, row), y, z)
		}
		stream := 1
		for _, d := range t.carried(node) {
			centre(stream)
			if d.Second {
				a := t.row(node, r.sum, stream, row)
				t.ops.AddProduct(t.row(node, r.sum, stream+1, row), a, a)
				centre(stream + 1)
			}
			stream += d.streams()
		}
	}
}

// softmaxBackward reverses softmax step by step. Terms of the gradient in y
// that are the same for all units are dropped, since the last step removes them.
func (t *tape[T]) softmaxBackward(node int) {
	r := &t.records[node]
	for row := range t.rows {
		y, gy := t.row(node, r.slope, 0, row), t.row(node, r.delta, 0, row)
		// uncentre takes g, a gradient in the centred z of a stream, to one in z itself.
		uncentre := func(g, centred []T) {
			var sum T
			for _, term := range g {
				sum += term
			}
			t.ops.AddScaled(g, y, -sum)
			t.ops.AddScaled(gy, centred, -sum)
		}
		stream := 1
		for _, d := range t.carried(node) {
			g1, a := t.row(node, r.delta, stream, row), t.row(node, r.sum, stream, row)
			t.ops.AddProduct(gy, g1, a)
			t.ops.Mul(g1, g1, y)
			if d.Second {
				g2, b := t.row(node, r.delta, stream+1, row), t.row(node, r.sum, stream+1, row)
				t.ops.AddProduct(gy, g2, b)
				t.ops.Mul(g2, g2, y)
				uncentre(g2, b)
				t.ops.AddProduct(g1, a, g2) // twice, for the a² in c
				t.ops.AddProduct(g1, a, g2)
			}
			uncentre(g1, a)
			stream += d.streams()
		}
		mean := dot(y, gy)
		for i := range gy {
			gy[i] = y[i] * (gy[i] - mean)
		}
	}
}
