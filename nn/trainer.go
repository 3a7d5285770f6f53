package nn

import (
	"errors"
	"fmt"
	"math"
)

// ErrDiverged is the error of a loss that is not finite.
var ErrDiverged = errors.New("the loss is not finite: the learning rate is too large, or the data hold NaN")

// A Trainer takes Adam steps on a network (Kingma and Ba, ICLR 2015). It keeps
// its workers between steps, so close it when done. It is not safe for concurrent use.
type Trainer struct{ optimiser optimiser }

// An optimiser is a Trainer in one precision.
type optimiser interface {
	// measure returns the mean loss. With training set, it applies dropout and prepares the gradient.
	measure(samples []int, training bool) float64
	gradient() []float64
	update(rate float64)
	// remember and restore keep one copy of the weights.
	remember()
	restore()
	close()
}

// NewTrainer returns a trainer that uses the Adam, Seed and Workers of settings.
func NewTrainer(network *Network, objective Objective, settings Settings) (*Trainer, error) {
	if objective.Input == nil || objective.Loss == nil {
		return nil, errors.New("an objective needs both Input and Loss")
	}
	if err := network.graph.checkDerivatives(objective.Derivatives); err != nil {
		return nil, err
	}
	settings, err := settings.complete()
	if err != nil {
		return nil, err
	}
	return &Trainer{network.engine.newOptimiser(objective, settings)}, nil
}

// Close ends the trainer's workers.
func (t *Trainer) Close() { t.optimiser.close() }

// Step updates the weights on a batch of samples, and returns their mean loss
// before the update. After an error the weights are as they were.
func (t *Trainer) Step(batch []int, rate float64) (float64, error) {
	if !(rate >= 0) || math.IsInf(rate, 0) {
		return 0, fmt.Errorf("the learning rate must be finite and at least 0, not %v", rate)
	}
	loss, err := t.measure(batch, true)
	if err == nil {
		t.optimiser.update(rate)
	}
	return loss, err
}

// Loss returns the mean loss of the samples, without dropout.
func (t *Trainer) Loss(samples []int) (float64, error) { return t.measure(samples, false) }

// Gradient returns the mean loss that the next step on this batch would see,
// and its gradient in the order of [Network.Parameters].
func (t *Trainer) Gradient(batch []int) (loss float64, gradient []float64, err error) {
	if loss, err = t.measure(batch, true); err != nil {
		return 0, nil, err
	}
	return loss, t.optimiser.gradient(), nil
}

func (t *Trainer) measure(samples []int, training bool) (float64, error) {
	if len(samples) == 0 {
		return 0, errors.New("there are no samples")
	}
	loss := t.optimiser.measure(samples, training)
	if math.IsNaN(loss) || math.IsInf(loss, 0) {
		return 0, ErrDiverged
	}
	return loss, nil
}
