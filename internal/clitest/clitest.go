// Package clitest runs the examples inside their tests, and reads what they wrote.
package clitest

import (
	"bytes"
	"encoding/json"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/driftwell-sci/driftwell/internal/cli"
	"github.com/driftwell-sci/driftwell/internal/parquetio"
)

// Set turns assignments into -set flags.
func Set(assignments ...string) (args []string) {
	for _, assignment := range assignments {
		args = append(args, "-set", assignment)
	}
	return args
}

// An Output is the folder of a run that succeeded, and what the run printed.
type Output struct {
	Folder, Stdout, Stderr string
}

// Try runs a command quietly into a new folder.
func Try(t *testing.T, command cli.Command, args ...string) (Output, error) {
	t.Helper()
	var stdout, stderr strings.Builder
	folder := filepath.Join(t.TempDir(), "out")
	err := command.Execute(t.Context(), append([]string{"-quiet", "-out", folder}, args...), &stdout, &stderr)
	if err != nil {
		require.NoDirExists(t, folder, "a failed run leaves nothing")
	}
	return Output{folder, stdout.String(), stderr.String()}, err
}

// Run is Try for a command that must succeed.
func Run(t *testing.T, command cli.Command, args ...string) Output {
	t.Helper()
	output, err := Try(t, command, args...)
	require.NoError(t, err)
	return output
}

// Path is where a file of the run lies.
func (o Output) Path(name string) string { return filepath.Join(o.Folder, name) }

// Files returns the contents of every file, by its name with forward slashes.
func (o Output) Files(t *testing.T) map[string]string {
	t.Helper()
	files, folder := map[string]string{}, os.DirFS(o.Folder)
	require.NoError(t, fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		contents, err := fs.ReadFile(folder, name)
		files[name] = string(contents)
		return err
	}))
	return files
}

// Metrics returns metrics.json, with true and false as 1 and 0.
func (o Output) Metrics(t *testing.T) (metrics map[string]float64) {
	t.Helper()
	text, err := os.ReadFile(o.Path("metrics.json"))
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal([]byte(strings.NewReplacer(": true", ": 1", ": false", ": 0").Replace(string(text))), &metrics))
	return metrics
}

// Column returns a numeric column of a Parquet file.
func (o Output) Column(t *testing.T, file, name string) (values []float64) {
	t.Helper()
	contents, err := os.ReadFile(o.Path(file))
	require.NoError(t, err)
	table, err := parquetio.NewReader(io.NewSectionReader(bytes.NewReader(contents), 0, int64(len(contents))))
	require.NoError(t, err)
	require.Contains(t, table.Names, name)
	for group := range table.Groups() {
		part, err := table.Column(group, slices.Index(table.Names, name))
		require.NoError(t, err)
		values = append(values, part...)
	}
	return values
}

// File writes a file in a new folder, and returns its path.
func File(t *testing.T, name, contents string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, []byte(contents), 0o600))
	return path
}
