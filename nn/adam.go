package nn

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/driftwell-sci/driftwell/internal/kernel"
	"github.com/driftwell-sci/driftwell/internal/team"
)

// A step divides its work in one of two ways, neither of which changes the
// order of any sum with the number of workers.
//
// A small batch goes through the network whole. Each worker then owns some
// panels of every layer, and the weights never travel between cores.
//
// A large batch is cut into shares, which go forward and back on their own, in
// chunks that stay in cache, and each sum a gradient.
//
// Either way, each tile of the weights then gathers its gradient and is updated at once.
const (
	smallBatch             = 128
	leastShare, mostShares = 128, 32
	sharedValues           = 1 << 12 // the fewest inputs and outputs of a small batch that repay sharing
)

type adam[T kernel.Float] struct {
	*model[T]
	objective      Objective
	settings       Settings
	team           *team.Team
	desks          []*desk
	scratch, spare [][]T // room for a tile, for each worker

	mean, square, remembered []T
	steps                    int
	tiles                    []*tile // from the first panels of all layers to their last

	// The batch in hand.
	samples           []int
	training          bool
	losses            []float64
	whole             tape[T]
	shares, shareRows int
	gradients         []T // of the shares, one after another
	random            [mostShares]stream
	step              kernel.AdamStep

	runLoad, runScore, runShare, runTile func(worker, task int) // made once, so that a step allocates nothing
}

// A stream is the random numbers of a share, on cache lines of their own.
type stream struct {
	rand.PCG
	_ [112]byte
}

func (m *model[T]) newOptimiser(objective Objective, settings Settings) optimiser {
	a := &adam[T]{
		model: m, objective: objective, settings: settings, team: team.New(settings.Workers),
		mean: kernel.Aligned[T](len(m.weights)), square: kernel.Aligned[T](len(m.weights)),
	}
	for range a.team.Size() {
		a.desks = append(a.desks, newDesk(m.graph, objective.Derivatives))
		size := tileRows * tilePanels * m.line
		a.scratch, a.spare = append(a.scratch, kernel.Aligned[T](size)), append(a.spare, kernel.Aligned[T](size))
	}
	m.eachTile(func(t *tile) { a.tiles = append(a.tiles, t) })
	slices.SortStableFunc(a.tiles, func(s, t *tile) int { return s.panel*m.layers[t.node].padded - t.panel*m.layers[s.node].padded })
	a.whole.team = a.team
	a.runLoad = func(worker, row int) { a.loadRow(&a.whole, worker, row, row) }
	a.runScore = func(worker, row int) { a.scoreRow(&a.whole, worker, row, row) }
	a.runShare, a.runTile = a.measureShare, a.updateTile
	return a
}

func (a *adam[T]) close() { a.team.Close() }

func (a *adam[T]) large() bool { return len(a.samples) > smallBatch }

// run is the team's Run if the work is worth sharing.
func (a *adam[T]) run(shared bool, tasks int, do func(worker, task int)) {
	if shared {
		a.team.Run(tasks, do)
		return
	}
	for task := range tasks {
		do(0, task)
	}
}

func (a *adam[T]) measure(samples []int, training bool) float64 {
	n := len(samples)
	a.samples, a.training, a.losses = samples, training, slices.Grow(a.losses[:0], n)[:n]
	a.shareRows = max(leastShare, (n-1)/mostShares+1)
	a.shares = (n-1)/a.shareRows + 1
	if a.large() {
		if size := a.shares * len(a.weights); training && len(a.gradients) < size {
			a.gradients = kernel.Aligned[T](size)
		}
		a.team.Run(a.shares, a.runShare)
	} else {
		a.prepare(&a.whole, n)
		a.run(n*a.inputs >= sharedValues, n, a.runLoad)
		a.whole.forward(a.dropout(0))
		a.run(n*a.output().Width >= sharedValues, n, a.runScore)
		if training {
			a.whole.backward()
		}
	}
	var sum float64
	for _, loss := range a.losses {
		sum += loss
	}
	return sum / float64(n)
}

// dropout returns the random numbers of a share in this step, or nil outside training.
func (a *adam[T]) dropout(share int) *rand.PCG {
	if !a.training {
		return nil
	}
	random := &a.random[share].PCG
	random.Seed(a.settings.Seed, uint64(a.steps)*mostShares+uint64(share))
	return random
}

func (a *adam[T]) prepare(t *tape[T], rows int) {
	t.prepare(a.model, a.objective.Derivatives, a.objective.InputDerivatives != nil, rows)
}

func (a *adam[T]) loadRow(t *tape[T], worker, row, place int) {
	t.ask(a.desks[worker], &a.objective, row, a.samples[place])
}

func (a *adam[T]) scoreRow(t *tape[T], worker, row, place int) {
	a.losses[place] = t.score(a.desks[worker], &a.objective, row, a.samples[place], 1/float64(len(a.samples)))
}

func (a *adam[T]) measureShare(worker, index int) {
	t := a.tapes.Get() // likely the one that this core used last
	defer a.tapes.Put(t)
	random := a.dropout(index)
	begin, end := index*a.shareRows, min((index+1)*a.shareRows, len(a.samples))
	for first := begin; first < end; first += chunkRows {
		a.prepare(t, min(chunkRows, end-first))
		for row := range t.rows {
			a.loadRow(t, worker, row, first+row)
		}
		t.forward(random)
		for row := range t.rows {
			a.scoreRow(t, worker, row, first+row)
		}
		if !a.training {
			continue
		}
		t.backward()
		a.eachTile(func(tile *tile) {
			t.addGradient(a.view(a.gradients[index*len(a.weights):], tile), first > begin, tile, a.spare[worker])
		})
	}
}

// gather sets dst to the batch's gradient in one tile.
func (a *adam[T]) gather(dst kernel.Panels[T], t *tile, worker int) {
	if !a.large() {
		a.whole.addGradient(dst, false, t, a.spare[worker])
		return
	}
	for panel := range t.panels {
		shares := kernel.Panels[T]{Data: a.view(a.gradients, t).From(0, panel).Data, Row: len(a.weights), Panel: a.line}
		a.ops.Product(kernel.Panels[T]{Data: a.column(dst, t, panel), Panel: a.line}, a.zeros, a.one, shares, 1, t.rows, a.shares)
	}
}

func (a *adam[T]) gradient() []float64 {
	all := make([]T, len(a.weights))
	a.eachTile(func(t *tile) { a.gather(a.view(all, t), t, 0) })
	return a.unpack(all)
}

func (a *adam[T]) update(rate float64) {
	a.steps++
	s := a.settings.Adam
	meanBias, rootSquareBias := 1-math.Pow(s.Beta1, float64(a.steps)), math.Sqrt(1-math.Pow(s.Beta2, float64(a.steps)))
	a.step = kernel.AdamStep{
		Beta1: s.Beta1, Beta2: s.Beta2, Rate: rate * rootSquareBias / meanBias, Epsilon: s.Epsilon * rootSquareBias,
		Keep: 1 - rate*s.WeightDecay,
	}
	const adamRows = 16 // of a product that cost as much as an update
	a.run((len(a.samples)+adamRows)*(len(a.weights)/a.line) >= sharedLines, len(a.tiles), a.runTile)
}

func (a *adam[T]) updateTile(worker, index int) {
	t, step := a.tiles[index], a.step
	if t.link == nil {
		step.Keep = 1 // biases do not decay
	}
	gradient := a.packed(a.scratch[worker], 0, t.rows)
	a.gather(gradient, t, worker)
	weights, mean, square := a.view(a.weights, t), a.view(a.mean, t), a.view(a.square, t)
	for p := range t.panels {
		a.ops.Adam(a.column(weights, t, p), a.column(mean, t, p), a.column(square, t, p), a.column(gradient, t, p), step)
	}
	a.transpose(t)
}

func (a *adam[T]) remember() { a.remembered = append(a.remembered[:0], a.weights...) }

func (a *adam[T]) restore() {
	copy(a.weights, a.remembered)
	a.eachTile(a.transpose)
}
