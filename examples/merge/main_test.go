package main

import (
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/driftwell-sci/driftwell/internal/cli"
	"github.com/driftwell-sci/driftwell/internal/clitest"
	"github.com/driftwell-sci/driftwell/internal/ensemble"
)

func simulate(t *testing.T, settings ...string) clitest.Output {
	t.Helper()
	small := []string{"physics.particles=1501", "physics.total_time=105", "physics.delta=0.01", "analytic.x_min=-1", "analytic.x_max=2", "network.n_bins=30"}
	return clitest.Run(t, cli.Command{Name: "simulate", Run: ensemble.Run}, clitest.Set(append(small, settings...)...)...)
}

func shard(t *testing.T, index, count int, settings ...string) clitest.Output {
	t.Helper()
	return simulate(t, append(slices.Clone(settings), fmt.Sprintf("simulate.shard=%d/%d", index, count))...)
}

func TestTheMergeIsTheUnshardedRun(t *testing.T) {
	walls := []string{"walls.left={at=-1, kind='absorbing'}", "walls.right={at=1.5, kind='absorbing'}"}
	for name, settings := range map[string][]string{
		"binary":          nil,
		"csv":             append([]string{"data.use_binary=false"}, walls...),
		"histograms only": {"data.trajectories=false", "physics.wall=3"},
		"until absorbed":  append([]string{"physics.until_absorbed=true", "physics.scheme=weak2", "physics.x0_std=0.5"}, walls...),
		"formulas":        {"parameters.k=2", "physics.potential=k*x^2", "physics.diffusion=1+x^2/4", "physics.x0_density=exp(-x^2)"},
		"listed start":    {"physics.x0_positions=[0.1, 0.2, 0.7]", "seed=7"},
	} {
		t.Run(name, func(t *testing.T) {
			whole := simulate(t, settings...)
			merged := clitest.Run(t, command, shard(t, 2, 3, settings...).Folder, "-workers", "1", shard(t, 0, 3, settings...).Folder, shard(t, 1, 3, settings...).Folder)
			want, got := whole.Files(t), merged.Files(t)
			require.ElementsMatch(t, slices.Collect(maps.Keys(want)), slices.Collect(maps.Keys(got)))
			for name := range want {
				assert.True(t, want[name] == got[name], name)
			}
			assert.Equal(t, whole.Stdout, merged.Stdout)
			assert.Equal(t, whole.Stderr, merged.Stderr)
		})
	}
}

func TestRefusalsNameTheShard(t *testing.T) {
	first, second, third := shard(t, 0, 3).Folder, shard(t, 1, 3).Folder, shard(t, 2, 3).Folder
	damaged := func(name string) string {
		output := shard(t, 1, 3)
		contents := []byte(output.Files(t)[name])
		contents[len(contents)/2]++
		require.NoError(t, os.WriteFile(output.Path(name), contents, 0o600))
		return output.Folder
	}
	for want, args := range map[string][]string{
		`shard 1/3 is missing`:                                  {first, third},
		`shard 1/3 \(.*\) is repeated`:                          {first, second, third, second},
		`shard 1/3 \(.*\) is foreign: .*seed = 2.*seed = 1`:     {first, shard(t, 1, 3, "seed=2").Folder, third},
		`shard 1/4 \(.*\) is foreign: it has N = 4`:             {first, shard(t, 1, 4).Folder, third},
		`shard 1/3 \(.*\): simulation.bin: it is damaged`:       {first, damaged("simulation.bin"), third},
		`shard 1/3 \(.*\): counts.bin: it is damaged`:           {first, damaged("counts.bin"), third},
		`shard 1/3 \(.*\): densities.parquet: it is damaged`:    {first, damaged("densities.parquet"), third},
		`holds no finished shard`:                               {simulate(t).Folder},
		`give the shards' folders as arguments`:                 nil,
		`not defined: -set`:                                     {"-set", "seed=2", first, second, third},
		`float32 cannot resolve .* set data.use_binary = false`: {shard(t, 0, 1, "physics.x0=1e6", "physics.particles=2").Folder},
	} {
		_, err := clitest.Try(t, command, args...)
		require.Error(t, err, want)
		assert.Regexp(t, want, err.Error())
	}
	err := command.Execute(t.Context(), []string{"-out", second, first, second, third}, io.Discard, io.Discard)
	assert.ErrorContains(t, err, "-out is the folder of shard 1/3")
}

func TestTheDiskIsChecked(t *testing.T) {
	clitest.CheckSpace(t, command, shard(t, 0, 2, "data.use_binary=false").Folder, shard(t, 1, 2, "data.use_binary=false").Folder)
}
