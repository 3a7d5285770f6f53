package main

import (
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/driftwell-sci/driftwell/internal/clitest"
)

func small(more ...string) []string {
	return clitest.Set(append([]string{"physics.particles=2000", "physics.total_time=505", "network.n_bins=150"}, more...)...)
}

func TestExits(t *testing.T) {
	walls := clitest.Set("physics.vs=0", "physics.Dt=0.5", "physics.delta=0.01", "physics.total_time=50", "physics.particles=20001",
		"walls.left={at=-1, kind='absorbing'}", "walls.right={at=1, kind='absorbing'}")
	early := clitest.Run(t, command, walls...)
	assert.Contains(t, early.Stderr, "still inside")
	assert.NotContains(t, early.Metrics(t), "mean_exit_time")
	assert.NoFileExists(t, early.Path("parameter.txt"))
	exits := early.Files(t)["exits.csv"]
	assert.True(t, strings.HasPrefix(exits, "particle,t,wall\n0,"))
	assert.Equal(t, 20002, strings.Count(exits, "\n"))
	assert.InDelta(t, strings.Count(exits, ",0.5,none\n"), 20001*early.Metrics(t)["mass"], 1e-6)

	untilAbsorbed := slices.Concat(walls, clitest.Set("physics.until_absorbed=true"))
	metrics := clitest.Run(t, command, untilAbsorbed...).Metrics(t)
	assert.InDelta(t, 1, metrics["mean_exit_time"], 4*metrics["mean_exit_time_se"])
	assert.InDelta(t, 1, metrics["mean_exit_time_baseline"], 1e-8)
	_, err := clitest.Try(t, command, append(untilAbsorbed, clitest.Set("walls.left.kind=open")...)...)
	assert.ErrorContains(t, err, "the mean exit time is +Inf")
}

func TestFilesOfEachKindOfRun(t *testing.T) {
	always := []string{"settings.toml", "metrics.json", "densities.parquet"}
	for setting, want := range map[string][]string{
		"seed=2":                  {"simulation.bin", "simulation.json", "parameter.txt"},
		"data.use_binary=false":   {"simulation.csv", "simulation.json", "parameter.txt"},
		"data.trajectories=false": {"parameter.txt"},
		"physics.drift=x-x^3":     {"simulation.bin", "simulation.json"},
	} {
		files := clitest.Run(t, command, small(setting)...).Files(t)
		assert.ElementsMatch(t, append(want, always...), slices.Collect(maps.Keys(files)), setting)
	}
}

func TestARunRepeats(t *testing.T) {
	first := clitest.Run(t, command, small("physics.vs=-2", "physics.Dt=0.3")...)
	want := first.Files(t)
	assert.Len(t, want["simulation.bin"], 52*4*2001)
	assert.InDelta(t, -2*0.505, first.Metrics(t)["mean"], 4*0.55/44.7) // σ/√N

	for name, args := range map[string][]string{
		"from its settings, on other workers": {"-config", first.Path("settings.toml"), "-workers", "7"},
		"from its parameter.txt":              {"-config", first.Path("parameter.txt"), "-set", "network.n_bins=150"},
	} {
		got := clitest.Run(t, command, args...).Files(t)
		assert.True(t, want["simulation.bin"] == got["simulation.bin"] && want["densities.parquet"] == got["densities.parquet"], name)
	}
	binned := clitest.Run(t, command, "-config", first.Path("settings.toml"), "-set", "data.trajectories=false")
	assert.True(t, want["densities.parquet"] == binned.Files(t)["densities.parquet"])
}

func TestFailuresNameTheCause(t *testing.T) {
	for want, settings := range map[string][]string{
		"blew up":                     {"physics.drift=x^3", "physics.x0=10"},
		"set data.use_binary = false": {"physics.x0=1e8"},
	} {
		_, err := clitest.Try(t, command, small(settings...)...)
		assert.ErrorContains(t, err, want)
	}
}

func TestTheDiskIsChecked(t *testing.T) {
	for _, settings := range [][]string{
		nil, {"data.use_binary=false"}, {"simulate.shard=1/2"},
		{"data.trajectories=false", "physics.particles=20000", "walls.left={at=-0.1, kind='absorbing'}"},
	} {
		clitest.CheckSpace(t, command, small(settings...)...)
	}
}

func TestLimitsAreThoseOfOneShard(t *testing.T) {
	full := command
	full.FreeSpace = func(string) (float64, error) { return 0, nil }
	for want, args := range map[string][]string{
		"physics.particles is 1e+09, over the limit":                     nil,
		"the shard's part of physics.particles is 5e+08, over the limit": {"-shard", "0/2"},
		"the files need about 40 GB":                                     {"-shard", "0/100"},
	} {
		_, err := clitest.Try(t, full, append(args, "-set", "physics.particles=1e9")...)
		assert.ErrorContains(t, err, want)
	}
}

func TestBadShards(t *testing.T) {
	for _, shard := range []string{"2/2", "-1/2", "0/0", "1", "a/b", "1/2/3", "0.5/2", "0/1001"} {
		_, err := clitest.Try(t, command, append(small(), "-shard", shard)...)
		assert.ErrorContains(t, err, "simulate.shard (-shard)", shard)
	}
	_, err := clitest.Try(t, command, "-skip-finished")
	assert.ErrorContains(t, err, "it needs -shard")
}

func TestOnlyAFinishedShardIsSkipped(t *testing.T) {
	output := clitest.Run(t, command, append(small(), "-shard", "1/3")...)
	assert.Subset(t, output.Metrics(t), map[string]float64{"first_particle": 668, "particles": 666})
	skips := func(args ...string) bool {
		var stdout strings.Builder
		require.NoError(t, command.Execute(t.Context(), append(args, "-skip-finished", "-out", output.Folder), &stdout, io.Discard))
		return strings.HasPrefix(stdout.String(), "skipped")
	}
	assert.True(t, skips("-config", output.Path("settings.toml")))
	for _, args := range [][]string{append(small(), "-shard", "1/4"), append(small("seed=2"), "-shard", "1/4")} {
		assert.False(t, skips(args...), args)
		assert.True(t, skips(args...), args)
		require.NoError(t, os.Truncate(output.Path("simulation.bin"), 100))
		assert.False(t, skips(args...), args)
	}
}
