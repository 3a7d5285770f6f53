package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"path/filepath"

	"github.com/driftwell-sci/driftwell/histogram"
	"github.com/driftwell-sci/driftwell/histogram/table"
	"github.com/driftwell-sci/driftwell/internal/figure"
	"github.com/driftwell-sci/driftwell/pinn/onnx"
)

// perTime and inTime end a label, where the data has no clock but its frames.
func (s *study) perTime() string { return map[bool]string{true: ", per frame"}[s.source.PerFrame] }
func (s *study) inTime() string  { return map[bool]string{true: ", in frames"}[s.source.PerFrame] }

func (s *study) forecastFrames() (frames []histogram.Density, errors [][]float64) {
	for _, band := range s.forecast {
		frames, errors = append(frames, band.Density), append(errors, band.Error)
	}
	return frames, errors
}

func (s *study) report(ctx context.Context) error {
	e, r := s.estimate, &s.Results
	r.Verdict, r.Answers = e.Verdict.String(), map[string]bool{"markovian": e.Verdict.Markovian}
	r.Add("rows", "Positions", float64(s.source.Rows))
	if s.source.Tracks > 0 {
		r.Add("tracks", "Tracks", float64(s.source.Tracks))
	}
	r.Add("interval", "Time between observations"+s.inTime(), e.Interval())
	middle := len(s.profile.X) / 2
	r.Add("x", "Middle of the range", s.profile.X[middle])
	r.Add("drift", "Drift there"+s.perTime(), s.profile.Drift[middle])
	r.Add("drift_se", "Its standard error", s.profile.DriftError[middle])
	r.Add("diffusion", "Diffusion there"+s.perTime(), s.profile.Diffusion[middle])
	r.Add("diffusion_se", "Its standard error", s.profile.DiffusionError[middle])
	if e.Active.Propels() {
		r.Add("speed", "Speed"+s.perTime(), e.Active.Speed)
		r.Add("speed_se", "Its standard error", e.SpeedError)
		r.Add("rate", "Rate"+s.perTime(), e.Active.Rate)
		r.Add("rate_se", "Its standard error", e.RateError)
	}
	r.Add("noise", "Localisation noise", e.Noise)
	r.Add("noise_se", "Its standard error", e.NoiseError)

	frames, _ := s.forecastFrames()
	s.WarnOfUnvisitedGround(s.markov, frames)
	err := cmp.Or(
		s.WriteModel(ctx, "markov", s.markov.Save, func(w io.Writer) error { return onnx.WriteMarkov(ctx, w, s.markov) }),
		s.Folder.Write("law.csv", s.writeLaw),
		s.WriteDensities(func(w *table.SeriesWriter) error {
			return cmp.Or(w.Write("forecast", frames...), w.Write("forecast_se", s.forecastErrors()...), w.Write("stationary", s.stationary...))
		}))
	if err != nil {
		return err
	}
	return s.WriteReport(ctx, figure.Report{
		Title: "Driftwell: the law of " + filepath.Base(string(s.Settings.Data.File)), Verdict: figure.Verdict{Text: r.Verdict, Good: e.Verdict.Markovian},
		Summary: fmt.Sprintf("Columns: position %q, time %q, particle %q. Bands are two standard errors to each side. The drift is Itô's, so it includes D′.",
			s.source.X, s.source.T, s.source.ID),
	}, s.figures()...)
}

func (s *study) forecastErrors() (frames []histogram.Density) {
	for _, band := range s.forecast {
		frames = append(frames, histogram.Density{Grid: band.Grid, T: band.T, Values: band.Error})
	}
	return frames
}

func (s *study) writeLaw(w io.Writer) error {
	p, text := s.profile, []byte("x,drift,diffusion,drift_se,diffusion_se,potential_kT,potential_se\n")
	for i, x := range p.X {
		text = fmt.Appendf(text, "%v,%v,%v,%v,%v,%v,%v\n", x, p.Drift[i], p.Diffusion[i], p.DriftError[i], p.DiffusionError[i], p.Potential[i], p.PotentialError[i])
	}
	_, err := w.Write(text)
	return err
}
