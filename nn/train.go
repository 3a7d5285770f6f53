package nn

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
)

// A Problem is an objective and the samples to use it on.
type Problem struct {
	Objective Objective
	Training  []int
	// Validation decides when to stop and which weights to keep. If it is
	// empty, training runs every epoch and keeps the last weights.
	Validation []int
	// Curriculum, if not nil, is given a copy of Training before each epoch,
	// counted from 0, and may replace samples in it with others.
	Curriculum func(samples []int, epoch int)
}

// A Result is the history of a training run.
type Result struct {
	TrainingLoss   []float64 // the mean over each epoch's steps
	ValidationLoss []float64 // after each epoch
	// BestEpoch is the number of epochs after which the network had the weights that it was left with.
	BestEpoch int
}

// leastSteps keeps the default number of epochs from leaving a small problem half trained.
const leastSteps = 2000

// Train fits the network to the problem, and leaves it with the weights of its
// best epoch, even if it returns an error such as [ErrDiverged] or the context's.
func Train(ctx context.Context, network *Network, problem Problem, settings Settings) (Result, error) {
	given := settings.Epochs
	settings, err := settings.complete()
	if err != nil {
		return Result{}, err
	}
	if len(problem.Training) == 0 {
		return Result{}, errors.New("the problem has no Training samples")
	}
	if batches := (len(problem.Training)-1)/settings.BatchSize + 1; given == 0 {
		settings.Epochs = max(settings.Epochs, (leastSteps-1)/batches+1)
	}
	trainer, err := NewTrainer(network, problem.Objective, settings)
	if err != nil {
		return Result{}, err
	}
	defer trainer.Close()
	trainer.optimiser.remember()
	defer trainer.optimiser.restore()

	l := loop{Problem: problem, Settings: settings, trainer: trainer, random: rand.New(rand.NewPCG(settings.Seed, ^uint64(0)))}
	if l.best, err = l.validate(); err != nil {
		return Result{}, fmt.Errorf("before training: %w", err)
	}
	for epoch := 0; epoch < settings.Epochs && !l.outOfPatience(epoch); epoch++ {
		if err := l.runEpoch(ctx, epoch); err != nil {
			return l.result, fmt.Errorf("epoch %d: %w", epoch+1, err)
		}
		if settings.Progress != nil {
			settings.Progress(float64(epoch+1) / float64(settings.Epochs))
		}
	}
	return l.result, nil
}

// A loop is the state of one call of Train.
type loop struct {
	Problem
	Settings
	trainer *Trainer
	random  *rand.Rand
	samples []int
	result  Result
	best    float64
	cuts    int
}

func (l *loop) outOfPatience(epoch int) bool {
	return l.Patience > 0 && epoch >= l.MinEpochs && epoch-l.result.BestEpoch >= l.Patience
}

// validate returns the validation loss. With no samples for it, one training
// sample still shows whether the last step left the weights finite.
func (l *loop) validate() (float64, error) {
	if len(l.Validation) == 0 {
		return l.trainer.Loss(l.Training[:1])
	}
	return l.trainer.Loss(l.Validation)
}

func (l *loop) runEpoch(ctx context.Context, epoch int) error {
	l.samples = append(l.samples[:0], l.Training...)
	if l.Curriculum != nil {
		l.Curriculum(l.samples, epoch)
	}
	l.random.Shuffle(len(l.samples), func(i, j int) { l.samples[i], l.samples[j] = l.samples[j], l.samples[i] })

	var sum, done float64
	total := float64(len(l.samples))
	for batch := range slices.Chunk(l.samples, l.BatchSize) {
		if err := ctx.Err(); err != nil {
			return err
		}
		size := float64(len(batch))
		scheduled := l.Schedule((float64(epoch) + (done+size/2)/total) / float64(l.Epochs))
		loss, err := l.trainer.Step(batch, l.Plateau.rate(scheduled, l.cuts))
		if err != nil {
			return err
		}
		sum, done = sum+loss*size, done+size
	}

	loss, err := l.validate()
	if err != nil {
		return err
	}
	l.result.TrainingLoss = append(l.result.TrainingLoss, sum/total)
	if len(l.Validation) > 0 {
		l.result.ValidationLoss = append(l.result.ValidationLoss, loss)
	}
	if len(l.Validation) == 0 || loss < l.best {
		l.best, l.result.BestEpoch = loss, epoch+1
		l.trainer.optimiser.remember()
	} else if l.Plateau.Patience > 0 && (epoch+1-l.result.BestEpoch)%l.Plateau.Patience == 0 {
		l.cuts++
	}
	return nil
}
