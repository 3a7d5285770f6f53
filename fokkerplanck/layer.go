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
	edges, vector []float64
	absorbed      [2]float64
	inside        float64
}

func (l *layer) masses() []float64 { return chain.Cells(l.vector) }

func (l *layer) load(b beginning) {
	l.lattice, l.edges, l.vector = nil, b.edges, chain.NewVector(len(b.masses))
	l.absorbed, l.inside = b.absorbed, floats.Sum(b.masses)
	l.Forget()
	copy(l.masses(), b.masses)
}

// moveTo puts the masses on a new lattice.
func (l *layer) moveTo(d *domain, law langevin.Law, s span, t float64) (err error) {
	var moved histogram.Density
	if s.ends[0] == langevin.Periodic {
		moved = d.fold(s.Grid, l.edges, l.masses())
	} else {
		moved = histogram.Rebin(s.Grid, t, l.edges, l.masses())
	}
	l.edges, l.vector = s.Edges(), chain.NewVector(s.Cells)
	floats.ScaleTo(l.masses(), l.inside/floats.Sum(moved.Values), moved.Values) // takes back what the empty cells held
	l.lattice, err = d.newLattice(law, s, t)
	return err
}

// accept makes the result of a step the present density.
func (l *layer) accept(next []float64) {
	copy(l.masses(), chain.Cells(next))
	l.absorbed[0] += next[0]
	l.absorbed[1] += next[len(next)-1]
	l.inside = floats.Sum(l.masses())
}

// support is the range of coordinates that is not empty.
func (l *layer) support() (low, high float64) {
	masses := l.masses()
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
		hops := dt * (l.rates.Left[cell] + l.rates.Right[cell])
		return l.ends[side] == langevin.Open && vector[cell+1]*max(1, hops/chain.MostHops) > share*l.inside
	}
	return at(0, 0), at(1, l.Cells-1)
}

// stranded returns a position at which more than the given mass has reached cells without valid fields.
func (l *layer) stranded(most float64) (x float64, found bool) {
	var sum, largest float64
	for _, i := range l.undefined {
		mass := l.masses()[i]
		if sum += mass; mass > largest {
			x, largest = l.x[i], mass
		}
	}
	return x, sum > most
}

// differs returns the L1 distance, as the window shows it, to a layer with half the cells on the same span.
func (l *layer) differs(coarse *layer, d *domain) float64 {
	sum := math.Abs(l.absorbed[0]-coarse.absorbed[0]) + math.Abs(l.absorbed[1]-coarse.absorbed[1])
	masses, perCell := l.masses(), 1/d.window.Width()
	var cell, within float64
	for i, mass := range coarse.masses() {
		at := math.Floor(l.edges[2*i+1] * perCell)
		if at != cell {
			sum, cell, within = sum+math.Abs(within), at, 0
		}
		if at >= -1 && at <= float64(d.window.Cells) || d.periodic() {
			within += masses[2*i] + masses[2*i+1] - mass
		}
	}
	return sum + math.Abs(within)
}
