package bench

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/driftwell-sci/driftwell/histogram"
	"github.com/driftwell-sci/driftwell/langevin"
	"github.com/driftwell-sci/driftwell/langevin/formula"
)

var (
	grid     = histogram.Grid{Min: -25, Max: 50, Cells: 600}
	constant = langevin.System{Drift: langevin.Constant(1), Diffusion: langevin.Constant(1)}
	well     = langevin.System{Drift: langevin.Polynomial{0, 1, 0, -1}, Diffusion: langevin.Constant(1)}
	standard = langevin.Settings{Particles: 10_000, Steps: 10_000, SaveEvery: 10, Dt: 1e-3, Seed: 1}
)

// measure times work, which takes the given number of particle-steps.
func measure(b *testing.B, settings langevin.Settings, work func() error) {
	b.Helper()
	for b.Loop() {
		require.NoError(b, work())
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N)/float64(settings.Particles)/float64(settings.Steps), "ns/particle-step")
}

func record(system langevin.System, settings langevin.Settings) func(*testing.B) {
	return func(b *testing.B) {
		saved := make([]float32, settings.Frames()*settings.Particles)
		for i := range saved {
			saved[i] = 1 // the buffer is a reused one, so its pages are mapped
		}
		measure(b, settings, func() error { return langevin.Record(b.Context(), saved, system, settings) })
	}
}

func stream(system langevin.System, settings langevin.Settings) func(*testing.B) {
	return func(b *testing.B) {
		measure(b, settings, func() error {
			for _, err := range langevin.Frames(b.Context(), system, settings) {
				if err != nil {
					return err
				}
			}
			return nil
		})
	}
}

func binFrames(b *testing.B) {
	random, frames := rand.New(rand.NewPCG(0, 0)), make([][]float64, 1000)
	for k := range frames {
		t := 0.01 * float64(k+1)
		frames[k] = make([]float64, 10_000)
		for i := range frames[k] {
			frames[k][i] = t + math.Sqrt(2*t)*random.NormFloat64()
		}
	}
	for b.Loop() {
		_, err := histogram.Bin(b.Context(), grid, frames, 0)
		require.NoError(b, err)
	}
}

// BenchmarkSimulate sweeps the shapes of ensemble, through each interface.
func BenchmarkSimulate(b *testing.B) {
	for _, s := range []langevin.Settings{
		{Particles: 100, Steps: 100}, {Particles: 100, Steps: 1e7, SaveEvery: 10_000}, standard, {Particles: 2e6, Steps: 100, SaveEvery: 50},
	} {
		s.Dt = 1e-3
		shape := fmt.Sprintf("%dx%d", s.Particles, s.Steps)
		b.Run(shape+"/record", record(well, s))
		b.Run(shape+"/frames", stream(well, s))
		b.Run(shape+"/histograms", func(b *testing.B) {
			measure(b, s, func() error {
				_, err := langevin.Histograms(b.Context(), well, s, grid)
				return err
			})
		})
	}
	b.Run("100000000x100/histograms", func(b *testing.B) {
		crowd := langevin.Settings{Particles: 1e8, Steps: 100, SaveEvery: 50, Dt: 1e-3}
		measure(b, crowd, func() error {
			_, err := langevin.Histograms(b.Context(), well, crowd, grid)
			return err
		})
	})
}

// BenchmarkSystems sweeps the kinds of field, wall, scheme and activity, on the standard ensemble.
func BenchmarkSystems(b *testing.B) {
	farWalls, nearWalls, varying, function := constant, well, well, well
	farWalls.Walls, nearWalls.Walls = langevin.Box(-300, 300), langevin.Box(-1, 1)
	varying.Diffusion = langevin.Polynomial{1, 0, 0.1}
	function.Drift = langevin.Func(func(x float64) float64 { return x - x*x*x })
	b.Run("far-walls", record(farWalls, standard))
	b.Run("near-walls", record(nearWalls, standard))
	b.Run("varying-diffusion", record(varying, standard))
	b.Run("go-function", record(function, standard))

	parse := func(text string) langevin.Field {
		field, err := formula.Parse(text, nil)
		require.NoError(b, err)
		return field
	}
	expression := langevin.System{Drift: parse("-x + sin(2*x)"), Diffusion: parse("0.5 + 0.25*exp(-x^2)")}
	absorbing, ring := constant, constant
	absorbing.Walls, ring.Walls = langevin.Interval(-5, 12), langevin.Ring(0, 1)
	nodes, values := grid.Centres(), make([]float64, grid.Cells)
	expression.Drift.Eval(values, nodes, 0)
	table, err := langevin.NewTable(nodes, values)
	require.NoError(b, err)
	b.Run("table", record(langevin.System{Drift: table, Diffusion: constant.Diffusion}, standard))
	b.Run("potential", record(langevin.System{Potential: parse("x^2/2 + cos(2*x)"), Diffusion: constant.Diffusion}, standard))
	b.Run("driven", record(langevin.System{Drift: parse("x - x^3 + sin(t)"), Diffusion: constant.Diffusion}, standard))
	exact := standard
	exact.Scheme = langevin.Exact
	for name, diffusion := range map[string]langevin.Polynomial{"ornstein-uhlenbeck": {1}, "cox-ingersoll-ross": {0, 0.5}} {
		b.Run(name, record(langevin.System{Drift: langevin.Polynomial{1, -1}, Diffusion: diffusion, Start: langevin.Start{X: 1}}, exact))
	}
	b.Run("geometric", record(langevin.System{Drift: langevin.Polynomial{0, 0.1}, Diffusion: langevin.Polynomial{0, 0, 0.1}, Start: langevin.Start{X: 1}}, exact))
	weak := standard
	weak.Scheme = langevin.Weak2
	b.Run("near-walls-weak2", record(nearWalls, weak))
	b.Run("expression", record(expression, standard))
	b.Run("absorbing-walls", record(absorbing, standard))
	b.Run("periodic-walls", record(ring, standard))
	for name, kind := range map[string]langevin.ActiveKind{"run-and-tumble": langevin.RunAndTumble, "brownian-2d": langevin.Brownian2D, "brownian-3d": langevin.Brownian3D} {
		for place, system := range map[string]langevin.System{"free": constant, "near-walls": nearWalls} {
			system.Active = langevin.Activity{Kind: kind, Speed: 1, Rate: 1}
			b.Run(name+"-"+place, record(system, standard))
		}
	}
	for name, scheme := range map[string]langevin.Scheme{"milstein": langevin.Milstein, "weak2": langevin.Weak2} {
		settings := standard
		settings.Scheme = scheme
		b.Run("expression-"+name, record(expression, settings))
	}
}
