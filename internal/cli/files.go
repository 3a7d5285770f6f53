package cli

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"path/filepath"

	"github.com/driftwell-sci/driftwell/histogram"
	"github.com/driftwell-sci/driftwell/histogram/table"
	"github.com/driftwell-sci/driftwell/internal/figure"
	"github.com/driftwell-sci/driftwell/internal/team"
	"github.com/driftwell-sci/driftwell/langevin"
	"github.com/driftwell-sci/driftwell/pinn"
)

// DensitiesName is the table of densities that every command writes.
const DensitiesName = "densities.parquet"

// WriteDensities makes densities.parquet from what fill writes to it.
func (j *Job) WriteDensities(fill func(*table.SeriesWriter) error) error {
	return j.Folder.Write(DensitiesName, func(w io.Writer) error { return WriteSeries(w, fill) })
}

// WriteSeries makes a table of densities from what fill writes to it.
func WriteSeries(w io.Writer, fill func(*table.SeriesWriter) error) error {
	series, err := table.NewSeriesWriter(w)
	if err == nil {
		err = fill(series)
	}
	if err != nil {
		return err
	}
	return series.Close()
}

// WriteFigures puts each figure under figures/ as a PNG and a page, and returns the pictures.
func (j *Job) WriteFigures(ctx context.Context, figures ...figure.Figure) ([]figure.Picture, error) {
	pictures := make([]figure.Picture, len(figures))
	return pictures, team.Try(ctx, j.Workers, len(figures), func(_, i int) error {
		f := figures[i]
		png, err := f.PNG()
		if err != nil {
			return err
		}
		pictures[i] = figure.Picture{Name: f.Name, Title: f.Title, PNG: png}
		name := filepath.Join("figures", f.Name)
		return cmp.Or(j.Folder.WriteBytes(name+".png", png), j.Folder.Write(name+".html", f.HTML))
	})
}

// WriteModel writes name.model, and name.onnx. A model that ONNX cannot hold is worth a warning, not the run.
func (j *Job) WriteModel(ctx context.Context, name string, save, export func(io.Writer) error) error {
	var graph bytes.Buffer
	if err := export(&graph); ctx.Err() == nil && err != nil {
		j.Warn(name + ".onnx was not written: " + err.Error())
	} else if err := cmp.Or(err, j.Folder.WriteBytes(name+".onnx", graph.Bytes())); err != nil {
		return err
	}
	return j.Folder.Write(name+".model", save)
}

// WriteReport draws the figures, and completes the report with them, the results and the settings.
func (j *Job) WriteReport(ctx context.Context, report figure.Report, figures ...figure.Figure) (err error) {
	if report.Pictures, err = j.WriteFigures(ctx, figures...); err != nil {
		return err
	}
	if report.Settings, err = j.Settings.TOML(j.only...); err != nil {
		return err
	}
	report.Warnings, report.Table = j.Results.Warnings, j.Results.Cells()
	return j.Folder.Write("report.html", report.HTML)
}

// WarnOfUnvisitedGround speaks up if a law that varies in x is used outside the range where it was learned.
func (j *Job) WarnOfUnvisitedGround(markov *pinn.Markov, frames []histogram.Density) {
	system := markov.System()
	_, constantDrift := langevin.ConstantValue(system.Drift)
	if _, constantDiffusion := langevin.ConstantValue(system.Diffusion); constantDrift && constantDiffusion {
		return
	}
	low, high := markov.Visited()
	for _, d := range frames {
		var outside float64
		for i, mass := range d.Masses() {
			if x := d.Grid.Centre(i); x < low || x > high {
				outside += mass
			}
		}
		if !system.Walls.Has(langevin.Absorbing) {
			outside += 1 - d.Mass()
		}
		if outside > 0.01 {
			j.Warn(fmt.Sprintf("at t = %v, %.0f%% of the mass is outside [%.4g, %.4g], where the law was learned", d.T, 100*outside, low, high))
			return
		}
	}
}
