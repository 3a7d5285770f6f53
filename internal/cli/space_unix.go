//go:build linux || darwin || freebsd

package cli

import (
	"errors"

	"golang.org/x/sys/unix"
)

func freeSpace(folder string) (bytes float64, err error) {
	var disk unix.Statfs_t
	if err := unix.Statfs(folder, &disk); err != nil {
		return 0, err
	}
	if disk.Blocks == 0 { // as many FUSE file systems answer
		return 0, errors.ErrUnsupported
	}
	return float64(disk.Bavail) * float64(disk.Bsize), nil
}
