package nn

import "github.com/driftwell-sci/driftwell/internal/kernel"

// activate takes a node's sums z to its outputs y = f(z), and their derivatives in the inputs with them.
func (t *tape[T]) activate(node int) {
	r, size := &t.records[node], t.size(node)
	var f func(kernel.Derivatives[T], []T)
	switch t.nodes[node].Activation {
	case Linear:
		return
	case Softmax:
		t.softmax(node)
		return
	case GELU:
		f = t.ops.GELU
	case Tanh:
		f = t.ops.Tanh
	case SiLU:
		f = t.ops.SiLU
	case Softplus:
		f = t.ops.Softplus
	}
	d := t.derivativesAt(node)
	f(d, r.sum[:size])

	at := size
	for _, derivative := range t.carried(node) {
		if y1, z1 := r.out[at:][:size], r.sum[at:][:size]; derivative.Second {
			t.ops.Carry(y1, r.out[at+size:][:size], z1, r.sum[at+size:][:size], d)
		} else {
			t.ops.Mul(y1, d.First, z1)
		}
		at += derivative.streams() * size
	}
}

// derivativesAt is where a node keeps its activation's.
func (t *tape[T]) derivativesAt(node int) kernel.Derivatives[T] {
	r, size := &t.records[node], t.size(node)
	d := kernel.Derivatives[T]{Value: r.out[:size], First: r.slope[:size]}
	if r.streams > 1 {
		d.Second, d.Third = r.bend[:size], r.third[:size]
	}
	return d
}

// activateBackward turns the gradients in y and its derivatives into those in z and its.
func (t *tape[T]) activateBackward(node int) {
	r, size := &t.records[node], t.size(node)
	switch t.nodes[node].Activation {
	case Linear:
		return
	case Softmax:
		t.softmaxBackward(node)
		return
	case GELU, Tanh, SiLU, Softplus:
	}
	g, d := r.delta[:size], t.derivativesAt(node)
	t.ops.Mul(g, g, d.First)

	at := size
	for _, derivative := range t.carried(node) {
		if g1, z1 := r.delta[at:][:size], r.sum[at:][:size]; derivative.Second {
			t.ops.CarryBack(g, g1, r.delta[at+size:][:size], z1, r.sum[at+size:][:size], d)
		} else {
			t.ops.AddTriple(g, d.Second, z1, g1, 1)
			t.ops.Mul(g1, g1, d.First)
		}
		at += derivative.streams() * size
	}
}

// carried lists the derivatives that have streams at a node.
func (t *tape[T]) carried(node int) []Derivative {
	if t.records[node].streams == 1 {
		return nil
	}
	return t.derivatives
}
