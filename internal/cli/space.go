package cli

import (
	"fmt"
	"math"
)

// NeedSpace returns an error, which ends in the advice, if the output folder's disk has no room for so many bytes.
// Earlier files of the same names stay until the run has succeeded, so they make no room.
func (j *Job) NeedSpace(bytes float64, advice string) error {
	free, err := j.freeSpace(j.Folder.path)
	if err != nil || bytes <= free {
		return nil //nolint:nilerr // some file systems do not say, and a full disk still fails the run
	}
	return fmt.Errorf("the files need about %s, but the disk of %s has %s free: %s", inUnits(bytes), j.Folder.path, inUnits(free), advice)
}

func inUnits(bytes float64) string {
	units := []string{"bytes", "kB", "MB", "GB", "TB", "PB"}
	for ; math.Round(bytes) >= 1000 && len(units) > 1; units = units[1:] {
		bytes /= 1000
	}
	return fmt.Sprintf("%.3g %s", bytes, units[0])
}
