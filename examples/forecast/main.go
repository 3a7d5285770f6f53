// Forecast rolls a density forward with a trained Markov propagator. It reads
// nothing but the model and the start, and its clock starts at 0. Active particles
// start with uniform orientations.
//
//	go run ./examples/pipeline
//	go run ./examples/forecast -start examples/forecast/two_humps.csv -until 5
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"

	"gonum.org/v1/gonum/floats"

	"github.com/driftwell-sci/driftwell/histogram"
	"github.com/driftwell-sci/driftwell/histogram/table"
	"github.com/driftwell-sci/driftwell/internal/cli"
	"github.com/driftwell-sci/driftwell/internal/figure"
	"github.com/driftwell-sci/driftwell/internal/settings"
	"github.com/driftwell-sci/driftwell/pinn"
	"github.com/driftwell-sci/driftwell/rollout"
)

var command = cli.Command{
	Name: "forecast", Summary: "rolls a density forward with a trained Markov propagator.", Run: run,
	Only: []string{
		"forecast.model", "forecast.start", "forecast.until", "forecast.every", "active.kind", "active.speed", "active.rate", "training.comparison_n_steps",
	},
	Flags: []cli.Flag{
		{Name: "model", Key: "forecast.model", Path: true, Usage: "the `file` markov.model (default: the one in out/pipeline)"},
		{Name: "start", Key: "forecast.start", Path: true, Usage: "a CSV `file` with the columns x and density"},
		{Name: "until", Key: "forecast.until", Usage: "the last `time` (default: 100 of the model's frames)"},
		{Name: "every", Key: "forecast.every", Usage: "the `time` between frames (default: a hundredth of the last)"},
	},
}

func main() { command.Main() }

func run(ctx context.Context, job *cli.Job) error {
	flags := &job.Settings.Forecast
	if flags.Start == "" {
		return errors.New("-start must name a CSV file with the columns x and density")
	}
	flags.Model = cmp.Or(flags.Model, settings.Text(filepath.Join("out", "pipeline", "markov.model")))
	markov, err := read(flags.Model, pinn.LoadMarkov)
	if err != nil {
		return err
	}
	if err := job.Settings.CheckActive(markov.System().Active); err != nil {
		return fmt.Errorf("%s: %w", flags.Model, err)
	}
	start, err := read(flags.Start, func(r io.Reader) (histogram.Density, error) { return table.ReadDensity(r, markov.Grid()) })
	if err != nil {
		return err
	}
	given := start.Mass()
	floats.Scale(1/given, start.Values)

	until := flags.Until.Or(100 * markov.Interval())
	times, err := job.Settings.ForecastTimes(0, until, start.Grid.Cells)
	if err != nil {
		return err
	}

	var frames []histogram.Density
	err = job.Stage("forecast", func(progress func(float64)) error {
		for d, err := range rollout.ClosedLoop(ctx, markov, start, times) {
			if err != nil {
				return err
			}
			frames = append(frames, d)
			progress(d.T / until)
		}
		return nil
	})
	if err != nil {
		return err
	}
	if miss := markov.TrainingError(); miss > 0.005 {
		job.Warn(fmt.Sprintf("the model missed its own training frames by L1 = %.2g", miss))
	}
	job.WarnOfUnvisitedGround(markov, frames)

	last := frames[len(frames)-1]
	job.Results.Add("start_mass", "Mass of the start, before scaling to 1", math.Round(given*1e9)/1e9)
	job.Results.Add("t", "Final time", last.T)
	job.Results.Add("mass", "Final mass on the grid", last.Mass())
	job.Results.Add("mean", "Final mean on the grid", last.Mean())
	job.Results.Add("variance", "Final variance on the grid", last.Variance())

	look := figure.Look{Name: "forecast", Colour: figure.Red, Style: figure.Solid}
	_, err = job.WriteFigures(ctx, figure.Densities("forecast", "Forecast", int(job.Settings.Training.FigureTimes), figure.Series{Look: look, Frames: frames}))
	return cmp.Or(err, job.WriteDensities(func(w *table.SeriesWriter) error { return w.Write("forecast", frames...) }))
}

func read[T *pinn.Markov | histogram.Density](path settings.Text, parse func(io.Reader) (T, error)) (value T, err error) {
	file, err := os.Open(string(path))
	if err != nil {
		return value, err
	}
	defer file.Close()
	if value, err = parse(file); err != nil {
		err = fmt.Errorf("%s: %w", path, err)
	}
	return value, err
}
