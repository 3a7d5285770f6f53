package lawfit

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/driftwell-sci/driftwell/internal/chain"
	"github.com/driftwell-sci/driftwell/langevin"
)

// A track does not show which way its particle faces. So each node has weights of its own for the orientations
// of the pairs that start in it, in proportion to exp(a·c + b·c²). Pairs at all lags start from the same rows and
// share them, which tells the propulsion, since it fades, from the drift, which does not. Nothing is assumed of how the tracks began.
const (
	firstLeaning = 1 // among the extra weights, after the noise
	leaningPrior = 2
)

// leanings is the number of those weights for each node.
func leanings(kind langevin.ActiveKind) int { return min(int(kind), 2) }

// lean returns the share of each orientation.
func lean(compass *chain.Compass, weights []float64) []float64 {
	shares := make([]float64, compass.Count())
	for k := range shares {
		var exponent float64
		for _, weight := range slices.Backward(weights) {
			exponent = (exponent + weight) * compass.Cosines[k]
		}
		shares[k] = compass.Share(k) * math.Exp(min(exponent, 100))
	}
	floats.Scale(1/floats.Sum(shares), shares)
	return shares
}

// A balance is the knowledge that orientations are uniform over all nodes together, since they turn whatever the position.
// It predicts the excess of the means of c and of c².
type balance struct {
	site   setup
	shares []float64 // of the nodes
}

func (b *balance) setup() *setup { return &b.site }

func (b *balance) expect(_ context.Context, w *workspace, dst, extra []float64) error {
	clear(dst)
	compass := &w.operator.Compass
	for node, share := range b.shares {
		for k, part := range lean(compass, extra[firstLeaning+node*len(dst):][:len(dst)]) {
			for power := range dst {
				dst[power] += share * (part - compass.Share(k)) * math.Pow(compass.Cosines[k], float64(power+1))
			}
		}
	}
	return nil
}

func (f *trackFit) newBalance() *balance {
	b, count := &balance{shares: make([]float64, f.nodeCount())}, leanings(f.kind)
	f.eachPair(f.lag, func(from, _ int) {
		if f.nodes[from] != noNode {
			b.shares[f.nodes[from]]++
		}
	})
	rows := floats.Sum(b.shares)
	floats.Scale(1/rows, b.shares)
	independent := min(float64(len(f.ends))+rows*f.interval*f.activity().Decay()/2, rows)
	b.site = setup{
		lattice:  lattice{x: []float64{f.mean, f.mean}, h: f.spread},
		observed: make([]float64, count), variance: []float64{1 / independent / float64(f.kind), 0.05 / independent}[:count],
	}
	return b
}

// guessActivity reads the covariance of successive steps. For steps of a time τ, that over τ
// peaks at 0.41 times the propulsion's diffusion, where τ is 1.26 persistence times.
func (s *sample) guessActivity(diffusion float64) langevin.Activity {
	decay, added := 4*diffusion/(s.spread*s.spread), 0.0
	for rows, most := 1, s.typicalRows()/2; rows < most; rows *= 2 {
		var product, squares, count float64
		s.eachPair(2*rows+1, func(from, to int) {
			step := func(row int) float64 {
				return s.x[row+rows] - s.x[row] - s.stepMean*(s.t[row+rows]-s.t[row])/s.interval
			}
			first := step(from)
			product, squares, count = product+first*step(to-rows), squares+first*first, count+1
		})
		time := float64(rows) * s.interval
		if sure := (product - 3*squares*math.Sqrt(float64(rows)/count)) / count / time / 0.41; sure > added {
			decay, added = 1.26/time, sure
		}
	}
	if added == 0 { // a trap hides it
		added = diffusion
	}
	return newActivity(s.kind, added*decay*math.Exp(min(decay*s.interval, 1)), decay)
}

// typicalRows is the length of the track that a typical row is in.
func (s *sample) typicalRows() int {
	var squares float64
	begin := 0
	for _, end := range s.ends {
		squares, begin = squares+float64(end-begin)*float64(end-begin), end
	}
	return int(squares / float64(len(s.x)))
}

func (f *trackFit) startActive() {
	guess := f.guessActivity(f.basis.Diffusion)
	if f.activate(guess); f.kind == langevin.RunAndTumble { // two weights could not describe such a part of a Brownian particle's orientations
		f.splitByPast(guess, f.basis.Diffusion)
	}
	f.basis.Diffusion = max(f.basis.Diffusion-guess.MeanSquare()*f.interval/2, f.basis.Diffusion/4)
	f.basis.Drift = max(f.basis.Drift, math.Sqrt(guess.MeanSquare()))
	f.weights[constant] = f.stepMean / f.interval / f.basis.Drift
	f.basis.Linear, weightsOf(f.weights, Diffusion)[constant] = true, 1 // D may be too small to show, and ln D would then wander
	count := leanings(f.kind) * f.nodeCount()
	f.weights, f.extra = append(f.weights, make([]float64, count)...), append(f.extra, slices.Repeat([]float64{leaningPrior}, count)...)
}

// activeLags reach to about three persistence times, if the tracks do. Long pairs overlap, so they count for less.
func (f *trackFit) activeLags(ratio float64) (lags []lag) {
	const mostLags = 6
	longest := min(3/(f.activity().Decay()*f.interval), 0.4*float64(f.typicalRows()), 4096) / float64(f.lag)
	doublings := int(math.Round(math.Log2(max(longest, min(4, 0.6*float64(f.typicalRows()/f.lag)), 1))))
	for k := range min(doublings+1, mostLags) {
		multiple := 1 << k
		if k > 1 && doublings >= mostLags {
			multiple = 2 << ((k - 1) * (doublings - 1) / (mostLags - 2))
		}
		lags = append(lags, lag{f.lag * multiple, math.Sqrt((1 + ratio) / (float64(multiple) + ratio))})
	}
	return lags
}

func (f *trackFit) fastest() float64 { return f.activity().Speed + math.Abs(f.stepMean)/f.interval }

func (f *trackFit) driftSlope(low, high float64) float64 {
	v := f.basis.fields(f.basis.features([]float64{low, high}), f.weights)[Drift]
	return (v[1] - v[0]) / (high - low)
}

// eachPairAt visits the pairs of a lag. Beyond the first, those of an active particle go by the clock
// and not by rows, since gaps would mix steps of different times, which distorts their shape.
func (f *trackFit) eachPairAt(within span, rows int, visit func(from, to int)) {
	if f.kind == langevin.Passive || rows == f.lag {
		f.eachPairIn(within, rows, visit)
		return
	}
	dt := float64(rows) * f.interval
	slack := min(0.08*dt, 0.6*f.interval)
	f.eachTrack(within, func(starts span, end int) {
		for from, to := starts.first, starts.first; from < starts.end; from++ {
			for to < end && f.t[to] < f.t[from]+dt-slack {
				to++
			}
			if to < end && f.t[to] < f.t[from]+dt+slack {
				visit(from, to)
			}
		}
	})
}

// layer is the thickness of the layer in which the particles gather at a wall, or a share of a step if that is more.
func (f *trackFit) layer() float64 { return max(f.typicalDiffusion()/f.fastest(), f.stepStd/50) }

// reserve makes pairs start only at rows that can also start one of the given lag.
// An absorbing wall ends some tracks early, which must not favour them, so there the clock decides.
func (s *sample) reserve(rows int) {
	s.stops = s.stops[:0]
	begin, latest := 0, floats.Max(s.t)
	for _, end := range s.ends {
		last := s.t[end-1]
		if s.walls.Has(langevin.Absorbing) {
			last = latest
		}
		stop, _ := slices.BinarySearch(s.t[begin:end], last-(float64(rows)-0.5)*s.interval)
		s.stops, begin = append(s.stops, begin+stop), end
	}
}

// splitByPast divides each node by the way that its particles have lately been going. That sorts them by orientation
// far better than their position does, and so shows how fast it is forgotten. The last step is left out, for the noise that it shares with the next.
func (s *sample) splitByPast(a langevin.Activity, diffusion float64) {
	// The mean forgets at the rate of Kalman's filter.
	forgetting := a.Decay() * math.Sqrt(1+a.Diffusion()/diffusion)
	third := 0.6 * math.Sqrt((diffusion+a.MeanSquare()/(forgetting+a.Decay()))/forgetting)
	bounds := []float64{-third, third}
	s.pasts = len(bounds) + 1
	begin := 0
	for _, end := range s.ends {
		var lately float64
		for row := begin; row < end; row++ {
			if part, _ := slices.BinarySearch(bounds, lately); s.nodes[row] != noNode {
				s.nodes[row] = s.nodes[row]*uint8(s.pasts) + uint8(part)
			}
			if row > begin {
				dt := s.t[row] - s.t[row-1]
				lately = lately*math.Exp(-forgetting*dt) + s.x[row] - s.x[row-1] - s.stepMean*dt/s.interval
			}
		}
		begin = end
	}
}
