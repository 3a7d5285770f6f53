package settings_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/driftwell-sci/driftwell/histogram"
	"github.com/driftwell-sci/driftwell/internal/clitest"
	"github.com/driftwell-sci/driftwell/internal/settings"
	"github.com/driftwell-sci/driftwell/langevin"
)

func TestLayersAndSpellings(t *testing.T) {
	s := settings.Default()
	text := "\ufeff[Physics]\r\ndrift = '-k*x'\r\nDt = 2\r\nparticles = 1e5\r\ntotal_time = 1_000\r\nwall = 7\r\n[parameters]\r\nk = 3\r\n[network]\r\ntail_penalty_weight = 2.0\r\n"
	require.NoError(t, s.LoadFile(clitest.File(t, "my.toml", text)))
	for _, assignment := range []string{"parameters.j = .5", "physics.diffusion=j + x^2", "seed=9007199254740993", "network.nn_decoder_hidden=[3, 4]", "data.layout=Wide"} {
		require.NoError(t, s.Set(assignment))
	}
	require.NoError(t, s.Validate())

	system, err := s.System()
	require.NoError(t, err)
	assert.Equal(t, langevin.System{Drift: langevin.Polynomial{0, -3}, Diffusion: langevin.Polynomial{0.5, 0, 1}, Walls: langevin.Box(-7, 7)}, system)
	assert.Equal(t, langevin.Settings{Particles: 100_000, Steps: 1000, SaveEvery: 10, Dt: 1e-3, Seed: 9007199254740993}, s.Simulation())
	assert.Equal(t, []int{3, 4}, s.Predictor().DecoderWidths)
	assert.True(t, s.Wide())

	written, err := s.TOML()
	require.NoError(t, err)
	again := settings.Default()
	require.NoError(t, again.Load("written", written))
	assert.Equal(t, s, again)
}

func TestWallsStartsAndPotentials(t *testing.T) {
	s := settings.Default()
	require.NoError(t, s.Load("f", "[physics]\nwall = 3\nx0 = 1\npotential = 'x^2'\nconvention = 'Isothermal'\nscheme = 'weak2'"))
	require.NoError(t, s.Set("walls.right = { at = 5, kind = 'absorbing' }"))
	require.NoError(t, s.Set("physics.x0_positions = [0, 4]"))
	system, err := s.System()
	require.NoError(t, err)
	assert.Equal(t, langevin.System{
		Potential: langevin.Polynomial{0, 0, 1}, Diffusion: langevin.Constant(1), Convention: langevin.Isothermal, Start: langevin.Start{Positions: []float64{0, 4}},
		Walls: langevin.Walls{Left: langevin.Wall{Kind: langevin.Reflecting, At: -3}, Right: langevin.Wall{Kind: langevin.Absorbing, At: 5}},
	}, system)
	assert.Equal(t, langevin.Weak2, s.Simulation().Scheme)

	require.NoError(t, s.Set("physics.x0_density = x + 3"))
	system, err = s.System()
	require.NoError(t, err)
	assert.InDelta(t, 7./3, system.Start.Density.Mean(), 1e-6)
	written, err := s.TOML()
	require.NoError(t, err)
	again := settings.Default()
	require.NoError(t, again.Load("written", written))
	assert.Equal(t, s, again)

	require.NoError(t, s.Set("walls.left.kind = periodic"))
	assert.ErrorContains(t, s.Validate(), "[walls]: if one wall is periodic")
}

func TestParameterFile(t *testing.T) {
	s := settings.Default()
	require.NoError(t, s.LoadFile(clitest.File(t, "parameter.txt", "0.002 50 0.5 -1.5 200.0 700 20\n")))
	system, err := s.System()
	require.NoError(t, err)
	assert.Equal(t, langevin.System{Drift: langevin.Constant(-1.5), Diffusion: langevin.Constant(0.5), Walls: langevin.Box(-200, 200)}, system)
	assert.Equal(t, langevin.Settings{Particles: 50, Steps: 700, SaveEvery: 20, Dt: 0.002, Seed: 1}, s.Simulation())
	assert.ErrorContains(t, s.LoadFile(clitest.File(t, "parameter.txt", "0.002 50 nan -1.5 200.0 700 20")), "physics.Dt")
}

func TestAnalyticPointsStopBelowTheTop(t *testing.T) {
	grid := settings.Default().AnalyticGrid()
	assert.InDeltaSlice(t, []float64{7500, -25, 49.99}, []float64{float64(grid.Cells), grid.Centre(0), grid.Centre(7499)}, 1e-12)
	assert.Equal(t, histogram.Grid{Min: -25, Max: 50, Cells: 600}, settings.Default().Grid())
}

func TestErrorsInFilesNameKeyAndLine(t *testing.T) {
	for text, want := range map[string]string{
		"[physics]\n\npartciles = 3":          "f, line 3: unknown key physics.partciles; the nearest is physics.particles",
		"[physics]\nn_bins = 3":               "the nearest is network.n_bins",
		"[fysics]\nvs = 3":                    "line 1: unknown key fysics; the nearest is physics",
		"[physics]\nseed = 3":                 "the nearest is seed",
		"[physics]\ndt = 0.001":               "the time step is physics.delta",
		"[physics]\nvs = nan":                 "f: physics.vs must be a finite number",
		"[physics]\nparticles = 1.5":          "f: physics.particles must be a whole number",
		"[parameters]\nk = -inf":              "parameters.k must be a finite number",
		"[physics]\nparticles = 1e30":         "physics.particles",
		"[physics]\nvs = [1]":                 "physics.vs",
		"[data]\nuse_binary = 'yes'":          "data.use_binary",
		"[physics]\nvs = 1,5":                 "line 2: vs = 1,5",
		"[physics]\nvs = 1\nvs = 2":           "vs",
		"[physics]\nvs = 1\ndrift = 'x'":      "physics.vs or physics.drift, not both",
		"[physics]\nDt = 1\ndiffusion = 'x'":  "physics.Dt or physics.diffusion, not both",
		"physics.wall = 1\nwalls.left.at = 0": "physics.wall or [walls], not both",
		"[walls]\nleft = { att = 1 }":         "line 2: unknown key",
		"[network]\nnn_decoder_hidden = 'ab'": "network.nn_decoder_hidden",
	} {
		assert.ErrorContains(t, settings.Default().Load("f", text), want, text)
	}
}

func TestBadValuesNameTheirKey(t *testing.T) {
	for _, assignment := range []string{
		"seed=-1", "physics.delta=0", "physics.delta=1e300", "physics.Dt=-1", "physics.Dt=NaN", "physics.vs=inf", "physics.vs=true", "physics.Dt=1e308", "physics.diffusion=-2", "physics.drift=sine(x)", "physics.potential=x+",
		"physics.x0_density=x", "physics.x0_density=0", "physics.x0_positions=[]", "physics.until_absorbed=true", "walls.left.at=1", "walls.right.kind=absorbing", "walls.left.kind=sticky", "solve.method=fem", "solve.tolerance=1",
		"physics.particles=0", "physics.particles=1e9", "physics.particles=1e15", "physics.total_time=1e9", "physics.total_time=1e12", "physics.timestep=0",
		"physics.x0_std=-1", "physics.weight=-1", "physics.wall=0", "physics.scheme=heun", "physics.convention=anti",
		"analytic.x_min=50", "analytic.x_max=-30", "analytic.x_step=0", "network.n_bins=0", "network.n_bins=1e9", "network.train_test_split=1",
		"network.dropout=1", "network.nn_spatial_hidden=[]", "network.prop_decoder_hidden=[1000000000]", "training.multi_step=0",
		"training.epochs_nn=1e12", "training.learning_rate_nn=0", "training.rollout_seed_frac=1", "data.layout=tall", "data.trajectories=maybe",
	} {
		s := settings.Default()
		err := s.Set(assignment)
		if err == nil {
			err = s.Validate()
		}
		key, _, _ := strings.Cut(assignment, "=")
		assert.ErrorContains(t, err, key, assignment)
	}
	assert.ErrorContains(t, settings.Default().Set("physics.vs"), "section.key=value")
}

func TestTheManualListsEveryKey(t *testing.T) {
	manual, err := os.ReadFile("../../docs/settings.md")
	require.NoError(t, err)
	for _, key := range settings.Keys() {
		name := key[strings.LastIndex(key, ".")+1:]
		assert.True(t, strings.Contains(string(manual), "`"+name+"`") || strings.Contains(string(manual), "`["+name+"]`"), key)
	}
}

func FuzzLoad(f *testing.F) {
	f.Add("seed = 2\n[physics]\ndrift = 'x'\nwall = 3\n[network]\nn_bins = 1e2")
	f.Fuzz(func(t *testing.T, text string) {
		if s := settings.Default(); s.Load("f", text) == nil && s.Validate() == nil {
			written, err := s.TOML()
			require.NoError(t, err)
			require.NoError(t, settings.Default().Load("written", written))
		}
	})
}
