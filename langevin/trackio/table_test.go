package trackio_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/driftwell-sci/driftwell/langevin/trackio"
)

// testdata/write_tables.py writes these files.
func pandasFile(name string) string { return filepath.Join("testdata", "pandas-"+name+".parquet") }

var pandasTables = []string{"categories-snappy", "floats-gzip", "index-zstd", "wide-range"}

func TestTracksAsPandasWritesThem(t *testing.T) {
	for _, name := range pandasTables {
		got, _, err := trackio.ReadTracks(t.Context(), pandasFile(name), options{})
		require.NoError(t, err, name)
		assert.Equal(t, twoTracks, got, name)
	}
	for column, want := range map[string]string{"date": "plain integers or floats", "duration": "total_seconds", "list.list.element": "plain integers or floats"} {
		_, _, err := trackio.ReadTracks(t.Context(), pandasFile("refused"), options{Columns: columns{T: column}})
		assert.ErrorContains(t, err, want, column)
	}
}

func TestATruncatedParquetTableIsAnError(t *testing.T) {
	contents, err := os.ReadFile(pandasFile("index-zstd"))
	require.NoError(t, err)
	path := filepath.Join(t.TempDir(), "a.parquet")
	for size := 1; size < len(contents); size += 7 {
		_, _, err := trackio.ReadTracks(t.Context(), put(t, path, contents[:size]), options{})
		require.ErrorContains(t, err, "truncated or damaged", size)
	}
}

// fuzzTracks checks that whatever is accepted is valid, and that its snapshots leave nothing out.
func fuzzTracks(f *testing.F, name string) {
	path := filepath.Join(f.TempDir(), name)
	f.Fuzz(func(t *testing.T, contents []byte) {
		tracks, source, err := trackio.ReadTracks(t.Context(), put(t, path, contents), options{})
		if err != nil {
			require.ErrorContains(t, err, name)
			return
		}
		require.NoError(t, tracks.Validate())
		require.Equal(t, source.Rows, tracks.Rows())
		for _, track := range tracks {
			require.True(t, len(track.X) > 0 && !slices.ContainsFunc(track.X, math.IsNaN))
		}
		if _, all, err := trackio.ReadSnapshots(t.Context(), path, options{}); err == nil {
			require.GreaterOrEqual(t, all.Rows, source.Rows)
		}
	})
}

func FuzzTextTracks(f *testing.F) {
	for _, text := range []string{clean, trackMate, "0,5\n\n1,05\n", "time;Particle0;Particle1\r0;\"1,5\";NA\r", "# t x\n0 1\n"} {
		f.Add([]byte(text))
	}
	fuzzTracks(f, "a.csv")
}

func FuzzParquetTracks(f *testing.F) {
	for _, name := range pandasTables {
		contents, err := os.ReadFile(pandasFile(name))
		require.NoError(f, err)
		f.Add(contents)
	}
	fuzzTracks(f, "a.parquet")
}

func longTable(t testing.TB, rows int) string {
	t.Helper()
	text := []byte("particle,t,x\n")
	for i := range rows {
		text = fmt.Appendf(text, "%d,%g,%.7g\n", i/1000, float64(i%1000)/100, math.Sin(float64(i)))
	}
	return textFile(t, string(text))
}

func TestRowsDoNotAllocate(t *testing.T) {
	allocations := func(rows int) float64 {
		path := longTable(t, rows)
		return testing.AllocsPerRun(1, func() {
			_, source, err := trackio.ReadTracks(t.Context(), path, options{})
			require.NoError(t, err)
			require.Equal(t, rows, source.Rows)
		})
	}
	assert.Less(t, allocations(101_000)-allocations(1000), 1000.0)
}

func BenchmarkReadTracks(b *testing.B) {
	for _, rows := range []int{1e5, 1e6, 1e7} {
		b.Run(fmt.Sprint(rows), func(b *testing.B) {
			path := longTable(b, rows)
			b.ReportAllocs()
			for b.Loop() {
				_, _, err := trackio.ReadTracks(b.Context(), path, options{})
				require.NoError(b, err)
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N)/float64(rows), "ns/row")
		})
	}
}
