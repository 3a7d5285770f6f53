package pinn

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/driftwell-sci/driftwell/internal/kernel"
	"github.com/driftwell-sci/driftwell/internal/lawfit"
	"github.com/driftwell-sci/driftwell/internal/team"
	"github.com/driftwell-sci/driftwell/langevin"
)

// A TrackProblem is measured trajectories, and what is known of how they were measured.
type TrackProblem struct {
	// Tracks may be many and short or one and long, with gaps and uneven intervals. They need 100 steps in all.
	Tracks langevin.Tracks
	// Walls are those that are known. At an open end where the positions stop abruptly, a reflecting
	// wall is assumed; [Estimate.System] has it.
	Walls langevin.Walls
	// Active is the kind of particle, whose speed and rate are then learned too. They show best in tracks that last several persistence times.
	Active langevin.ActiveKind
	// Exposure is the time over which the camera averaged each position.
	Exposure float64
	// Noise is the standard deviation of the localisation error. If it is nil, it is estimated.
	Noise *float64
	// Lag is the fewest observations from the first position of a pair to the second; 0 means 1.
	// A longer one passes over memory, such as inertia, that fades within it.
	Lag int
}

// LearnTracks finds the law from the exact likelihood of the transitions, so a long
// interval causes no bias. The result does not depend on the units or the origin.
// Read its [Estimate.Verdict] first: the data may not be a diffusion at all.
func LearnTracks(ctx context.Context, problem TrackProblem, settings FitSettings) (*Estimate, error) {
	if err := errors.Join(problem.Tracks.Validate(), problem.Walls.Validate(), langevin.Activity{Kind: problem.Active}.Validate()); err != nil {
		return nil, err
	}
	switch noise := *cmp.Or(problem.Noise, new(0.0)); {
	case !(problem.Exposure >= 0) || !(noise >= 0) || math.IsInf(noise+problem.Exposure, 0):
		return nil, fmt.Errorf("the Exposure and the Noise must be finite and at least 0, not %v and %v", problem.Exposure, noise)
	case problem.Lag < 0 || problem.Lag > MaxLag:
		return nil, fmt.Errorf("the Lag must be from 1 to %d, not %d", MaxLag, problem.Lag)
	}
	workers, progress := team.New(settings.Workers), stage(settings.Progress, 0, 1)
	defer workers.Close()
	tracks := lawfit.Tracks{Data: problem.Tracks, Walls: problem.Walls, Kind: problem.Active, Exposure: problem.Exposure, Noise: problem.Noise, Lag: max(problem.Lag, 1)}
	result, err := tracks.Fit(ctx, workers, progress)
	if err != nil {
		return nil, err
	}
	e, err := newEstimate(result.Estimate, result.Walls, result.Interval, settings)
	if err != nil {
		return nil, err
	}
	e.Noise, e.NoiseError, e.Residuals, e.cohort = result.Noise, result.NoiseError, Residuals(result.Residuals), result.Cohort
	for _, check := range result.Lags {
		e.Lags = append(e.Lags, LagCheck(check))
	}
	e.origin, e.age = e.originOf(problem.Tracks)
	e.Verdict = e.newVerdict(slices.Concat(e.Residuals.objections(problem.Exposure), lagObjections(e.Lags)))
	progress(1)
	return e, nil
}

// MaxLag is the largest [TrackProblem.Lag].
const MaxLag = 1_000_000

// A SnapshotProblem is the positions of an ensemble at several times, without the particles' identity.
type SnapshotProblem struct {
	// Frames are at increasing times; their Step is not read, and NaN is passed over. There must be
	// three, with 100 positions in the first. The error bars take each for an independent sample.
	Frames []langevin.Frame
	Walls  langevin.Walls
	// Active is the kind of particle. Orientations must be uniform in the first frame.
	Active langevin.ActiveKind
}

// LearnSnapshots finds the law under which the first snapshot most likely became the others.
// Only a density that is still changing shows a law, and it shows far less of it than tracks do.
func LearnSnapshots(ctx context.Context, problem SnapshotProblem, settings FitSettings) (*Estimate, error) {
	if err := errors.Join(problem.Walls.Validate(), langevin.Activity{Kind: problem.Active}.Validate()); err != nil {
		return nil, err
	}
	var frames []langevin.Frame
	var intervals []float64
	for k, frame := range problem.Frames {
		if !kernel.Finite(frame.X) {
			frame.X = slices.DeleteFunc(slices.Clone(frame.X), math.IsNaN)
		}
		switch {
		case !kernel.Finite(frame.X) || !kernel.Finite([]float64{frame.T}):
			return nil, fmt.Errorf("snapshot %d has an infinite position, or a time that is not finite", k)
		case k > 0 && frame.T <= problem.Frames[k-1].T:
			return nil, fmt.Errorf("the snapshots are out of order: t = %v follows t = %v", frame.T, problem.Frames[k-1].T)
		case k > 0:
			intervals = append(intervals, frame.T-problem.Frames[k-1].T)
		}
		if len(frame.X) > 0 {
			frames = append(frames, frame)
		}
	}
	workers, progress := team.New(settings.Workers), stage(settings.Progress, 0, 1)
	defer workers.Close()
	result, err := lawfit.Snapshots{Frames: frames, Walls: problem.Walls, Kind: problem.Active}.Fit(ctx, workers, progress)
	if err != nil {
		return nil, err
	}
	e, err := newEstimate(result.Estimate, problem.Walls, median(intervals), settings)
	if err != nil {
		return nil, err
	}
	for _, share := range []float64{0, 1. / 27, 1. / 9, 1. / 3, 1} {
		frame := frames[int(math.Ceil(share*float64(len(frames)-1)))]
		if n := len(e.cohort); n == 0 || frame.T > e.cohort[n-1].T {
			e.cohort = append(e.cohort, langevin.Frame{T: frame.T, X: slices.Clone(frame.X)})
		}
	}
	var objections []string
	if misses(result.Miss, result.SamplingMiss, 0.03) {
		objections = append(objections, fmt.Sprintf("the best law misses the snapshots by L1 = %.2g, where sampling alone would give %.2g", result.Miss, result.SamplingMiss))
	}
	e.origin, e.age = e.StartAt(frames[0]), math.Inf(1)
	e.Verdict = e.newVerdict(objections)
	progress(1)
	return e, nil
}
