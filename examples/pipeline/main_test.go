package main

import (
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/driftwell-sci/driftwell/fokkerplanck"
	"github.com/driftwell-sci/driftwell/internal/clitest"
	"github.com/driftwell-sci/driftwell/langevin"
)

func TestTheDefaultRunMeetsItsTargets(t *testing.T) {
	var smaller []string
	if langevin.Kernel() == "portable" {
		smaller = clitest.Set("network.n_bins=150", "analytic.x_step=0.5") // the same run takes it a minute
	}
	output := clitest.Run(t, command, smaller...)
	assert.Empty(t, output.Stderr)
	metrics := output.Metrics(t)
	for key, target := range map[string]float64{
		"predictor_test_l1": 0.002, "teacher_forced_l1": 1e-4, "teacher_forced_test_l1": 1e-4, "closed_loop_worst_l1": 0.001,
	} {
		require.Contains(t, metrics, key)
		assert.Less(t, metrics[key], target, key)
		assert.Greater(t, metrics[key+"_baseline"], 10*target, key)
	}
	require.Contains(t, metrics, "from_tracks_final_l1")
	assert.Less(t, metrics["from_tracks_final_l1"], 0.05) // four times the statistical limit
	assert.Contains(t, output.Stdout, "Dense, closed loop")

	want := []string{
		"settings.toml", "metrics.json", "scores.csv", "densities.parquet", "report.html",
		"simulation.bin", "simulation.json", "parameter.txt", "prepdata_from_binary.parquet", "analytic_data.parquet",
		"predictor.model", "dense.model", "markov.model", "predictor.onnx", "dense.onnx", "markov.onnx",
	}
	for _, name := range []string{"comparison_nn_sim_ana_train", "comparison_nn_sim_ana_test", "comparison_propagator", "comparison_closed_loop", "error_against_time"} {
		want = append(want, "figures/"+name+".png", "figures/"+name+".html")
	}
	assert.ElementsMatch(t, want, slices.Collect(maps.Keys(output.Files(t))))
}

// quick is a short run whose dense networks are barely trained.
func quick(more ...string) []string {
	return clitest.Set(append([]string{
		"physics.particles=300", "physics.delta=0.01", "physics.total_time=403", "physics.vs=-0.5", "physics.Dt=0.8", "physics.weight=0",
		"analytic.x_min=-12", "analytic.x_max=8", "analytic.x_step=0.5", "network.n_bins=70",
		"training.epochs_nn=2", "training.epochs_propagator=2",
	}, more...)...)
}

func TestASwimmerInABox(t *testing.T) {
	output := clitest.Run(t, command, append(clitest.Set(
		"physics.weight=0", "physics.particles=2000", "physics.timestep=40", "network.n_bins=60", "training.epochs_nn=2", "training.epochs_propagator=2",
	), "-config", "../gallery/swimmer_box.toml")...)
	metrics := output.Metrics(t)
	assert.InEpsilon(t, 1, metrics["speed"], 0.01)
	assert.InEpsilon(t, 1, metrics["rate"], 0.01)
	assert.Less(t, metrics["closed_loop_worst_l1"], 0.002)
	assert.Contains(t, metrics, "from_tracks_final_l1")
}

func TestExistingTrajectoriesGiveTheSameResults(t *testing.T) {
	for file, settings := range map[string][]string{
		"simulation.bin": {"data.layout=wide"}, "simulation.csv": {"data.use_binary=false"}, "prepdata_from_binary.parquet": nil,
	} {
		first := clitest.Run(t, command, quick(settings...)...)
		assert.Less(t, first.Metrics(t)["closed_loop_worst_l1"], 0.002)

		again := clitest.Run(t, command, "-data", first.Path(file))
		assert.Equal(t, first.Metrics(t), again.Metrics(t), file)
		assert.NoFileExists(t, again.Path("simulation.bin"))
		assert.Equal(t, first.Metrics(t), clitest.Run(t, command, "-config", again.Path("settings.toml")).Metrics(t))
	}
}

func TestAnalyticTableHoldsTheGaussianAtPoints(t *testing.T) {
	output := clitest.Run(t, command, quick("data.layout=wide")...)
	steps, values := output.Column(t, "analytic_data.parquet", "time"), output.Column(t, "analytic_data.parquet", "-1.5")
	assert.Equal(t, []float64{10, 400, 403}, []float64{steps[0], steps[39], steps[40]})
	assert.InDelta(t, fokkerplanck.Gaussian{Mean: -2, Std: math.Sqrt(6.4)}.At(-1.5), values[39], 1e-15)
}

// Without its manifest, a run's files are laid out as the original pipeline's are.
func TestFilesOfTheOriginal(t *testing.T) {
	first := clitest.Run(t, command, quick()...)
	require.NoError(t, os.Remove(first.Path("simulation.json")))
	data, physics := first.Path("simulation.bin"), quick()[12:]
	again := clitest.Run(t, command, append(physics, "-data", data, "-set", "physics.weight=0")...)
	assert.InDeltaMapValues(t, first.Metrics(t), again.Metrics(t), 1e-8) // with the far wall of parameter.txt, the solver takes a series that it cuts there
	assert.Empty(t, again.Stderr)

	wrong := clitest.Run(t, command, append(physics, "-data", data, "-set", "physics.vs=1")...)
	assert.Contains(t, wrong.Stderr, "does not describe these trajectories")
	_, err := clitest.Try(t, command, "-data", data, "-set", "physics.delta=0.5")
	require.ErrorContains(t, err, "physics.delta is 0.5")

	const frameBytes = 4 * 301
	for _, c := range []struct {
		size int64
		want string
	}{{30*frameBytes + 8, "partial"}, {30 * frameBytes, "truncated"}} {
		require.NoError(t, os.Truncate(data, c.size))
		_, err = clitest.Try(t, command, "-data", data)
		require.ErrorContains(t, err, c.want)
	}
	require.NoError(t, os.Remove(filepath.Join(first.Folder, "parameter.txt")))
	_, err = clitest.Try(t, command, "-data", data)
	require.ErrorContains(t, err, "physics.particles")
}

func TestSystemsWithoutAClosedForm(t *testing.T) {
	for _, setting := range []string{"physics.drift=1-x/2", "physics.wall=3"} {
		output := clitest.Run(t, command, quick(setting, "physics.x0=0.3", "network.n_bins=100")...)
		assert.Less(t, output.Metrics(t)["closed_loop_worst_l1"], 0.002, setting)
		assert.Empty(t, output.Stderr)
	}
}

func TestTheGalleryClosesItsLoopsWithoutSeeingTheLaw(t *testing.T) {
	for _, name := range []string{"sedimentation", "washboard", "first_passage"} {
		if testing.Short() && name != "first_passage" {
			continue
		}
		small := clitest.Set("physics.weight=0", "physics.particles=500", "physics.timestep=20", "network.n_bins=120", "analytic.x_step=0.1", "training.epochs_nn=1", "training.epochs_propagator=1")
		output := clitest.Run(t, command, append(small, "-config", "../gallery/"+name+".toml")...)
		assert.Less(t, output.Metrics(t)["closed_loop_worst_l1"], 0.005, name)
		assert.Contains(t, output.Metrics(t), "from_tracks_final_l1", name)
	}
}

func TestSettingsThatCannotBeTrainedOn(t *testing.T) {
	for setting, want := range map[string]string{
		"physics.Dt=0": "physics.Dt", "physics.drift=sin(t)": "depends on t", "physics.timestep=100": "at least 8 frames", "physics.x0=100": "analytic.x_min", "analytic.x_step=1e-9": "analytic.x_step",
	} {
		_, err := clitest.Try(t, command, quick(setting)...)
		assert.ErrorContains(t, err, want)
	}
}
