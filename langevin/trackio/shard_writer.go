package trackio

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"
)

// A ShardWriter stores one part of an ensemble: any of its trajectories, histograms and exits.
// Its methods are not safe for concurrent use, but the writers that it returns may be used beside them.
type ShardWriter struct {
	create   func(name string) (io.WriteCloser, error)
	manifest shardManifest
	dt       float64
	files    map[string]*shardFile

	trajectories *Writer
	buffer       []byte
}

type shardFile struct {
	*bufio.Writer
	io.Closer
	digest digest
}

// NewShardWriter starts a shard, whose files create makes in one folder.
func NewShardWriter(create func(name string) (io.WriteCloser, error), options ShardOptions) (*ShardWriter, error) {
	manifest, err := options.manifest()
	if err != nil {
		return nil, err
	}
	return &ShardWriter{create: create, manifest: manifest, dt: options.Ensemble.Dt, files: map[string]*shardFile{}}, nil
}

// Create starts a file that the shard's manifest vouches for. One named [ExitsName] is for [WriteExits].
func (s *ShardWriter) Create(name string) (io.Writer, error) {
	if s.files[name] != nil || name == ShardManifestName || name != filepath.Base(name) {
		return nil, fmt.Errorf("%q is taken, or is not a plain name for a file of a shard", name)
	}
	created, err := s.create(name)
	if err != nil {
		return nil, err
	}
	file := &shardFile{Closer: created}
	file.Writer, s.files[name] = bufio.NewWriter(io.MultiWriter(created, &file.digest)), file
	return file.Writer, nil
}

// Trajectories starts the shard's frames, in the format [Binary] or [CSV], with step 0 at the time start.
// The shard closes the writer.
func (s *ShardWriter) Trajectories(format Format, start float64) (*Writer, error) {
	if s.trajectories != nil || format.FileName() == "" {
		return nil, fmt.Errorf("a shard has one file of trajectories, in the format %q or %q", Binary, CSV)
	}
	file, err := s.Create(format.FileName())
	if err != nil {
		return nil, err
	}
	m := s.manifest
	w, err := newWriter(file, WriteOptions{Format: format, Particles: m.Particles, Dt: s.dt, Start: start, Kernel: m.Kernel, Settings: m.Settings}, m.First)
	if err == nil && w.rounder != nil {
		w.rounder.record, err = s.Create(roundingName)
	}
	if err != nil {
		return nil, err
	}
	w.manifest.Version, w.manifest.Shard, s.trajectories = manifestVersionOfShard, m.String(), w
	return w, nil
}

// WriteHistogram adds the counts of the next frame.
func (s *ShardWriter) WriteHistogram(h Histogram) (err error) {
	if total := h.Counts.Total(); total != int64(s.manifest.Particles) {
		return fmt.Errorf("a histogram has %d particles, not the shard's %d", total, s.manifest.Particles)
	}
	if s.files[countsName] == nil {
		if _, err := s.Create(countsName); err != nil {
			return err
		}
	}
	if s.buffer, err = appendHistogram(s.buffer[:0], h); err != nil {
		return err
	}
	s.manifest.Histograms++
	_, err = s.files[countsName].Write(s.buffer)
	return err
}

// Close closes the files, and then writes the manifest that marks the shard as finished.
// Do not call it for a run that failed.
func (s *ShardWriter) Close() error {
	err := s.closeTrajectories()
	s.manifest.Files = map[string]fileSum{}
	for name, file := range s.files {
		err = cmp.Or(err, file.Flush(), file.Close())
		s.manifest.Files[name] = file.digest.sum()
	}
	if err != nil {
		return err
	}
	file, err := s.create(ShardManifestName)
	if err != nil {
		return err
	}
	return errors.Join(saveSealed(file, s.manifest), file.Close())
}

func (s *ShardWriter) closeTrajectories() error {
	if s.trajectories == nil {
		return nil
	}
	manifest, err := s.trajectories.Close()
	if err != nil {
		return err
	}
	file, err := s.Create(ManifestPath(manifest.Format.FileName()))
	if err != nil {
		return err
	}
	return manifest.Save(file)
}
