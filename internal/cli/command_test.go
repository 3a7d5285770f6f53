package cli_test

import (
	"context"
	"errors"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/driftwell-sci/driftwell/internal/cli"
	"github.com/driftwell-sci/driftwell/internal/clitest"
)

// writing is a command that writes two files, and then does what finish does.
func writing(contents string, finish func() error) cli.Command {
	return cli.Command{Name: "test", Run: func(_ context.Context, job *cli.Job) error {
		job.Results.Add("count", "Count", 1e7)
		job.Results.CompareErrors("l1", "Error", 0.012345, "doing nothing", 1)
		return errors.Join(job.Folder.WriteBytes("a", []byte(contents)), job.Folder.WriteBytes("figures/b", []byte(contents)), finish())
	}}
}

func succeed() error { return nil }

func TestARunWritesItsTableAndSettings(t *testing.T) {
	output := clitest.Run(t, writing("old", succeed), "-set", "seed=5")
	assert.Equal(t, "Count   10000000\nError   1.2e-02    doing nothing: 1.0e+00\n", output.Stdout)
	assert.Equal(t, map[string]float64{"count": 1e7, "l1": 0.012345, "l1_baseline": 1}, output.Metrics(t))
	assert.Contains(t, output.Files(t)["settings.toml"], "seed = 5")
	assert.Len(t, output.Files(t), 4)
}

func TestAFailedOrInterruptedRunLeavesTheEarlierFiles(t *testing.T) {
	output := clitest.Run(t, writing("old", succeed))
	before, args := output.Files(t), []string{"-out", output.Folder}

	failure := errors.New("failure")
	require.ErrorIs(t, writing("new", func() error { return failure }).Execute(t.Context(), args, io.Discard, io.Discard), failure)
	assert.Equal(t, before, output.Files(t))

	// This run ignores its context, and still must not hold up the exit.
	ctx, interrupt := context.WithCancel(t.Context())
	release := make(chan struct{})
	defer close(release)
	stuck := writing("new", func() error {
		interrupt()
		<-release
		return nil
	})
	require.ErrorIs(t, stuck.Execute(ctx, args, io.Discard, io.Discard), cli.ErrInterrupted)
	assert.Equal(t, before, output.Files(t))

	require.NoError(t, errors.Join(os.Remove(output.Path("metrics.json")), os.Mkdir(output.Path("metrics.json"), 0o700)))
	require.ErrorContains(t, writing("new", succeed).Execute(t.Context(), args, io.Discard, io.Discard), "is a folder")
	assert.Equal(t, "old", output.Files(t)["a"])
}

func TestAUsersOwnSettingsAreNotLost(t *testing.T) {
	const own = "# my notes\nseed = 3\n"
	path := clitest.File(t, "settings.toml", own)
	output := clitest.Output{Folder: strings.TrimSuffix(path, "settings.toml")}
	for range 2 {
		require.NoError(t, writing("", succeed).Execute(t.Context(), []string{"-config", path, "-out", output.Folder}, io.Discard, io.Discard))
		assert.Equal(t, own, output.Files(t)["settings.before.toml"])
	}
}

func TestBadArguments(t *testing.T) {
	for want, args := range map[string][]string{
		"-speed": {"-speed"}, `"stray"`: {"stray"}, "-workers": {"-workers", "-1"}, "absent.toml": {"-config", "absent.toml"},
		"physics.Dt": {"-set", "physics.Dt=-1"}, "taken": {"-out", clitest.File(t, "taken", "")},
	} {
		_, err := clitest.Try(t, writing("", succeed), args...)
		assert.ErrorContains(t, err, want)
	}
}
