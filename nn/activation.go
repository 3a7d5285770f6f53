package nn

import "github.com/driftwell-sci/driftwell/internal/kernel"

// activate takes a node's sums z to its outputs y = f(z), with primes for derivatives in an input:
//
//	y′ = f₁·z′        y″ = f₁·z″ + f₂·z′²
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
	d := kernel.Derivatives[T]{Value: r.out[:size], First: r.slope[:size]}
	if r.streams > 1 {
		d.Second, d.Third = r.bend[:size], r.third[:size]
	}
	f(d, r.sum[:size])

	at := size
	for _, derivative := range t.carried(node) {
		z1 := r.sum[at:][:size]
		t.ops.Mul(r.out[at:][:size], d.First, z1)
		if derivative.Second {
			y2 := r.out[at+size:][:size]
			t.ops.Mul(y2, d.First, r.sum[at+size:][:size])
			t.ops.AddTriple(y2, d.Second, z1, z1, 1)
		}
		at += derivative.streams() * size
	}
}

// activateBackward turns the gradients g, g′, g″ in y, y′, y″ into those in z, z′, z″:
//
//	z:  f₁·g + f₂·z′·g′ + (f₂·z″ + f₃·z′²)·g″      z′: f₁·g′ + 2·f₂·z′·g″      z″: f₁·g″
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
	g, slope := r.delta[:size], r.slope[:size]
	t.ops.Mul(g, g, slope)

	at := size
	for _, derivative := range t.carried(node) {
		g1, z1, bend := r.delta[at:][:size], r.sum[at:][:size], r.bend[:size]
		t.ops.AddTriple(g, bend, z1, g1, 1)
		t.ops.Mul(g1, g1, slope)
		if derivative.Second {
			g2, z2 := r.delta[at+size:][:size], r.sum[at+size:][:size]
			t.ops.AddTriple(g, bend, z2, g2, 1)
			t.ops.Mul(z2, z1, g2) // z″ is not needed again
			t.ops.AddTriple(g, r.third[:size], z1, z2, 1)
			t.ops.AddTriple(g1, bend, z1, g2, 2)
			t.ops.Mul(g2, g2, slope)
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
