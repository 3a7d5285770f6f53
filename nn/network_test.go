package nn_test

import (
	"bytes"
	"math"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/driftwell-sci/driftwell/nn"
)

func TestParametersAreInTheDocumentedOrder(t *testing.T) {
	network := build(t, nn.Join(nn.Dense(1, nn.Layer{Width: 2, Activation: nn.Tanh}), nn.Dense(1)).Then(nn.Layer{Width: 2}), nn.Float64)
	parameters := []float64{0.1, 0.2, 0.3, 0.4, 1, 2, 3, 4, 5, 6, 7, 8}
	network.SetParameters(parameters)
	assert.Equal(t, parameters, network.Parameters())

	a, b, y := math.Tanh(0.1*2+0.3), math.Tanh(0.2*2+0.4), make([]float64, 2)
	network.Predict(y, []float64{2, -1})
	assert.InDeltaSlice(t, []float64{a + 3*b - 5 + 7, 2*a + 4*b - 6 + 8}, y, 1e-14)
	assert.InDeltaSlice(t, []float64{a, b, -1}, network.Features([]float64{2, -1}), 1e-15)

	assert.Panics(t, func() { network.Predict(y, []float64{1, 2, 3}) })
	assert.Panics(t, func() { network.Predict(y[:1], []float64{1, 2}) })
	assert.Panics(t, func() { network.SetParameters(y) })
	_, err := network.Differentiate([]float64{1, 2}, nn.Derivative{Input: 2})
	assert.ErrorContains(t, err, "input 2")
}

func TestProbabilitiesSurviveLargeLogits(t *testing.T) {
	p := make([]float64, 3)
	assert.InDelta(t, 1000+math.Log(4), nn.Probabilities(p, []float64{1000, 1000 + math.Log(3), math.Inf(-1)}), 1e-12)
	assert.InDeltaSlice(t, []float64{0.25, 0.75, 0}, p, 1e-13)
}

func TestBadArchitecturesAreRefused(t *testing.T) {
	one, nested := nn.Layer{Width: 1}, nn.Dense(1)
	for range nn.MaxLayers + 1 {
		nested = nn.Join(nested)
	}
	for want, architecture := range map[string]nn.Architecture{
		"end in a layer":     nn.Dense(3),
		"inputs, or else":    nn.Dense(0, one),
		"Width":              nn.Dense(3, nn.Layer{}),
		"Dropout":            nn.Dense(3, nn.Layer{Width: 1, Dropout: 1}),
		`activation "relu"`:  nn.Dense(3, nn.Layer{Width: 1, Activation: "relu"}),
		"parameters":         nn.Dense(1e6, nn.Layer{Width: 1e9}),
		"layers and encoder": nested.Then(one),
	} {
		_, err := nn.New(architecture, nn.Options{})
		assert.ErrorContains(t, err, want)
	}
}

func saved(t *testing.T, network *nn.Network) []byte {
	t.Helper()
	var file bytes.Buffer
	require.NoError(t, network.Save(&file))
	return file.Bytes()
}

func TestSavingLosesNothing(t *testing.T) {
	for _, precision := range []nn.Precision{nn.Float32, nn.Float64} {
		network := build(t, composed(nn.SiLU, 0.1), precision)
		loaded, err := nn.Load(bytes.NewReader(saved(t, network)))
		require.NoError(t, err)
		assert.Equal(t, network.Architecture(), loaded.Architecture())
		assert.Equal(t, network.Features(normals(1, 12)), loaded.Features(normals(1, 12)))
		assert.Equal(t, network.Parameters(), loaded.Parameters())
	}
}

func TestEveryCutAndEveryFlippedByteIsAnError(t *testing.T) {
	file := saved(t, build(t, nn.Dense(2, nn.Layers(nn.Tanh, 3, 1)...), nn.Float32))
	for i := range file {
		_, err := nn.Load(bytes.NewReader(file[:i]))
		require.ErrorContains(t, err, "truncated", "cut at %d", i)
		damaged := slices.Clone(file)
		damaged[i] ^= 0x10
		_, err = nn.Load(bytes.NewReader(damaged))
		require.Error(t, err, "byte %d", i)
	}
	_, err := nn.Load(bytes.NewReader(append(slices.Clone(file), 0)))
	require.ErrorContains(t, err, "damaged")
	file[8] = 2
	_, err = nn.Load(bytes.NewReader(file))
	require.ErrorContains(t, err, "format version 2")
}

func TestVersionOneFilesOpen(t *testing.T) {
	file, err := os.ReadFile("testdata/version1.model")
	require.NoError(t, err)
	network, err := nn.Load(bytes.NewReader(file))
	require.NoError(t, err)
	y := make([]float64, 1)
	network.Predict(y, []float64{0.5, 2})
	assert.InDelta(t, 3*math.Tanh(0.5+2)+4*2+5, y[0], 1e-14)
}
