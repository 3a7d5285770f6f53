package main

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/driftwell-sci/driftwell/fokkerplanck"
	"github.com/driftwell-sci/driftwell/histogram/table"
	"github.com/driftwell-sci/driftwell/internal/figure"
	"github.com/driftwell-sci/driftwell/internal/team"
)

// report scores every series, and writes the tables, the figures and the page that shows them.
func (s *study) report(ctx context.Context, _ func(float64)) error {
	board, err := s.score(ctx)
	if err != nil {
		return err
	}
	s.tabulate(board)
	parts := []func() error{
		func() error {
			return s.Folder.Write("analytic_data.parquet", func(w io.Writer) error { return s.writeAnalytic(ctx, w) })
		},
		func() error { return s.Folder.Write("scores.csv", board.writeCSV) },
		func() error { return s.WriteDensities(s.writeSeries) },
		func() error { return s.writePages(ctx, board) },
	}
	return team.Try(ctx, s.Workers, len(parts), func(_, i int) error { return parts[i]() })
}

func (s *study) writeSeries(w *table.SeriesWriter) error {
	return cmp.Or(
		w.Write("histogram", s.histograms...),
		w.Write("reference", s.reference...),
		w.Write("predictor_train", s.predictedTrain...),
		w.Write("predictor_test", s.predictedTest...),
		w.Write("teacher_forced", s.teacherForced...),
		w.Write("closed_loop", s.closedLoop...),
		w.Write("from_tracks", s.fromTracks...))
}

func (s *study) writeAnalytic(ctx context.Context, w io.Writer) error {
	grid, k := s.Settings.AnalyticGrid(), s.firstMoved()
	var settings fokkerplanck.Settings
	if s.system.Active.Propels() { // nothing is scored against this table, and its finer cells would take most of the run
		settings.Tolerance = 5e-3
	}
	solver, err := fokkerplanck.NewSolver(s.system, grid, settings)
	if err != nil {
		return err
	}
	points, err := table.NewPointWriter(w, grid, s.Settings.Wide())
	if err != nil {
		return err
	}
	for d, err := range solver.Tabulate(ctx, s.times[k:]) {
		if err == nil {
			err = points.Write(s.steps[k], d)
		}
		if err != nil {
			return err
		}
		k++
	}
	return points.Close()
}

func (s *study) writePages(ctx context.Context, board scoreboard) error {
	end, reference := s.times[len(s.times)-1], "the grid solver"
	if _, exact := fokkerplanck.Exact(s.system, end); exact {
		reference = "the closed form"
	}
	return s.WriteReport(ctx, figure.Report{
		Title: "Driftwell pipeline",
		Summary: fmt.Sprintf("%d particles in %d frames, on %v. The rollouts run from t = %v to %v. "+
			"L1 is the integral of |P − reference|: 0 is perfect, and 2 is the worst. The reference is %s.",
			s.Settings.Physics.Particles, len(s.times), s.Settings.Grid(), s.times[s.seed], end, reference),
	}, s.figures(board)...)
}
