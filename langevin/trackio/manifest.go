package trackio

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Version 2 adds the key "shard". A manifest without it stays at version 1, which every release reads.
const manifestVersion, manifestVersionOfShard = 1, 2

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// A Manifest describes a trajectory file.
type Manifest struct {
	Version   int     `json:"version"`
	Format    Format  `json:"format"`
	Particles int     `json:"particles"`
	Frames    int     `json:"frames"`
	Dt        float64 `json:"dt"`
	Start     float64 `json:"start"` // the time of step 0
	Kernel    string  `json:"kernel,omitempty"`
	Settings  string  `json:"settings,omitempty"`
	Shard     string  `json:"shard,omitempty"` // such as "3/8", if the file holds only that part of an ensemble
	// Bytes and Checksum are the length and CRC-32C of the file. For Parquet
	// they are those of the positions, as little-endian float64, frame after frame.
	Bytes    int64  `json:"bytes"`
	Checksum uint32 `json:"crc32c"`
}

// Save writes the manifest as JSON. It belongs at [ManifestPath].
func (m Manifest) Save(w io.Writer) error { return saveSealed(w, m) }

func parseManifest(text []byte) (*Manifest, error) {
	return parseSealed[Manifest](text, manifestVersionOfShard)
}

// ManifestPath is where the manifest of a binary or CSV file lies: simulation.json for simulation.bin.
func ManifestPath(path string) string { return strings.TrimSuffix(path, filepath.Ext(path)) + ".json" }

// readSidecar returns nil if there is no manifest.
func readSidecar(path string, format Format) (*Manifest, error) {
	path = ManifestPath(path)
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	m, err := parseManifest(text)
	if err == nil && m.Format != format {
		err = fmt.Errorf("it describes a %s file, so this %s file is from another run", m.Format, format)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return m, nil
}

// A digest counts and sums what is written to it.
type digest struct {
	bytes    int64
	checksum uint32
	buffer   []byte
}

func (d *digest) Write(p []byte) (int, error) {
	d.bytes, d.checksum = d.bytes+int64(len(p)), crc32.Update(d.checksum, castagnoli, p)
	return len(p), nil
}

func (d *digest) addPositions(x []float64) {
	for part := range slices.Chunk(x, 4096) {
		d.buffer = d.buffer[:0]
		for _, position := range part {
			d.buffer = binary.LittleEndian.AppendUint64(d.buffer, math.Float64bits(position))
		}
		_, _ = d.Write(d.buffer) // it cannot fail
	}
}

// A fileSum is the length and CRC-32C of a file.
type fileSum struct {
	Bytes    int64  `json:"bytes"`
	Checksum uint32 `json:"crc32c"`
}

func (d *digest) sum() fileSum { return fileSum{d.bytes, d.checksum} }

func (m *Manifest) sum() fileSum { return fileSum{m.Bytes, m.Checksum} }

func (s fileSum) verify(listed fileSum) error {
	switch {
	case s.Bytes != listed.Bytes:
		return fmt.Errorf("it is truncated or damaged: its manifest lists %d bytes, not %d", listed.Bytes, s.Bytes)
	case s.Checksum != listed.Checksum:
		return errors.New("it is damaged: its checksum does not match its manifest")
	}
	return nil
}
