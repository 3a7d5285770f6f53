package lawfit

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/driftwell-sci/driftwell/fokkerplanck"
	"github.com/driftwell-sci/driftwell/histogram"
	"github.com/driftwell-sci/driftwell/internal/team"
	"github.com/driftwell-sci/driftwell/langevin"
	"github.com/driftwell-sci/driftwell/nn"
)

// A frameFit is the search for the law of some frames.
type frameFit struct {
	fit
	*frameStage
	low, high float64   // where the frames have any mass
	mean      []float64 // of the frames
	// looped is the last closed loop of an active law, which is also its long run, and loopedWeights that law.
	looped        []histogram.Density
	loopedWeights []float64
}

// A candidate is a fitted law, and its worst L1 error in a closed loop through the frames.
type candidate struct {
	weights []float64
	miss    float64
}

// or keeps c unless a later and rougher law earns its place with a clearly smaller error.
func (c candidate) or(later candidate) candidate {
	if later.miss < 0.6*c.miss {
		return later
	}
	return c
}

// Fit returns the smoothest law that reproduces the frames, and its worst L1 error in a closed loop through them.
// An error below floor cannot be told from none. Where no particle went the frames say nothing,
// so constants and then straight lines are kept if they do as well as a law of any shape.
func (f *Frames) Fit(ctx context.Context, floor float64, workers *team.Team, progress func(float64)) (Law, float64, error) {
	s := f.newFit(workers)
	search := s.search
	if f.Kind != langevin.Passive {
		search = s.searchActive
	}
	best, err := search(ctx, floor, progress)
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return Law{}, 0, err
	}
	if best.weights == nil {
		return Law{}, 0, errNoLaw(f.Densities[0].Grid)
	}
	law, err := s.basis.Law(best.weights)
	return law, best.miss, err
}

func (s *frameFit) search(ctx context.Context, floor float64, progress func(float64)) (best candidate, err error) {
	if err := s.approach(ctx); err != nil {
		return best, err
	}
	progress(0.3)
	rough, best := slices.Clone(s.weights), candidate{miss: math.Inf(1)}
	q, err := s.linearise(ctx, rough, s.prior().active())
	if err != nil {
		return best, err
	}
	for _, fields := range [][2]smoothness{constants, lines, supple} {
		s.fields, s.weights = fields, slices.Clone(rough)
		// A simple law is worth running if it explains 99% of the change between frames, or nearly all that any can.
		post := q.scale(1e-9).solve(s.prior(), 0)
		if loss := q.loss + 1e-9*post.cost; fields != supple {
			if s.weights = post.mode; loss > 0.01*s.change() && loss > 3*q.loss {
				continue
			}
		}
		if best = best.or(s.polish(ctx, floor)); best.miss < floor {
			break
		}
		progress(0.5)
	}
	return best, nil
}

func errNoLaw(grid histogram.Grid) error {
	return fmt.Errorf("no law could be fitted: the frames are not those of a diffusion that %v can show", grid)
}

func (f *Frames) newFit(workers *team.Team) *frameFit {
	grid, frames := f.Densities[0].Grid, f.Densities[f.Starts[0]:]
	mean, peaks := make([]float64, grid.Cells), make([]float64, grid.Cells)
	for _, d := range frames {
		floats.Add(mean, d.Values)
		for i, value := range d.Values {
			peaks[i] = max(peaks[i], value)
		}
	}
	// above is the range of cells that ever hold the given share of the usual peak.
	above := func(share float64) (first, end int) {
		least := share * floats.Max(mean) / float64(len(frames))
		for end = len(peaks); peaks[end-1] < least; {
			end--
		}
		return slices.IndexFunc(peaks, func(peak float64) bool { return peak >= least }), end
	}
	first, end := above(1e-5)
	// Exact frames tell nearly as much where there is little mass, so the units hardly crowd where there is more.
	for i := range mean {
		mean[i] = math.Pow(mean[i], 0.2)
	}
	s := &frameFit{fit: newFit(basisOver(grid, mean, first, end, f.Walls, levels), workers, 1e-4, nil), frameStage: &frameStage{Frames: f}}
	s.low, s.high = grid.Edge(first), grid.Edge(end)
	return s
}

// change is the loss of a law under which nothing moves, on runs of one frame.
func (s *frameFit) change() (sum float64) {
	for _, e := range s.shortRuns(1) {
		r := e.(*frameRun)
		sum += r.site.loss(append(slices.Clone(s.frame(r.from)), make([]float64, len(r.site.observed)-len(r.start))...))
	}
	return sum
}

func relative(share float64) func(float64) float64 {
	return func(loss float64) float64 { return share*loss + 0.1 }
}

// approach fits single steps, from no drift and the diffusion that alone would change the frames as fast as they do change.
// It refines the lattice until the drift no longer outruns the diffusion across a cell.
func (s *frameFit) approach(ctx context.Context) (err error) {
	for cells := leastCells; ; {
		if s.frameStage, err = s.newStage(ctx, s.low, s.high, cells); err != nil {
			return err
		}
		s.experiments, s.fields = s.shortRuns(1), supple
		s.mean = make([]float64, cells)
		var change, bend float64
		for _, e := range s.experiments {
			r := e.(*frameRun)
			floats.Add(s.mean, r.start)
			change += floats.Distance(r.start, r.site.observed[:cells], 1) / r.elapsed[0]
			for i := 2; i < cells; i++ {
				bend += math.Abs(r.start[i]-2*r.start[i-1]+r.start[i-2]) / (s.h * s.h)
			}
		}
		if cells == leastCells {
			// Frames near their equilibrium hardly change, however fast the particles move, but the very first may still be spreading.
			first, early := s.Densities[0], s.Densities[min(3, len(s.Densities)-1)]
			s.basis.Diffusion = max(change/bend, (early.Variance()-first.Variance())/(4*(early.T-first.T)))
			s.basis.Drift = s.basis.Diffusion / s.basis.Spread * 3
		}
		s.dispersion = 1e-6 * s.change()
		if err := s.converge(ctx, 30, relative(0.05)); err != nil {
			return err
		}
		next := s.finerLattice(&s.lattice, s.mean, cells)
		if next == cells {
			return nil
		}
		cells = next
	}
}

// polish takes the present law through the curriculum: runs of Gap frames, and then one through them all.
// A law that cannot be run is not an error, only a bad candidate.
func (s *frameFit) polish(ctx context.Context, floor float64) candidate {
	best, flexible := candidate{miss: math.Inf(1)}, s.fields == supple
	var err error
	if s.experiments = nil; s.Kind == langevin.Passive {
		s.experiments = s.shortRuns(s.Gap)
		err = s.converge(ctx, 6, relative(0.1))
	}
	s.experiments = append(s.experiments, s.longRun())
	rounds, gain, goal := 5, 0.7, floor/3
	if s.Kind != langevin.Passive && !flexible { // few weights make a round cheap
		rounds, gain, goal = 10, 0.9, 1e-4
	}
	for round := 0; round < rounds && err == nil; round++ {
		if err = s.correctAll(ctx); err != nil {
			break
		}
		if flexible && round > 0 {
			var all *quadratic
			if all, err = s.survey(ctx); err != nil {
				break
			}
			// What no law explains is smooth, so it amounts to few independent errors. The solver's own are about 3·10⁻⁵.
			const independent, leastDispersion = 100, 1e-10
			loose := s.belief
			loose.fields = [2]smoothness{{size: 30, decay: 0.7}, {size: 1, decay: 0.7}}
			left := all.loss + leastDispersion*all.scale(leastDispersion).solve(loose.prior(), 0).cost
			s.dispersion = max(2*left/independent, leastDispersion)
			q := all.scale(s.dispersion)
			s.adopt(ctx, q, q.choose(s.belief))
		}
		if err = s.converge(ctx, 4, relative(0.1)); err != nil {
			break
		}
		miss := s.closedLoop(ctx)
		gained := miss < gain*best.miss
		if miss < best.miss {
			best = candidate{slices.Clone(s.weights), miss}
		}
		if round > 0 && (!gained || miss < goal) || !flexible && miss > 100*floor {
			break
		}
	}
	return best
}

func (s *frameFit) newSolver() (*fokkerplanck.Solver, error) {
	law, err := s.basis.Law(s.weights)
	if err != nil {
		return nil, err
	}
	system := law.System(s.Walls)
	if s.Kind != langevin.Passive {
		system.Start = s.Origin
	}
	// A wild law must fail quickly. An active one has the checking lattices anyway.
	return fokkerplanck.NewSolver(system, s.Densities[0].Grid, fokkerplanck.Settings{Unchecked: s.Kind == langevin.Passive, MaxWork: 1e10})
}

func (s *frameFit) correctAll(ctx context.Context) error {
	solver, err := s.newSolver()
	if err != nil {
		return err
	}
	return s.workers.Try(ctx, len(s.experiments), func(worker, k int) error {
		t, err := s.spaces[worker].newTrial(ctx, s.experiments[k], s.basis, s.weights)
		if err != nil {
			return err
		}
		r, model := s.experiments[k].(*frameRun), s.looped
		if !slices.Equal(s.weights, s.loopedWeights) {
			model, err = s.follow(ctx, solver, r.from, r.targets)
		}
		s.correct(r, t.expected, model)
		return err
	})
}

func (s *frameFit) closedLoop(ctx context.Context) (worst float64) {
	targets := favourEarly(nn.Range(s.Starts[0]+1, len(s.Densities)), 12)
	if s.Kind != langevin.Passive {
		targets = s.longRun().targets
	}
	solver, err := s.newSolver()
	if err != nil {
		return math.Inf(1)
	}
	model, err := s.follow(ctx, solver, s.Starts[0], targets)
	if err != nil {
		return math.Inf(1)
	}
	for k, d := range model {
		worst = max(worst, histogram.L1(d, s.Densities[targets[k]]))
	}
	if s.Kind != langevin.Passive {
		s.looped, s.loopedWeights = model, slices.Clone(s.weights)
	}
	return worst
}
