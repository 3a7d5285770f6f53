package trackio

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/driftwell-sci/driftwell/langevin"
)

// ShardManifestName is the file that makes a folder a finished shard.
const ShardManifestName = "shard.json"

const (
	shardVersion = 1 // of the manifest, and of the two files below
	countsName   = "counts.bin"
	roundingName = "rounding.bin"
)

// A Shard names one of Count parts of an ensemble. Index counts from 0.
type Shard struct {
	Index int `json:"index"`
	Count int `json:"count"`
}

// ParseShard reads text such as "3/8".
func ParseShard(text string) (Shard, error) {
	index, count, _ := strings.Cut(text, "/")
	i, indexErr := strconv.Atoi(index)
	n, countErr := strconv.Atoi(count)
	if indexErr != nil || countErr != nil || i < 0 || i >= n {
		return Shard{}, fmt.Errorf("a shard is I/N with I from 0 to N - 1, such as 0/4, not %.40q", text)
	}
	return Shard{i, n}, nil
}

// String is the text that [ParseShard] reads.
func (s Shard) String() string { return fmt.Sprintf("%d/%d", s.Index, s.Count) }

// ShardOptions says which part of which ensemble a folder holds.
type ShardOptions struct {
	Shard Shard
	// Ensemble is the settings of the whole, of which [langevin.Settings.Shard] gives the part.
	Ensemble langevin.Settings
	// Settings is any text that tells how the frames are made, and above all of which system.
	// Only shards with the same text are merged.
	Settings string
}

// A shardManifest describes the folder of a shard.
type shardManifest struct {
	Version int `json:"version"`
	Shard
	// First and Particles are those of this shard.
	First     int `json:"first"`
	Particles int `json:"particles"`
	provenance
	// Histograms is the number of frames in counts.bin.
	Histograms int                `json:"histograms"`
	Files      map[string]fileSum `json:"files"`
}

func (o ShardOptions) manifest() (shardManifest, error) {
	part, err := o.Ensemble.Shard(o.Shard.Index, o.Shard.Count)
	if err != nil {
		return shardManifest{}, err
	}
	return shardManifest{Version: shardVersion, Shard: o.Shard, First: part.First, Particles: part.Particles, provenance: o.origin()}, part.Validate()
}

// A storedShard is a folder and its manifest.
type storedShard struct {
	*shardManifest
	folder string
}

func (s storedShard) String() string { return fmt.Sprintf("shard %v (%s)", s.Shard, s.folder) }

func readShard(folder string) (storedShard, error) {
	if info, err := os.Stat(folder); err != nil {
		return storedShard{}, err
	} else if !info.IsDir() {
		return storedShard{}, fmt.Errorf("%s is not a folder", folder)
	}
	path := filepath.Join(folder, ShardManifestName)
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return storedShard{}, fmt.Errorf("%s holds no finished shard: it has no %s", folder, ShardManifestName)
	} else if err != nil {
		return storedShard{}, err
	}
	m, err := parseSealed[shardManifest](text, shardVersion)
	if err != nil {
		return storedShard{}, fmt.Errorf("%s: %w", path, err)
	}
	if m.Index < 0 || m.Index >= m.Count {
		return storedShard{}, fmt.Errorf("%s: there is no shard %v", path, m.Shard)
	}
	return storedShard{m, folder}, nil
}

func (s storedShard) names() []string { return slices.Sorted(maps.Keys(s.Files)) }

func (s storedShard) damaged(name string, cause error) error {
	return fmt.Errorf("%v: %s: %w", s, name, cause)
}

// verify checks the length of every file, and the contents of all but the one named, if any.
func (s storedShard) verify(ctx context.Context, unread string) error {
	for _, name := range s.names() {
		listed := s.Files[name]
		info, err := os.Stat(filepath.Join(s.folder, name))
		if errors.Is(err, fs.ErrNotExist) {
			err = errors.New("it is missing, so the shard is damaged")
		} else if err == nil {
			err = fileSum{info.Size(), listed.Checksum}.verify(listed)
		}
		if err != nil {
			return s.damaged(name, err)
		}
		if name != unread {
			if err := s.open(ctx, name, mostBuffer).finish(); err != nil {
				return err
			}
		}
	}
	return nil
}

// VerifyShard returns nil if the folder holds the very shard that options describe: finished,
// undamaged, and rounded as this machine rounds. Otherwise its error says what is amiss.
func VerifyShard(ctx context.Context, folder string, options ShardOptions) error {
	want, err := options.manifest()
	if err != nil {
		return err
	}
	found, err := readShard(folder)
	if err != nil {
		return err
	}
	if found.Shard != want.Shard {
		return fmt.Errorf("%s holds shard %v, not %v", folder, found.Shard, want.Shard)
	}
	if has, wanted := contrast(found.traits(), want.traits()); has != wanted {
		return fmt.Errorf("%v has %s, where this run has %s", found, has, wanted)
	}
	return found.verify(ctx, "")
}
