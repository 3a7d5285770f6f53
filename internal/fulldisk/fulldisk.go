// Package fulldisk tests that a failed write is never lost.
package fulldisk

import (
	"bytes"
	"errors"
	"io"
	"testing"

	"github.com/stretchr/testify/require"
)

var errFull = errors.New("no space left on device")

type disk struct{ free int }

func (d *disk) Write(p []byte) (int, error) {
	if n := d.free; len(p) > n {
		d.free = 0
		return n, errFull
	}
	d.free -= len(p)
	return len(p), nil
}

// Check runs write on disks that fill at places from its first byte to its last.
func Check(t *testing.T, write func(io.Writer) error) {
	t.Helper()
	var whole bytes.Buffer
	require.NoError(t, write(&whole))
	for free := whole.Len() - 1; free >= 0; free -= max(min(whole.Len()/50, free), 1) {
		require.ErrorIs(t, write(&disk{free}), errFull, "with room for %d of %d bytes", free, whole.Len())
	}
}
