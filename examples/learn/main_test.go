package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/driftwell-sci/driftwell/internal/clitest"
)

// trap writes tracks of x → 0.9·x + 0.3·z from x = 2, in which each z keeps a share of the last.
func trap(t *testing.T, header string, memory float64) string {
	t.Helper()
	random, text := rand.New(rand.NewPCG(1, 1)), []byte(header+"\n")
	for particle := range 400 {
		x, z := 2.0, 0.0
		for frame := range 30 {
			text = fmt.Appendf(text, "%d,%d,%.5f\n", particle, frame, x)
			z = memory*z + random.NormFloat64()
			x = 0.9*x + 0.3*z
		}
	}
	return clitest.File(t, "tracks.csv", string(text))
}

// trapDiffusion is D for one frame of unit time.
var trapDiffusion = -math.Log(0.9) * 0.09 / (1 - 0.81)

func TestATrapInFramesAndInSeconds(t *testing.T) {
	data := trap(t, "particle,frame,<b>x</b>", 0)
	output := clitest.Run(t, command, "-data", data, "-x", "<b>x</b>", "-until", "50")
	metrics, files := output.Metrics(t), output.Files(t)
	assert.True(t, strings.HasPrefix(output.Stdout, "The data is consistent"))
	assert.Contains(t, output.Stdout, "per frame")
	assert.Contains(t, files["metrics.json"], `"markovian": true`)
	assert.InDelta(t, trapDiffusion, metrics["diffusion"], 4*metrics["diffusion_se"])
	assert.InDelta(t, math.Log(0.9)*metrics["x"], metrics["drift"], 4*metrics["drift_se"])
	assert.True(t, strings.HasPrefix(files["law.csv"], "x,drift,diffusion,drift_se,diffusion_se,potential_kT,potential_se\n"))
	assert.Subset(t, output.Column(t, "densities.parquet", "t"), []float64{29, 50, math.Inf(1)})
	for _, name := range []string{"markov.model", "markov.onnx", "figures/chapman_kolmogorov.png"} {
		assert.Contains(t, files, name)
	}
	for _, page := range []string{"report.html", "figures/drift.html"} {
		assert.NotContains(t, files[page], "<b>x", "a column's name is text")
	}
	assert.Equal(t, metrics, clitest.Run(t, command, "-config", output.Path("settings.toml")).Metrics(t))

	scaled := clitest.Run(t, command, "-data", data, "-x", "<b>x</b>", "-interval", "0.01", "-scale", "1e-7")
	assert.NotContains(t, scaled.Stdout, "per frame")
	assert.InEpsilon(t, metrics["diffusion"]*1e-12, scaled.Metrics(t)["diffusion"], 1e-4)
}

func TestTheVerdictComesFirst(t *testing.T) {
	output := clitest.Run(t, command, "-data", trap(t, "id,t,x", 0.5))
	assert.True(t, strings.HasPrefix(output.Stdout, "The data is not a one-dimensional diffusion"))
	assert.Contains(t, output.Files(t)["metrics.json"], `"markovian": false`)
	report := output.Files(t)["report.html"]
	assert.Less(t, strings.Index(report, "The data is not"), strings.Index(report, "<table>"))
}

func TestSnapshotsAndWalls(t *testing.T) {
	config := clitest.File(t, "both.toml", "[physics]\nparticles = 5\n[walls]\nleft = { at = -9, kind = 'reflecting' }\nright = { at = -8, kind = 'open' }")
	output := clitest.Run(t, command, "-data", trap(t, "id,t,x", 0), "-snapshots", "-config", config)
	assert.InEpsilon(t, trapDiffusion, output.Metrics(t)["diffusion"], 0.2)
	assert.False(t, slices.Contains(strings.Fields(output.Files(t)["settings.toml"]), "physics.particles"))
}

func TestFailuresNameTheirCause(t *testing.T) {
	data := trap(t, "id,t,x", 0)
	for want, args := range map[string][]string{
		"-data must":             nil,
		"too little data":        {"-data", clitest.File(t, "few.csv", "x\n1\n2\n1.5\n")},
		"position is constant":   {"-data", clitest.File(t, "flat.csv", "x\n"+strings.Repeat("3\n", 500))},
		"learn.noise":            {"-data", data, "-noise", "-1"},
		"longer than the time":   {"-data", data, "-exposure", "2"},
		"no effect with":         {"-data", data, "-snapshots", "-lag", "2"},
		"beyond the walls":       {"-data", data, "-set", "walls.left={at=1, kind='reflecting'}"},
		"make the steps longer":  {"-data", data, "-noise", "5"},
		"no part of the range h": {"-data", data, "-lag", "40"},
	} {
		_, err := clitest.Try(t, command, args...)
		require.ErrorContains(t, err, want)
	}
}
