package lawfit

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/driftwell-sci/driftwell/fokkerplanck"
	"github.com/driftwell-sci/driftwell/histogram"
	"github.com/driftwell-sci/driftwell/internal/chain"
	"github.com/driftwell-sci/driftwell/internal/kernel"
	"github.com/driftwell-sci/driftwell/langevin"
	"github.com/driftwell-sci/driftwell/nn"
)

// Frames are densities of one run on one grid, in order of time.
type Frames struct {
	Densities []histogram.Density
	// Starts are those that a run may begin from, in order. None is the last.
	Starts []int
	// Gap is the most frames between the start and the end of a short run.
	Gap   int
	Walls langevin.Walls
	// Weight is that of the residual against the Known law, which is not read if it is 0.
	Weight float64
	Known  langevin.Law
	// Kind, if active, needs the Origin: where the particles were when their orientations were uniform.
	Kind   langevin.ActiveKind
	Origin langevin.Start
}

// A frameRun is a run between frames. A fit works on one coarse lattice, where it is cheap, and leaves
// out that lattice's error by aiming at the frames less what the grid solver says it is (defect correction).
type frameRun struct {
	run
	from    int
	targets []int
}

// A frameStage is the frames on a lattice.
type frameStage struct {
	*Frames
	lattice
	grid   histogram.Grid
	solver *fokkerplanck.Solver // reads frames onto the lattice
	known  *chain.Chain
	masses map[int][]float64
	origin []float64
	// unresolved says that the diffusion added to the lattice is more than its own.
	unresolved bool
}

func (f *Frames) newStage(ctx context.Context, low, high float64, cells int) (s *frameStage, err error) {
	s = &frameStage{Frames: f, masses: map[int][]float64{}}
	s.lattice, s.grid = newLattice(low, high, f.Walls, cells)
	if s.solver, err = fokkerplanck.NewSolver(Walled(langevin.Constant(0), langevin.Constant(1), f.Walls), s.grid, fokkerplanck.Settings{Unchecked: true}); err == nil && f.Kind != langevin.Passive {
		err = s.readOrigin(ctx)
	}
	if err != nil || f.Weight == 0 {
		return s, err
	}
	// The lattice reaches beyond the frames, where the known law may have no value.
	drift, diffusion := make([]float64, cells), make([]float64, cells)
	f.Known.Drift.Eval(drift, s.x, 0)
	f.Known.Diffusion.Eval(diffusion, s.x, 0)
	for i := range drift {
		if !(diffusion[i] >= 0) || !kernel.Finite([]float64{drift[i], diffusion[i]}) {
			drift[i], diffusion[i] = 0, 0
		}
	}
	s.known = new(chain.Chain)
	s.known.SetRates(drift, diffusion, slices.Repeat([]float64{s.h}, cells+1), s.ends)
	return s, nil
}

// frame is a density's masses on the lattice, with any tail that its grid cuts off.
func (s *frameStage) frame(k int) []float64 {
	if s.masses[k] == nil {
		s.masses[k] = make([]float64, len(s.x))
		if state, err := s.solver.Start(s.Densities[k]); err == nil { // a frame may have no mass left
			s.masses[k] = state.Density().Masses()
		}
	}
	return s.masses[k]
}

// newRun compares a run with its targets in a norm that weights each cell by one over its mass.
// The residual against the known law, times the time elapsed, counts in the same norm.
func (s *frameStage) newRun(from int, targets []int) *frameRun {
	r := &frameRun{run: run{site: setup{lattice: s.lattice}, start: s.frame(from)}, from: from, targets: targets}
	began := s.Densities[from].T
	if s.origin != nil {
		r.start, began = s.origin, s.Origin.T
	}
	n, window, vectors := len(s.x), s.Densities[0].Grid, [][]float64{}
	for _, k := range targets {
		masses, dt := s.frame(k), s.Densities[k].T-began
		// The floor keeps the far tails, which hold no mass to speak of, from ruling the norm.
		variance := floats.AddTo(make([]float64, n), masses, slices.Repeat([]float64{max(1e-3*floats.Max(masses), 1e-6*floats.Max(r.start))}, n))
		if s.origin != nil {
			variance = spreadOut(variance, n/25)
		}
		for i, x := range s.x {
			if x-s.h/2 < window.Min-1e-6*s.h || x+s.h/2 > window.Max+1e-6*s.h {
				variance[i] = math.Inf(1)
			}
		}
		r.elapsed, r.site.observed, r.site.variance = append(r.elapsed, dt), append(r.site.observed, masses...), append(r.site.variance, variance...)
		if s.known != nil {
			vector, change := slices.Concat([]float64{0}, masses, []float64{0}), make([]float64, n+2)
			s.known.Apply(change, vector, math.Sqrt(s.Weight)*dt)
			vectors, r.site.observed, r.site.variance = append(vectors, vector), append(r.site.observed, chain.Cells(change)...), append(r.site.variance, variance...)
		}
	}
	r.show = func(w *workspace, dst []float64, k int) {
		if copy(dst, w.masses()); s.known != nil {
			w.spare = resized(w.spare, n+2)
			passive := &w.operator.Chain
			if passive.Count() > 1 { // only the fields are known
				if passive = &w.passive; k == 0 {
					floats.AddConst(-r.site.added, w.fields[Diffusion])
					passive.SetRates(w.fields[Drift], w.fields[Diffusion], w.gaps, r.site.ends)
				}
			}
			passive.Apply(w.spare, vectors[k], math.Sqrt(s.Weight)*r.elapsed[k])
			copy(dst[n:], chain.Cells(w.spare))
		}
	}
	return r
}

// resolved lists the starts that the lattice can follow, or else the last.
func (s *frameStage) resolved() []int {
	first := slices.IndexFunc(s.Starts, func(k int) bool { return widthInCells(s.frame(k)) >= 2.5 })
	if first < 0 {
		first = len(s.Starts) - 1
	}
	return s.Starts[first:]
}

// shortRuns span at least the given gap, and go on until the density has changed by more than errors in reading it.
func (s *frameStage) shortRuns(gap int) (runs []experiment) {
	last := len(s.Densities) - 1
	for _, from := range favourEarly(s.resolved(), 10) {
		to := min(from+gap, last)
		for to < last && histogram.L1(s.Densities[from], s.Densities[to]) < 0.03 {
			to++
		}
		runs = append(runs, s.newRun(from, []int{to}))
	}
	return runs
}

func (s *frameStage) longRun() *frameRun { return s.runUpTo(1) }

// runUpTo goes through the given share of the frames.
func (s *frameStage) runUpTo(share float64) *frameRun {
	from := s.resolved()[0]
	later := nn.Range(from+1, len(s.Densities))
	return s.newRun(from, favourEarly(later[:int(math.Ceil(share*float64(len(later))))], 16))
}

// correct aims a run at what the lattice would show if the frames were those of the present law, whose own are given.
func (s *frameStage) correct(r *frameRun, expected []float64, model []histogram.Density) {
	size := len(expected) / len(r.targets)
	for k, d := range model {
		d.Values = floats.SubTo(make([]float64, len(d.Values)), d.Values, s.Densities[r.targets[k]].Values)
		miss := overlap(s.grid, d)
		if s.unresolved { // the lattice would show it so blurred, and a sharper miss would make steps too long
			blur(miss, bell(2*r.site.added*r.elapsed[k]/(s.h*s.h)), nil)
		} else if s.added > 0 {
			floats.Scale(0.7, miss)
		}
		floats.SubTo(r.site.observed[k*size:][:len(s.x)], expected[k*size:][:len(s.x)], miss)
	}
}

// follow returns the solver's density at each of the targets.
func (f *Frames) follow(ctx context.Context, solver *fokkerplanck.Solver, from int, targets []int) (model []histogram.Density, err error) {
	if f.Kind != langevin.Passive {
		var times []float64
		for _, k := range targets {
			times = append(times, f.Densities[k].T)
		}
		return solver.Reference(ctx, times)
	}
	state, err := solver.Start(f.Densities[from])
	for k := 0; k < len(targets) && err == nil; k++ {
		if err = state.Advance(ctx, f.Densities[targets[k]].T-f.Densities[from].T); err == nil {
			model = append(model, state.Density())
		}
		from = targets[k]
	}
	return model, err
}

// overlap gives each cell of a grid the mass of d that it covers. Unlike [histogram.Rebin], it is linear, and takes either sign.
func overlap(grid histogram.Grid, d histogram.Density) []float64 {
	below := floats.CumSum(make([]float64, d.Grid.Cells+1), slices.Concat([]float64{0}, d.Masses()))
	upTo := func(x float64) float64 {
		place := min(max((x-d.Grid.Min)/d.Grid.Width(), 0), float64(d.Grid.Cells))
		i := min(int(place), d.Grid.Cells-1)
		return below[i] + (place-float64(i))*(below[i+1]-below[i])
	}
	masses := make([]float64, grid.Cells)
	for i := range masses {
		masses[i] = upTo(grid.Edge(i+1)) - upTo(grid.Edge(i))
	}
	return masses
}
