package settings

import (
	"fmt"
	"math"

	"github.com/driftwell-sci/driftwell/histogram"
	"github.com/driftwell-sci/driftwell/langevin"
	"github.com/driftwell-sci/driftwell/langevin/trackio"
	"github.com/driftwell-sci/driftwell/nn"
	"github.com/driftwell-sci/driftwell/pinn"
	"github.com/driftwell-sci/driftwell/rollout"
)

// Simulation is the ensemble and its steps.
func (s *Settings) Simulation() langevin.Settings {
	p := s.Physics
	return langevin.Settings{
		Particles: int(p.Particles), Steps: int(p.TotalTime), SaveEvery: int(p.Timestep), Dt: float64(p.Delta), Seed: uint64(s.Seed),
		Scheme: langevin.Scheme(p.Scheme.index(schemes)),
	}
}

// Grid is the cells of the histograms and the networks.
func (s *Settings) Grid() histogram.Grid {
	return histogram.Grid{Min: float64(s.Analytic.XMin), Max: float64(s.Analytic.XMax), Cells: int(s.Network.Bins)}
}

func (s *Settings) analyticPoints() float64 {
	return max(math.Ceil(float64((s.Analytic.XMax-s.Analytic.XMin)/s.Analytic.XStep)-1e-6), 1)
}

// AnalyticGrid has its centres at x_min, x_min + x_step, …, below x_max.
func (s *Settings) AnalyticGrid() histogram.Grid {
	step, points := float64(s.Analytic.XStep), s.analyticPoints()
	low := float64(s.Analytic.XMin) - step/2
	return histogram.Grid{Min: low, Max: low + points*step, Cells: int(points)}
}

// Wide reports whether the two Parquet files take the wide layout.
func (s *Settings) Wide() bool { return s.Data.Layout.is("wide") }

// Predictor is how to train the predictor.
func (s *Settings) Predictor() pinn.NetworkSettings {
	n := s.Network
	return s.network(n.PredictorDensity, n.PredictorTime, n.PredictorDecoder, s.Training.PredictorEpochs, s.Training.PredictorBatch)
}

// Dense is how to train the dense propagator.
func (s *Settings) Dense() pinn.NetworkSettings {
	n := s.Network
	return s.network(n.PropagatorDensity, n.PropagatorTime, n.PropagatorDecoder, s.Training.PropagatorEpochs, s.Training.PropagatorBatch)
}

func (s *Settings) network(density, time, decoder []Count, epochs, batch Count) pinn.NetworkSettings {
	t := s.Training
	return pinn.NetworkSettings{
		DensityWidths: convert[int](density), TimeWidths: convert[int](time), DecoderWidths: convert[int](decoder),
		Dropout: float64(s.Network.Dropout), Validation: float64(t.Validation),
		Training: nn.Settings{
			Epochs: int(epochs), BatchSize: int(batch), Schedule: nn.WarmupCosine(float64(t.Rate), float64(t.MinRate)), Patience: int(t.Patience),
			Plateau: nn.Plateau{Patience: int(t.PlateauPatience), Factor: float64(t.PlateauFactor), MinRate: float64(t.MinRate)},
			Seed:    uint64(s.Seed),
		},
	}
}

// Original returns the original's parameter.txt, if it can describe the system.
// That file needs a wall, so an open system gets one that no particle reaches.
func (s *Settings) Original(system langevin.System) (trackio.Parameters, bool) {
	v, constantDrift := langevin.ConstantValue(system.Drift)
	d, constantDiffusion := langevin.ConstantValue(system.Diffusion)
	run := s.Simulation()
	duration := run.Dt * float64(run.Steps)
	const usualWall, unreached = 300, 10 // standard deviations
	wall := max(usualWall, math.Ceil(math.Abs(v)*duration+unreached*math.Sqrt(2*d*duration)))
	if _, high := system.Walls.Bounds(); system.Walls == langevin.Box(-high, high) {
		wall = high
	} else if system.Walls != (langevin.Walls{}) {
		return trackio.Parameters{}, false
	}
	first, last := system.Start.Range()
	return trackio.Parameters{Dt: run.Dt, Particles: run.Particles, Diffusion: d, Drift: v, Wall: wall, Steps: run.Steps, SaveEvery: run.SaveEvery},
		constantDrift && constantDiffusion && first == 0 && last == 0 && !system.Active.Propels()
}

// ForecastTimes lists the times of a forecast on the given number of cells, in a hundred steps unless forecast.every says otherwise.
func (s *Settings) ForecastTimes(from, until float64, cells int) ([]float64, error) {
	every := s.Forecast.Every.Or((until - from) / 100)
	if size := (until - from) / every * float64(cells); size > MaxTrainingCells {
		return nil, fmt.Errorf("-until %v in steps of -every %v makes %.3g values, over the limit of %.3g", until, every, size, MaxTrainingCells)
	}
	return rollout.Every(from, every, until)
}
