package settings

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/driftwell-sci/driftwell/fokkerplanck"
	"github.com/driftwell-sci/driftwell/internal/parquetio"
	"github.com/driftwell-sci/driftwell/langevin"
	"github.com/driftwell-sci/driftwell/pinn"
)

// Limits on size, which docs/settings.md explains.
const (
	maxParticleSteps   = 1e15
	maxStoredPositions = 2e10
	maxStoredParticles = 1e8
	maxBins            = 100_000
	maxHistogramCells  = langevin.MaxHistogramCells
	// MaxTrainingCells bounds frames times cells where a command holds all frames.
	MaxTrainingCells   = 2e7
	maxAnalyticValues  = 1e9
	maxWidth, maxDepth = 4096, 16
	maxLayerWeights    = 2e7
	leastFrames        = 8
)

func between[T Count | Real](key string, value, low, high T) error {
	if value >= low && value <= high {
		return nil
	}
	return fmt.Errorf("%s must be from %v to %v, not %v", key, low, high, value)
}

func atLeastZero(key string, value *Real) error {
	if value == nil || *value >= 0 {
		return nil
	}
	return fmt.Errorf("%s must be at least 0, not %v", key, *value)
}

func positive(key string, value *Real) error {
	if value == nil || *value > 0 {
		return nil
	}
	return fmt.Errorf("%s must be above 0, not %v", key, *value)
}

func fraction(key string, value Real) error {
	if value > 0 && value < 1 {
		return nil
	}
	return fmt.Errorf("%s must be strictly between 0 and 1, not %v", key, value)
}

func oneOf(key string, value Text, words ...string) error {
	if value.index(words) >= 0 {
		return nil
	}
	return fmt.Errorf("%s must be one of %q, not %q", key, words, value)
}

func atMost(what string, size, limit float64) error {
	if size <= limit {
		return nil
	}
	return fmt.Errorf("%s is %.3g, over the limit of %.3g", what, size, limit)
}

func widths(key string, list []Count, bins Count) error {
	if len(list) == 0 || len(list) > maxDepth {
		return fmt.Errorf("%s must list from 1 to %d widths, not %d", key, maxDepth, len(list))
	}
	return cmp.Or(
		between("a width in "+key, slices.Min(list), 1, maxWidth),
		between("a width in "+key, slices.Max(list), 1, maxWidth),
		atMost("network.n_bins times the widest of "+key, float64(bins*slices.Max(list)), maxLayerWeights))
}

// ValidateKeys checks each key by itself.
func (s *Settings) ValidateKeys() error {
	p, a, n, t := s.Physics, s.Analytic, s.Network, s.Training
	const many = 1_000_000
	return cmp.Or(
		between("seed", s.Seed, 0, math.MaxInt64),
		positive("physics.delta", &p.Delta),
		between("physics.total_time", p.TotalTime, 1, math.MaxInt32),
		between("physics.timestep", p.Timestep, 1, math.MaxInt32),
		between("physics.particles", p.Particles, 1, min(math.MaxInt, 1e11)),
		atLeastZero("physics.Dt", p.Dt),
		oneOf("physics.convention", p.Convention, conventions...),
		oneOf("physics.scheme", p.Scheme, schemes...),
		atLeastZero("physics.x0_std", &p.X0Std),
		between("physics.weight", p.Weight, 0, many),
		positive("physics.wall", p.Wall),
		s.Active.validate(),
		positive("analytic.x_step", &a.XStep),
		between("network.n_bins", n.Bins, 1, maxBins),
		fraction("network.train_test_split", n.Split),
		widths("network.nn_spatial_hidden", n.PredictorDensity, n.Bins),
		widths("network.nn_temporal_hidden", n.PredictorTime, 1),
		widths("network.nn_decoder_hidden", n.PredictorDecoder, n.Bins),
		widths("network.prop_spatial_hidden", n.PropagatorDensity, n.Bins),
		widths("network.prop_temporal_hidden", n.PropagatorTime, 1),
		widths("network.prop_decoder_hidden", n.PropagatorDecoder, n.Bins),
		between("network.dropout", n.Dropout, 0, 0.99),
		between("training.epochs_nn", t.PredictorEpochs, 0, many),
		between("training.epochs_propagator", t.PropagatorEpochs, 0, many),
		between("training.batch_size_nn", t.PredictorBatch, 1, many),
		between("training.batch_size_propagator", t.PropagatorBatch, 1, many),
		positive("training.learning_rate_nn", &t.Rate),
		between("training.multi_step", t.MultiStep, 1, pinn.MaxGap),
		fraction("training.validation_split", t.Validation),
		between("training.patience_early_stop", t.Patience, 0, many),
		between("training.patience_reduce_lr", t.PlateauPatience, 0, many),
		fraction("training.reduce_lr_factor", t.PlateauFactor),
		between("training.min_lr", t.MinRate, 0, t.Rate),
		fraction("training.rollout_seed_frac", t.RolloutSeed),
		between("training.comparison_n_steps", t.FigureTimes, 1, 50),
		oneOf("data.layout", s.Data.Layout, "long", "wide"),
		oneOf("solve.method (-method)", cmp.Or(s.Solve.Method, "grid"), "grid", "pinn"),
		between("solve.tolerance", *cmp.Or(s.Solve.Tolerance, new(Real(1e-4))), 1e-8, 1e-2),
		positive("forecast.until (-until)", s.Forecast.Until),
		positive("forecast.every (-every)", s.Forecast.Every),
		positive("learn.interval (-interval)", s.Learn.Interval),
		positive("learn.scale (-scale)", s.Learn.Scale),
		atLeastZero("learn.exposure (-exposure)", s.Learn.Exposure),
		atLeastZero("learn.noise (-noise)", s.Learn.Noise),
		between("learn.lag (-lag)", *cmp.Or(s.Learn.Lag, new(Count(1))), 1, pinn.MaxLag),
	)
}

// Validate checks every key, and what a simulation needs of them together.
func (s *Settings) Validate() error {
	if err := s.ValidateKeys(); err != nil {
		return err
	}
	if err := s.Grid().Validate(); err != nil {
		return fmt.Errorf("analytic.x_min, analytic.x_max and network.n_bins: %w", err)
	}
	if _, err := s.System(); err != nil {
		return err
	}
	return s.validateSizes()
}

const framesKeys = "the frames (physics.total_time / physics.timestep)"

// validateSizes bounds the work and the files of one process, so a shard answers for its own particles alone.
func (s *Settings) validateSizes() error {
	part, err := s.Part()
	if err != nil {
		return err
	}
	p, frames, particles, key := s.Physics, float64(part.Frames()), float64(part.Particles), "physics.particles"
	if s.Sharded() {
		key = "the shard's part of " + key
	}
	err = cmp.Or(
		atMost("physics.Dt", float64(*cmp.Or(p.Dt, new(Real))), 1e100),
		atMost("physics.delta times physics.total_time", float64(p.Delta)*float64(p.TotalTime), 1e100),
		atMost(key+" times physics.total_time", particles*float64(p.TotalTime), maxParticleSteps),
		atMost("network.n_bins times "+framesKeys, float64(s.Network.Bins)*frames, maxHistogramCells))
	if err != nil || !s.Data.Trajectories {
		return err
	}
	if err := cmp.Or(atMost(key, particles, maxStoredParticles), atMost(key+" times "+framesKeys, particles*frames, maxStoredPositions)); err != nil {
		return fmt.Errorf("%w for stored trajectories; data.trajectories = false keeps histograms only, and each shard of simulate -shard has a limit of its own", err)
	}
	return nil
}

// ValidatePipeline checks what training on the given number of frames needs, beyond [Settings.Validate].
func (s *Settings) ValidatePipeline(frames int) error {
	system, err := s.System()
	if err != nil {
		return err
	}
	if _, err := s.Solver(system, fokkerplanck.Settings{}); err != nil {
		return err
	}
	if system.DependsOnTime() {
		return errors.New("the drift or the diffusion depends on t, and the propagators learn only a law that does not: " +
			"frames up to the rollout's start cannot show what it does later. The commands simulate and solve take such a law")
	}
	if frames < leastFrames {
		return fmt.Errorf("training needs at least %d frames (physics.total_time / physics.timestep + 1), not %d", leastFrames, frames)
	}
	if err := cmp.Or(between("for training, network.n_bins", s.Network.Bins, 8, maxBins), s.ValidateTrainingSize(frames)); err != nil {
		return err
	}
	if err := s.AnalyticGrid().Validate(); err != nil {
		return fmt.Errorf("analytic.x_step: %w", err)
	}
	return nil
}

// ValidateTrainingSize checks the limits that grow with the number of frames.
func (s *Settings) ValidateTrainingSize(frames int) error {
	points := s.analyticPoints()
	err := cmp.Or(
		atMost("network.n_bins times "+framesKeys, float64(s.Network.Bins)*float64(frames), MaxTrainingCells),
		atMost("the number of points at analytic.x_step times "+framesKeys, points*float64(frames), maxAnalyticValues))
	if err == nil && s.Wide() {
		err = atMost(`with data.layout = "wide", the number of points at analytic.x_step`, points, parquetio.MaxWideColumns)
	}
	if err == nil && s.Wide() && s.Data.Trajectories {
		err = atMost(`with data.layout = "wide", physics.particles`, float64(s.Physics.Particles), parquetio.MaxWideColumns)
	}
	return err
}
