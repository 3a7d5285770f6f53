package trackio_test

import (
	"bytes"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/driftwell-sci/driftwell/internal/fulldisk"
	"github.com/driftwell-sci/driftwell/langevin"
	"github.com/driftwell-sci/driftwell/langevin/trackio"
)

var (
	frames = []langevin.Frame{{Step: 0, X: []float64{0, 0}}, {Step: 10, T: 1, X: []float64{0.5, -1.25}}, {Step: 13, T: 1.3, X: []float64{2, 3}}}
	names  = map[trackio.Format]string{trackio.Binary: "a.bin", trackio.CSV: "a.csv", trackio.LongParquet: "long.parquet", trackio.WideParquet: "wide.parquet"}
)

func write(w io.Writer, options trackio.WriteOptions, frames []langevin.Frame) (trackio.Manifest, error) {
	options.Particles, options.Dt = len(frames[0].X), 0.1
	writer, err := trackio.NewWriter(w, options)
	for i := 0; i < len(frames) && err == nil; i++ {
		err = writer.Write(frames[i])
	}
	if err != nil {
		return trackio.Manifest{}, err
	}
	return writer.Close()
}

func put(t testing.TB, path string, contents []byte) string {
	t.Helper()
	require.NoError(t, os.WriteFile(path, contents, 0o600))
	return path
}

// save writes a file and its manifest, and returns the file's path and contents.
func save(t *testing.T, options trackio.WriteOptions, frames []langevin.Frame) (string, []byte) {
	t.Helper()
	var file, sidecar bytes.Buffer
	manifest, err := write(&file, options, frames)
	require.NoError(t, err)
	require.NoError(t, manifest.Save(&sidecar))
	path := put(t, filepath.Join(t.TempDir(), names[options.Format]), file.Bytes())
	if !strings.HasSuffix(path, ".parquet") {
		put(t, trackio.ManifestPath(path), sidecar.Bytes())
	}
	return path, file.Bytes()
}

func read(path string, options trackio.ReadOptions) (all []langevin.Frame, err error) {
	file, err := trackio.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	for frame, err := range file.Frames(options) {
		if err != nil {
			return nil, err
		}
		frame.X = slices.Clone(frame.X)
		all = append(all, frame)
	}
	return all, nil
}

func TestEveryFormatReadsBack(t *testing.T) {
	for format := range names {
		path, _ := save(t, trackio.WriteOptions{Format: format}, frames)
		got, err := read(path, trackio.ReadOptions{})
		require.NoError(t, err)
		assert.Equal(t, frames, got, format)

		// What a release wrote, every later one must read.
		got, err = read(filepath.Join("testdata", "version1-"+string(format)+filepath.Ext(path)), trackio.ReadOptions{})
		require.NoError(t, err)
		assert.Equal(t, frames, got, format)
	}
}

func TestFramesSpanRowGroups(t *testing.T) {
	for format, particles := range map[trackio.Format]int{trackio.LongParquet: 400_000, trackio.WideParquet: 1000} {
		var many []langevin.Frame
		for k := range 4_400_000 / particles {
			many = append(many, langevin.Frame{Step: 10 * k, T: float64(k), X: slices.Repeat([]float64{float64(k), 1}, particles/2)})
		}
		path, _ := save(t, trackio.WriteOptions{Format: format}, many)
		got, err := read(path, trackio.ReadOptions{})
		require.NoError(t, err)
		assert.True(t, slices.EqualFunc(many, got, func(a, b langevin.Frame) bool { return a.T == b.T && slices.Equal(a.X, b.X) }))
	}
}

func TestLayoutsAreTheOriginals(t *testing.T) {
	_, contents := save(t, trackio.WriteOptions{Format: trackio.Binary}, frames[1:2])
	assert.Equal(t, []byte{10, 0, 0, 0, 0, 0, 0, 0x3f, 0, 0, 0xa0, 0xbf}, contents)
	_, contents = save(t, trackio.WriteOptions{Format: trackio.CSV}, frames[:2])
	assert.Equal(t, "time,Particles000000,Particles000001,\n0,0,0,\n10,0.5,-1.25,\n", string(contents))

	const line = "0.002\t12\t0.5\t-1.0\t300.0\t700\t10\n"
	want := trackio.Parameters{Dt: 0.002, Particles: 12, Diffusion: 0.5, Drift: -1, Wall: 300, Steps: 700, SaveEvery: 10}
	var text strings.Builder
	require.NoError(t, want.Save(&text))
	assert.Equal(t, line, text.String())
	for _, text := range []string{line, "\ufeff2e-3 12  .5 -1 300 7e2 10\r\n\r\n"} {
		got, err := trackio.ReadParameters(strings.NewReader(text))
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
	for text, message := range map[string]string{"1 2 3": "not 3 items", "1 2.5 1 1 1 1 1": "particles must be a whole", "1 2 1 fast 1 1 1": "vs must be a number"} {
		_, err := trackio.ReadParameters(strings.NewReader(text))
		assert.ErrorContains(t, err, message)
	}
}

func TestDamageIsNeverAShorterOrDifferentResult(t *testing.T) {
	for format := range names {
		path, contents := save(t, trackio.WriteOptions{Format: format}, frames)
		for i := range contents {
			_, err := read(put(t, path, contents[:i]), trackio.ReadOptions{})
			require.Error(t, err, "%s cut at %d", format, i)

			damaged := slices.Clone(contents)
			damaged[i] ^= 0x04
			// Some bytes of a Parquet footer, such as statistics, do not bear on the frames.
			if got, err := read(put(t, path, damaged), trackio.ReadOptions{}); err == nil {
				require.Equal(t, frames, got, "%s byte %d", format, i)
			}
		}
	}
	path, _ := save(t, trackio.WriteOptions{Format: trackio.Binary}, frames)
	sidecar, err := os.ReadFile(trackio.ManifestPath(path))
	require.NoError(t, err)
	put(t, trackio.ManifestPath(path), bytes.Replace(sidecar, []byte("0.1"), []byte("0.2"), 1))
	_, err = read(path, trackio.ReadOptions{})
	assert.ErrorContains(t, err, "manifest is damaged")
}

func TestFilesWithoutAManifest(t *testing.T) {
	_, binary := save(t, trackio.WriteOptions{Format: trackio.Binary}, frames)
	try := func(name, contents string, particles int) ([]langevin.Frame, error) {
		return read(put(t, filepath.Join(t.TempDir(), name), []byte(contents)), trackio.ReadOptions{Dt: 0.1, Particles: particles})
	}
	for contents, name := range map[string]string{
		string(binary): "a.BIN",
		"time,Particles000000,Particles000001,\n0,0.000,0.000,\n10,0.500,-1.250,\n13,2.000,3.000,\n":    "a.csv",
		"\ufeffRun 7\r\n\r\nTIME;Particle0;Particle1;note\r\n0;0;0;a\r\n;;\r\n10;0,5;-1,25;\r\n13;2;3;": "a.csv",
	} {
		got, err := try(name, contents, 2)
		require.NoError(t, err)
		assert.Equal(t, frames, got)
	}
	const header = "time,Particle0,Particle1,\n"
	for _, c := range []struct {
		name, contents string
		particles      int
		want           string
	}{
		{"a.bin", string(binary[:30]), 2, "last frame is partial"},
		{"a.bin", string(binary[:32]), 1, "are there 1 particles?"},
		{"a.csv", header + "0,1,2,\n10,1,2.2", 0, "line 3 has 3 cells, but the header has 4"},
		{"a.csv", header + "0,1,two,\n", 0, `"two" in column "particle1"`},
		{"a.csv", header + "5,1,2,\n5,1,2,\n", 0, "5 follows 5"},
		{"a.csv", header + "0.5,1,2,\n", 0, "must be whole"},
		{"a.csv", header, 0, "no frames"},
		{"a.csv", "time,particle,x\n0,0,1\n", 0, "one for each particle"},
		{"a.csv", "", 0, "no header"},
		{"a.parquet", header, 0, "truncated or damaged"},
		{"a.h5", "", 0, "ends in .bin"},
	} {
		_, err := try(c.name, c.contents, c.particles)
		assert.ErrorContains(t, err, c.want)
	}
}

func TestPositionsThatFloat32CannotResolve(t *testing.T) {
	far := []langevin.Frame{{X: []float64{1e8, 1e8}}, {Step: 10, T: 1, X: []float64{1e8 + 0.1, 1e8 - 0.1}}}
	for format := range names {
		_, err := write(io.Discard, trackio.WriteOptions{Format: format}, far)
		if format != trackio.CSV {
			require.ErrorIs(t, err, trackio.ErrUnresolved)
		}
		if format != trackio.Binary {
			path, _ := save(t, trackio.WriteOptions{Format: format, Float64: true}, far)
			got, err := read(path, trackio.ReadOptions{})
			require.NoError(t, err)
			assert.Equal(t, far, got)
		}
	}
	_, err := write(io.Discard, trackio.WriteOptions{Format: trackio.Binary}, []langevin.Frame{{X: []float64{math.MaxFloat64}}})
	assert.ErrorIs(t, err, trackio.ErrUnresolved)
}

func TestAFullDiskIsAnError(t *testing.T) {
	for format := range names {
		fulldisk.Check(t, func(w io.Writer) error {
			_, err := write(w, trackio.WriteOptions{Format: format}, frames)
			return err
		})
	}
}

func FuzzRead(f *testing.F) {
	f.Add([]byte("time,Particle0,\n0,1.5,\n"))
	directory := f.TempDir()
	f.Fuzz(func(t *testing.T, contents []byte) {
		for _, name := range []string{"a.csv", "a.bin"} {
			got, err := read(put(t, filepath.Join(directory, name), contents), trackio.ReadOptions{Dt: 1, Particles: 2})
			require.True(t, err != nil || len(got) > 0 && slices.IsSortedFunc(got, func(a, b langevin.Frame) int { return a.Step - b.Step }))
		}
	})
}
