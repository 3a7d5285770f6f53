package main

import (
	"context"
	"io"

	"github.com/driftwell-sci/driftwell/histogram"
	"github.com/driftwell-sci/driftwell/internal/ensemble"
	"github.com/driftwell-sci/driftwell/langevin"
	"github.com/driftwell-sci/driftwell/pinn"
	"github.com/driftwell-sci/driftwell/pinn/onnx"
	"github.com/driftwell-sci/driftwell/rollout"
)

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
	return s.WriteModel(ctx, "predictor", predictor.Save, func(w io.Writer) error { return onnx.WritePredictor(w, predictor) })
}

// kind is that of the particles, as far as it shows.
func (s *study) kind() langevin.ActiveKind {
	if !s.system.Active.Propels() {
		return langevin.Passive
	}
	return s.system.Active.Kind
}

// rollOut runs a propagator on its own output. Active particles get their orientations from the origin.
func (s *study) rollOut(ctx context.Context, markov *pinn.Markov, origin langevin.Start, start histogram.Density) (frames, error) {
	resuming, err := markov.From(origin)
	if err != nil {
		return nil, err
	}
	return rollout.Collect(rollout.ClosedLoop(ctx, resuming, start, s.times[s.seed:]))
}

// problem is what a propagator may know. With a weight of 0, that does not include the law.
func (s *study) problem(known frames, starts []int) pinn.PropagatorProblem {
	problem := pinn.PropagatorProblem{Frames: known, Starts: starts, Gap: int(s.Settings.Training.MultiStep), Walls: s.system.Walls, Active: s.kind(), Origin: &s.system.Start}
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
	return s.WriteModel(ctx, "dense", dense.Save, func(w io.Writer) error { return onnx.WriteDense(w, dense) })
}

// trainMarkov sees no frame after the one at which its rollout starts.
func (s *study) trainMarkov(ctx context.Context, progress func(float64)) (err error) {
	s.markov, err = pinn.TrainMarkov(ctx, s.problem(s.reference[:s.seed+1], nil), pinn.FitSettings{Workers: s.Workers, Progress: progress})
	if err != nil {
		return err
	}
	if s.closedLoop, err = s.rollOut(ctx, s.markov, s.system.Start, s.reference[s.seed]); err != nil {
		return err
	}
	s.WarnOfUnvisitedGround(s.markov, s.closedLoop)
	return s.WriteModel(ctx, "markov", s.markov.Save, func(w io.Writer) error { return onnx.WriteMarkov(ctx, w, s.markov) })
}

// learnFromTracks takes both the law and the start from the trajectories up to the rollout's start, and sees no reference at all.
func (s *study) learnFromTracks(ctx context.Context, progress func(float64)) error {
	tracks, err := ensemble.Tracks(ctx, s.Job, s.system, s.steps[:s.seed+1])
	if err != nil {
		return err
	}
	var markov *pinn.Markov
	problem := pinn.TrackProblem{Tracks: tracks, Walls: s.system.Walls, Active: s.kind(), Noise: new(0.0)} // a simulation has none
	estimate, err := pinn.LearnTracks(ctx, problem, pinn.FitSettings{Workers: s.Workers, Progress: progress})
	if err == nil {
		markov, err = estimate.Markov(s.Settings.Grid())
	}
	if err == nil {
		first, _ := tracks.Ends()
		s.fromTracks, err = s.rollOut(ctx, markov, estimate.StartAt(first), s.histograms[s.seed])
	}
	if err != nil && ctx.Err() == nil { // the other models stand without it
		s.Warn("from_tracks is left out: " + err.Error())
	}
	return ctx.Err()
}
