package fokkerplanck

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/driftwell-sci/driftwell/histogram"
	"github.com/driftwell-sci/driftwell/langevin"
)

// A beginning is the masses that a state starts from, between edges on a domain.
type beginning struct {
	*domain
	t             float64
	edges, masses []float64
	width         float64    // of a cell
	absorbed      [2]float64 // at once, on each side
}

// fromDensity takes a valid density. If partial, the mass that it lacks of 1 may lie beyond its grid.
func (s *Solver) fromDensity(d histogram.Density, partial bool) (beginning, error) {
	masses, width := d.Masses(), d.Grid.Width()
	if floats.Sum(masses) == 0 {
		return beginning{}, fmt.Errorf("the density at t = %v has no mass on its grid", d.T)
	}
	low, high := s.system.Walls.Bounds()
	first, added := d.Grid.Min-s.grid.Min, 0
	if low, high = low-s.grid.Min, high-s.grid.Min; partial {
		masses, added = continueTails(masses, (first-low)/width, (high-first)/width-float64(len(masses)))
	}
	edges := make([]float64, len(masses)+1)
	for i := range edges {
		edges[i] = first + float64(i-added)*width
	}

	// Cells beyond a wall are dropped, and one that a wall cuts ends at the wall.
	begin, end := 0, len(masses)
	for begin < end && edges[begin+1] <= low+slack*width {
		begin++
	}
	for begin < end && edges[end-1] >= high-slack*width {
		end--
	}
	if beyond := floats.Sum(masses[:begin]) + floats.Sum(masses[end:]); beyond > 1e-4*floats.Sum(masses) {
		return beginning{}, fmt.Errorf("the density has a mass of %.3g beyond the walls", beyond)
	}
	masses, edges = masses[begin:end], edges[begin:end+1]
	edges[0], edges[len(masses)] = max(edges[0], low), min(edges[len(masses)], high)
	on := s.newDomain(s.grid.Min+edges[0], s.grid.Min+edges[len(masses)])
	return beginning{domain: on, t: d.T, edges: edges, masses: masses, width: width}, nil
}

// begin returns the system's own start.
func (s *Solver) begin() (beginning, error) {
	start := s.system.Start
	if start.Density.Values != nil {
		start.Density.T = start.T
		b, err := s.fromDensity(start.Density, false)
		floats.Scale(1/floats.Sum(b.masses), b.masses)
		return b, err
	}
	low, high := start.Range()
	left, right := s.system.Walls.Bounds()
	b := beginning{domain: s.newDomain(max(low-2*start.Std, left), min(high+2*start.Std, right)), t: start.T}
	if len(start.Positions) > 0 && low < high {
		return b, b.setPositions(start.Positions)
	}
	if len(start.Positions) > 0 {
		start.X = low
	}
	return b, b.setGaussian(start.X-s.grid.Min, start.Std)
}

// absorbs reports whether a point starts on an absorbing wall, and if so counts its mass there.
func (b *beginning) absorbs(point, mass float64) bool {
	for side, wall := range [2]float64{b.low, b.high} {
		if b.ends[side] == langevin.Absorbing && point == wall {
			b.absorbed[side] += mass
			return true
		}
	}
	return false
}

func (b *beginning) setGaussian(mean, std float64) error {
	box := b.high - b.low
	if std == 0 {
		if b.absorbs(mean, 1) {
			return nil
		}
		// A point becomes a Gaussian far narrower than anything that the grid can show, and clear of any absorbing wall.
		std = 1e-4 * min(b.window.Width(), box)
		for side, distance := range [2]float64{mean - b.low, b.high - mean} {
			if b.ends[side] == langevin.Absorbing {
				std = max(min(std, distance/10), 1e-4*std)
			}
		}
	}
	g := Gaussian{Mean: mean, Std: std}
	if !slices.Contains(b.ends[:], langevin.Absorbing) {
		g.Std = min(std, 3*box) // folded into the walls, a wider one is just as uniform
	}
	const cellsPerStd = 16
	b.width = b.spacingFor(g.Std / cellsPerStd)
	s, err := b.cover(g.Mean-tailReach*g.Std, g.Mean+tailReach*g.Std, b.width)
	if err != nil {
		return err
	}
	b.edges, b.masses = s.Edges(), g.Density(s.Grid).Masses()

	// What lies beyond a wall comes back as an image, and that may in turn lie beyond the other wall.
	for side := range 2 {
		walls := [2]float64{b.low, b.high}
		for image, at := g, side; s.ends[at] != langevin.Open; at = 1 - at {
			outside := math.Erfc(float64(2*at-1)*(walls[at]-image.Mean)/g.Std/math.Sqrt2) / 2
			if s.ends[at] == langevin.Absorbing {
				b.absorbed[at] += outside
			}
			if s.ends[at] == langevin.Absorbing || outside < 1e-17 {
				break
			}
			if b.periodic() {
				image.Mean, at = image.Mean+float64(1-2*at)*box, 1-at // the next image comes through the same wall
			} else {
				image.Mean = 2*walls[at] - image.Mean
			}
			floats.Add(b.masses, image.Density(s.Grid).Masses())
		}
	}
	return nil
}

// setPositions shares each point between the two nearest of many cells, which keeps its mean.
func (b *beginning) setPositions(positions []float64) error {
	low, high := slices.Min(positions)-b.origin, slices.Max(positions)-b.origin
	b.width = b.spacingFor(max(min(b.unit, b.widest)/64, (high-low)/1e5))
	s, err := b.cover(low-2*b.width, high+2*b.width, b.width)
	if err != nil {
		return err
	}
	b.deposit(s, positions, slices.Repeat([]float64{1 / float64(len(positions))}, len(positions)))
	return nil
}

// deposit makes the beginning that of masses at points, on a span.
func (b *beginning) deposit(s span, points, masses []float64) {
	b.edges, b.masses, b.absorbed = s.Edges(), make([]float64, s.Cells), [2]float64{}
	for k, x := range points {
		if u := b.coordinate(x - b.origin); !b.absorbs(u, masses[k]) {
			place := min(max((u-s.Min)/s.Width()-0.5, 0), float64(s.Cells-1))
			cell := min(int(place), s.Cells-2)
			b.masses[cell] += masses[k] * (float64(cell+1) - place)
			b.masses[cell+1] += masses[k] * (place - float64(cell))
		}
	}
}
