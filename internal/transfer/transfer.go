// Package transfer turns a law into the fixed linear map that moves masses on by one interval.
//
// The masses lie on a lattice whose cells are half as wide as the spread of one
// step, so the matrix is banded and its entries are positive but for their far tails.
// The lattice ends at the walls, and goes on in ever wider cells beyond an open end of the window.
package transfer

import (
	"context"
	"errors"
	"fmt"

	"github.com/driftwell-sci/driftwell/histogram"
	"github.com/driftwell-sci/driftwell/internal/team"
	"github.com/driftwell-sci/driftwell/langevin"
)

// Limits on a map.
const (
	maxCells   = 200_000
	maxWeights = 1 << 24 // of one matrix: 128 MiB
	maxWork    = 1e11    // cell updates: about a minute
)

// ErrTooLarge is the error of a map that would take too much memory or time.
var ErrTooLarge = errors.New("the propagator is too large to export")

// A Problem is a system whose fields do not depend on time, and the window on it.
type Problem struct {
	System   langevin.System
	Grid     histogram.Grid
	Interval float64
	// Low and High bound the range where the law is known. Outside it, accuracy gives way to size.
	Low, High float64
}

// A Map takes the grid's masses In to the lattice, one Step on, and Out again.
type Map struct {
	In, Out Remap
	Step    Banded
	// For an active particle, the lattice has a copy for each of the orientations, whose uniform
	// distribution is Shares. The step is then the polynomial in Step whose coefficients are Powers.
	Shares, Powers []float64
}

// New computes the map.
func New(ctx context.Context, problem Problem) (*Map, error) {
	l, err := newLattice(problem)
	if err != nil {
		return nil, err
	}
	m, edges := new(Map), l.edges
	if problem.System.Active.Propels() {
		edges, err = m.hops(l)
	} else {
		m.Step, err = l.step(ctx)
	}
	if err != nil {
		return nil, err
	}
	window := histogram.Grid{Max: problem.Grid.Max - problem.Grid.Min, Cells: problem.Grid.Cells}.Edges()
	for i, edge := range window { // a cell that a wall cuts ends at the wall
		window[i] = min(max(edge, edges[0]), edges[len(edges)-1])
	}
	if m.In, err = newRemap(window, edges); err != nil {
		return nil, err
	}
	m.Out, err = newRemap(edges, window)
	return m, err
}

// step is the matrix of a passive particle.
func (l *lattice) step(ctx context.Context) (Banded, error) {
	blocks, work := l.blocks()
	if !(work <= maxWork) {
		return Banded{}, fmt.Errorf("%w: its matrix takes %.2g cell updates, over the limit of %g; the drift is too strong for the diffusion", ErrTooLarge, work, maxWork)
	}
	columns := make([]band, l.cells())
	if err := team.Try(ctx, 0, len(blocks), func(_, k int) error { return blocks[k].fill(ctx, columns) }); err != nil {
		return Banded{}, err
	}
	return newBanded(transpose(columns))
}
