package main

import (
	"bytes"
	"maps"
	"math"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"

	"github.com/driftwell-sci/driftwell/fokkerplanck"
	"github.com/driftwell-sci/driftwell/histogram"
	"github.com/driftwell-sci/driftwell/internal/clitest"
	"github.com/driftwell-sci/driftwell/pinn"
)

var grid = histogram.Grid{Min: -25, Max: 50, Cells: 300}

// model learns v = -1 and D = 0.5 from a single Gaussian.
func model(t *testing.T) string {
	t.Helper()
	var frames []histogram.Density
	for k := range 40 {
		time := 2 + float64(k)/100
		frames = append(frames, fokkerplanck.Gaussian{T: time, Mean: -time, Std: math.Sqrt(time)}.Density(grid))
	}
	markov, err := pinn.TrainMarkov(t.Context(), pinn.PropagatorProblem{Frames: frames}, pinn.FitSettings{})
	require.NoError(t, err)
	var file bytes.Buffer
	require.NoError(t, markov.Save(&file))
	return clitest.File(t, "markov.model", file.String())
}

func TestForecastOfTwoHumps(t *testing.T) {
	output := clitest.Run(t, command, "-model", model(t), "-start", "two_humps.csv", "-until", "5", "-every", "2")
	assert.Equal(t, []float64{0, 2, 4, 5}, slices.Compact(output.Column(t, "densities.parquet", "t")))

	want := histogram.NewDensity(grid, 5)
	floats.AddScaled(want.Values, 0.4, fokkerplanck.Gaussian{Mean: -15, Std: math.Sqrt(1 + 5)}.Density(grid).Values)
	floats.AddScaled(want.Values, 0.6, fokkerplanck.Gaussian{Mean: 7, Std: math.Sqrt(4 + 5)}.Density(grid).Values)
	got := histogram.Density{Grid: grid, Values: output.Column(t, "densities.parquet", "density")[3*grid.Cells:]}
	assert.Less(t, histogram.L1(want, got), 0.005)

	files := output.Files(t)
	assert.Contains(t, files, "figures/forecast.png")
	assert.True(t, maps.Equal(files, clitest.Run(t, command, "-config", output.Path("settings.toml")).Files(t)), "the settings repeat the run")
}

func TestFailuresNameTheCause(t *testing.T) {
	good := model(t)
	contents, err := os.ReadFile(good)
	require.NoError(t, err)
	for want, args := range map[string][]string{
		"truncated":                 {"-model", clitest.File(t, "cut.model", string(contents[:len(contents)/2]))},
		"not a Driftwell":           {"-model", "two_humps.csv"},
		"physics.vs has no effect":  {"-set", "physics.vs=-3"},
		"particles are \"passive\"": {"-set", "active.kind=run-and-tumble"},
		"-until":                    {"-until", "-1"},
		"forecast.every":            {"-every", "NaN"},
		"over the limit":            {"-until", "1e9", "-every", "1"},
		"outside the 300":           {"-start", clitest.File(t, "far.csv", "x,density\n90,1\n91,1\n")},
		"far.csv: line 3:":          {"-start", clitest.File(t, "far.csv", "x,density\n0,1\n1,-1\n")},
	} {
		_, err := clitest.Try(t, command, append([]string{"-model", good, "-start", "two_humps.csv"}, args...)...)
		assert.ErrorContains(t, err, want)
	}
	_, err = clitest.Try(t, command, "-model", good)
	assert.ErrorContains(t, err, "-start must")
}
