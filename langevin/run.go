package langevin

import (
	"cmp"
	"math"
	"math/bits"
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

	law        Law
	move       move
	rotation   rotation
	cumulative []float64 // of a start's density
	key        uint64
	largest    float64 // a position beyond it has blown up

	// mirrored has the walls that act on the end of a step, and bridged those that act on the path within it.
	mirrored, bridged Walls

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

	r.key, r.cumulative = kernel.Key(settings.Seed, settings.Stream), system.Start.cumulative(system.Walls)
	r.law = system.Law(r.stepLength())
	r.mirrored, r.bridged = system.Walls.only(Reflecting, Periodic), system.Walls.only(Absorbing)
	if settings.Scheme == Weak2 || settings.Scheme == Exact || system.Walls.Has(Absorbing) {
		r.bridged = system.Walls.only(Absorbing, Reflecting)
	}
	var err error
	if r.rotation, err = newRotation(system.Active, settings.Dt); err != nil {
		return nil, err
	}
	r.move, err = r.chooseMove()
	return r, err
}

// stepLength is about how far a particle moves in its first step. A simulation
// is right only if the fields are smooth over that length.
func (r *run) stepLength() float64 {
	low, high := r.Start.Range()
	left, right := r.Walls.Bounds()
	x, value := []float64{min(max(low/2+high/2, left), right)}, []float64{0}
	if r.Diffusion.Eval(value, x, r.Start.T); value[0] > 0 {
		return math.Sqrt(2 * value[0] * r.Dt)
	}
	if r.Active.Propels() {
		return r.Active.Speed * r.Dt
	}
	if r.Drift != nil {
		if r.Drift.Eval(value, x, r.Start.T); math.Abs(value[0]) > 0 {
			return math.Abs(value[0]) * r.Dt
		}
	}
	return 1e-3 * min(right-left, cmp.Or(math.Abs(x[0]), 1))
}

func ceilDiv(a, b int) int { return (a-1)/b + 1 }

func (r *run) time(step int) float64 { return clock.After(r.Start.T, step, r.Dt) }

func (r *run) particleSteps() float64 { return float64(r.Particles) * float64(r.Steps) }

// firstParticle deals whole groups to the blocks as evenly as it can, so that every stretch of blocks has its share.
func (r *run) firstParticle(block int) int {
	high, low := bits.Mul64(uint64(block), uint64(r.groups))
	group, _ := bits.Div64(high, low, uint64(r.blocks))
	return r.First + min(int(group)*kernel.Group, r.Particles)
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
