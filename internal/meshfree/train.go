package meshfree

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/driftwell-sci/driftwell/internal/marquardt"
)

// initialise gives the piece its network, and returns the weights to start from.
func (m *march) initialise(piece *Piece) (parameters []float64, err error) {
	if piece.Network, err = newNetwork(m.Widths, m.loss.random); err != nil {
		return nil, err
	}
	parameters = piece.gaussianWeights(m.start, m.loss.random)
	if pieces := m.result.Pieces; len(pieces) > 0 {
		// Beyond its own extent, the network before may give anything.
		inherited := piece.inheritedWeights(pieces[len(pieces)-1], m.start.Mean())
		if residual, err := m.validate(inherited); err != nil || residual < 100 {
			return inherited, err
		}
	}
	return parameters, nil
}

// validate returns the residual at new points.
func (m *march) validate(parameters []float64) (float64, error) {
	m.loss.piece.Network.SetParameters(parameters)
	if err := m.loss.draw(); err != nil {
		return 0, err
	}
	return floats.Norm(m.loss.Residuals(parameters), 2), nil
}

// goal is the tolerance, which eases up to eightfold as a hard system uses up steps.
func (m *march) goal() float64 {
	const usualSteps = 700
	return m.Tolerance * min(1+math.Pow(float64(m.steps)/usualSteps, 3), 8)
}

// train fits the piece, and cuts it short for as long as that helps. It also returns how much longer the next may be.
func (m *march) train(ctx context.Context, piece *Piece) (residual, growth float64, err error) {
	parameters, err := m.initialise(piece)
	if err != nil {
		return 0, 0, err
	}
	search, began := marquardt.New(parameters, m.loss.workers), m.steps
	const mostCuts, quickSteps = 8, 80
	for cuts, beforeCut := 0, math.Inf(1); ; cuts++ {
		if residual, err = m.descend(ctx, search); err != nil {
			return 0, 0, err
		}
		switch helped := residual < 0.6*beforeCut || residual > worstResidual; {
		case residual > 2.5*m.goal() && helped && cuts < mostCuts:
			piece.To, beforeCut = piece.time((piece.rho(piece.From)+piece.rho(piece.To))/2), residual
		case cuts > 0:
			return residual, 2, nil
		case m.steps-began < quickSteps:
			return residual, 6, nil
		default:
			return residual, 3, nil
		}
	}
}

// descend takes steps until the residual reaches the goal or stalls. It leaves the best weights in the network and the search.
func (m *march) descend(ctx context.Context, search *marquardt.Search) (best float64, err error) {
	const roundSteps, patience = 15, 10 // rounds
	var history []float64               // of the best residual
	best, kept := math.Inf(1), search.Parameters
	for round := 0; ; round++ {
		residual, err := m.validate(search.Parameters)
		if err != nil {
			return 0, err
		}
		if residual < best {
			best, kept = residual, search.Parameters
		}
		history = append(history, best)
		// It has stalled if the goal is too far off at the pace of the last three rounds.
		if best <= m.goal() || round >= 4 && !(math.Log(best/m.goal()) < patience*math.Log(history[round-3]/best)/3) {
			search.Parameters = kept
			m.loss.piece.Network.SetParameters(kept)
			return best, nil
		}
		for range min(4<<min(round, 2), roundSteps) { // the points follow the density, which changes most at first
			if err := ctx.Err(); err != nil {
				return 0, err
			}
			m.steps++
			if loss, improved := search.Step(&m.loss); !improved || math.Sqrt(loss) < 0.7*m.goal() {
				break
			}
		}
	}
}
