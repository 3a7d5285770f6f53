// Package modelfile is the envelope of every saved model: a kind, a format
// version, a JSON header, a binary payload and a checksum. docs/files.md gives the layout.
package modelfile

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
)

const (
	magic   = "DRIFTWEL"
	version = 1
	// maxBytes is above the size of the largest network.
	maxBytes = 1 << 30
)

type preamble struct {
	Magic        [8]byte
	Version      uint32
	HeaderBytes  uint32
	PayloadBytes uint64
}

type envelope[H any] struct {
	Kind  string `json:"kind"`
	Model H      `json:"model"`
}

// Write writes a model of the given kind.
func Write[H any](w io.Writer, kind string, header H, payload []byte) error {
	text, err := json.Marshal(envelope[H]{kind, header})
	if err != nil {
		return err
	}
	file, err := binary.Append(nil, binary.LittleEndian, preamble{[8]byte([]byte(magic)), version, uint32(len(text)), uint64(len(payload))})
	if err != nil {
		return err
	}
	file = append(append(file, text...), payload...)
	sum := sha256.Sum256(file)
	_, err = w.Write(append(file, sum[:]...))
	return err
}

// Read reads all of r as a model of the given kind, and returns its header and payload.
func Read[H any](r io.Reader, kind string) (header H, payload []byte, err error) {
	text, payload, err := verify(r)
	if err != nil {
		return header, nil, err
	}
	var contents envelope[json.RawMessage]
	if err = json.Unmarshal(text, &contents); err == nil && contents.Kind != kind {
		return header, nil, fmt.Errorf("the file holds a %s model, not a %s model", contents.Kind, kind)
	}
	if err == nil {
		err = json.Unmarshal(contents.Model, &header)
	}
	if err != nil {
		return header, nil, fmt.Errorf("the model's header is malformed: %w", err)
	}
	return header, payload, nil
}

func verify(r io.Reader) (header, payload []byte, err error) {
	var (
		file bytes.Buffer
		p    preamble
	)
	r = io.TeeReader(r, &file)
	err = binary.Read(r, binary.LittleEndian, &p)
	switch {
	case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
		return nil, nil, errors.New("the file is too short to be a model: it is truncated or empty")
	case err != nil:
		return nil, nil, err
	case string(p.Magic[:]) != magic:
		return nil, nil, errors.New("the file is not a Driftwell model")
	case p.Version != version:
		return nil, nil, fmt.Errorf("the model has format version %d, and this release reads version %d", p.Version, version)
	case p.HeaderBytes > maxBytes || p.PayloadBytes > maxBytes:
		return nil, nil, errors.New("the model is damaged: its stated size is impossible")
	}
	start := file.Len()
	middle := start + int(p.HeaderBytes)
	end := int64(middle) + int64(p.PayloadBytes)
	if _, err := io.Copy(io.Discard, io.LimitReader(r, end+sha256.Size+1-int64(start))); err != nil {
		return nil, nil, err
	}
	all := file.Bytes()
	if int64(len(all)) < end+sha256.Size {
		return nil, nil, fmt.Errorf("the model is truncated: it has %d of %d bytes", len(all), end+sha256.Size)
	}
	if sum := sha256.Sum256(all[:end]); !bytes.Equal(sum[:], all[end:]) {
		return nil, nil, errors.New("the model is damaged: its checksum does not match")
	}
	return all[start:middle], all[middle:end], nil
}
