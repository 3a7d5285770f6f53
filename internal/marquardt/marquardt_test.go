package marquardt_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/driftwell-sci/driftwell/internal/linalg"
	"github.com/driftwell-sci/driftwell/internal/marquardt"
)

// valley is Rosenbrock's function, with its minimum at (1, 1).
type valley struct{}

func (valley) Residuals(p []float64) []float64 { return []float64{100 * (p[1] - p[0]*p[0]), 1 - p[0]} }

func (valley) Jacobian(p []float64) linalg.Matrix {
	m := linalg.New(2, 2)
	copy(m.Row(0), []float64{-200 * p[0], 100})
	m.Row(1)[0] = -1
	return m
}

func TestANarrowCurvedValley(t *testing.T) {
	search := marquardt.New([]float64{-1.2, 1}, nil)
	for range 40 {
		search.Step(valley{})
	}
	assert.InDeltaSlice(t, []float64{1, 1}, search.Parameters, 1e-12)
}
