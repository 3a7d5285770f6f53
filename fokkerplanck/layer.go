package fokkerplanck

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/driftwell-sci/driftwell/histogram"
	"github.com/driftwell-sci/driftwell/internal/chain"
	"github.com/driftwell-sci/driftwell/langevin"
)

// negligible is the share of the mass below which a cell counts as empty.
const negligible = 1e-13

// A layer is a density on one lattice.
type layer struct {
	*lattice
	chain.Integrator
	compass       chain.Compass
	edges, vector []float64
	masses        []float64 // of the cells, whatever the orientation
	absorbed      [2]float64
	inside        float64
}

func (l *layer) states() []float64 { return chain.Cells(l.vector) }

// tally brings the sums of the states up to date.
func (l *layer) tally() {
	l.masses = l.compass.Marginal(l.masses, l.states())
	l.inside = floats.Sum(l.masses)
}

func (l *layer) load(b beginning, compass chain.Compass, s *Solver) {
	l.Tolerance, l.Tail, l.Workers = s.tolerance/300, 1e-4*s.tolerance, s.workers
	l.lattice, l.compass, l.edges, l.vector, l.absorbed = nil, compass, b.edges, chain.NewVector(len(b.masses)*compass.Count()), b.absorbed
	l.Forget()
	compass.Spread(l.states(), b.masses)
	l.tally()
}

// moveTo puts the masses on a new lattice.
func (l *layer) moveTo(d *domain, law langevin.Law, s span, t float64) (err error) {
	vector := chain.NewVector(s.Cells * l.compass.Count())
	for k := range l.compass.Count() {
		var moved histogram.Density
		if masses := l.compass.Facing(k, l.states()); s.ends[0] == langevin.Periodic {
			moved = d.fold(s.Grid, l.edges, masses)
		} else {
			moved = histogram.Rebin(s.Grid, t, l.edges, masses)
		}
		copy(l.compass.Facing(k, chain.Cells(vector)), moved.Values)
	}
	l.edges, l.vector, l.Endless = s.Edges(), vector, s.ends == [2]langevin.WallKind{}
	floats.Scale(l.inside/floats.Sum(vector), vector) // takes back what the empty cells held
	l.tally()
	l.lattice, err = d.newLattice(law, l.compass, s, t)
	return err
}

// accept makes the result of a step the present density.
func (l *layer) accept(next []float64) {
	copy(l.states(), chain.Cells(next))
	l.absorbed[0] += next[0]
	l.absorbed[1] += next[len(next)-1]
	l.tally()
}

// support is the range of coordinates that is not empty.
func (l *layer) support() (low, high float64) {
	masses := l.masses
	begin, end := 0, len(masses)
	for begin < end-1 && masses[begin] < negligible*l.inside {
		begin++
	}
	for begin < end-1 && masses[end-1] < negligible*l.inside {
		end--
	}
	return l.edges[begin], l.edges[end]
}

// touches reports whether more than the given share of the mass lies in the cell at an open end of the lattice.
// Over a long step even less counts, since it may be the trickle over a high barrier.
func (l *layer) touches(vector []float64, share, dt float64) (left, right bool) {
	at := func(side, cell int) bool {
		var mass float64
		for state := cell; state < len(l.rates.Left) && l.ends[side] == langevin.Open; state += l.Cells {
			mass += vector[state+1] * max(1, dt*(l.rates.Left[state]+l.rates.Right[state])/chain.MostHops)
		}
		return mass > share*l.inside
	}
	return at(0, 0), at(1, l.Cells-1)
}

// stranded returns a position at which more than the given mass has reached cells without valid fields.
func (l *layer) stranded(most float64) (x float64, found bool) {
	var sum, largest float64
	for _, i := range l.undefined {
		mass := l.masses[i]
		if sum += mass; mass > largest {
			x, largest = l.x[i], mass
		}
	}
	return x, sum > most
}

// differs returns the L1 distance, as the window shows it, to a layer on the same span with the same cells or half of them.
func (l *layer) differs(coarse *layer, d *domain) float64 {
	sum := math.Abs(l.absorbed[0]-coarse.absorbed[0]) + math.Abs(l.absorbed[1]-coarse.absorbed[1])
	odd, perCell := l.Cells/coarse.Cells-1, 1/d.window.Width()
	var cell, within float64
	for i, mass := range coarse.masses {
		at := math.Floor((coarse.edges[i] + coarse.edges[i+1]) / 2 * perCell)
		if at != cell {
			sum, cell, within = sum+math.Abs(within), at, 0
		}
		if at >= -1 && at <= float64(d.window.Cells) || d.periodic() {
			within += l.masses[i<<odd] + float64(odd)*l.masses[i<<odd+odd] - mass
		}
	}
	return sum + math.Abs(within)
}
