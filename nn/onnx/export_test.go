package onnx_test

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/driftwell-sci/driftwell/internal/fulldisk"
	"github.com/driftwell-sci/driftwell/internal/onnxgraph"
	"github.com/driftwell-sci/driftwell/internal/onnxread"
	"github.com/driftwell-sci/driftwell/internal/onnxtest"
	"github.com/driftwell-sci/driftwell/nn"
	"github.com/driftwell-sci/driftwell/nn/onnx"
)

func waves(count int, amplitude float64) []float64 {
	values := make([]float64, count)
	for i := range values {
		values[i] = amplitude * math.Sin(float64(i*i+1))
	}
	return values
}

func newNetwork(t *testing.T, architecture nn.Architecture, precision nn.Precision) *nn.Network {
	t.Helper()
	network, err := nn.New(architecture, nn.Options{Precision: precision})
	require.NoError(t, err)
	network.SetParameters(waves(len(network.Parameters()), 0.7))
	return network
}

func predict(network *nn.Network, x []float64) []float64 {
	y := make([]float64, len(x)/network.Inputs()*network.Outputs())
	network.Predict(y, x)
	return y
}

func TestExportsRunAndComeBack(t *testing.T) {
	inner := nn.Join(nn.Dense(1), nn.Dense(2, nn.Layers(nn.SiLU, 3)...))
	architectures := map[string]nn.Architecture{
		"nested encoders": nn.Join(nn.Dense(2, nn.Layers(nn.GELU, 3, 2)...), inner.Then(nn.Layer{Width: 2}), inner).Then(nn.Layer{Width: 2}),
		"one unit":        nn.Dense(1, nn.Layer{Width: 1, Activation: nn.GELU}),
	}
	for _, activation := range []nn.Activation{nn.Linear, nn.GELU, nn.Tanh, nn.SiLU, nn.Softplus, nn.Softmax} {
		architectures["stack "+string(activation)] = nn.Dense(3, nn.Layers(activation, 5, 2)...)
	}
	for name, architecture := range architectures {
		for precision, element := range map[nn.Precision]onnxgraph.Type{nn.Float32: onnxgraph.Float32, nn.Float64: onnxgraph.Float64} {
			t.Run(fmt.Sprint(name, " in precision ", precision), func(t *testing.T) {
				network := newNetwork(t, architecture, precision)
				var file bytes.Buffer
				graph := onnxtest.Load(t, func(w io.Writer) error { return onnx.Export(io.MultiWriter(w, &file), network) })
				assert.Equal(t, []onnxread.Port{onnxtest.Port("input", element, network.Inputs())}, graph.Inputs)
				assert.Equal(t, []onnxread.Port{onnxtest.Port("output", element, network.Outputs())}, graph.Outputs)
				x := waves(7*network.Inputs(), 3)
				assert.InDeltaSlice(t, predict(network, x), graph.Run(x)[0], 2e-6)

				back, err := onnx.Import(&file)
				require.NoError(t, err)
				assert.Equal(t, architecture, back.Architecture())
				assert.Equal(t, precision, back.Precision())
				assert.Equal(t, network.Parameters(), back.Parameters())
			})
		}
	}
}

func TestExportErrors(t *testing.T) {
	network := newNetwork(t, nn.Dense(1, nn.Layer{Width: 1}), nn.Float32)
	fulldisk.Check(t, func(w io.Writer) error { return onnx.Export(w, network) })
	network.SetParameters([]float64{math.NaN(), 0})
	assert.ErrorContains(t, onnx.Export(io.Discard, network), "not finite")
}
