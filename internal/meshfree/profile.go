package meshfree

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/driftwell-sci/driftwell/fokkerplanck"
	"github.com/driftwell-sci/driftwell/histogram"
	"github.com/driftwell-sci/driftwell/langevin"
)

// profileCells is so many that straight lines between them are good to 10⁻⁷.
const profileCells = 1 << 14

// A profile is the density that a piece starts from, tabulated finely.
type profile struct {
	histogram.Density
	period float64 // of a ring, or 0
	// tails has the mass below each edge, and the mass above it, as shares of all.
	tails [2][]float64
}

func newProfile(d histogram.Density, period float64) *profile {
	p := &profile{Density: d, period: period}
	for side := range p.tails {
		shares := slices.Concat([]float64{0}, d.Values)
		if side == 1 {
			slices.Reverse(shares[1:])
		}
		floats.Scale(1/floats.Sum(shares), shares)
		if p.tails[side] = floats.CumSum(shares, shares); side == 1 {
			slices.Reverse(p.tails[side])
		}
	}
	return p
}

// startProfile tabulates a start between low and high. The grid solver already knows how walls fold one.
func startProfile(ctx context.Context, start langevin.Start, walls langevin.Walls, low, high float64) (histogram.Density, error) {
	system := langevin.System{Drift: langevin.Constant(0), Diffusion: langevin.Constant(1), Start: start, Walls: walls}
	solver, err := fokkerplanck.NewSolver(system, histogram.Grid{Min: low, Max: high, Cells: profileCells}, fokkerplanck.Settings{Tolerance: 1e-6})
	if err != nil {
		return histogram.Density{}, err
	}
	frames, err := solver.Reference(ctx, []float64{start.T})
	if err != nil {
		return histogram.Density{}, err
	}
	return frames[0], nil
}

func (p *Piece) endProfile() histogram.Density {
	low, high := p.Extent(p.To)
	grid := histogram.Grid{Min: low, Max: high, Cells: profileCells}
	return histogram.Density{Grid: grid, T: p.To, Values: p.Values(grid.Centres(), p.To)}
}

func (p *profile) at(x float64) float64 {
	images := []float64{x}
	if p.period > 0 {
		images = append(images, x-p.period, x+p.period)
	}
	for _, image := range images {
		if g := p.Grid; image >= g.Min && image <= g.Max {
			place := (image-g.Min)/g.Width() - 0.5
			i := min(max(int(place), 0), g.Cells-2)
			return max(p.Values[i]+(place-float64(i))*(p.Values[i+1]-p.Values[i]), 0)
		}
	}
	return 0
}

// action is minus the logarithm of the share of the mass beyond x, on the left (0) or the right (1).
func (p *profile) action(side int, x float64) float64 {
	edge := min(max(math.Round((x-p.Grid.Min)/p.Grid.Width()), 0), profileCells)
	return -math.Log(p.tails[side][int(edge)])
}

// quantile is the position beyond which lies the given share of the mass.
func (p *profile) quantile(side int, share float64) float64 {
	if side == 0 {
		return p.Grid.Edge(slices.IndexFunc(p.tails[0], func(tail float64) bool { return tail > share }) - 1)
	}
	return p.Grid.Edge(slices.IndexFunc(p.tails[1], func(tail float64) bool { return tail <= share }))
}
