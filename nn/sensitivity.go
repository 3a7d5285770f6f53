package nn

import "github.com/driftwell-sci/driftwell/internal/kernel"

// Gradients gives the rows of a Jacobian, as Gauss-Newton methods need them. For each
// sample of x, take the sum of its outputs and their derivatives, each times its entry in weights,
// which is shaped as the result of [Network.Differentiate]. That sum's gradient in
// [Network.Parameters] is written from dst[sample*stride] on.
func (n *Network) Gradients(dst []float64, stride int, x []float64, weights Jet, derivatives ...Derivative) error {
	if err := n.graph.checkDerivatives(derivatives); err != nil {
		return err
	}
	streams := [][]float64{weights.Value}
	for k, d := range derivatives {
		if streams = append(streams, weights.First[k]); d.Second {
			streams = append(streams, weights.Second[k])
		}
	}
	for _, stream := range streams {
		checkLength("weights", len(stream), n.samples(x)*n.Outputs())
	}
	n.engine.gradients(dst, stride, x, streams, derivatives)
	return nil
}

func (m *model[T]) gradients(dst []float64, stride int, x []float64, weights [][]float64, derivatives []Derivative) {
	t := m.tapes.Get()
	defer m.tapes.Put(t)
	samples, last, width := len(x)/m.inputs, len(m.nodes)-1, m.output().Width
	var outer []T
	for first := 0; first < samples; first += chunkRows {
		t.prepare(m, derivatives, false, min(chunkRows, samples-first))
		for row := range t.rows {
			t.load(row, x[(first+row)*m.inputs:][:m.inputs])
		}
		t.forward(nil)
		clear(t.records[last].delta)
		for stream, values := range weights {
			for row := range t.rows {
				m.ops.Narrow(t.row(last, t.records[last].delta, stream, row), values[(first+row)*width:][:width])
			}
		}
		t.backward()
		for row := range t.rows {
			outer = t.writeGradient(dst[(first+row)*stride:][:m.graph.parameters], row, outer)
		}
	}
}

// writeGradient writes one row's gradient in the public order, after the backward pass. It grows and returns its scratch.
func (t *tape[T]) writeGradient(dst []float64, row int, outer []T) []T {
	for i := range t.nodes {
		n, l := &t.nodes[i], &t.layers[i]
		if n.isInput() {
			continue
		}
		delta := kernel.Panels[T]{Data: t.records[i].delta[row*l.stride:], Row: t.size(i), Panel: t.line}
		for _, link := range l.links {
			// The gradient in a link is a sum over the streams of what it reads times what it is blamed for.
			source, units := &t.records[link.source], t.nodes[link.source].Width
			if len(outer) < units*l.padded {
				outer = make([]T, units*l.padded)
			}
			read := kernel.Strided[T]{Data: source.out[row*t.layers[link.source].stride:], Row: 1, Column: t.size(link.source)}
			t.ops.Product(kernel.Panels[T]{Data: outer, Row: l.padded, Panel: t.line}, t.zeros, read, delta, units, l.padded/t.line, source.streams)
			if l.padded == n.Width {
				t.ops.Widen(dst[:units*n.Width], outer[:units*n.Width])
			} else {
				for unit := range units {
					for k, value := range outer[unit*l.padded:][:n.Width] {
						dst[unit*n.Width+k] = float64(value)
					}
				}
			}
			dst = dst[units*n.Width:]
		}
		t.ops.Widen(dst[:n.Width], delta.Data[:n.Width])
		dst = dst[n.Width:]
	}
	return outer
}
