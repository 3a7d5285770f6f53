package main

import (
	"cmp"
	"fmt"

	"github.com/driftwell-sci/driftwell/fokkerplanck"
	"github.com/driftwell-sci/driftwell/histogram"
	"github.com/driftwell-sci/driftwell/internal/figure"
)

var (
	seen     = figure.Look{Name: "observed", Colour: figure.Orange, Style: figure.Steps}
	foreseen = figure.Look{Name: "predicted", Colour: figure.Blue, Style: figure.Solid}
)

func line(name string, colour figure.Colour) figure.Look {
	return figure.Look{Name: name, Colour: colour, Style: figure.Solid}
}

func curveOf(look figure.Look, d histogram.Density) figure.Curve {
	return figure.Curve{Look: look, X: d.Grid.Centres(), Y: d.Values}
}

func (s *study) figures() []figure.Figure {
	p, position := s.profile, cmp.Or(s.source.X, "x")
	field := func(name, title, label string, values, errors []float64) figure.Figure {
		return figure.Figure{Name: name, Title: title, XLabel: position, YLabel: label, Curves: []figure.Curve{{Look: line("learned", figure.Blue), X: p.X, Y: values, Error: errors}}}
	}
	figures := []figure.Figure{
		field("drift", "Drift", "v"+s.perTime(), p.Drift, p.DriftError),
		field("diffusion", "Diffusion", "D"+s.perTime(), p.Diffusion, p.DiffusionError),
		field("potential", "Potential", "U/kT", p.Potential, p.PotentialError),
	}
	if len(s.observed) > 0 {
		figures = append(figures, figure.Densities("densities", "Observed densities, and those predicted from an earlier one"+s.inTime(), min(len(s.observed), 3),
			figure.Series{Look: foreseen, Frames: s.predicted}, figure.Series{Look: seen, Frames: s.observed}))
	}
	frames, errors := s.forecastFrames()
	forecast := figure.Evolution("forecast", "Forecast"+s.inTime(), int(s.Settings.Training.FigureTimes), figure.Series{Look: line("forecast", figure.Red), Frames: frames[1:], Errors: errors[1:]})
	for _, d := range s.stationary {
		forecast.Overlay(figure.Look{Name: "stationary", Colour: figure.Grey, Style: figure.Dashed}, d)
	}
	if figures = append(figures, forecast); len(s.estimate.Lags) == 0 {
		return figures
	}
	return append(append(figures, s.lagFigures()...), s.residualFigures()...)
}

func (s *study) lagFigures() []figure.Figure {
	steps := figure.Figure{Name: "chapman_kolmogorov", Title: "Chapman-Kolmogorov check: steps over longer lags", XLabel: "displacement", YLabel: "density"}
	drift, diffusion := figure.Curve{Look: line("drift", figure.Green)}, figure.Curve{Look: line("diffusion", figure.Blue)}
	for k, c := range s.estimate.Lags {
		if k%2 == 0 {
			predicted := curveOf(foreseen, c.Predicted)
			predicted.Tag = fmt.Sprintf("lag %d: L1 %.2g, chance %.2g", c.Lag, c.Miss, c.SamplingMiss)
			steps.Curves = append(steps.Curves, predicted, curveOf(seen, c.Observed))
		}
		drift.X, drift.Y, drift.Error = append(drift.X, c.Interval), append(drift.Y, c.Drift), append(drift.Error, c.DriftError)
		diffusion.X, diffusion.Y, diffusion.Error = drift.X, append(diffusion.Y, c.Diffusion), append(diffusion.Error, c.DiffusionError)
	}
	return []figure.Figure{steps, {
		Name: "lags", Title: "The estimate at each lag", XLabel: "lag" + s.inTime(), YLabel: "factor on the learned law", Tight: true, Curves: []figure.Curve{drift, diffusion},
	}}
}

func (s *study) residualFigures() []figure.Figure {
	r := s.estimate.Residuals
	figures := []figure.Figure{{
		Name: "residuals", Title: fmt.Sprintf("Residuals (kurtosis %.2f)", r.Kurtosis), XLabel: "normal score of a step", YLabel: "density",
		Curves: []figure.Curve{curveOf(foreseen, fokkerplanck.Gaussian{Std: 1}.Density(r.Density.Grid)), curveOf(seen, r.Density)},
	}}
	var apart []float64
	for k := range r.Autocorrelation {
		apart = append(apart, float64(k+1))
	}
	if len(apart) > 1 {
		figures = append(figures, figure.Figure{Name: "autocorrelation", Title: "Autocorrelation of the residuals", XLabel: "steps apart", YLabel: "correlation", Curves: []figure.Curve{
			{Look: line("observed", figure.Orange), X: apart, Y: r.Autocorrelation, Error: r.AutocorrelationError},
			{Look: figure.Look{Name: "from noise and blur", Colour: figure.Blue, Style: figure.Dashed}, X: apart, Y: r.FromCamera},
		}})
	}
	if len(r.Times) > 1 {
		figures = append(figures, figure.Figure{Name: "baseline", Title: "Slow drift of the baseline", XLabel: "t" + s.inTime(), YLabel: "unexplained velocity" + s.perTime(), Curves: []figure.Curve{
			{Look: line("observed", figure.Orange), X: r.Times, Y: r.Baseline, Error: r.BaselineError},
		}})
	}
	return figures
}
