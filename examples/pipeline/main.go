// Pipeline simulates an ensemble, trains the predictor and both propagators,
// rolls the density forward, and scores each against the exact answer.
//
//	go run ./examples/pipeline
//	go run ./examples/pipeline -set physics.weight=0 -set physics.Dt=0.3
//	go run ./examples/pipeline -data simulation.bin
package main

import (
	"context"
	"math"

	"github.com/driftwell-sci/driftwell/fokkerplanck"
	"github.com/driftwell-sci/driftwell/histogram"
	"github.com/driftwell-sci/driftwell/internal/cli"
	"github.com/driftwell-sci/driftwell/internal/ensemble"
	"github.com/driftwell-sci/driftwell/langevin"
	"github.com/driftwell-sci/driftwell/nn"
	"github.com/driftwell-sci/driftwell/pinn"
)

var command = cli.Command{
	Name: "pipeline", Summary: "simulates, trains, rolls out and scores.", Run: run,
	Flags: []cli.Flag{{Name: "data", Key: "data.file", Path: true, Usage: "train on the trajectories in this `file`, and simulate nothing"}},
}

func main() { command.Main() }

type frames = []histogram.Density

// A study is what the stages hand on to each other.
type study struct {
	*cli.Job
	system langevin.System
	law    langevin.Law

	steps                 []int
	times                 []float64
	histograms, reference frames
	train, test           []int // frames after t = 0
	seed                  int   // the frame at which rollouts start

	predictedTrain, predictedTest frames
	teacherForced, denseLoop      frames
	markov                        *pinn.Markov
	closedLoop, fromTracks        frames
}

func run(ctx context.Context, job *cli.Job) error {
	s := &study{Job: job}
	if err := s.gather(ctx); err != nil {
		return err
	}
	for _, stage := range []struct {
		label string
		run   func(context.Context, func(float64)) error
	}{
		{"reference", s.solve},
		{"predictor", s.trainPredictor},
		{"dense propagator", s.trainDense},
		{"Markov propagator", s.trainMarkov},
		{"law from tracks", s.learnFromTracks},
		{"tables and figures", s.report},
	} {
		if err := job.Stage(stage.label, func(progress func(float64)) error { return stage.run(ctx, progress) }); err != nil {
			return err
		}
	}
	return nil
}

// gather gets a histogram of every frame, from a simulation or from a file.
func (s *study) gather(ctx context.Context) (err error) {
	if s.Settings.Sharded() {
		return ensemble.ErrSharded
	}
	keep := func(step int, d histogram.Density) error {
		s.steps, s.times, s.histograms = append(s.steps, step), append(s.times, d.T), append(s.histograms, d)
		return nil
	}
	simulated, count := s.Settings.Data.File == "", s.Settings.Simulation().Frames()
	if !simulated {
		if err := ensemble.Import(ctx, s.Job, keep); err != nil {
			return err
		}
		count = len(s.times)
	}
	if err := s.Settings.ValidatePipeline(count); err != nil {
		return err
	}
	if s.system, err = s.Settings.System(); err != nil || !simulated {
		return err
	}
	return ensemble.Simulate(ctx, s.Job, s.system, keep)
}

// solve computes the exact densities, and decides which frames are for what.
func (s *study) solve(ctx context.Context, progress func(float64)) error {
	solver, err := fokkerplanck.NewSolver(s.system, s.Settings.Grid(), fokkerplanck.Settings{Progress: progress})
	if err != nil {
		return err
	}
	if s.reference, err = solver.Reference(ctx, s.times); err != nil {
		return err
	}
	s.law = s.system.Law(s.Settings.Grid().Width())
	last := len(s.times) - 1
	s.train, s.test = pinn.Split(nn.Range(s.firstMoved(), last+1), float64(s.Settings.Network.Split), uint64(s.Settings.Seed))
	s.seed = min(max(int(math.Round(float64(s.Settings.Training.RolloutSeed)*float64(last))), 2), last-1)
	return s.checkSetup()
}

// firstMoved is the first frame after t = 0.
func (s *study) firstMoved() int { return 1 - min(s.steps[0], 1) }
