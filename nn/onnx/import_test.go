package onnx_test

import (
	"bytes"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/driftwell-sci/driftwell/nn"
	"github.com/driftwell-sci/driftwell/nn/onnx"
)

func fixture(t testing.TB, name string) []byte {
	t.Helper()
	file, err := os.ReadFile(filepath.Join("testdata", name))
	require.NoError(t, err)
	return file
}

func TestImportReproducesPyTorch(t *testing.T) {
	var cases map[string]struct{ Input, Output []float64 }
	require.NoError(t, json.Unmarshal(fixture(t, "expected.json"), &cases))
	require.NotEmpty(t, cases)
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			network, err := onnx.ImportFile(filepath.Join("testdata", name+".onnx"))
			require.NoError(t, err)
			precision, tolerance := nn.Float32, 1e-6
			if strings.HasSuffix(name, "float64") {
				precision, tolerance = nn.Float64, 1e-13
			}
			assert.Equal(t, precision, network.Precision())
			assert.InDeltaSlice(t, c.Output, predict(network, c.Input), tolerance)
		})
	}
}

func TestImportNamesWhatItRefuses(t *testing.T) {
	const approximate = "tanh approximation of GELU"
	for name, want := range map[string]string{
		"relu":                     `unsupported operator "Relu"`,
		"sigmoid":                  "made of Sigmoid is unsupported",
		"steep-softplus":           "Softplus is unsupported",
		"batch-softmax":            "along the last axis",
		"skip":                     "skip connection",
		"external":                 "import the model by its path",
		"script-approximate":       approximate,
		"script-approximate-spelt": approximate,
		"dynamo-approximate":       approximate,
		"dynamo-approximate-spelt": approximate,
	} {
		_, err := onnx.Import(bytes.NewReader(fixture(t, name+".onnx")))
		assert.ErrorContains(t, err, want, name)
	}
}

func TestExternalDataMustBeWholeAndBesideTheModel(t *testing.T) {
	const location, above = "external.onnx.data", "../ernal.onnx.data" // of equal lengths
	model, data := fixture(t, "external.onnx"), fixture(t, location)
	for want, files := range map[string]map[string][]byte{
		location:    {"model.onnx": model},
		"truncated": {"model.onnx": model, location: data[:len(data)-1]},
		above:       {"model.onnx": bytes.ReplaceAll(model, []byte(location), []byte(above)), above: data},
	} {
		folder := filepath.Join(t.TempDir(), "models")
		require.NoError(t, os.Mkdir(folder, 0o700))
		for name, contents := range files {
			require.NoError(t, os.WriteFile(filepath.Join(folder, name), contents, 0o600))
		}
		_, err := onnx.ImportFile(filepath.Join(folder, "model.onnx"))
		assert.ErrorContains(t, err, want)
	}
}

// checkImport allows an error, or a network that is sound.
func checkImport(t *testing.T, file []byte) {
	t.Helper()
	if network, err := onnx.Import(bytes.NewReader(file)); err == nil {
		assert.NoError(t, network.Save(io.Discard))
	}
}

func TestDamagedFiles(t *testing.T) {
	file := fixture(t, "script-erf.onnx")
	for i := range file {
		_, err := onnx.Import(bytes.NewReader(file[:i]))
		require.Error(t, err, "cut to %d bytes", i)
		flipped := slices.Clone(file)
		flipped[i] ^= 1 << (i % 8)
		checkImport(t, flipped)
	}
}

func FuzzImport(f *testing.F) {
	for _, name := range []string{"script-erf", "script-encoders", "script-unfolded", "script-float64", "dynamo-approximate-spelt", "skip"} {
		f.Add(fixture(f, name+".onnx"))
	}
	f.Fuzz(checkImport)
}
