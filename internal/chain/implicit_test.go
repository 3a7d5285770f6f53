package chain

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// seesaw is two cells, with a hop to the right at the rate 1 + cos t.
type seesaw struct{}

func (seesaw) Fixed() *Operator { return nil }
func (seesaw) At(t float64) (*Chain, error) {
	return &Chain{Left: []float64{0, 0}, Right: []float64{1 + math.Cos(t), 0}}, nil
}

func TestTheImplicitStepAndItsEstimateHaveTheirOrders(t *testing.T) {
	misses := func(dt float64) (actual, estimated float64) {
		var m implicit
		next, err := m.step(seesaw{}, []float64{0, 1, 0, 0}, 1, dt)
		require.NoError(t, err)
		return next[1] - math.Exp(-dt-math.Sin(1+dt)+math.Sin(1)), m.estimate()
	}
	long, longEstimate := misses(0.02)
	short, shortEstimate := misses(0.01)
	assert.InDelta(t, 5, math.Log2(long/short), 0.1)
	assert.InDelta(t, 4, math.Log2(longEstimate/shortEstimate), 0.1)
}
