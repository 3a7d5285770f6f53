package bench

import (
	"bufio"
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/driftwell-sci/driftwell/langevin"
	"github.com/driftwell-sci/driftwell/langevin/trackio"
)

func writeFrames(path string, options trackio.WriteOptions, frames []langevin.Frame) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	buffer := bufio.NewWriterSize(file, 1<<20)
	w, err := trackio.NewWriter(buffer, options)
	for k := 0; k < len(frames) && err == nil; k++ {
		err = w.Write(frames[k])
	}
	if err == nil {
		_, err = w.Close()
	}
	return cmp.Or(err, buffer.Flush(), file.Close())
}

// BenchmarkFiles writes and reads the standard run's 10⁷ positions in each format.
func BenchmarkFiles(b *testing.B) {
	var frames []langevin.Frame
	for frame, err := range langevin.Frames(b.Context(), constant, standard) {
		require.NoError(b, err)
		frame.X = slices.Clone(frame.X)
		frames = append(frames, frame)
	}
	for _, format := range []trackio.Format{trackio.Binary, trackio.CSV, trackio.LongParquet, trackio.WideParquet} {
		path, options := filepath.Join(b.TempDir(), cmp.Or(format.FileName(), "table.parquet")), trackio.WriteOptions{Format: format, Particles: standard.Particles, Dt: standard.Dt}
		require.NoError(b, writeFrames(path, options, frames))
		b.Run(string(format)+"/write", func(b *testing.B) {
			for b.Loop() {
				require.NoError(b, writeFrames(path, options, frames))
			}
		})
		b.Run(string(format)+"/frames", func(b *testing.B) {
			for b.Loop() {
				file, err := trackio.Open(path)
				require.NoError(b, err)
				for _, err := range file.Frames(trackio.ReadOptions{Dt: standard.Dt, Particles: standard.Particles}) {
					require.NoError(b, err)
				}
				require.NoError(b, file.Close())
			}
		})
		if format != trackio.Binary { // which does not say how many particles it holds
			b.Run(string(format)+"/tracks", func(b *testing.B) {
				for b.Loop() {
					_, _, err := trackio.ReadTracks(b.Context(), path, trackio.TrackOptions{})
					require.NoError(b, err)
				}
			})
		}
	}
}
