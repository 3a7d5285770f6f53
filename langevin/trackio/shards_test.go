package trackio_test

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"io"
	"iter"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/driftwell-sci/driftwell/histogram"
	"github.com/driftwell-sci/driftwell/internal/fulldisk"
	"github.com/driftwell-sci/driftwell/langevin"
	"github.com/driftwell-sci/driftwell/langevin/trackio"
)

// An ensemble is made-up frames, from which any part can be cut.
type ensemble struct {
	format   trackio.Format
	frames   []langevin.Frame
	grid     histogram.Grid
	seed     uint64
	settings string
}

func newEnsemble(format trackio.Format, particles int) ensemble {
	e := ensemble{format: format, grid: histogram.Grid{Min: -1, Max: 2, Cells: 3}, settings: "a = 1\nb = 2\n"}
	for k := range 3 {
		frame := langevin.Frame{Step: 10 * k, T: float64(k), X: make([]float64, particles)}
		for i := range frame.X {
			frame.X[i] = float64(k*(i%7-3)) / 3
		}
		e.frames = append(e.frames, frame)
	}
	e.frames[2].X[1] = math.NaN()
	return e
}

func (e ensemble) options(index, count int) trackio.ShardOptions {
	whole := langevin.Settings{Particles: len(e.frames[0].X), Steps: 20, SaveEvery: 10, Dt: 0.1, Seed: e.seed}
	return trackio.ShardOptions{Shard: trackio.Shard{Index: index, Count: count}, Ensemble: whole, Settings: e.settings}
}

func (e ensemble) histogram(t *testing.T, frame langevin.Frame) trackio.Histogram {
	counts, err := histogram.NewCounts(e.grid)
	require.NoError(t, err)
	counts.Add(frame.X)
	return trackio.Histogram{Step: frame.Step, T: frame.T, Counts: counts}
}

func exitsOf(first, particles int) iter.Seq2[langevin.Exit, error] {
	return func(yield func(langevin.Exit, error) bool) {
		for i := first; i < first+particles && yield(langevin.Exit{Particle: i, T: float64(i) / 7, Wall: langevin.Side(i % 3)}, nil); i++ {
			continue
		}
	}
}

func (e ensemble) writeShard(t *testing.T, create func(string) (io.WriteCloser, error), index, count int) error {
	options := e.options(index, count)
	part, err := options.Ensemble.Shard(index, count)
	require.NoError(t, err)
	shard, err := trackio.NewShardWriter(create, options)
	require.NoError(t, err)
	w, err := shard.Trajectories(e.format, 0)
	require.NoError(t, err)
	for _, frame := range e.frames {
		frame.X = frame.X[part.First:][:part.Particles]
		if err := cmp.Or(w.Write(frame), shard.WriteHistogram(e.histogram(t, frame))); err != nil {
			return err
		}
	}
	exits, err := shard.Create(trackio.ExitsName)
	require.NoError(t, err)
	return cmp.Or(trackio.WriteExits(exits, exitsOf(part.First, part.Particles)), shard.Close())
}

func (e ensemble) shardIn(t *testing.T, folder string, index, count int) string {
	require.NoError(t, os.MkdirAll(folder, 0o700))
	require.NoError(t, e.writeShard(t, func(name string) (io.WriteCloser, error) { return os.Create(filepath.Join(folder, name)) }, index, count))
	return folder
}

func (e ensemble) shards(t *testing.T, count int) (folders []string) {
	root := t.TempDir()
	for index := range count {
		folders = append(folders, e.shardIn(t, filepath.Join(root, strconv.Itoa(index)), index, count))
	}
	return folders
}

type merged struct {
	trajectories, exits bytes.Buffer
	manifest            trackio.Manifest
	histograms          []trackio.Histogram
}

func merge(ctx context.Context, folders []string) (*merged, error) {
	shards, err := trackio.OpenShards(ctx, folders...)
	if err != nil {
		return nil, err
	}
	m := new(merged)
	for h, err := range shards.Histograms(ctx) {
		if err != nil {
			return nil, err
		}
		m.histograms = append(m.histograms, h)
	}
	m.manifest, err = shards.MergeTrajectories(ctx, &m.trajectories, nil)
	return m, cmp.Or(err, trackio.WriteExits(&m.exits, shards.Exits(ctx)))
}

func (e ensemble) assertMerges(t *testing.T, folders []string) {
	t.Helper()
	got, err := merge(t.Context(), folders)
	require.NoError(t, err)
	want := new(merged)
	want.manifest, err = write(&want.trajectories, trackio.WriteOptions{Format: e.format, Kernel: got.manifest.Kernel, Settings: e.settings}, e.frames)
	require.NoError(t, cmp.Or(err, trackio.WriteExits(&want.exits, exitsOf(0, len(e.frames[0].X)))))
	for _, frame := range e.frames {
		want.histograms = append(want.histograms, e.histogram(t, frame))
	}
	assert.Equal(t, want.manifest, got.manifest)
	assert.Equal(t, want.histograms, got.histograms)
	assert.True(t, bytes.Equal(want.trajectories.Bytes(), got.trajectories.Bytes()) && bytes.Equal(want.exits.Bytes(), got.exits.Bytes()))
}

var shardFormats = []trackio.Format{trackio.Binary, trackio.CSV}

func TestShardsMergeIntoTheWhole(t *testing.T) {
	for _, c := range []struct {
		format           trackio.Format
		particles, count int
	}{
		{trackio.Binary, 7, 1}, {trackio.Binary, 7, 4}, {trackio.CSV, 7, 4}, {trackio.Binary, 2001, 1000},
		{trackio.Binary, 300_001, 2}, {trackio.CSV, 200_001, 2}, // longer than a buffer
	} {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			e := newEnsemble(c.format, c.particles)
			folders := e.shards(t, c.count)
			slices.Reverse(folders)
			e.assertMerges(t, folders)
		})
	}
}

func TestShardsOfVersion1StillMerge(t *testing.T) {
	root := filepath.Join("testdata", "version1-shards")
	newEnsemble(trackio.Binary, 7).assertMerges(t, []string{filepath.Join(root, "0"), filepath.Join(root, "1")})
}

func TestAShardIsATrajectoryFile(t *testing.T) {
	for _, format := range shardFormats {
		e := newEnsemble(format, 8)
		got, err := read(filepath.Join(e.shards(t, 2)[1], format.FileName()), trackio.ReadOptions{})
		require.NoError(t, err)
		assert.InDeltaSlice(t, e.frames[2].X[4:], got[2].X, 1e-7)
	}
}

// amend changes a shard's manifest, and seals it again.
func amend(t *testing.T, folder string, change func(*trackio.ShardManifest)) {
	path, m := filepath.Join(folder, trackio.ShardManifestName), new(trackio.ShardManifest)
	text, err := os.ReadFile(path)
	require.NoError(t, cmp.Or(err, json.Unmarshal(text, m)))
	change(m)
	text, err = json.Marshal(m)
	require.NoError(t, err)
	put(t, path, fmt.Appendf(text[:len(text)-1:len(text)-1], `,"manifest_crc32c":%d}`, crc32.Checksum(text, crc32.MakeTable(crc32.Castagnoli))))
}

func TestAnOddShardIsNamed(t *testing.T) {
	other := func(change func(*ensemble)) func(*testing.T, string) {
		return func(t *testing.T, folder string) {
			e := newEnsemble(trackio.Binary, 20)
			change(&e)
			e.shardIn(t, folder, 1, 4)
		}
	}
	amended := func(change func(*trackio.ShardManifest)) func(*testing.T, string) {
		return func(t *testing.T, folder string) { amend(t, folder, change) }
	}
	without := func(name string) func(*testing.T, string) {
		return func(t *testing.T, folder string) { require.NoError(t, os.RemoveAll(filepath.Join(folder, name))) }
	}
	for want, spoil := range map[string]func(*testing.T, string){
		"is foreign: it has the setting `b = 3`, where shard 0/4": other(func(e *ensemble) { e.settings = "a = 1\nb = 3\n" }),
		"it has the setting `c = 0`":                              other(func(e *ensemble) { e.settings = "a = 1\nc = 0\nb = 2\n" }),
		"it has no such thing":                                    other(func(e *ensemble) { e.settings = "b = 2\n" }),
		"is foreign: it has Seed 5":                               other(func(e *ensemble) { e.seed = 5 }),
		"is foreign: it has 2 histograms":                         other(func(e *ensemble) { e.frames = e.frames[:2] }),
		"it has the files counts.bin, exits.csv, simulation.csv":  other(func(e *ensemble) { e.format = trackio.CSV }),
		"its grid or its times":                                   other(func(e *ensemble) { e.grid.Max = 3 }),
		"is foreign: it has N = 5":                                amended(func(m *trackio.ShardManifest) { m.Count = 5 }),
		"is foreign: it has the rounding of the kernel neon":      amended(func(m *trackio.ShardManifest) { m.Kernel = "neon" }),
		"on mips":                       amended(func(m *trackio.ShardManifest) { m.Architecture = "mips" }),
		"format version 2":              amended(func(m *trackio.ShardManifest) { m.Version = 2 }),
		"there is no shard 4/4":         amended(func(m *trackio.ShardManifest) { m.Index = 4 }),
		"is repeated":                   amended(func(m *trackio.ShardManifest) { m.Index = 0 }),
		"is not the exit of particle 7": amended(func(m *trackio.ShardManifest) { m.First++ }),
		"holds no finished shard":       without(trackio.ShardManifestName),
		"simulation.bin: it is missing": without("simulation.bin"),
		"shard 1/4 is missing":          without(""),
	} {
		t.Run(want, func(t *testing.T) {
			folders := newEnsemble(trackio.Binary, 20).shards(t, 4)
			spoil(t, folders[1])
			_, err := merge(t.Context(), folders)
			require.ErrorContains(t, err, want)
			assert.ErrorContains(t, err, folders[1])
		})
	}
}

func TestEveryFaultIsListed(t *testing.T) {
	f := newEnsemble(trackio.Binary, 20).shards(t, 8)
	require.NoError(t, os.Truncate(filepath.Join(f[1], trackio.ExitsName), 5))
	for want, folders := range map[string][]string{
		"shard 7/8 is missing":              f[:7],
		"shards 0,2-4,6-7 of 8 are missing": {f[5], f[1]},
		"exits.csv: it is truncated":        {f[5], f[1]},
		"and 7 more":                        slices.Repeat(f, 4)[:25],
		"is not a folder":                   {filepath.Join(f[0], "simulation.bin")},
		"there are no shards":               nil,
	} {
		_, err := trackio.OpenShards(t.Context(), folders...)
		assert.ErrorContains(t, err, want)
	}
}

func TestOnlyKernelsThatRoundAlikeMerge(t *testing.T) {
	e := newEnsemble(trackio.Binary, 20)
	folders := e.shards(t, 3)
	for i, kernel := range []string{"avx2", "avx512", "avx2"} {
		amend(t, folders[i], func(m *trackio.ShardManifest) { m.Kernel = kernel })
	}
	e.assertMerges(t, folders)
	amend(t, folders[0], func(m *trackio.ShardManifest) { m.Kernel = "portable" })
	_, err := merge(t.Context(), folders)
	assert.ErrorContains(t, err, "shard 0/3 ("+folders[0]+") is foreign: it has the rounding of the kernel portable")
}

func TestDamageIsBlamedOnItsShard(t *testing.T) {
	for _, format := range shardFormats {
		e := newEnsemble(format, 4)
		folders := e.shards(t, 2)
		for index, folder := range folders {
			paths, err := filepath.Glob(filepath.Join(folder, "*"))
			require.NoError(t, err)
			for _, path := range paths {
				sound, err := os.ReadFile(path)
				require.NoError(t, err)
				versions := [][]byte{nil, sound[:len(sound)-2], append(slices.Clone(sound), '0')}
				for i := 0; i < len(sound); i += 1 + len(sound)/20 {
					versions = append(versions, slices.Concat(sound[:i], []byte{sound[i] ^ 4}, sound[i+1:]))
				}
				for _, damaged := range versions {
					put(t, path, damaged)
					_, err := merge(t.Context(), folders)
					require.ErrorContains(t, err, folder, "%q", damaged)
					require.NotContains(t, err.Error(), folders[1-index])
					require.Error(t, trackio.VerifyShard(t.Context(), folder, e.options(index, 2)))
				}
				put(t, path, sound)
			}
		}
	}
}

func TestVerifyShard(t *testing.T) {
	e := newEnsemble(trackio.Binary, 20)
	folder, reseeded := e.shards(t, 2)[1], e
	reseeded.seed = 9
	require.NoError(t, trackio.VerifyShard(t.Context(), folder, e.options(1, 2)))
	for want, options := range map[string]trackio.ShardOptions{
		"holds shard 1/2, not 0/2": e.options(0, 2), "holds shard 1/2, not 1/3": e.options(1, 3),
		"has Seed 0, where this run has Seed 9": reseeded.options(1, 2), "at most 10 shards": e.options(1, 11),
	} {
		assert.ErrorContains(t, trackio.VerifyShard(t.Context(), folder, options), want)
	}
}

func TestRoundingIsJudgedOnTheWholeEnsemble(t *testing.T) {
	moving := func(moves ...float64) ensemble {
		e := newEnsemble(trackio.Binary, len(moves))
		for k, frame := range e.frames {
			for i, move := range moves {
				frame.X[i] = 1000.1 + float64(k)*move // float32 moves it by up to 3e-5
			}
		}
		return e
	}
	someSlow := moving(1e-4, 1e-4, 1, 1)
	someSlow.assertMerges(t, someSlow.shards(t, 2))

	_, err := merge(t.Context(), moving(1e-4, 1e-4, 1e-4, 1e-4).shards(t, 2))
	require.ErrorIs(t, err, trackio.ErrUnresolved)

	discard := func(string) (io.WriteCloser, error) { return unclosed{io.Discard}, nil }
	assert.ErrorIs(t, moving(1e-7, 1e-7, 1e-7, 1e-7).writeShard(t, discard, 0, 2), trackio.ErrUnresolved)
}

type unclosed struct{ io.Writer }

func (unclosed) Close() error { return nil }

func TestShardsOnAFullDiskOrCancelled(t *testing.T) {
	e := newEnsemble(trackio.CSV, 8)
	fulldisk.Check(t, func(w io.Writer) error {
		return e.writeShard(t, func(string) (io.WriteCloser, error) { return unclosed{w}, nil }, 0, 2)
	})
	shards, err := trackio.OpenShards(t.Context(), e.shards(t, 2)...)
	require.NoError(t, err)
	fulldisk.Check(t, func(w io.Writer) error {
		_, err := shards.MergeTrajectories(t.Context(), w, nil)
		return err
	})
	ctx, cancel := context.WithCancel(t.Context())
	_, err = shards.MergeTrajectories(ctx, io.Discard, func(float64) { cancel() })
	assert.ErrorIs(t, err, context.Canceled)
}

func TestAShardWriterRefusesWhatCouldNotBeMerged(t *testing.T) {
	e := newEnsemble(trackio.Binary, 8)
	shard, err := trackio.NewShardWriter(func(string) (io.WriteCloser, error) { return unclosed{io.Discard}, nil }, e.options(0, 2))
	require.NoError(t, err)
	_, err = shard.Trajectories(trackio.LongParquet, 0)
	require.ErrorContains(t, err, "one file of trajectories")
	for _, name := range []string{trackio.ShardManifestName, filepath.Join("a", "b")} {
		_, err = shard.Create(name)
		require.ErrorContains(t, err, "is taken, or is not a plain name")
	}
	assert.ErrorContains(t, shard.WriteHistogram(e.histogram(t, e.frames[0])), "8 particles, not the shard's 4")
}
