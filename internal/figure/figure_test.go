package figure_test

import (
	"bytes"
	"image/png"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/driftwell-sci/driftwell/fokkerplanck"
	"github.com/driftwell-sci/driftwell/histogram"
	"github.com/driftwell-sci/driftwell/internal/figure"
)

const markup = "</script><b>"

func moving(frames int, grid histogram.Grid) figure.Series {
	series := figure.Series{Look: figure.Look{Name: markup, Colour: figure.Red, Style: figure.Dashed}}
	for k := range frames {
		series.Frames = append(series.Frames, fokkerplanck.Gaussian{T: float64(k), Mean: float64(k) / 100, Std: 1}.Density(grid))
	}
	return series
}

func TestDensitiesPicksTimesAndCropsEmptyCells(t *testing.T) {
	f := figure.Densities("f", "title", 3, moving(201, histogram.Grid{Min: -100, Max: 100, Cells: 400}))
	require.Len(t, f.Curves, 3)
	assert.Equal(t, []string{"t = 0", "t = 100", "t = 200"}, []string{f.Curves[0].Tag, f.Curves[1].Tag, f.Curves[2].Tag})
	assert.Equal(t, "200", f.Slides[len(f.Slides)-1].Label)
	assert.InDelta(t, -5, f.Curves[0].X[0], 1)
}

func TestFiguresDrawOnAnyScale(t *testing.T) {
	for _, grid := range []histogram.Grid{{Min: -5, Max: 5, Cells: 1}, {Min: 1e8, Max: 1e8 + 1, Cells: 10}, {Max: 1e-9, Cells: 10}} {
		for _, logY := range []bool{false, true} {
			f := figure.Densities("f", "title", 2, moving(3, grid))
			f.LogY = logY
			file, err := f.PNG()
			require.NoError(t, err)
			_, err = png.Decode(bytes.NewReader(file))
			require.NoError(t, err)
		}
	}
}

func TestPagesKeepTextAsTextAndLoadNothing(t *testing.T) {
	var page, report strings.Builder
	require.NoError(t, figure.Densities("f", markup, 1, moving(3, histogram.Grid{Max: 1, Cells: 4})).HTML(&page))
	require.NoError(t, figure.Report{Title: markup, Warnings: []string{markup}, Table: [][]string{{markup}}, Settings: markup}.HTML(&report))
	for _, text := range []string{page.String(), report.String()} {
		assert.False(t, strings.Contains(text, markup) || strings.Contains(text, "<script src"))
	}
	assert.Greater(t, page.Len(), 1_000_000, "the page holds its plotting library")
}

func TestATagIsLeftOutOnlyWhereItWouldPrintOverAnother(t *testing.T) {
	for name, c := range map[string]struct {
		peak  float64
		shown bool
	}{"beside the first peak": {0.99, false}, "well below it": {0.5, true}} {
		t.Run(name, func(t *testing.T) {
			drawn := func(tag string) []byte {
				look, x := figure.Look{Name: "density", Colour: figure.Blue}, []float64{0, 1, 2}
				file, err := figure.Figure{Curves: []figure.Curve{
					{Look: look, X: x, Y: []float64{0, 1, 0}, Tag: "t = 1"}, {Look: look, X: x, Y: []float64{0, c.peak, 0}, Tag: tag},
				}}.PNG()
				require.NoError(t, err)
				return file
			}
			assert.Equal(t, c.shown, !bytes.Equal(drawn(""), drawn("t = 2")))
		})
	}
}
