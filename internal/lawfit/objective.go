package lawfit

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/driftwell-sci/driftwell/internal/linalg"
	"github.com/driftwell-sci/driftwell/internal/team"
)

// An objective is the loss of a set of experiments as a function of the weights.
type objective struct {
	basis       *Basis
	experiments []experiment
	workers     *team.Team
	spaces      []workspace // one for each worker
}

func (o *objective) loss(ctx context.Context, weights []float64) (float64, error) {
	losses := make([]float64, len(o.experiments))
	err := o.workers.Try(ctx, len(losses), func(worker, k int) error {
		t, err := o.spaces[worker].newTrial(ctx, o.experiments[k], o.basis, weights)
		losses[k] = t.setup().loss(t.expected)
		return err
	})
	return floats.Sum(losses), err
}

// A quadratic is the loss near some weights, as a function of those that are free.
type quadratic struct {
	weights []float64
	free    []int
	loss    float64
	// curvature is Fisher's information, in its upper triangle.
	curvature linalg.Matrix
	gradient  []float64
	// blocks has the gradient of each block of the data, if it has any.
	blocks linalg.Matrix
}

func (o *objective) newQuadratic(weights []float64, free []int) *quadratic {
	n := len(free)
	return &quadratic{
		weights: slices.Clone(weights), free: free,
		curvature: linalg.New(n, n), gradient: make([]float64, n), blocks: linalg.New(o.experiments[0].setup().blocks.Rows, n),
	}
}

// linearise shares many experiments among the workers, and the weights of each if there are few. Neither changes the order of any sum.
func (o *objective) linearise(ctx context.Context, weights []float64, free []int) (*quadratic, error) {
	const groups = 32
	sum := o.newQuadratic(weights, free)
	if len(o.experiments) < groups {
		for _, e := range o.experiments {
			if err := o.add(ctx, sum, e, o.spaces, o.workers); err != nil {
				return nil, err
			}
		}
		return sum, nil
	}
	var parts [groups]*quadratic
	err := o.workers.Try(ctx, groups, func(worker, group int) error {
		alone := team.New(1)
		parts[group] = o.newQuadratic(weights, free)
		for k := group; k < len(o.experiments); k += groups {
			if err := o.add(ctx, parts[group], o.experiments[k], o.spaces[worker:], alone); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	for _, part := range parts {
		sum.loss += part.loss
		floats.Add(sum.curvature.Data, part.curvature.Data)
		floats.Add(sum.gradient, part.gradient)
		floats.Add(sum.blocks.Data, part.blocks.Data)
	}
	return sum, nil
}

func (o *objective) add(ctx context.Context, q *quadratic, e experiment, spaces []workspace, workers *team.Team) error {
	t, err := spaces[0].newTrial(ctx, e, o.basis, q.weights)
	if err != nil {
		return err
	}
	slopes, err := t.slopes(ctx, q.free, spaces, workers)
	if err != nil {
		return err
	}
	s := e.setup()
	variance := s.variance
	if variance == nil {
		variance = t.expected
	}
	// Each observation's row is scaled by its standard deviation.
	spaces[0].rows.Reset(len(variance), len(q.free))
	rows, misses := spaces[0].rows, make([]float64, len(variance))
	for i := range misses {
		scale, row := 1/math.Sqrt(variance[i]), rows.Row(i)
		for k := range row {
			row[k] = scale * slopes.Data[k*slopes.Stride+i]
		}
		misses[i] = scale * (t.expected[i] - s.observed[i])
	}
	q.loss += s.loss(t.expected)
	q.curvature.AddGram(rows, workers)
	floats.Add(q.gradient, rows.TransposeTimes(misses))
	if s.blocks.Rows > 0 {
		// The expected counts have a fixed total, so each count adds -∂ ln(expected) to its block's gradient.
		for i := range misses {
			floats.Scale(-1/math.Sqrt(variance[i]), rows.Row(i))
		}
		q.blocks.AddProduct(s.blocks, rows)
	}
	return nil
}
