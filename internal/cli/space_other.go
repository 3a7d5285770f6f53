//go:build !linux && !darwin && !freebsd && !windows

package cli

import "errors"

func freeSpace(string) (bytes float64, err error) { return 0, errors.ErrUnsupported }
