package langevin

import (
	"math"
	"sync"

	"github.com/driftwell-sci/driftwell/internal/clock"
	"github.com/driftwell-sci/driftwell/internal/kernel"
	"github.com/driftwell-sci/driftwell/internal/team"
)

// Kernel names the instruction set in use: "avx512", "avx2" or "portable".
// Runs on the first two give the same bits.
func Kernel() string { return kernel.Name() }

const (
	// blockGroups keeps a block's positions, generators and noise in the first-level cache.
	blockGroups = 16
	// workerSteps is the fewest particle-steps that repay waking a worker.
	workerSteps = 1 << 17
)

// A run is what the blocks of one simulation share.
type run struct {
	System
	Settings
	workers, blocks, groups int

	// With a polynomial drift and constant diffusion, a step adds shift(x) +
	// amplitude·noise in one kernel. Otherwise shift is nil.
	shift     []float64
	amplitude float64
	largest   float64 // a position beyond it has blown up

	mutex sync.Mutex
	done  float64 // particle-steps
}

func newRun(system System, settings Settings) (*run, error) {
	if err := system.Validate(); err != nil {
		return nil, err
	}
	if err := settings.Validate(); err != nil {
		return nil, err
	}
	r := &run{System: system, Settings: settings, largest: math.MaxFloat64, groups: ceilDiv(settings.Particles, kernel.Group)}
	r.workers = int(min(float64(min(team.Size(settings.Workers), r.groups)), 1+r.particleSteps()/workerSteps))
	r.blocks = min(ceilDiv(r.groups, blockGroups*r.workers)*r.workers, r.groups)

	if diffusion, ok := ConstantValue(system.Diffusion); ok {
		r.amplitude = math.Sqrt(2 * diffusion * settings.Dt)
		for _, coefficient := range asPolynomial(system.Drift) {
			r.shift = append(r.shift, coefficient*settings.Dt)
		}
	}
	return r, nil
}

func ceilDiv(a, b int) int { return (a-1)/b + 1 }

func (r *run) time(step int) float64 { return clock.After(r.Start.T, step, r.Dt) }

func (r *run) particleSteps() float64 { return float64(r.Particles) * float64(r.Steps) }

// firstParticle deals whole groups to the blocks as evenly as it can.
func (r *run) firstParticle(block int) int {
	return min((block*(r.groups/r.blocks)+min(block, r.groups%r.blocks))*kernel.Group, r.Particles)
}

func (r *run) report(particleSteps int) {
	if r.Progress == nil {
		return
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.done += float64(particleSteps)
	r.Progress(r.done / r.particleSteps())
}
