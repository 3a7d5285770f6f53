package main

import (
	"fmt"

	"github.com/driftwell-sci/driftwell/internal/figure"
)

func look(name string, colour figure.Colour, style figure.Style) figure.Look {
	return figure.Look{Name: name, Colour: colour, Style: style}
}

func (s *study) figures(board scoreboard) []figure.Figure {
	exact := look("reference", figure.Blue, figure.Solid)
	predictor := func(name, kind string, split []int, predicted frames) figure.Figure {
		middle := len(split) / 2
		k := split[middle]
		return figure.Densities(name, fmt.Sprintf("Predictor on a %s frame, %s", kind, figure.TimeLabel(s.times[k])), 1,
			figure.Series{Look: look("histogram", figure.Orange, figure.Steps), Frames: s.histograms[k : k+1]},
			figure.Series{Look: exact, Frames: s.reference[k : k+1]},
			figure.Series{Look: look("predictor", figure.Red, figure.Dashed), Frames: predicted[middle : middle+1]})
	}
	propagator := func(name, title, model string, run frames, others ...figure.Series) figure.Figure {
		series := []figure.Series{{Look: exact, Frames: s.reference[len(s.reference)-len(run):]}, {Look: look(model, figure.Red, figure.Dashed), Frames: run}}
		return figure.Densities(name, title, int(s.Settings.Training.FigureTimes), append(series, others...)...)
	}
	var fromTracks []figure.Series
	if len(s.fromTracks) > 0 {
		fromTracks = append(fromTracks, figure.Series{Look: look("law and start from the tracks", figure.Green, figure.Steps), Frames: s.fromTracks})
	}
	return []figure.Figure{
		propagator("comparison_closed_loop", "Closed loop, trained up to "+figure.TimeLabel(s.times[s.seed]), "Markov propagator, on its own output", s.closedLoop, fromTracks...),
		errorsAgainstTime(board),
		propagator("comparison_propagator", "Teacher-forced: each step starts from the reference", "dense propagator", s.teacherForced),
		predictor("comparison_nn_sim_ana_test", "test", s.test, s.predictedTest),
		predictor("comparison_nn_sim_ana_train", "training", s.train, s.predictedTrain),
	}
}

func errorsAgainstTime(board scoreboard) figure.Figure {
	f := figure.Figure{Name: "error_against_time", Title: "Error against time", XLabel: "t", YLabel: "L1 error", LogY: true}
	add := func(series string, skip int, look figure.Look) { // a frame that was given, not computed, is skipped
		curve := figure.Curve{Look: look}
		for _, score := range board[series][skip:] {
			curve.X, curve.Y = append(curve.X, score.T), append(curve.Y, score.L1)
		}
		f.Curves = append(f.Curves, curve)
	}
	add("histogram", 1, look("raw histogram", figure.Orange, figure.Steps))
	add("identity_step", 0, look("returning the input, one step", figure.Grey, figure.Dashed))
	add("dense_closed_loop", 1, look("dense, closed loop", figure.Purple, figure.Solid))
	add("teacher_forced", 0, look("dense, teacher-forced", figure.Green, figure.Steps))
	add("predictor_test", 0, look("predictor, test frames", figure.Blue, figure.Dots))
	if len(board["from_tracks"]) > 0 {
		add("from_tracks", 0, look("Markov, from tracks", figure.Red, figure.Dashed))
	}
	add("closed_loop", 1, look("Markov, closed loop", figure.Red, figure.Solid))
	return f
}
