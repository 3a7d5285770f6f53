package lawfit

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/driftwell-sci/driftwell/internal/kernel"
	"github.com/driftwell-sci/driftwell/internal/linalg"
	"github.com/driftwell-sci/driftwell/internal/team"
)

// These stand among the free weights for the logarithm of a factor on a whole field.
const wholeDrift, wholeDiffusion = Drift - 2, Diffusion - 2

// A probe is a direction in which a trial is nudged: a change of one field, or else of one of the other weights.
type probe struct {
	field         int
	shape, change []float64 // of the network's output, and of the field itself
	other         int
}

// probes returns some directions, and how each of the free weights is made of them.
// On a short lattice the terms of a field are nearly alike, so a few orthogonal shapes stand for them all.
func (t *trial) probes(free []int) (probes []probe, parts linalg.Matrix) {
	parts = linalg.New(len(free), len(free))
	for k, index := range free {
		row := parts.Row(k)
		switch ignores := t.setup().ignores; {
		case index < 0:
			row[len(probes)], probes = 1, append(probes, probe{field: index - wholeDrift, change: t.fields[index-wholeDrift]})
		case index >= lawWeights && ignores != nil && ignores(index-lawWeights):
		case index >= fieldWeights:
			row[len(probes)], probes = 1, append(probes, probe{other: index - fieldWeights})
		default:
			field, rest := index/terms, slices.Clone(t.features.Row(index%terms))
			for j, p := range probes {
				if p.shape != nil && p.field == field {
					row[j] = floats.Dot(rest, p.shape)
					kernel.Float64.AddScaled(rest, p.shape, -row[j])
				}
			}
			if squares := floats.Dot(rest, rest); squares > 1e-11*float64(len(rest)) {
				row[len(probes)] = math.Sqrt(squares)
				floats.Scale(1/row[len(probes)], rest)
				probes = append(probes, probe{field: field, shape: rest, change: floats.MulTo(make([]float64, len(rest)), rest, t.gains[field])})
			}
		}
	}
	return probes, parts
}

// slopes has the derivatives of the prediction, in a row for each of the free weights. They are valid until the next call.
func (t *trial) slopes(ctx context.Context, free []int, spaces []workspace, workers *team.Team) (linalg.Matrix, error) {
	probes, parts := t.probes(free)
	slopes, along := &spaces[0].slopes, &spaces[0].along
	slopes.Reset(len(free), len(t.expected))
	along.Reset(len(probes), len(t.expected))
	err := workers.Try(ctx, len(probes), func(worker, k int) error { return t.slope(ctx, &spaces[worker], along.Row(k), probes[k]) })
	slopes.AddProduct(parts, *along)
	return *slopes, err
}

// slope writes the derivative along a probe. A forward difference costs no more than a tangent would.
func (t *trial) slope(ctx context.Context, w *workspace, dst []float64, p probe) error {
	w.setFields(t.fields)
	weights, step := t.others, 1e-6
	if p.shape != nil {
		step /= floats.Norm(p.shape, math.Inf(1))
	}
	if p.change == nil {
		weights = slices.Clone(weights)
		weights[p.other] += step
	} else {
		kernel.Float64.AddScaled(w.fields[p.field], p.change, step)
	}
	w.replay, w.steps, w.start, w.blur, w.noise = true, t.first.steps, t.first.start, t.first.blur, t.first.noise
	err := t.predict(ctx, w, dst, weights)
	kernel.Sub(dst, dst, t.expected)
	floats.Scale(1/step, dst)
	return err
}
