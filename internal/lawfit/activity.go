package lawfit

import (
	"math"

	"github.com/driftwell-sci/driftwell/langevin"
)

const (
	// fitOrientations stand for those of a Brownian particle. They make its mean squared displacement exact, and the rest good to a few percent.
	fitOrientations = 8
	// activePrior is the width of the prior on the logarithms of the speed and the rate, around their first guesses.
	activePrior = 3
)

// activity reads the weights that follow those of the fields.
func (b *Basis) activity(weights []float64) langevin.Activity {
	a := b.Active
	a.Speed *= math.Exp(weights[speedWeight-fieldWeights])
	a.Rate *= math.Exp(weights[rateWeight-fieldWeights])
	return a
}

// newActivity has the given mean square of its velocity along x, and the given rate of decay.
func newActivity(kind langevin.ActiveKind, meanSquare, decay float64) langevin.Activity {
	unit := langevin.Activity{Kind: kind, Speed: 1, Rate: 1}
	return langevin.Activity{Kind: kind, Speed: math.Sqrt(meanSquare / unit.MeanSquare()), Rate: decay / unit.Decay()}
}

// activate makes the fit one of an active particle, from a guess.
func (f *fit) activate(guess langevin.Activity) {
	f.basis.Active, f.active, f.weights[speedWeight], f.weights[rateWeight] = guess, activePrior, 0, 0
}

func (f *fit) activity() langevin.Activity { return f.basis.activity(f.weights[fieldWeights:]) }

// ActivityErrors returns the standard errors of the speed and of the rate.
func (e *Estimate) ActivityErrors() (speed, rate float64) {
	for _, change := range e.errors {
		speed, rate = math.Hypot(speed, change[speedWeight]), math.Hypot(rate, change[rateWeight])
	}
	a := e.basis.activity(e.weights[fieldWeights:])
	return a.Speed * speed, a.Rate * rate
}
