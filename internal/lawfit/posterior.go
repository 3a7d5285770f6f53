package lawfit

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/driftwell-sci/driftwell/internal/linalg"
)

// A prior is the standard deviation of each weight. One of 0 holds its weight at 0.
type prior []float64

func (p prior) cost(weights []float64) (sum float64) {
	for i, std := range p {
		if std > 0 {
			sum += weights[i] * weights[i] / (2 * std * std)
		}
	}
	return sum
}

func (p prior) active() (indices []int) {
	for i, std := range p {
		if std > 0 {
			indices = append(indices, i)
		}
	}
	return indices
}

// A scaled quadratic is one whose loss is divided by a dispersion: the factor by which it overstates what the data knows.
type scaled struct {
	*quadratic
	dispersion float64
	full       linalg.Matrix // both triangles of the curvature, divided by the dispersion
}

func (q *quadratic) scale(dispersion float64) scaled {
	full := linalg.New(len(q.free), len(q.free))
	for i := range q.free {
		for j := i; j < len(q.free); j++ {
			full.Row(i)[j] = q.curvature.Row(i)[j] / dispersion
			full.Row(j)[i] = full.Row(i)[j]
		}
	}
	return scaled{q, dispersion, full}
}

// A posterior is the Gaussian that a quadratic and a prior make.
type posterior struct {
	mode []float64
	// cost is the loss and the prior's cost at the mode, less the loss at the quadratic's own weights.
	cost float64
	// evidence is the logarithm of the marginal likelihood, but for a constant. It is -Inf if rounding has spoilt the factor.
	evidence float64

	active []int         // places among the free weights
	stds   []float64     // of those
	factor linalg.Matrix // Cholesky's, of the precision in units of the prior
}

// solve takes a prior that is 0 for any weight which is not free. A damping above 0 holds the mode near the quadratic's weights.
func (q scaled) solve(p prior, damping float64) *posterior {
	post, step := &posterior{mode: slices.Clone(q.weights), evidence: math.Inf(-1)}, make([]float64, len(q.free))
	for k, index := range q.free {
		if p[index] > 0 {
			post.active, post.stds = append(post.active, k), append(post.stds, p[index])
		} else {
			step[k] = -q.weights[index]
		}
	}
	n := len(post.active)
	post.factor = linalg.New(n, n)
	pull := make([]float64, n)
	for i, k := range post.active {
		std, from, to := post.stds[i], q.full.Row(k), post.factor.Row(i)
		for j := i; j < n; j++ {
			to[j] = std * from[post.active[j]] * post.stds[j]
		}
		to[i] = (1 + damping) * (to[i] + 1)
		pull[i] = -std*(q.gradient[k]/q.dispersion+floats.Dot(from, step)) - q.weights[q.free[k]]/std
	}
	if !post.factor.Cholesky(nil) {
		return post
	}
	post.factor.Solve(pull)
	var logVolume float64
	for i, k := range post.active {
		step[k] = post.stds[i] * pull[i]
		logVolume -= math.Log(post.factor.Row(i)[i])
	}
	for k, index := range q.free {
		post.mode[index] += step[k]
	}
	post.cost = floats.Dot(q.gradient, step)/q.dispersion + floats.Dot(q.full.TransposeTimes(step), step)/2 + p.cost(post.mode)
	post.evidence = logVolume - post.cost
	return post
}

// times applies the posterior's covariance to a vector on the free weights.
func (p *posterior) times(v []float64) []float64 {
	solved, result := make([]float64, len(p.active)), make([]float64, len(v))
	for i, k := range p.active {
		solved[i] = p.stds[i] * v[k]
	}
	p.factor.Solve(solved)
	for i, k := range p.active {
		result[k] = p.stds[i] * solved[i]
	}
	return result
}

// marginal is the quadratic in some weights alone, with the rest integrated out under a prior that is 0 for those.
// Its evidence differs from the whole's by a constant, and is far cheaper.
func (q scaled) marginal(p prior, kept func(index int) bool) scaled {
	held := *q.quadratic // with the kept weights at 0, which solve then leaves as they are
	held.weights = slices.Clone(q.weights)
	m, places := &quadratic{weights: make([]float64, len(q.weights))}, []int{}
	for k, index := range q.free {
		if kept(index) {
			m.free, places, m.weights[index], held.weights[index] = append(m.free, index), append(places, k), q.weights[index], 0
		}
	}
	post, step := scaled{&held, q.dispersion, q.full}.solve(p, 0), make([]float64, len(q.free))
	for k, index := range q.free {
		step[k] = post.mode[index] - held.weights[index]
	}
	full := linalg.New(len(places), len(places))
	for i, k := range places {
		row := q.full.Row(k)
		m.gradient = append(m.gradient, q.gradient[k]/q.dispersion+floats.Dot(row, step))
		explained := post.times(row)
		for j, other := range places {
			full.Row(i)[j] = row[other] - floats.Dot(q.full.Row(other), explained)
		}
	}
	return scaled{m, 1, full}
}

// scatter lists how far each block of the data has pulled the mode. The sum of their
// squares is the sandwich estimate of its covariance, which holds even if the likelihood is wrong.
func (q scaled) scatter(p *posterior) (pulls, gradients [][]float64) {
	blocks := float64(q.blocks.Rows)
	mean := q.blocks.TransposeTimes(slices.Repeat([]float64{1 / blocks}, q.blocks.Rows))
	for b := range q.blocks.Rows {
		gradient := floats.SubTo(make([]float64, len(mean)), q.blocks.Row(b), mean)
		floats.Scale(math.Sqrt(blocks/(blocks-1))/q.dispersion, gradient)
		pulls, gradients = append(pulls, p.times(gradient)), append(gradients, gradient)
	}
	return pulls, gradients
}

// measureDispersion compares the scatter of the blocks with what the curvature promises, in the law's weights.
func (q scaled) measureDispersion(p *posterior) float64 {
	var seen, promised float64
	law := sortedBelow(q.free, lawWeights)
	pulls, gradients := q.scatter(p)
	for b := range pulls {
		seen += floats.Dot(pulls[b][:law], gradients[b][:law])
	}
	for _, k := range p.active {
		if k < law {
			promised += p.times(q.full.Row(k))[k]
		}
	}
	return q.dispersion * seen / promised
}

func sortedBelow(sorted []int, limit int) int {
	count, _ := slices.BinarySearch(sorted, limit)
	return count
}
