package pinn

import (
	"context"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/driftwell-sci/driftwell/internal/kernel"
	"github.com/driftwell-sci/driftwell/internal/team"
	"github.com/driftwell-sci/driftwell/langevin"
	"github.com/driftwell-sci/driftwell/nn"
)

// TrainDense trains a dense propagator by Adam, with ∂P/∂t from forward-mode
// differentiation in Δt. Newton's method on the data term then refits the last
// layer, for as long as that lowers the whole loss on the validation pairs.
func TrainDense(ctx context.Context, problem PropagatorProblem, settings NetworkSettings) (*Dense, error) {
	if problem.Active != langevin.Passive { // its density in x obeys no equation of its own
		problem.Weight = 0
	}
	p, err := newPairs(problem)
	if err != nil {
		return nil, err
	}
	if settings, err = settings.complete(DefaultDense(), len(p.Starts)); err != nil {
		return nil, err
	}
	network, err := settings.newNetwork(p.grid.Cells+1, 1)
	if err != nil {
		return nil, err
	}
	d := newDenseLoss(p)
	random := rand.New(rand.NewPCG(settings.Training.Seed, 1))
	// samples gives each start the gap of one frame, which rollouts take, and a random one.
	samples := func(starts []int) (all []int) {
		for _, from := range starts {
			all = append(all, d.sample(from, 1), d.sample(from, 1+random.IntN(p.Gap)))
		}
		return all
	}
	training, validation := settings.holdOut(p.Starts)
	task := nn.Problem{
		Objective: d.objective(), Training: training, Validation: samples(validation),
		Curriculum: func(starts []int, epoch int) {
			widest := p.widestGap(float64(epoch) / float64(settings.Training.Epochs))
			for i, from := range starts {
				starts[i] = d.sample(from, 1+random.IntN(widest))
			}
		},
	}
	settings.Training.MinEpochs = max(settings.Training.MinEpochs, settings.Training.Epochs/2) // the curriculum's length
	if err := fit(ctx, network, task, settings.Training, samples(training), d.example); err != nil {
		return nil, err
	}
	return &Dense{d.header, network}, nil
}

// denseLoss is the loss of pairs as a function of a dense propagator's raw outputs.
type denseLoss struct {
	*pairs
	header        denseHeader
	encoded, logs [][]float64 // of each frame
	scratch       team.Scratch[[]float64]
}

func newDenseLoss(p *pairs) *denseLoss {
	d := &denseLoss{pairs: p, header: denseHeader{timing: p.timing()}}
	d.header.Gain = math.Sqrt(p.typical) * float64(p.Gap)
	for _, masses := range p.masses {
		d.encoded, d.logs = append(d.encoded, encode(masses)), append(d.logs, logarithms(masses))
	}
	for from := range len(p.Frames) - 1 {
		d.header.Longest = max(d.header.Longest, p.dt(p.pair(from, p.Gap)))
	}
	return d
}

// sample numbers a pair. With a gap of 1, the number is that of its first frame.
func (d *denseLoss) sample(from, gap int) int { return from + (d.pair(from, gap).gap-1)*len(d.Frames) }

func (d *denseLoss) pairOf(sample int) pair {
	return pair{sample % len(d.Frames), 1 + sample/len(d.Frames)}
}

func (d *denseLoss) example(sample int) example {
	pr := d.pairOf(sample)
	scale := d.scale(pr)
	return example{offset: d.logs[pr.from], target: d.masses[pr.to()], gain: d.header.Gain * d.dt(pr) / d.header.Longest, weight: scale * scale}
}

func (d *denseLoss) objective() nn.Objective {
	objective := nn.Objective{
		Input: func(dst []float64, sample int) {
			pr := d.pairOf(sample)
			dst[copy(dst, d.encoded[pr.from])] = d.dt(pr) / d.header.Longest
		},
		Loss: d.loss,
	}
	if d.residual != nil {
		objective.Derivatives = []nn.Derivative{{Input: d.grid.Cells + 1}}
	}
	return objective
}

// loss works from the output g and its derivative g′ in s = Δt/Longest:
//
//	P = softmax(ln P₀ + Gain·s·g)        ∂P/∂t = P·a, with a = r - ⟨r⟩ and r = Gain·(g + s·g′)/Longest
func (d *denseLoss) loss(gradient, output nn.Jet, sample int) float64 {
	n, buffer := len(output.Value), d.scratch.Get()
	defer d.scratch.Put(buffer)
	if len(*buffer) == 0 {
		*buffer = make([]float64, 4*n)
	}
	masses, a, rate, physics, data := (*buffer)[:n], (*buffer)[n:2*n], (*buffer)[2*n:3*n], (*buffer)[3*n:], gradient.Value
	pr, ops := d.pairOf(sample), kernel.Float64
	s, speed, scale := d.dt(pr)/d.header.Longest, d.header.Gain/d.header.Longest, d.scale(pr)

	nn.Probabilities(masses, floats.AddScaledTo(masses, d.logs[pr.from], d.header.Gain*s, output.Value))
	if d.residual != nil {
		floats.Scale(speed, floats.AddScaledTo(a, output.Value, s, output.First[0]))
		floats.AddConst(-floats.Dot(masses, a), a)
		ops.Mul(rate, masses, a)
	}
	d.misfit(data, physics, pr, scale, masses, rate)
	loss := floats.Dot(data, data) + floats.Dot(physics, physics)

	// Backwards: data becomes the gradient in P and then in g, and physics that in ∂P/∂t and then in r.
	d.misfitGradient(data, physics, rate, pr, scale)
	if d.residual != nil {
		floats.AddConst(-floats.Dot(masses, physics), physics)
		ops.AddProduct(data, physics, a)
		ops.Mul(physics, physics, masses)
	}
	floats.AddConst(-floats.Dot(masses, data), data)
	ops.Mul(data, data, masses)
	floats.Scale(d.header.Gain*s, data)
	if d.residual != nil {
		floats.AddScaled(data, speed, physics)
		floats.ScaleTo(gradient.First[0], speed*s, physics)
	}
	return loss
}
