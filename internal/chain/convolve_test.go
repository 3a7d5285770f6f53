package chain

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
)

func TestAConvolutionDoesWhatTheHopsDo(t *testing.T) {
	const cells = 1501
	for _, c := range []struct{ left, right, t float64 }{{1, 1, 1e-9}, {2, 3, 0.7}, {300, 200, 1}, {0, 400, 1}, {90, 0, 1}} {
		var o Operator
		o.Set(Chain{Left: slices.Repeat([]float64{c.left}, cells), Right: slices.Repeat([]float64{c.right}, cells)})
		p := NewVector(cells)
		p[0], p[700], p[733] = 0.2, 0.5, 0.3

		hopping, convolving := Integrator{}, Integrator{Endless: true}
		want, err := hopping.take(t.Context(), &o, p, 0, Step{Dt: c.t})
		require.NoError(t, err)
		got, err := convolving.take(t.Context(), &o, p, 0, Step{Dt: c.t})
		require.NoError(t, err)
		require.NotEmpty(t, convolving.taps)
		assert.Less(t, floats.Distance(want, got, 1), 1e-13, "%+v", c)
	}
}
