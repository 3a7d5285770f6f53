// Solve finds the density of any one-dimensional system from the Fokker-Planck
// equation, on a grid or with a mesh-free network, and what it does in the long run.
//
//	go run ./examples/solve -config examples/gallery/double_well.toml
//	go run ./examples/solve -config examples/gallery/double_well.toml -method pinn
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/driftwell-sci/driftwell/fokkerplanck"
	"github.com/driftwell-sci/driftwell/histogram"
	"github.com/driftwell-sci/driftwell/histogram/table"
	"github.com/driftwell-sci/driftwell/internal/cli"
	"github.com/driftwell-sci/driftwell/internal/settings"
	"github.com/driftwell-sci/driftwell/langevin"
	"github.com/driftwell-sci/driftwell/pinn"
	"github.com/driftwell-sci/driftwell/pinn/onnx"
)

var command = cli.Command{
	Name: "solve", Summary: "solves the Fokker-Planck equation.", Run: run,
	Flags: []cli.Flag{{Name: "method", Key: "solve.method", Usage: "`grid` (the default), or pinn for a mesh-free network"}},
}

func main() { command.Main() }

// A study is what the stages hand on to each other.
type study struct {
	*cli.Job
	system langevin.System
	times  []float64

	solution   []histogram.Density
	survival   []fokkerplanck.Survival
	stationary []histogram.Density // one, or none
	// The polarisations of those, for active particles.
	polarisation, stationaryPolarisation []histogram.Density
}

func run(ctx context.Context, job *cli.Job) (err error) {
	s := &study{Job: job, times: job.Settings.Simulation().Times(0)}
	if s.system, err = job.Settings.System(); err != nil {
		return err
	}
	if size := float64(len(s.times)) * float64(job.Settings.Network.Bins); size > settings.MaxTrainingCells {
		return fmt.Errorf("network.n_bins times the frames is %.3g, over the limit of %.3g", size, settings.MaxTrainingCells)
	}
	if job.Settings.UsesNetwork() && s.system.Active.Propels() {
		return errors.New("-method pinn takes only passive systems; with [active], use -method grid")
	}
	if err := job.Stage("grid solver", func(progress func(float64)) error { return s.solveOnGrid(ctx, progress) }); err != nil {
		return err
	}
	if job.Settings.UsesNetwork() {
		if err := job.Stage("network", func(progress func(float64)) error { return s.solveWithNetwork(ctx, progress) }); err != nil {
			return err
		}
	}
	if err := s.tabulate(ctx); err != nil {
		return err
	}
	_, err = job.WriteFigures(ctx, s.figures()...)
	return cmp.Or(err, s.writeSurvival(), s.writePolarisation(), job.WriteDensities(func(w *table.SeriesWriter) error {
		return cmp.Or(w.Write("solution", s.solution...), w.Write("stationary", s.stationary...))
	}))
}

func (s *study) solveOnGrid(ctx context.Context, progress func(float64)) error {
	options := fokkerplanck.Settings{Progress: progress}
	if !s.Settings.UsesNetwork() {
		options.Tolerance = s.Settings.Solve.Tolerance.Or(0)
	}
	solver, err := s.Settings.Solver(s.system, options)
	if err != nil {
		return err
	}
	for frame, err := range solver.Frames(ctx, s.times) {
		if err != nil {
			return err
		}
		s.solution, s.survival = append(s.solution, frame.Density), append(s.survival, frame.Survival)
		if frame.Polarisation != nil {
			s.polarisation = append(s.polarisation, polarisationOf(frame.Density, frame.Polarisation))
		}
	}
	return nil
}

// solveWithNetwork replaces the grid's solution, which the network never sees, and reports how far apart they are.
func (s *study) solveWithNetwork(ctx context.Context, progress func(float64)) error {
	options := pinn.SolutionSettings{Tolerance: s.Settings.Solve.Tolerance.Or(0), Seed: uint64(s.Settings.Seed), Workers: s.Workers, Progress: progress}
	network, err := pinn.TrainSolution(ctx, s.system, s.times[len(s.times)-1], options)
	if err != nil {
		return err
	}
	var worst float64
	for k, onGrid := range s.solution {
		if s.solution[k], err = network.Density(onGrid.Grid, onGrid.T); err != nil {
			return err
		}
		worst = max(worst, histogram.L1(onGrid, s.solution[k]))
	}
	if worst > 1e-3 {
		s.Warn(fmt.Sprintf("the network is L1 = %.2g from the grid solver, which is the one to trust", worst))
	}
	s.Results.AddError("residual", "Network's residual", network.Residual())
	s.Results.AddError("grid_worst_l1", "Worst L1 from the grid solver (good to 1e-4)", worst)
	return s.WriteModel(ctx, "solution", network.Save, func(w io.Writer) error { return onnx.WriteSolution(w, network) })
}
