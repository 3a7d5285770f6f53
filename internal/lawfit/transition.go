package lawfit

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/driftwell-sci/driftwell/internal/chain"
	"github.com/driftwell-sci/driftwell/internal/kernel"
	"github.com/driftwell-sci/driftwell/langevin"
)

// A camera is what stands between a position and its observation.
type camera struct {
	exposure float64
	// The variance of the localisation noise is known + unit times the first extra weight.
	known, unit float64
}

func (c camera) variance(extra []float64) float64 { return c.known + c.unit*extra[0] }

// outliers is the share of the observations that may fall anywhere, so that a mislinked step cannot rule the fit.
const outliers = 1e-4

// A transition is the experiment of all the pairs of observations that start near one
// position and are about one time apart. It predicts the histogram of their second positions.
//
// An exposure e averages the path. To first order in e, that is a step shorter by e/3, which has
// the drift of e/6 at each end, and noise whose variance is lower by D·e/3 (Berglund, Phys. Rev. E 82, 011917, 2010).
type transition struct {
	site setup
	camera
	from, dt, count float64
	trend           float64 // of the step with the start, among the pairs
	// slope and bend are the first two derivatives of ln p, where p is the density of first observations.
	// They say where the particle was, given where it was seen (Tweedie's formula).
	slope, bend float64
	// For an active particle: the range of the extra weights that orient the start, and the variance that it has besides the noise's.
	leanings     [2]int
	scatter      float64
	relaxation   float64 // the time of the step, over that of any trap
	stepVariance float64 // in cells²
}

func (t *transition) setup() *setup { return &t.site }

// place is the position, in cells from the first centre, at which a step of the given length ends.
func (t *transition) place(step float64) float64 { return (t.from - t.site.x[0] + step) / t.site.h }

func (t *transition) expect(ctx context.Context, w *workspace, dst, extra []float64) error {
	h, noise := t.site.h, t.variance(extra)
	unsure, scatter := noise*min(max(1+noise*t.bend, 0.3), 1.5)/(h*h), t.scatter/(h*h)
	if !w.replay || noise != w.noise {
		w.noise = noise
		w.start = boxed(bell(unsure), scatter)
		w.blur = bell(noise/(h*h) + binningVariance)
	}
	v, d := w.fields[Drift], w.fields[Diffusion]
	cell := min(max(int(math.Round(t.place(0))), 1), len(v)-2)
	net := noise - (d[cell]-t.site.added)*t.exposure/3
	shift := net*t.slope + t.exposure*(v[cell]/6-(d[cell+1]-d[cell-1])/(6*h))
	for k, part := range lean(&w.operator.Compass, extra[t.leanings[0]:t.leanings[1]]) {
		deposit(w.operator.Facing(k, chain.Cells(w.vector)), w.start, t.place(shift+t.exposure*w.operator.Velocity(k)/3), part)
	}

	if err := w.advance(ctx, t.dt-t.exposure/3); err != nil {
		return err
	}
	masses := w.masses()
	if w.spare = resized(w.spare, len(masses)); w.operator.Count() > 1 && t.site.ends == [2]langevin.WallKind{} {
		t.sharpen(masses, w.spare, t.place(shift), min(d[cell]*(t.dt-t.exposure/3)/(h*h), t.stepVariance/2), unsure+scatter)
	}
	if t.exposure > 0 {
		kernel.Float64.Mul(w.spare, v, masses)
		for i := 1; i < len(masses); i++ {
			carried := (w.spare[i-1] + w.spare[i]) * t.exposure / (12 * h)
			masses[i-1], masses[i] = masses[i-1]-carried, masses[i]+carried
		}
	}
	copy(dst, masses)
	w.spare = blur(dst, w.blur, w.spare)
	share(dst, t.count)
	return nil
}

// share scales probabilities to counts. A pair is seen only if its particle is still there, so they are conditional on that.
func share(expected []float64, count float64) {
	if !kernel.Within(expected, 0, math.MaxFloat64) {
		for i := range expected {
			expected[i] = max(expected[i], 0)
		}
	}
	scale := (1 - outliers) * count / max(floats.Sum(expected), 1e-100)
	kernel.Polynomial(expected, expected, []float64{outliers * count / float64(len(expected)), scale})
}

// bell returns centred weights of the given variance, in cells², that are as near a Gaussian as their spacing allows.
func bell(variance float64) []float64 {
	const stepVariance = 1. / 3 // at which three weights have a Gaussian's kurtosis
	reach := 1 + int(min(variance/stepVariance, 6*math.Sqrt(variance)+2))
	weights, next := make([]float64, 2*reach+3), make([]float64, 2*reach+3)
	for weights[reach+1] = 1; variance > 0; variance -= stepVariance {
		side := min(variance, stepVariance) / 2
		for i := 1; i <= 2*reach+1; i++ {
			next[i] = weights[i] + side*(weights[i-1]-2*weights[i]+weights[i+1])
		}
		weights, next = next, weights
	}
	return weights[1 : 2*reach+2]
}

// deposit adds centred weights, times a scale, at a place between cells. Cubic interpolation moves them
// there without widening them.
func deposit(masses, weights []float64, place, scale float64) {
	place = min(max(place, -float64(len(masses))/2), 1.5*float64(len(masses)))
	cell := math.Floor(place)
	u := place - cell
	for k, part := range [4]float64{-u * (u - 1) * (u - 2) / 6, (u + 1) * (u - 1) * (u - 2) / 2, -(u + 1) * u * (u - 2) / 2, (u + 1) * u * (u - 1) / 6} {
		addMirrored(masses, weights, int(cell)+k-1-len(weights)/2, scale*part)
	}
}

// addMirrored adds scale·values to dst from an index on, and mirrors back what falls off an end.
func addMirrored(dst, values []float64, index int, scale float64) {
	first, end := min(max(-index, 0), len(values)), max(min(len(dst)-index, len(values)), 0)
	if first < end {
		kernel.Float64.AddScaled(dst[first+index:end+index], values[first:end], scale)
	}
	for _, outside := range [2][2]int{{0, first}, {max(end, first), len(values)}} {
		for i := outside[0]; i < outside[1]; i++ {
			dst[folded(index+i, len(dst), langevin.Reflecting)] += scale * values[i]
		}
	}
}

// folded brings an index that lies beyond an end back among n.
func folded(i, n int, end langevin.WallKind) int {
	if end == langevin.Periodic {
		return (i%n + n) % n
	}
	for i < 0 || i >= n {
		i = max(-1-i, min(i, 2*n-1-i))
	}
	return i
}

// blur convolves the masses with centred weights. What noise carries past a wall is mirrored, in the data
// too: the sharpness of that edge would tell more of the binning than of the noise. It returns its spare memory.
func blur(masses, weights, spare []float64) []float64 {
	spare = resized(spare, len(masses)+len(weights)-1)
	clear(spare)
	for k, weight := range weights {
		kernel.Float64.AddScaled(spare[k:][:len(masses)], masses, weight)
	}
	clear(masses)
	addMirrored(masses, spare, -(len(weights) / 2), 1)
	return spare
}

// binningVariance is what spline adds to a position's, in cells².
const binningVariance = 0.25

// spline shares an observation among the bin nearest to its place and the two beside it.
// That keeps its mean and adds the same variance wherever it falls, even if positions are rounded to pixels.
func spline(place float64) (nearest int, shares [3]float64) {
	centre := math.Floor(place + 0.5)
	u := place - centre
	return int(centre), [3]float64{(0.5 - u) * (0.5 - u) / 2, 0.75 - u*u, (0.5 + u) * (0.5 + u) / 2}
}
