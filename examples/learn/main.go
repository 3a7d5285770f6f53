// Learn recovers the drift and the diffusion from a file of measured positions,
// says whether they are those of a diffusion at all, and forecasts the density.
//
//	go run ./examples/learn -data tracks.csv
//	go run ./examples/learn -data spots.csv -scale 0.11 -interval 0.01 -exposure 0.01
//	go run ./examples/learn -data swimmers.csv -set active.kind=run-and-tumble
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/driftwell-sci/driftwell/fokkerplanck"
	"github.com/driftwell-sci/driftwell/histogram"
	"github.com/driftwell-sci/driftwell/internal/cli"
	"github.com/driftwell-sci/driftwell/internal/settings"
	"github.com/driftwell-sci/driftwell/langevin"
	"github.com/driftwell-sci/driftwell/langevin/trackio"
	"github.com/driftwell-sci/driftwell/pinn"
)

var command = cli.Command{
	Name: "learn", Summary: "learns a law from measured positions.", Run: run, Learns: true,
	Only: []string{
		"data.file", "learn.x", "learn.t", "learn.id", "learn.interval", "learn.scale", "learn.exposure", "learn.noise", "learn.lag", "learn.snapshots",
		"physics.wall", "walls.left", "walls.right", "active.kind", "forecast.until", "forecast.every", "training.comparison_n_steps",
	},
	Flags: []cli.Flag{
		{Name: "data", Key: "data.file", Path: true, Usage: "the `file` of positions: CSV, TSV, Parquet or simulation.bin"},
		{Name: "x", Key: "learn.x", Usage: "the `column` of positions"},
		{Name: "t", Key: "learn.t", Usage: "the `column` of times or frames"},
		{Name: "id", Key: "learn.id", Usage: "the `column` that names the particle"},
		{Name: "interval", Key: "learn.interval", Usage: "the `time` from one frame to the next"},
		{Name: "scale", Key: "learn.scale", Usage: "the `length` of one unit of position"},
		{Name: "exposure", Key: "learn.exposure", Usage: "the `time` for which the shutter is open"},
		{Name: "noise", Key: "learn.noise", Usage: "the localisation error's standard `deviation`, after -scale (default: estimate it)"},
		{Name: "lag", Key: "learn.lag", Usage: "fit pairs that are at least `N` observations apart"},
		{Name: "snapshots", Key: "learn.snapshots", Switch: true, Usage: "ignore the particles' identity"},
		{Name: "until", Key: "forecast.until", Usage: "the forecast's last `time`, on the data's clock (default: as long again as the data, or until it has relaxed)"},
		{Name: "every", Key: "forecast.every", Usage: "the `time` between its frames (default: a hundredth of it)"},
	},
}

func main() { command.Main() }

// A study is what the stages hand on to each other.
type study struct {
	*cli.Job
	source      trackio.Source
	first, last langevin.Frame

	estimate            *pinn.Estimate
	markov              *pinn.Markov
	profile             pinn.Profile
	forecast            []pinn.Band
	observed, predicted []histogram.Density
	stationary          []histogram.Density // one, or none
}

func run(ctx context.Context, job *cli.Job) error {
	if job.Settings.Data.File == "" {
		return errors.New("-data must name a file of positions")
	}
	s := &study{Job: job}
	if err := job.Stage("reading and fitting", func(progress func(float64)) error { return s.learn(ctx, progress) }); err != nil {
		return err
	}
	if err := job.Stage("forecast", func(func(float64)) error { return s.predict(ctx) }); err != nil {
		return fmt.Errorf("%w (%v)", err, s.estimate.Verdict)
	}
	return job.Stage("tables and figures", func(func(float64)) error { return s.report(ctx) })
}

func (s *study) learn(ctx context.Context, progress func(float64)) error {
	flags, path, fit := s.Settings.Learn, string(s.Settings.Data.File), pinn.FitSettings{Workers: s.Workers, Progress: progress}
	options := trackio.TrackOptions{
		Columns: trackio.Columns{X: string(flags.X), T: string(flags.T), ID: string(flags.ID)}, Interval: flags.Interval.Or(0), Scale: flags.Scale.Or(0),
	}
	walls, err := s.Settings.LibraryWalls()
	if err != nil {
		return err
	}
	if flags.Snapshots {
		if flags.Exposure != nil || flags.Noise.Or(0) != 0 || flags.Lag != nil {
			return errors.New("-exposure, -noise and -lag describe tracks, and have no effect with -snapshots")
		}
		var frames []langevin.Frame
		if frames, s.source, err = trackio.ReadSnapshots(ctx, path, options); err != nil {
			return err
		}
		s.first, s.last = frames[0], frames[len(frames)-1]
		s.estimate, err = pinn.LearnSnapshots(ctx, pinn.SnapshotProblem{Frames: frames, Walls: walls, Active: s.Settings.ActiveKind()}, fit)
		return err
	}

	problem := pinn.TrackProblem{Walls: walls, Active: s.Settings.ActiveKind(), Exposure: flags.Exposure.Or(0), Noise: (*float64)(flags.Noise), Lag: int(*cmp.Or(flags.Lag, new(settings.Count)))}
	if problem.Tracks, s.source, err = trackio.ReadTracks(ctx, path, options); err != nil {
		return err
	}
	s.first, s.last = problem.Tracks.Ends()
	if s.estimate, err = pinn.LearnTracks(ctx, problem, fit); err != nil {
		return err
	}
	found := s.estimate.System().Walls
	for _, wall := range []langevin.Wall{found.Left, found.Right} {
		if wall != walls.Left && wall != walls.Right {
			s.Warn(fmt.Sprintf("the positions stop abruptly at %.6g, which is taken for a reflecting wall; [walls] can say otherwise", wall.At))
		}
	}
	return nil
}

// predict forecasts from the last positions, or from the first if it is to end within the data.
func (s *study) predict(ctx context.Context) error {
	until, from := s.Settings.Forecast.Until.Or(s.last.T+s.horizon(ctx)), s.last
	if until <= s.last.T {
		from = s.first
	}
	if until <= from.T {
		return fmt.Errorf("-until is on the data's clock, and must be after its start at t = %v", from.T)
	}
	start := s.estimate.StartAt(from)
	grid, err := s.estimate.Window(ctx, start, until)
	if err != nil {
		return err
	}
	times, err := s.Settings.ForecastTimes(from.T, until, grid.Cells)
	if err != nil {
		return err
	}
	if s.forecast, err = s.estimate.Forecast(ctx, start, grid, times); err != nil {
		return err
	}
	if s.markov, err = s.estimate.Markov(grid); err != nil {
		return err
	}
	solver, err := s.solver(grid)
	if err != nil {
		return err
	}
	// A drift that is only continued beyond the data may hold the particles somewhere far off, which says nothing.
	if stationary, err := solver.Stationary(ctx); err == nil && stationary.Mass() > 0.99 {
		s.stationary = append(s.stationary, stationary.Density)
	}

	const points, coarse = 401, 120
	low, high := s.estimate.Visited()
	if s.observed, s.predicted, err = s.estimate.Compare(ctx, histogram.Grid{Min: low, Max: high, Cells: coarse}); err != nil {
		return err
	}
	half := (high - low) / (points - 1) / 2
	s.profile, err = s.estimate.Profile(histogram.Grid{Min: low - half, Max: high + half, Cells: points})
	return err
}

// horizon is the length of the data, or five times the slowest relaxation if that is shorter. For active particles, it is twenty persistence times.
func (s *study) horizon(ctx context.Context) float64 {
	low, high := s.estimate.Visited()
	duration := s.last.T - s.first.T
	if a := s.estimate.Active; a.Propels() {
		return min(duration, 20/a.Decay())
	}
	if solver, err := s.solver(histogram.Grid{Min: low, Max: high, Cells: 1}); err == nil {
		if rates, err := solver.Rates(ctx, 1); err == nil {
			return min(duration, max(5/rates[0], 10*s.estimate.Interval()))
		}
	}
	return duration
}

func (s *study) solver(grid histogram.Grid) (*fokkerplanck.Solver, error) {
	system := s.estimate.System()
	system.Start = s.estimate.StartAt(s.last)
	return fokkerplanck.NewSolver(system, grid, fokkerplanck.Settings{})
}
