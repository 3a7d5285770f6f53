// Package figure draws the examples' figures, each as a PNG and as an
// interactive page that works offline, and gathers them into a report.
package figure

import (
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"

	"github.com/driftwell-sci/driftwell/histogram"
)

// A Figure is curves on one pair of axes.
type Figure struct {
	Name           string // of its files
	Title          string
	XLabel, YLabel string
	LogY, Tight    bool
	Curves         []Curve
	// Slides, if there are any, add a slider to the page. Each has curves like the first one's.
	Slides []Slide
	view   view // of a figure of densities
}

// A view is the cells that a figure shows, and how many of them make one point.
type view struct{ first, end, group int }

// mostPoints is about the pixels across a large screen.
const mostPoints = 2500

func (v view) of(values []float64) (means []float64) {
	for cells := range slices.Chunk(values[v.first:v.end], v.group) {
		means = append(means, floats.Sum(cells)/float64(len(cells)))
	}
	return means
}

// yRange holds the curves, and their bands as far as half the curves' range beyond. Unless Tight is set, it holds 0.
func (f Figure) yRange() (low, high float64) {
	low, high = math.Inf(1), math.Inf(-1)
	bandLow, bandHigh := low, high
	for _, c := range f.Curves {
		for i, y := range c.Y {
			if low, high = min(low, y), max(high, y); len(c.Error) > 0 {
				bandLow, bandHigh = min(bandLow, y-2*c.Error[i]), max(bandHigh, y+2*c.Error[i])
			}
		}
	}
	if !f.Tight {
		low, high = min(low, 0), max(high, 0)
	}
	reach := max((high-low)/2, math.Abs(high)/2)
	if low == 0 && !f.Tight {
		bandLow = 0
	}
	return min(low, max(bandLow, low-reach)), max(high, min(bandHigh, high+reach))
}

// A Slide is what the slider shows at one time.
type Slide struct {
	Label  string  `json:"label"`
	Curves []Curve `json:"curves"`
}

// A Curve is points joined in some style. Curves of one name share an entry in the legend.
type Curve struct {
	Look
	X []float64 `json:"x"`
	Y []float64 `json:"y"`
	// Error, if not empty, is the standard error of each Y. It is drawn as a band of two to each side.
	Error []float64 `json:"error,omitempty"`
	// Tag, if not empty, is written above the curve's highest point, if there is room.
	Tag string `json:"tag,omitempty"`
}

// A Look is a curve's name and appearance.
type Look struct {
	Name   string `json:"name"`
	Colour Colour `json:"colour"`
	Style  Style  `json:"style"`
}

// A Style is how points are drawn.
type Style string

// The styles.
const (
	Solid  Style = "solid"
	Dashed Style = "dashed"
	Steps  Style = "steps"
	Dots   Style = "dots"
)

// A Colour is written as in CSS, #rrggbb.
type Colour string

// The colours.
const (
	Blue   Colour = "#1f6fc4"
	Orange Colour = "#f29a2e"
	Red    Colour = "#d62728"
	Green  Colour = "#1b9e77"
	Purple Colour = "#8455b5"
	Grey   Colour = "#808080"
)

// A Series is densities through time, drawn in one look.
type Series struct {
	Look
	Frames []histogram.Density
	Errors [][]float64 // of each frame, or nil
}

// Densities draws the series, which have the same times, at the given number
// of those times. With more frames than that, the page gets a slider.
func Densities(name, title string, times int, series ...Series) Figure {
	return densities(name, title, evenly(len(series[0].Frames), times), series)
}

// Evolution is like [Densities], at times in about geometric progression, which suits a relaxation.
func Evolution(name, title string, times int, series ...Series) Figure {
	const span = 50 // from the first time to the last
	var shown []int
	for i := range times {
		share := math.Pow(span, float64(i+1-times)/float64(max(times-1, 1)))
		shown = append(shown, max(int(math.Round(share*float64(len(series[0].Frames)))), 1)-1)
	}
	return densities(name, title, slices.Compact(shown), series)
}

// Overlay adds a density that stays as it is to a figure of densities on the same grid.
func (f *Figure) Overlay(look Look, d histogram.Density) {
	curve := Curve{Look: look, X: f.Curves[0].X, Y: f.view.of(d.Values)}
	f.Curves = append(f.Curves, curve)
	for i := range f.Slides {
		f.Slides[i].Curves = append(f.Slides[i].Curves, curve)
	}
}

func densities(name, title string, shown []int, series []Series) Figure {
	const mostSlides = 76
	f := Figure{Name: name, Title: title, XLabel: "x", YLabel: "P(x, t)"}
	frames, times := len(series[0].Frames), len(shown)
	first, end := occupied(series, shown)
	f.view = view{first, end, (end-first-1)/mostPoints + 1}
	x := f.view.of(series[0].Frames[0].Grid.Centres())
	curves := func(k int) (curves []Curve) {
		for _, s := range series {
			curves = append(curves, Curve{Look: s.Look, X: x, Y: f.view.of(s.Frames[k].Values)})
			if s.Errors != nil {
				curves[len(curves)-1].Error = f.view.of(s.Errors[k])
			}
		}
		return curves
	}
	for _, k := range shown {
		f.Curves = append(f.Curves, curves(k)...)
		if times > 1 {
			f.Curves[len(f.Curves)-len(series)].Tag = TimeLabel(series[0].Frames[k].T)
		}
	}
	if frames > times {
		for _, k := range evenly(frames, mostSlides) {
			f.Slides = append(f.Slides, Slide{formatTime(series[0].Frames[k].T), curves(k)})
		}
	}
	return f
}

// TimeLabel is how figures name a time.
func TimeLabel(t float64) string { return "t = " + formatTime(t) }

func formatTime(t float64) string { return strconv.FormatFloat(t, 'g', 4, 64) }

// evenly picks up to count of n places, with the last always among them.
func evenly(n, count int) (places []int) {
	for i := range count {
		places = append(places, n-1-(count-1-i)*(n-1)/max(count-1, 1))
	}
	return slices.Compact(places)
}

// occupied is the range of cells in which any of the frames shows, with a margin.
func occupied(series []Series, frames []int) (first, end int) {
	cells := series[0].Frames[0].Grid.Cells
	first = cells
	for _, s := range series {
		for _, k := range frames {
			values := s.Frames[k].Values
			visible := 1e-3 * max(slices.Max(values), -slices.Min(values))
			for i, value := range values {
				if math.Abs(value) >= visible {
					first, end = min(first, i), max(end, i+1)
				}
			}
		}
	}
	margin := 2 + (end-first)/10
	return max(first-margin, 0), min(end+margin, cells)
}
