package trackio_test

import (
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/driftwell-sci/driftwell/langevin"
	"github.com/driftwell-sci/driftwell/langevin/trackio"
)

var (
	absorbing = []langevin.Frame{{X: []float64{0, 1}}, {Step: 10, T: 1, X: []float64{0.5, 2}}, {Step: 20, T: 2, X: []float64{math.NaN(), 3}}}
	survivors = langevin.Tracks{{T: []float64{0, 1}, X: []float64{0, 0.5}}, {T: []float64{0, 1, 2}, X: []float64{1, 2, 3}}}
)

func TestTracksOfASimulation(t *testing.T) {
	for format := range names {
		path, contents := save(t, trackio.WriteOptions{Format: format}, absorbing)
		got, source, err := trackio.ReadTracks(t.Context(), path, options{})
		require.NoError(t, err, format)
		assert.Equal(t, survivors, got, format)
		assert.False(t, source.PerFrame, format)

		_, _, err = trackio.ReadTracks(t.Context(), path, options{Interval: 1})
		assert.ErrorContains(t, err, "leave the interval out", format)
		_, _, err = trackio.ReadTracks(t.Context(), path, options{Columns: columns{X: "y"}})
		assert.ErrorContains(t, err, `"y" cannot be chosen`, format)
		_, _, err = trackio.ReadTracks(t.Context(), put(t, path, contents[:len(contents)-12]), options{})
		assert.ErrorContains(t, err, "truncated", format)
	}
}

func TestTracksBesideAParameterFile(t *testing.T) {
	for _, format := range []trackio.Format{trackio.Binary, trackio.CSV} {
		path, _ := save(t, trackio.WriteOptions{Format: format}, absorbing)
		require.NoError(t, os.Remove(trackio.ManifestPath(path)))
		try := func(parameters string) (langevin.Tracks, error) {
			put(t, filepath.Join(filepath.Dir(path), "parameter.txt"), []byte(parameters))
			got, _, err := trackio.ReadTracks(t.Context(), path, options{})
			return got, err
		}
		got, err := try("0.1 2 1 1 300 30 10")
		require.NoError(t, err, format)
		assert.Equal(t, survivors, got, format)
		for parameters, want := range map[string]string{
			"0.1 2 1 1 300 40 10": "truncated",
			"0.1 3 1 1 300 30 10": "particles",
			"0 2 1 1 300 30 10":   "delta must be",
			"0.1":                 "seven numbers",
		} {
			_, err := try(parameters)
			assert.ErrorContains(t, err, want, format)
		}
	}
}

func TestABinaryFileNeedsADescription(t *testing.T) {
	_, _, err := trackio.ReadTracks(t.Context(), put(t, filepath.Join(t.TempDir(), "a.bin"), make([]byte, 12)), options{})
	assert.ErrorContains(t, err, "simulation.json or parameter.txt")
}

func TestAnotherProgramsJSONIsNoManifest(t *testing.T) {
	path := textFile(t, clean)
	put(t, trackio.ManifestPath(path), []byte(`{"camera": 1}`))
	got, _, err := trackio.ReadTracks(t.Context(), path, options{})
	require.NoError(t, err)
	assert.Equal(t, twoTracks, got)
}
