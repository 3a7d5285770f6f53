package main

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/driftwell-sci/driftwell/internal/clitest"
)

func gallery(name string, settings ...string) []string {
	return append(clitest.Set(append(settings, "physics.timestep=200")...), "-config", "../gallery/"+name+".toml")
}

func TestTheGallery(t *testing.T) {
	for name, c := range map[string]struct {
		settings   []string
		key        string
		want       float64
		stationary bool
	}{
		"double_well":   {nil, "rate_1", 0.1871704, true},
		"washboard":     {[]string{"parameters.force=1", "physics.Dt=1"}, "velocity", 0.7747184, true},
		"sedimentation": {[]string{"physics.total_time=40000"}, "mean", 0.6, true},
		"first_passage": {[]string{"physics.vs=0"}, "mean_exit_time", 1.5, false},
	} {
		output := clitest.Run(t, command, gallery(name, c.settings...)...)
		assert.Empty(t, output.Stderr, name)
		assert.InEpsilon(t, c.want, output.Metrics(t)[c.key], 1e-4, name)
		assert.Equal(t, c.stationary, slices.Contains(output.Column(t, "densities.parquet", "t"), math.Inf(1)), name)
		assert.FileExists(t, output.Path("figures/solution.png"))
		assert.Equal(t, !c.stationary, output.Files(t)["survival.csv"] != "", name)
	}
}

func TestASwimmerInABox(t *testing.T) {
	output := clitest.Run(t, command, gallery("swimmer_box")...)
	density := output.Column(t, "densities.parquet", "density")
	assert.InEpsilon(t, 0.3433639268, density[len(density)-125], 1e-4)
	assert.Contains(t, output.Files(t), "polarisation.parquet")

	_, err := clitest.Try(t, command, append(gallery("swimmer_box"), "-method", "pinn")...)
	assert.ErrorContains(t, err, "passive")
}

func TestTheNetwork(t *testing.T) {
	output := clitest.Run(t, command, append(clitest.Set("physics.total_time=100", "physics.drift=sin(t)", "solve.tolerance=1e-4"), "-method", "pinn")...)
	assert.Less(t, output.Metrics(t)["grid_worst_l1"], 1e-3)
	require.FileExists(t, output.Path("solution.model"))
	require.FileExists(t, output.Path("solution.onnx"))
	assert.Equal(t, output.Metrics(t), clitest.Run(t, command, "-config", output.Path("settings.toml")).Metrics(t))
}

func TestFailuresNameTheirCause(t *testing.T) {
	for setting, want := range map[string]string{
		"physics.diffusion=1 - t/5": "the diffusion is -", "physics.drift=x^3": "the drift is", "physics.Dt=0": "physics.Dt", "physics.drift=1 + sin x": "character 9",
		"active.kind=swimmer": "active.kind must", "active.speed=-1": "active.speed must", "active.rate=-1": "active.rate must", "active.rate=2": "need active.kind",
	} {
		_, err := clitest.Try(t, command, clitest.Set(setting)...)
		assert.ErrorContains(t, err, want)
	}
}
