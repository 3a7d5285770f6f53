package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/driftwell-sci/driftwell/fokkerplanck"
	"github.com/driftwell-sci/driftwell/histogram"
	"github.com/driftwell-sci/driftwell/internal/figure"
	"github.com/driftwell-sci/driftwell/internal/parquetio"
	"github.com/driftwell-sci/driftwell/langevin"
)

// tabulate reports the last frame, and whatever the system has of a long run.
func (s *study) tabulate(ctx context.Context) error {
	last, inside, r := s.solution[len(s.solution)-1], s.survival[len(s.survival)-1].Inside, &s.Results
	r.Add("t", "Final time", last.T)
	r.Add("mass", "Final mass on the grid", last.Mass())
	if last.Mass() > 0 {
		r.Add("mean", "Final mean on the grid", last.Mean())
		r.Add("variance", "Final variance on the grid", last.Variance())
	}
	if last.Mass() < 0.99*inside {
		s.Warn(fmt.Sprintf("%.2g of the mass ends outside the grid: widen analytic.x_min and analytic.x_max to see it", inside-last.Mass()))
	}
	absorbs := s.system.Walls.Has(langevin.Absorbing)
	if absorbs {
		r.Add("survival", "Final survival", inside)
	}
	if s.system.DependsOnTime() {
		return nil
	}
	solver, err := s.Settings.Solver(s.system, fokkerplanck.Settings{})
	if err != nil {
		return err
	}
	// The frames stand without these, so a failure is only reported.
	if absorbs {
		err = s.addPassage(ctx, solver)
	} else {
		err = s.addStationary(ctx, solver)
	}
	if err != nil && !errors.Is(err, fokkerplanck.ErrNotStationary) {
		s.Warn("the long run: " + err.Error())
	}
	return nil
}

func (s *study) addPassage(ctx context.Context, solver *fokkerplanck.Solver) error {
	passage, err := solver.FirstPassage(ctx)
	if err != nil {
		return err
	}
	s.Results.Add("left_probability", "Chance of exit on the left", passage.Left)
	s.Results.Add("right_probability", "Chance of exit on the right", passage.Right)
	if math.IsInf(passage.MeanTime, 1) {
		return errors.New("the mean exit time is infinite, since nothing confines the particles")
	}
	s.Results.Add("mean_exit_time", "Mean exit time", passage.MeanTime)
	return s.addRates(ctx, solver)
}

func (s *study) addStationary(ctx context.Context, solver *fokkerplanck.Solver) error {
	stationary, err := solver.Stationary(ctx)
	if err != nil {
		return err
	}
	if stationary.Polarisation != nil {
		s.stationaryPolarisation = append(s.stationaryPolarisation, polarisationOf(stationary.Density, stationary.Polarisation))
	}
	if s.stationary = append(s.stationary, stationary.Density); s.system.Walls.Has(langevin.Periodic) {
		s.Results.Add("current", "Stationary current", stationary.Current)
		s.Results.Add("velocity", "Mean velocity", stationary.Velocity)
	}
	return s.addRates(ctx, solver)
}

func (s *study) addRates(ctx context.Context, solver *fokkerplanck.Solver) error {
	if s.system.Active.Propels() {
		return nil
	}
	rates, err := solver.Rates(ctx, 3)
	for k, rate := range rates {
		s.Results.Add(fmt.Sprint("rate_", k+1), fmt.Sprint("Relaxation rate ", k+1), rate)
	}
	return err
}

func polarisationOf(d histogram.Density, polarisation []float64) histogram.Density {
	d.Values = polarisation
	return d
}

func (s *study) figures() []figure.Figure {
	evolution := func(name, title string, frames, stationary []histogram.Density) figure.Figure {
		look := figure.Look{Name: name, Colour: figure.Blue, Style: figure.Solid}
		// The start is left out, since a point would dwarf the rest.
		f := figure.Evolution(name, title, int(s.Settings.Training.FigureTimes), figure.Series{Look: look, Frames: frames[1:]})
		for _, d := range stationary {
			f.Overlay(figure.Look{Name: "stationary", Colour: figure.Red, Style: figure.Dashed}, d)
		}
		return f
	}
	figures := []figure.Figure{evolution("solution", "Solution of the Fokker-Planck equation", s.solution, s.stationary)}
	if s.polarisation != nil {
		figures = append(figures, evolution("polarisation", "Polarisation: the density times the mean orientation", s.polarisation, s.stationaryPolarisation))
		figures[1].YLabel = "∫c·P(x, c) dc"
	}
	if !s.system.Walls.Has(langevin.Absorbing) {
		return figures
	}
	survival := figure.Figure{Name: "survival", Title: "Survival and exits", XLabel: "t", YLabel: "share of the particles", Curves: []figure.Curve{
		{Look: figure.Look{Name: "still inside", Colour: figure.Blue, Style: figure.Solid}, X: s.times},
		{Look: figure.Look{Name: "out on the left", Colour: figure.Green, Style: figure.Dashed}, X: s.times},
		{Look: figure.Look{Name: "out on the right", Colour: figure.Red, Style: figure.Dashed}, X: s.times},
	}}
	for _, at := range s.survival {
		for k, share := range []float64{at.Inside, at.Left, at.Right} {
			survival.Curves[k].Y = append(survival.Curves[k].Y, share)
		}
	}
	return append(figures, survival)
}

func (s *study) writeSurvival() error {
	if !s.system.Walls.Has(langevin.Absorbing) {
		return nil
	}
	return s.Folder.Write("survival.csv", func(w io.Writer) error {
		text := []byte("t,inside,left,right,left_rate,right_rate\n")
		for k, at := range s.survival {
			text = fmt.Appendf(text, "%v,%v,%v,%v,%v,%v\n", s.times[k], at.Inside, at.Left, at.Right, at.LeftRate, at.RightRate)
		}
		_, err := w.Write(text)
		return err
	})
}

func (s *study) writePolarisation() error {
	if s.polarisation == nil {
		return nil
	}
	return s.Folder.Write("polarisation.parquet", func(w io.Writer) error {
		t, x, value := parquetio.Column[float64]{Name: "t"}, parquetio.Column[float64]{Name: "x"}, parquetio.Column[float64]{Name: "polarisation"}
		table, err := parquetio.NewWriter(w, &t, &x, &value)
		for _, d := range slices.Concat(s.polarisation, s.stationaryPolarisation) {
			if err != nil {
				return err
			}
			t.Repeat(d.T, d.Grid.Cells)
			x.Values, value.Values = append(x.Values, d.Grid.Centres()...), append(value.Values, d.Values...)
			err = table.Added(d.Grid.Cells)
		}
		return cmp.Or(err, table.Close(nil))
	})
}
