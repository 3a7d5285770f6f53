package settings

import (
	"fmt"
	"math"

	"github.com/driftwell-sci/driftwell/histogram"
	"github.com/driftwell-sci/driftwell/langevin"
	"github.com/driftwell-sci/driftwell/langevin/formula"
	"github.com/driftwell-sci/driftwell/langevin/trackio"
	"github.com/driftwell-sci/driftwell/nn"
	"github.com/driftwell-sci/driftwell/pinn"
)

// System is the physical system.
func (s *Settings) System() (system langevin.System, err error) {
	p := s.Physics
	system.Start = langevin.Start{X: float64(p.X0), Std: float64(p.X0Std)}
	if p.Wall != nil {
		if system.Walls = langevin.Box(-float64(*p.Wall), float64(*p.Wall)); max(p.X0, -p.X0) > *p.Wall {
			return system, fmt.Errorf("physics.x0 (%v) is beyond physics.wall (%v)", p.X0, *p.Wall)
		}
	}
	if system.Drift, err = s.field(p.Vs, p.Drift); err != nil {
		return system, fmt.Errorf("physics.drift: %w", err)
	}
	if system.Diffusion, err = s.field(p.Dt, p.Diffusion); err == nil {
		err = system.Validate()
	}
	if err != nil {
		return system, fmt.Errorf("%s: %w", s.diffusionKey(), err)
	}
	return system, nil
}

func (s *Settings) diffusionKey() string {
	if s.Physics.Dt != nil {
		return "physics.Dt"
	}
	return "physics.diffusion"
}

func (s *Settings) field(constant *Real, text *Text) (langevin.Field, error) {
	if constant != nil {
		return langevin.Constant(*constant), nil
	}
	constants := make(map[string]float64, len(s.Parameters))
	for name, value := range s.Parameters {
		constants[name] = float64(value)
	}
	return formula.Parse(string(*text), constants)
}

// Simulation is the ensemble and its steps.
func (s *Settings) Simulation() langevin.Settings {
	p := s.Physics
	return langevin.Settings{Particles: int(p.Particles), Steps: int(p.TotalTime), SaveEvery: int(p.Timestep), Dt: float64(p.Delta), Seed: uint64(s.Seed)}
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
	if s.Physics.Wall != nil {
		wall = float64(*s.Physics.Wall)
	}
	return trackio.Parameters{Dt: run.Dt, Particles: run.Particles, Diffusion: d, Drift: v, Wall: wall, Steps: run.Steps, SaveEvery: run.SaveEvery},
		constantDrift && constantDiffusion && system.Start == langevin.Start{}
}
