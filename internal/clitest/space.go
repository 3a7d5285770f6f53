package clitest

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/driftwell-sci/driftwell/internal/cli"
)

// CheckSpace requires a command to run on a disk with twice the room that its files take, and to refuse one with too little.
func CheckSpace(t *testing.T, command cli.Command, args ...string) {
	t.Helper()
	var size float64
	for _, contents := range Run(t, command, args...).Files(t) {
		size += float64(len(contents))
	}
	command.FreeSpace = func(string) (float64, error) { return 2 * size, nil }
	Run(t, command, args...)
	command.FreeSpace = func(string) (float64, error) { return size - 1, nil }
	_, err := Try(t, command, args...)
	require.ErrorContains(t, err, "the files need about")
}
