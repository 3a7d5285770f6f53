package pinn

import (
	"context"
	"math"

	"github.com/driftwell-sci/driftwell/internal/team"
	"github.com/driftwell-sci/driftwell/nn"
)

// An example is one sample of a softmax head, whose logits are offset + gain·output.
type example struct {
	offset, target []float64 // offset may be nil
	gain, weight   float64
}

// fit trains the whole network with Adam, which finds good features but crawls
// towards the last digits, and then refits its last layer on the given samples.
func fit(ctx context.Context, network *nn.Network, problem nn.Problem, settings nn.Settings, samples []int, examples func(sample int) example) error {
	const adamShare = 0.6
	progress := settings.Progress
	settings.Progress = stage(progress, 0, adamShare)
	if _, err := nn.Train(ctx, network, problem, settings); err != nil {
		return err
	}
	if len(problem.Validation) == 0 {
		return nil
	}
	trainer, err := nn.NewTrainer(network, problem.Objective, settings)
	if err != nil {
		return err
	}
	defer trainer.Close()
	workers := team.New(settings.Workers)
	defer workers.Close()

	// Each sweep is damped less than the last, and the validation loss says when that has gone far enough.
	lowest, err := trainer.Loss(problem.Validation)
	if err != nil {
		return err
	}
	best, bestSweep, r := network.Parameters(), -1, newRefit(network, problem.Objective, samples, examples, workers)
	const sweeps, patience = 12, 3
	damping := func(sweep int) float64 { return max(1e-4*math.Pow(0.1, float64(sweep)), 1e-11) }
	for sweep := 0; sweep < sweeps && sweep-bestSweep <= patience; sweep++ {
		if err := r.sweep(ctx, damping(sweep)); err != nil {
			return err
		}
		loss, err := trainer.Loss(problem.Validation)
		if err == nil && loss < lowest {
			lowest, best, bestSweep = loss, network.Parameters(), sweep
		}
		stage(progress, adamShare, 1)(float64(sweep+1) / (sweeps + 2))
	}
	network.SetParameters(best)
	if bestSweep >= 0 { // the validation samples have done their job, and can now be fitted too
		r = newRefit(network, problem.Objective, joined(samples, problem.Validation), examples, workers)
		for range 2 {
			if err := r.sweep(ctx, damping(bestSweep)); err != nil {
				return err
			}
		}
	}
	stage(progress, adamShare, 1)(1)
	return nil
}
