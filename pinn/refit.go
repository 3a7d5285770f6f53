package pinn

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/driftwell-sci/driftwell/internal/linalg"
	"github.com/driftwell-sci/driftwell/internal/team"
	"github.com/driftwell-sci/driftwell/nn"
)

// A refit minimises the cross-entropy over a network's last layer, in which it
// is convex. Given the softmax's normalisers, each class is a small Poisson
// regression on the features, and a sweep takes one Newton step in each.
type refit struct {
	network  *nn.Network
	examples []example
	inputs   []float64
	workers  *team.Team

	basis     mat.Matrix    // of the features with the bias's 1, in which steps are taken
	features  linalg.Matrix // a row for each example, in the basis and times its gain
	logMasses []float64     // [example][class]
}

func newRefit(network *nn.Network, objective nn.Objective, samples []int, examples func(int) example, workers *team.Team) *refit {
	const mostExamples = 3000
	samples = spread(samples, mostExamples)
	r := &refit{network: network, workers: workers, inputs: make([]float64, len(samples)*network.Inputs())}
	for i, sample := range samples {
		objective.Input(r.inputs[i*network.Inputs():][:network.Inputs()], sample)
		r.examples = append(r.examples, examples(sample))
	}
	flat := network.Features(r.inputs)
	n, width := len(samples), len(flat)/len(samples)+1
	features := mat.NewDense(n, width, nil)
	for i, e := range r.examples {
		row := features.RawRowView(i)
		row[copy(row[:width-1], flat[i*(width-1):])] = 1
		floats.Scale(e.gain, row)
	}
	r.basis = principalAxes(features)
	_, size := r.basis.Dims()
	r.features, r.logMasses = linalg.New(n, size), make([]float64, n*network.Outputs())
	mat.NewDense(n, r.features.Stride, r.features.Data).Slice(0, n, 0, size).(*mat.Dense).Mul(features, r.basis)
	return r
}

// principalAxes returns, as columns, the directions in which the rows vary most.
// A step costs the square of their number, and a wide layer has few that matter.
func principalAxes(rows *mat.Dense) mat.Matrix {
	const most = 72
	_, width := rows.Dims()
	var (
		gram  mat.SymDense
		eigen mat.EigenSym
		axes  mat.Dense
	)
	if gram.SymOuterK(1, rows.T()); width <= most || !eigen.Factorize(&gram, true) {
		return mat.NewDiagDense(width, slices.Repeat([]float64{1}, width))
	}
	eigen.VectorsTo(&axes)
	return axes.Slice(0, width, width-most, width)
}

func (r *refit) sweep(ctx context.Context, damping float64) error {
	classes := r.network.Outputs()
	r.network.Predict(r.logMasses, r.inputs)
	scratch := make([]*regression, r.workers.Size())
	for i := range scratch {
		scratch[i] = r.newRegression()
	}
	r.workers.Run(len(r.examples), func(worker, i int) {
		logits := r.logMasses[i*classes:][:classes]
		floats.Scale(r.examples[i].gain, logits)
		if r.examples[i].offset != nil {
			floats.Add(logits, r.examples[i].offset)
		}
		floats.AddConst(-nn.Probabilities(scratch[worker].classes, logits), logits)
	})

	steps := mat.NewDense(r.features.Columns, classes, nil)
	err := r.workers.Try(ctx, classes, func(worker, class int) error {
		if step := scratch[worker].step(class, damping); step != nil {
			steps.SetCol(class, step)
		}
		return nil
	})
	if err != nil {
		return err
	}
	var change mat.Dense
	change.Mul(r.basis, steps)
	parameters, lastLayer := r.network.Parameters(), change.RawMatrix().Data
	floats.Add(parameters[len(parameters)-len(lastLayer):], lastLayer)
	r.network.SetParameters(parameters)
	return nil
}
