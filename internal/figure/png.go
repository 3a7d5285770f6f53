package figure

import (
	"bytes"
	"fmt"
	"image/color"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
)

// logFloor is where a logarithmic axis puts zero.
const logFloor = 1e-9

// PNG draws the figure.
func (f Figure) PNG() ([]byte, error) {
	p := plot.New()
	p.Title.Text, p.X.Label.Text, p.Y.Label.Text = f.Title, f.XLabel, f.YLabel
	p.Title.Padding, p.Legend.Top, p.Legend.ThumbnailWidth = 8, true, 28
	for _, style := range []*text.Style{&p.Title.TextStyle, &p.X.Label.TextStyle, &p.Y.Label.TextStyle, &p.X.Tick.Label, &p.Y.Tick.Label, &p.Legend.TextStyle} {
		style.Font.Variant = "Sans"
	}
	p.Legend.TextStyle.Font.Size, p.Legend.Padding = 10, 2
	p.X.Tick.Marker, p.Y.Tick.Marker = plot.TickerFunc(roundTicks), plot.TickerFunc(roundTicks)
	grid := plotter.NewGrid()
	grid.Vertical.Color, grid.Horizontal.Color = color.Gray{Y: 232}, color.Gray{Y: 232}
	p.Add(grid)

	named, taken := map[string]bool{}, new([]vg.Rectangle)
	for _, c := range f.Curves {
		drawn, err := f.add(p, c, taken)
		if err != nil {
			return nil, fmt.Errorf("drawing %s: %w", f.Name, err)
		}
		if !named[c.Name] {
			named[c.Name] = true
			p.Legend.Add(c.Name, drawn)
		}
	}
	// Leave the legend room above the curves.
	if headroom := 0.05 + 0.06*float64(len(named)); f.LogY {
		p.Y.Scale, p.Y.Tick.Marker = plot.LogScale{}, plot.LogTicks{Prec: 3}
		p.Y.Min = math.Pow(10, math.Floor(math.Log10(p.Y.Min)))
		p.Y.Max *= math.Pow(max(p.Y.Max/p.Y.Min, 10), headroom)
	} else {
		low, high := f.yRange()
		p.Y.Min, p.Y.Max = low, high+max((high-low)*headroom, 1e-9*math.Abs(high), 1e-300)
	}

	canvas := vgimg.NewWith(vgimg.UseWH(8*vg.Inch, 4.8*vg.Inch), vgimg.UseDPI(130))
	p.Draw(draw.Crop(draw.New(canvas), 6, -12, 6, -6))
	var file bytes.Buffer
	_, err := vgimg.PngCanvas{Canvas: canvas}.WriteTo(&file)
	return file.Bytes(), err
}

// A yieldingTag is left out where it would print over an earlier one, as happens once densities settle.
type yieldingTag struct {
	*plotter.Labels
	taken *[]vg.Rectangle
}

func (t yieldingTag) Plot(c draw.Canvas, p *plot.Plot) {
	x, y := p.Transforms(&c)
	box := t.TextStyle[0].Rectangle(t.Labels.Labels[0]).Add(vg.Point{X: x(t.XYs[0].X), Y: y(t.XYs[0].Y)})
	if !slices.ContainsFunc(*t.taken, func(r vg.Rectangle) bool {
		return box.Min.X < r.Max.X && r.Min.X < box.Max.X && box.Min.Y < r.Max.Y && r.Min.Y < box.Max.Y
	}) {
		*t.taken = append(*t.taken, box)
		t.Labels.Plot(c, p)
	}
}

func (f Figure) add(p *plot.Plot, c Curve, taken *[]vg.Rectangle) (plot.Thumbnailer, error) {
	points := make(plotter.XYs, len(c.X))
	for i := range points {
		if points[i] = (plotter.XY{X: c.X[i], Y: c.Y[i]}); f.LogY {
			points[i].Y = max(c.Y[i], logFloor)
		}
	}
	colour := color.RGBA{A: 255}
	if _, err := fmt.Sscanf(string(c.Colour), "#%02x%02x%02x", &colour.R, &colour.G, &colour.B); err != nil {
		return nil, err
	}
	line, dots, err := plotter.NewLinePoints(points)
	if err != nil {
		return nil, err
	}
	if c.Tag != "" {
		tag, err := plotter.NewLabels(plotter.XYLabels{XYs: plotter.XYs{points[floats.MaxIdx(c.Y)]}, Labels: []string{c.Tag}})
		if err != nil {
			return nil, err
		}
		tag.Offset, tag.TextStyle[0].Font.Variant, tag.TextStyle[0].Font.Size = vg.Point{X: 2, Y: 4}, "Sans", 9
		p.Add(yieldingTag{tag, taken})
	}

	if len(c.Error) > 0 {
		outline := make(plotter.XYs, 2*len(points))
		for i, point := range points {
			outline[i], outline[len(outline)-1-i] = plotter.XY{X: point.X, Y: point.Y + 2*c.Error[i]}, plotter.XY{X: point.X, Y: point.Y - 2*c.Error[i]}
		}
		band, err := plotter.NewPolygon(outline)
		if err != nil {
			return nil, err
		}
		band.Color, band.Width = color.NRGBA{R: colour.R, G: colour.G, B: colour.B, A: 56}, 0
		p.Add(band)
	}

	line.Color, line.Width = colour, 2
	switch c.Style {
	case Dots:
		dots.Color, dots.Shape, dots.Radius = colour, draw.CircleGlyph{}, 1.4
		p.Add(dots)
		return dots, nil
	case Dashed:
		line.Dashes = []vg.Length{5, 4}
	case Steps:
		line.StepStyle, line.Width = plotter.MidStep, 1
	case Solid:
	}
	p.Add(line)
	return line, nil
}

// roundTicks marks about seven multiples of 1, 2 or 5 times a power of ten. The default gives three, at numbers such as -12.5.
func roundTicks(low, high float64) (ticks []plot.Tick) {
	rough := (high - low) / 9
	exponent := math.Floor(math.Log10(rough))
	step := math.Pow(10, exponent)
	for _, factor := range []float64{1, 2, 5, 10} {
		if factor*step >= rough {
			step *= factor
			break
		}
	}
	digits := max(int(math.Log10(max(-low, high))-exponent)+2, 6)
	for k := range 11 {
		if value := (math.Ceil(low/step) + float64(k)) * step; value <= high {
			ticks = append(ticks, plot.Tick{Value: value, Label: strconv.FormatFloat(value, 'g', digits, 64)})
		}
	}
	return ticks
}
