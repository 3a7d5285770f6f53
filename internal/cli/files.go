package cli

import (
	"cmp"
	"context"
	"io"
	"path/filepath"

	"github.com/driftwell-sci/driftwell/histogram/table"
	"github.com/driftwell-sci/driftwell/internal/figure"
	"github.com/driftwell-sci/driftwell/internal/team"
)

// WriteDensities makes densities.parquet from what fill writes to it.
func (j *Job) WriteDensities(fill func(*table.SeriesWriter) error) error {
	return j.Folder.Write("densities.parquet", func(w io.Writer) error {
		series, err := table.NewSeriesWriter(w)
		if err == nil {
			err = fill(series)
		}
		if err != nil {
			return err
		}
		return series.Close()
	})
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
