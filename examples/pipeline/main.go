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
	"github.com/driftwell-sci/driftwell/rollout"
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
	closedLoop                    frames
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
	return ensemble.Simulate(ctx, s.Job, s.system, true, keep)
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

func pick(all frames, indices []int) (some frames) {
	for _, k := range indices {
		some = append(some, all[k])
	}
	return some
}

func (s *study) trainPredictor(ctx context.Context, progress func(float64)) error {
	settings := s.Settings.Predictor()
	settings.Training.Workers, settings.Training.Progress = s.Workers, progress
	problem := pinn.PredictorProblem{Histograms: pick(s.histograms, s.train), Targets: pick(s.reference, s.train), Times: s.times[s.firstMoved():]}
	predictor, err := pinn.TrainPredictor(ctx, problem, settings)
	if err != nil {
		return err
	}
	predicted := make(frames, len(s.times))
	for k := s.firstMoved(); k < len(predicted); k++ {
		if predicted[k], err = predictor.Predict(s.histograms[k]); err != nil {
			return err
		}
	}
	s.predictedTrain, s.predictedTest = pick(predicted, s.train), pick(predicted, s.test)
	return s.Folder.Write("predictor.model", predictor.Save)
}

// problem is what a propagator may know. With a weight of 0, that does not include the law.
func (s *study) problem(known frames, starts []int) pinn.PropagatorProblem {
	problem := pinn.PropagatorProblem{Frames: known, Starts: starts, Gap: int(s.Settings.Training.MultiStep), Walls: s.system.Walls}
	if weight := float64(s.Settings.Physics.Weight); weight > 0 {
		problem.Weight, problem.Drift, problem.Diffusion = weight, s.law.Drift, s.law.Diffusion
	}
	return problem
}

// trainDense uses the whole run, since a dense network cannot step from a density unlike those that it has seen.
func (s *study) trainDense(ctx context.Context, progress func(float64)) error {
	settings := s.Settings.Dense()
	settings.Training.Workers, settings.Training.Progress = s.Workers, progress
	dense, err := pinn.TrainDense(ctx, s.problem(s.reference, s.train), settings)
	if err != nil {
		return err
	}
	if s.teacherForced, err = rollout.Collect(rollout.TeacherForced(ctx, dense, s.reference[s.seed:])); err != nil {
		return err
	}
	if s.denseLoop, err = rollout.Collect(rollout.ClosedLoop(ctx, dense, s.reference[s.seed], s.times[s.seed:])); err != nil {
		return err
	}
	return s.Folder.Write("dense.model", dense.Save)
}

// trainMarkov sees no frame after the one at which its rollout starts.
func (s *study) trainMarkov(ctx context.Context, progress func(float64)) (err error) {
	s.markov, err = pinn.TrainMarkov(ctx, s.problem(s.reference[:s.seed+1], nil), pinn.MarkovSettings{Workers: s.Workers, Progress: progress})
	if err != nil {
		return err
	}
	if s.closedLoop, err = rollout.Collect(rollout.ClosedLoop(ctx, s.markov, s.reference[s.seed], s.times[s.seed:])); err != nil {
		return err
	}
	return s.Folder.Write("markov.model", s.markov.Save)
}
