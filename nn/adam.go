package nn

import (
	"math"
	"math/rand/v2"

	"github.com/driftwell-sci/driftwell/internal/kernel"
	"github.com/driftwell-sci/driftwell/internal/team"
)

// A step has two parallel rounds. In the first, each share of the batch goes
// forward and back. In the second, each tile of the weights gathers its
// gradient from the shares, in their order, and is updated while it is in cache.
//
// A small batch has shares of one short chunk, whose tapes are kept for the
// second round. In a large one the tapes would outweigh the weights, so each
// share sums a gradient of its own. Neither split depends on the workers.
const (
	smallBatch, smallShare = 128, 16
	largeShare, mostShares = 128, 32
)

type adam[T kernel.Float] struct {
	*model[T]
	objective Objective
	settings  Settings
	team      *team.Team
	scratch   [][]T // a tile's gradient, for each worker

	mean, square, remembered []T
	steps                    int

	// The batch in hand.
	samples   []int
	training  bool
	shareRows int
	shares    []*share[T]
	step      kernel.AdamStep

	runShare, runTile func(worker, task int) // made once, so that a step allocates nothing
}

type share[T kernel.Float] struct {
	tape     tape[T]
	gradient []T // only in a large batch
	random   rand.PCG
	loss     float64
}

func (m *model[T]) newOptimiser(objective Objective, settings Settings) optimiser {
	a := &adam[T]{
		model: m, objective: objective, settings: settings, team: team.New(settings.Workers),
		mean: kernel.Aligned[T](len(m.weights)), square: kernel.Aligned[T](len(m.weights)),
	}
	a.scratch = make([][]T, a.team.Size())
	a.runShare, a.runTile = a.measureShare, a.updateTile
	return a
}

func (a *adam[T]) close() { a.team.Close() }

func (a *adam[T]) large() bool { return len(a.samples) > smallBatch }

func (a *adam[T]) inUse() []*share[T] { return a.shares[:(len(a.samples)-1)/a.shareRows+1] }

func (a *adam[T]) measure(samples []int, training bool) (loss float64) {
	a.samples, a.training, a.shareRows = samples, training, smallShare
	if a.large() {
		a.shareRows = max(largeShare, (len(samples)-1)/mostShares+1)
	}
	for len(a.shares)*a.shareRows < len(samples) {
		a.shares = append(a.shares, new(share[T]))
	}
	a.team.Run(len(a.inUse()), a.runShare)
	for _, s := range a.inUse() {
		loss += s.loss
	}
	return loss / float64(len(samples))
}

func (a *adam[T]) measureShare(_, index int) {
	s, t := a.shares[index], &a.shares[index].tape
	if a.large() {
		t = a.tapes.Get() // likely the one that this core used last
		defer a.tapes.Put(t)
	}
	var random *rand.PCG
	if a.training {
		random = &s.random
		random.Seed(a.settings.Seed, uint64(a.steps)*mostShares+uint64(index))
	}
	s.loss = 0
	samples := a.samples[index*a.shareRows : min((index+1)*a.shareRows, len(a.samples))]
	for first := 0; first < len(samples); first += chunkRows {
		chunk := samples[first:min(first+chunkRows, len(samples))]
		t.prepare(a.model, a.objective.Derivatives, len(chunk))
		t.forward(func(dst []float64, row int) { a.objective.Input(dst, chunk[row]) }, random)
		s.loss += t.score(&a.objective, chunk, 1/float64(len(a.samples)))
		if a.training {
			t.backward()
			if a.large() {
				s.addGradient(t, first == 0)
			}
		}
	}
}

func (s *share[T]) addGradient(t *tape[T], fromZero bool) {
	if s.gradient == nil {
		s.gradient = kernel.Aligned[T](len(t.weights))
	}
	for i := range t.tiles {
		sum := t.view(s.gradient, &t.tiles[i])
		start := sum
		if fromZero {
			start = t.zeros
		}
		t.addGradient(sum, start, &t.tiles[i])
	}
}

// gather sets dst to the batch's gradient in one tile.
func (a *adam[T]) gather(dst kernel.Panels[T], t *tile) {
	start := a.zeros
	for i, s := range a.inUse() {
		if !a.large() {
			s.tape.addGradient(dst, start, t)
			start = dst
			continue
		}
		for panel := range t.panels {
			sum, part := a.column(dst, t, panel), a.column(a.view(s.gradient, t), t, panel)
			if i == 0 {
				copy(sum, part)
			} else {
				a.ops.AddScaled(sum, part, 1)
			}
		}
	}
}

func (a *adam[T]) gradient() []float64 {
	whole := make([]T, len(a.weights))
	a.team.Run(len(a.tiles), func(_, i int) { a.gather(a.view(whole, &a.tiles[i]), &a.tiles[i]) })
	return a.unpack(whole)
}

func (a *adam[T]) update(rate float64) {
	a.steps++
	s := a.settings.Adam
	meanBias, rootSquareBias := 1-math.Pow(s.Beta1, float64(a.steps)), math.Sqrt(1-math.Pow(s.Beta2, float64(a.steps)))
	a.step = kernel.AdamStep{
		Beta1: s.Beta1, Beta2: s.Beta2, Rate: rate * rootSquareBias / meanBias, Epsilon: s.Epsilon * rootSquareBias,
		Keep: 1 - rate*s.WeightDecay,
	}
	a.team.Run(len(a.tiles), a.runTile)
}

func (a *adam[T]) updateTile(worker, index int) {
	if a.scratch[worker] == nil {
		a.scratch[worker] = kernel.Aligned[T](tileRows * tilePanels * a.line)
	}
	t, step := &a.tiles[index], a.step
	if t.link == nil {
		step.Keep = 1 // biases do not decay
	}
	gradient := a.packed(a.scratch[worker], 0, t.rows)
	a.gather(gradient, t)
	weights, mean, square := a.view(a.weights, t), a.view(a.mean, t), a.view(a.square, t)
	for p := range t.panels {
		a.ops.Adam(a.column(weights, t, p), a.column(mean, t, p), a.column(square, t, p), a.column(gradient, t, p), step)
	}
	a.transpose(t)
}

func (a *adam[T]) remember() { a.remembered = append(a.remembered[:0], a.weights...) }

func (a *adam[T]) restore() {
	copy(a.weights, a.remembered)
	a.transposeAll()
}
