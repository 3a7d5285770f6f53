package meshfree

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/driftwell-sci/driftwell/internal/team"
	"github.com/driftwell-sci/driftwell/langevin"
)

const (
	mostPieces = 200
	// worstResidual is the largest that is still an answer.
	worstResidual = 1e-2
)

// Settings has no defaults.
type Settings struct {
	Widths    []int
	Tolerance float64
	Seed      uint64
	Workers   int
	Progress  func(fraction float64)
}

// A Result is the pieces, the position that they count from, and the largest root of a piece's loss.
// The pieces end early if all the mass is absorbed.
type Result struct {
	Pieces   []*Piece
	Origin   float64
	Residual float64
}

type march struct {
	physics
	Settings
	loss   loss
	result Result
	steps  int

	start     *profile // of the next piece
	age       float64  // the time in which diffusion would have spread that from a point
	source    *float64 // that point, if the system starts from a Gaussian
	firstSpan float64
}

// Solve covers the given time from the start of a valid system.
func Solve(ctx context.Context, system langevin.System, duration float64, settings Settings) (Result, error) {
	m := &march{Settings: settings}
	if err := m.begin(ctx, system, duration); err != nil {
		return Result{}, err
	}
	m.loss = loss{physics: &m.physics, random: rand.New(rand.NewPCG(settings.Seed, 2)), workers: team.New(settings.Workers)}
	defer m.loss.workers.Close()
	for from, span := 0.0, m.firstSpan; from < duration && m.start.Mass() > vanished; {
		piece, err := m.plan(from, span, duration)
		if err != nil {
			return Result{}, err
		}
		residual, growth, err := m.train(ctx, piece)
		if err != nil {
			return Result{}, err
		}
		if !(residual <= worstResidual) {
			return Result{}, fmt.Errorf("at t = %.6g the residual stays at %.2g: the density is too sharp for the network; use the grid solver", m.epoch+from, residual)
		}
		m.accept(piece, residual)
		if m.hopeless(duration) {
			return Result{}, fmt.Errorf("%d networks reach only t = %.6g, and the run would take over %d: a field jumps, or changes too often; use the grid solver",
				len(m.result.Pieces), m.epoch+piece.To, mostPieces)
		}
		if lost := math.Log(piece.Mass / m.start.Mass()); lost > 0 {
			growth = min(growth, max(-math.Log(leastShare)/lost, 0.5))
		}
		from, span = piece.To, growth*(piece.To-piece.From)
		m.Progress(max(from/duration, 1-1/(1+0.2*float64(len(m.result.Pieces)))))
	}
	return m.result, nil
}

func (m *march) accept(piece *Piece, residual float64) {
	end := piece.endProfile()
	if len(piece.Absorbing) == 0 { // the mass is known exactly, and errors must not add up
		floats.Scale(piece.Mass/end.Mass(), end.Values)
	}
	m.result.Pieces, m.result.Residual = append(m.result.Pieces, piece), max(m.result.Residual, residual)
	m.start, m.age = newProfile(end, m.period()), piece.Age+piece.To-piece.From
}

// hopeless reports whether the pieces have stopped growing while they are still too short.
func (m *march) hopeless(duration float64) bool {
	const recent = 4
	pieces := m.result.Pieces
	n := len(pieces)
	if n < 3*recent || pieces[n-1].To == duration {
		return false
	}
	lately, earlier := pieces[n-1].To-pieces[n-recent].From, pieces[n-recent].From-pieces[n-2*recent].From
	// An absorbing wall may end the run sooner.
	lost := math.Log(pieces[n-recent].Mass / m.start.Mass())
	needed := recent * min((duration-pieces[n-1].To)/lately, math.Log(m.start.Mass()/vanished)/max(lost, 1e-300))
	return n >= mostPieces || lately < 2*earlier && float64(n)+needed > mostPieces
}
