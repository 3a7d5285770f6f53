package pinn

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/integrate/quad"

	"github.com/driftwell-sci/driftwell/fokkerplanck"
	"github.com/driftwell-sci/driftwell/histogram"
	"github.com/driftwell-sci/driftwell/internal/meshfree"
	"github.com/driftwell-sci/driftwell/internal/pinnfile"
	"github.com/driftwell-sci/driftwell/langevin"
)

// SolutionSettings says how to train a [Solution]. Zero means the default.
type SolutionSettings struct {
	// Tolerance is the residual at which a piece is done, from 1e-8 to 1e-2; the default is 5e-6.
	// For a system that takes many steps, it eases by up to a factor of 8.
	Tolerance float64
	// Widths are those of each network's hidden layers; the default is 16, 16, 16. A step costs the square of the number of weights.
	Widths []int
	// Seed gives the starting weights and the points.
	Seed uint64
	// Workers is the most goroutines to use; 0 means one for each core.
	Workers int
	// Progress, if not nil, is told the fraction done.
	Progress func(fraction float64)
}

// MaxSolutionWidth is the widest hidden layer of a [Solution], which has at most four.
const MaxSolutionWidth = 64

// A Solution is a mesh-free physics-informed network: the density P(x, t) of one
// system, learned from the Fokker-Planck equation, the start and the walls alone.
type Solution struct{ header solutionHeader }

type solutionHeader pinnfile.Solution

// TrainSolution solves the system from its start until the given time.
//
// Time is covered in pieces, each a small float64 network for ln P that is trained by
// Levenberg-Marquardt steps on the residual and on the end of the piece before. Pieces
// are made as short as the tolerance needs. The start may be a point, but not several.
//
// The fields should be smooth. It is an error if the residual stays above 10⁻², or if the pieces
// stay so short that the run would take over 200, as happens where a field jumps.
func TrainSolution(ctx context.Context, system langevin.System, until float64, settings SolutionSettings) (*Solution, error) {
	if system.Active.Propels() {
		return nil, errors.New("the mesh-free network takes only passive systems; the grid solver takes active ones")
	}
	if err := system.Validate(); err != nil {
		return nil, err
	}
	s := meshfree.Settings{
		Widths: settings.Widths, Tolerance: cmp.Or(settings.Tolerance, 5e-6), Seed: settings.Seed, Workers: settings.Workers, Progress: stage(settings.Progress, 0, 1),
	}
	if len(s.Widths) == 0 {
		s.Widths = []int{16, 16, 16}
	}
	switch first := system.Start.T; {
	case !(until > first) || math.IsInf(until, 0):
		return nil, fmt.Errorf("the last time must be finite and after the start, %v, not %v", first, until)
	case !(s.Tolerance >= 1e-8 && s.Tolerance <= 1e-2):
		return nil, fmt.Errorf("the setting Tolerance must be from 1e-8 to 1e-2, not %v", s.Tolerance)
	case len(s.Widths) > 4 || slices.Min(s.Widths) < 1 || slices.Max(s.Widths) > MaxSolutionWidth:
		return nil, fmt.Errorf("the setting Widths must have up to 4 entries from 1 to %d, not %v", MaxSolutionWidth, s.Widths)
	}
	result, err := meshfree.Solve(ctx, system, until-system.Start.T, s)
	if err != nil {
		return nil, err
	}
	low, high := system.Start.Range()
	return &Solution{solutionHeader{
		First: system.Start.T, Last: until, Origin: result.Origin, Walls: system.Walls, Point: low == high, Residual: result.Residual, Pieces: result.Pieces,
	}}, nil
}

// Times is the range that the solution holds for.
func (s *Solution) Times() (first, last float64) { return s.header.First, s.header.Last }

// Residual is the largest root-mean-square residual of any piece, at points that it was not
// trained on. It is scaled to the relative error that it causes, which is seldom above three times this.
func (s *Solution) Residual() float64 { return s.header.Residual }

func (s *Solution) piece(t float64) (piece *meshfree.Piece, elapsed float64, err error) {
	h := &s.header
	if !(t >= h.First && t <= h.Last) {
		return nil, 0, fmt.Errorf("the solution holds from t = %v to %v, not at %v", h.First, h.Last, t)
	}
	elapsed = t - h.First
	piece = h.Pieces[sort.Search(len(h.Pieces)-1, func(k int) bool { return h.Pieces[k].To >= elapsed })]
	if elapsed > piece.To { // all has been absorbed
		empty := *piece
		empty.Mass = 0
		return &empty, piece.To, nil
	}
	return piece, elapsed, nil
}

// eachImage calls visit with what to take from a position to get to each copy of it that the extent may hold.
func (s *Solution) eachImage(low, high float64, visit func(shift float64)) {
	h := &s.header
	if !h.Walls.Has(langevin.Periodic) {
		visit(h.Origin)
		return
	}
	left, right := h.Walls.Bounds()
	for turn := math.Floor((low + h.Origin - left) / (right - left)); left-h.Origin+turn*(right-left) < high; turn++ {
		visit(h.Origin - turn*(right-left))
	}
}

// At returns the density at each of the positions at time t. It is zero beyond a wall, and where less than about 10⁻⁷ of the mass can be.
func (s *Solution) At(x []float64, t float64) ([]float64, error) {
	piece, elapsed, err := s.piece(t)
	if err != nil {
		return nil, err
	}
	low, high := piece.Extent(elapsed)
	left, right := s.header.Walls.Bounds()
	density := make([]float64, len(x))
	s.eachImage(low, high, func(shift float64) {
		var (
			inside []int
			points []float64
		)
		for i, position := range x {
			if position >= left && position <= right && position-shift >= low && position-shift <= high {
				inside, points = append(inside, i), append(points, position-shift)
			}
		}
		for k, value := range piece.Values(points, elapsed) {
			density[inside[k]] = value
		}
	})
	return density, nil
}

// Density returns the average over each cell at time t.
func (s *Solution) Density(grid histogram.Grid, t float64) (histogram.Density, error) {
	piece, elapsed, err := s.piece(t)
	if err := cmp.Or(err, grid.Validate()); err != nil {
		return histogram.Density{}, err
	}
	if elapsed == 0 && s.header.Point {
		return fokkerplanck.Gaussian{T: t, Mean: s.header.Origin}.Density(grid), nil
	}
	var (
		nodes, weights  [3]float64
		cells           []int
		points, lengths []float64
	)
	quad.Legendre{}.FixedLocations(nodes[:], weights[:], 0, 1)
	low, high := piece.Extent(elapsed)
	left, right := s.header.Walls.Bounds()
	s.eachImage(low, high, func(shift float64) {
		for cell := range grid.Cells {
			from, to := max(max(grid.Edge(cell), left)-shift, low), min(min(grid.Edge(cell+1), right)-shift, high)
			const leastParts = 256 // of the extent
			parts := math.Ceil(leastParts * (to - from) / (high - low))
			for part := 0.0; part < parts; part++ {
				for k, node := range nodes {
					cells, points, lengths = append(cells, cell), append(points, from+(to-from)*(part+node)/parts), append(lengths, weights[k]*(to-from)/parts)
				}
			}
		}
	})
	d := histogram.NewDensity(grid, t)
	for k, value := range piece.Values(points, elapsed) {
		d.Values[cells[k]] += value * lengths[k] / grid.Width()
	}
	return d, d.Validate()
}
