package cli

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
)

// A Folder gathers a run's files in a hidden place, and moves them to their
// names only when all are whole. It is safe for concurrent use.
type Folder struct {
	path string

	mutex   sync.Mutex
	staging string
	made    []string // folders that did not exist, innermost first
	files   []*file
	closed  bool
}

type file struct {
	*bufio.Writer
	name string
	os   *os.File
}

// Create starts the file with the given name, which may include a subfolder. The folder closes it.
func (f *Folder) Create(name string) (io.Writer, error) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if f.closed {
		return nil, fs.ErrClosed
	}
	if err := f.prepare(); err != nil {
		return nil, err
	}
	created, err := os.Create(filepath.Join(f.staging, filepath.Base(name)))
	if err != nil {
		return nil, err
	}
	f.files = append(f.files, &file{bufio.NewWriterSize(created, 1<<16), filepath.Join(f.path, name), created})
	return f.files[len(f.files)-1], nil
}

// Write makes a whole file.
func (f *Folder) Write(name string, write func(io.Writer) error) error {
	w, err := f.Create(name)
	if err != nil {
		return err
	}
	return write(w)
}

// WriteBytes makes a file with the given contents.
func (f *Folder) WriteBytes(name string, contents []byte) error {
	return f.Write(name, func(w io.Writer) error {
		_, err := w.Write(contents)
		return err
	})
}

func (f *Folder) prepare() (err error) {
	if f.staging != "" {
		return nil
	}
	if err := f.makeAll(f.path); err != nil {
		return err
	}
	f.staging, err = os.MkdirTemp(f.path, ".partial-")
	return err
}

func (f *Folder) makeAll(path string) error {
	var missing []string
	for p := filepath.Clean(path); ; p = filepath.Dir(p) {
		if _, err := os.Stat(p); !errors.Is(err, fs.ErrNotExist) || p == filepath.Dir(p) {
			break
		}
		missing = append(missing, p)
	}
	f.made = append(missing, f.made...)
	return os.MkdirAll(path, 0o777)
}

// flush puts every file on the disk, where a lack of space may show only now.
func (f *Folder) flush() error {
	for _, file := range f.files {
		if err := cmp.Or(file.Flush(), file.os.Sync(), file.os.Close()); err != nil {
			return err
		}
	}
	return nil
}

// commit gives the flushed files their names. Whatever could stop it halfway is tried first.
func (f *Folder) commit() error {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	for _, file := range f.files {
		if err := f.makeAll(filepath.Dir(file.name)); err != nil {
			return err
		}
		if info, err := os.Lstat(file.name); err == nil && info.IsDir() {
			return fmt.Errorf("%s is a folder, where a file should go", file.name)
		}
	}
	for _, file := range f.files {
		if err := os.Rename(file.os.Name(), file.name); err != nil {
			return err
		}
	}
	f.made = nil
	return nil
}

// Holds reports whether the file at path is the one that a file of the given name would replace.
func (f *Folder) Holds(name, path string) bool {
	here, hereErr := os.Stat(filepath.Join(f.path, name))
	there, thereErr := os.Stat(path)
	return hereErr == nil && thereErr == nil && os.SameFile(here, there)
}

// others names the first few files in the folder that this run did not write.
func (f *Folder) others() (names []string) {
	const most = 8
	entries, _ := os.ReadDir(f.path) // it is only for a remark
	for _, entry := range entries {
		ours := func(written *file) bool { return written.name == filepath.Join(f.path, entry.Name()) }
		if !entry.IsDir() && !slices.ContainsFunc(f.files, ours) && len(names) < most {
			names = append(names, entry.Name())
		}
	}
	return names
}

// discard removes all that has not been committed. The run may still be writing.
func (f *Folder) discard() error {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.closed = true
	for _, file := range f.files {
		_ = file.os.Close() // it may be closed already; Windows removes no open file
	}
	err := os.RemoveAll(f.staging)
	for _, made := range f.made {
		_ = os.Remove(made) // it stays if something else has been put there
	}
	return err
}
