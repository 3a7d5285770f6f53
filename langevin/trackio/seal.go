package trackio

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
)

// A sealable is stored with a checksum of its own, since its numbers give other files their meaning.
type sealable interface{ Manifest | shardManifest }

func saveSealed[M sealable](w io.Writer, m M) error {
	text, err := json.Marshal(m)
	if err != nil {
		return err
	}
	seal := crc32.Checksum(text, castagnoli)
	var indented bytes.Buffer
	if err := json.Indent(&indented, fmt.Appendf(text[:len(text)-1], ",\"manifest_crc32c\":%d}\n", seal), "", "  "); err != nil {
		return err
	}
	_, err = indented.WriteTo(w)
	return err
}

func parseSealed[M sealable](text []byte, newestVersion int) (*M, error) {
	var (
		m        M
		envelope struct {
			Version int    `json:"version"`
			Seal    uint32 `json:"manifest_crc32c"`
		}
	)
	err := json.Unmarshal(text, &envelope)
	if err == nil && (envelope.Version < 1 || envelope.Version > newestVersion) {
		return nil, fmt.Errorf("the manifest has format version %d, and this release reads up to version %d", envelope.Version, newestVersion)
	}
	if err := cmp.Or(err, json.Unmarshal(text, &m)); err != nil {
		return nil, fmt.Errorf("the manifest is damaged: %w", err)
	}
	if again, err := json.Marshal(m); err != nil || crc32.Checksum(again, castagnoli) != envelope.Seal {
		return nil, errors.New("the manifest is damaged: its checksum does not match")
	}
	return &m, nil
}
