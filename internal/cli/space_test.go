package cli_test

import (
	"context"
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/driftwell-sci/driftwell/internal/cli"
	"github.com/driftwell-sci/driftwell/internal/clitest"
)

func TestNeedSpace(t *testing.T) {
	for name, c := range map[string]struct {
		free  func(string) (float64, error)
		bytes float64
		want  string
	}{
		"a byte on the real disk":     {nil, 1, ""},
		"too much for the real disk":  {nil, 9e17, "need about 900 PB"},
		"units":                       {func(string) (float64, error) { return 999_900, nil }, 1.234e9, `need about 1.23 GB, .* has 1 MB free: advice`},
		"a disk that does not answer": {func(string) (float64, error) { return 0, errors.ErrUnsupported }, 9e17, ""},
	} {
		command := cli.Command{FreeSpace: c.free, Run: func(_ context.Context, job *cli.Job) error { return job.NeedSpace(c.bytes, "advice") }}
		if _, err := clitest.Try(t, command); c.want == "" {
			assert.NoError(t, err, name)
		} else if assert.Error(t, err, name) {
			assert.Regexp(t, c.want, err.Error())
		}
	}
}
