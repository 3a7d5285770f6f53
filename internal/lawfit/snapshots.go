package lawfit

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/driftwell-sci/driftwell/internal/linalg"
	"github.com/driftwell-sci/driftwell/internal/team"
	"github.com/driftwell-sci/driftwell/langevin"
	"github.com/driftwell-sci/driftwell/nn"
)

// Snapshots are finite positions without identity, at increasing times.
type Snapshots struct {
	Frames []langevin.Frame
	Walls  langevin.Walls
	Kind   langevin.ActiveKind // orientations are uniform in the first
}

// SnapshotResult is a law from snapshots, and how well it fits.
type SnapshotResult struct {
	*Estimate
	// Miss is the mean L1 distance between the snapshots and the fit, in bins of a
	// quarter of their standard deviation. SamplingMiss is what chance alone would make it.
	Miss, SamplingMiss float64
}

const (
	// LeastParticles is the fewest in the first snapshot.
	LeastParticles = 100
	// startWeights reshape the first snapshot, which is no more exact than the others.
	startWeights = 24
)

// A snapshotFit is the search for the law of some snapshots.
type snapshotFit struct {
	fit
	Snapshots
	lattice
	times  []float64
	counts [][]float64
	sizes  []float64 // of one of the snapshots that each has merged, which may all show the same particles
}

// Fit maximises the multinomial likelihood of the snapshots, given one run from the first.
func (s Snapshots) Fit(ctx context.Context, workers *team.Team, progress func(float64)) (*SnapshotResult, error) {
	if len(s.Frames) < 3 || len(s.Frames[0].X) < LeastParticles {
		return nil, fmt.Errorf("too little data: a law needs at least 3 snapshots, with %d positions in the first", LeastParticles)
	}
	var sorted []float64
	low, high := math.Inf(1), math.Inf(-1)
	for _, frame := range s.Frames {
		for i, x := range frame.X {
			if x = s.Walls.Wrap(x); i%(1+len(frame.X)*len(s.Frames)/100_000) == 0 {
				sorted = append(sorted, x)
			}
			low, high = min(low, x), max(high, x)
		}
	}
	if low == high {
		return nil, fmt.Errorf("the position is constant: every one is %v", low)
	}
	if err := checkWalls(low, high, s.Walls, (high-low)/20); err != nil {
		return nil, err
	}
	slices.Sort(sorted)
	w, mean, std := warpOver(sorted, low, high, s.Walls)
	f := &snapshotFit{Snapshots: s, fit: newFit(newBasis(w, mean, std, levels-1), workers, 1e-3, make([]float64, startWeights))}
	if err := f.approach(ctx); err != nil {
		return nil, err
	}
	progress(0.2)

	if s.Kind != langevin.Passive { // half of what looked like diffusion is a guess at the propulsion
		decay := 6 / f.times[len(f.times)-1]
		f.activate(newActivity(s.Kind, f.diffusionOver(w)*decay, decay))
		weightsOf(f.weights, Diffusion)[constant] -= math.Ln2
	}
	whole := f.newRun(0, f.resolvedAfter(0))
	f.experiments, f.extra = []experiment{whole}, slices.Repeat([]float64{1}, startWeights)
	if err := f.converge(ctx, 20, settled); err != nil {
		return nil, err
	}
	if err := f.straighten(ctx, w); err != nil {
		return nil, err
	}
	q, err := f.selectLaw(ctx, 1, func(_ scaled, b belief) belief { return b }, func(done float64) { progress(0.2 + 0.8*done) })
	if err != nil {
		return nil, err
	}
	t, err := f.spaces[0].newTrial(ctx, whole, f.basis, f.weights)
	if err != nil {
		return nil, err
	}
	result, total := &SnapshotResult{Estimate: f.estimate(q)}, floats.Sum(t.expected)
	for first, group := 0, max(int(std/4/f.h), 1); first < len(t.expected); first += group {
		end := min(first+group, len(t.expected))
		foreseen := floats.Sum(t.expected[first:end])
		result.Miss += math.Abs(floats.Sum(whole.site.observed[first:end])-foreseen) / total
		result.SamplingMiss += min(math.Sqrt(2/math.Pi*foreseen), 2*foreseen) / total
	}
	return result, nil
}

// bin counts the snapshots on a lattice. Those within 2% of each other in age count as one, at their mean time.
func (f *snapshotFit) bin(cells int) {
	f.lattice, _ = newLattice(f.basis.Low, f.basis.High, f.Walls, cells)
	f.times, f.counts, f.sizes = nil, nil, nil
	var opened, members float64
	for _, frame := range f.Frames {
		age := frame.T - f.Frames[0].T
		if len(f.times) == 0 || age > 1.02*opened {
			f.times, f.counts, opened, members = append(f.times, age), append(f.counts, make([]float64, cells)), age, 0
			f.sizes = append(f.sizes, float64(len(frame.X)))
		}
		last := len(f.times) - 1
		members += float64(len(frame.X))
		f.times[last] += (age - f.times[last]) * float64(len(frame.X)) / members
		for _, x := range frame.X {
			if place := (f.Walls.Wrap(x) - f.x[0]) / f.h; math.Abs(place-float64(cells)/2) < 0.6*float64(cells) {
				nearest, shares := spline(place)
				for k, share := range shares {
					f.counts[last][folded(nearest+k-1, cells, f.ends[0])] += share
				}
			}
		}
	}
}

// resolvedAfter lists a snapshot and the later ones, less those that are still too narrow for the lattice.
func (f *snapshotFit) resolvedAfter(from int) []int {
	return slices.DeleteFunc(nn.Range(from, len(f.times)), func(k int) bool {
		_, variance := stat.PopMeanVariance(f.x, f.counts[k])
		return k > from && k < len(f.times)-1 && variance < 9*f.h*f.h
	})
}

// newRun starts from a snapshot as it was counted. The spline has widened all of them alike.
func (f *snapshotFit) newRun(from int, targets []int) *run {
	n := len(f.x)
	r := &run{site: setup{lattice: f.lattice, blocks: linalg.New(min(len(targets), 32), n*len(targets))}, start: f.counts[from]}
	for i, k := range targets {
		r.elapsed, r.site.observed = append(r.elapsed, f.times[k]-f.times[from]), append(r.site.observed, f.counts[k]...)
		copy(r.site.blocks.Row(i * r.site.blocks.Rows / len(targets))[i*n:], f.counts[k])
	}
	r.show = func(w *workspace, dst []float64, i int) {
		copy(dst, w.masses())
		share(dst, max(floats.Sum(f.counts[targets[i]]), 1e-9))
	}
	// Each extra weight scales the start around one of its quantiles.
	below := floats.CumSum(make([]float64, n), r.start)
	r.begin = func(masses, extra []float64) {
		for i := range masses {
			place := (below[i] - r.start[i]/2) / below[n-1] * (startWeights - 1)
			k := min(int(place), startWeights-2)
			masses[i] *= math.Exp(extra[k] + (place-float64(k))*(extra[k+1]-extra[k]))
		}
	}
	return r
}

// distance is the largest gap between two snapshots' distribution functions, in units of its usual size by chance.
func (f *snapshotFit) distance(a, b int) (gap, significance float64) {
	totalA, totalB, difference := floats.Sum(f.counts[a]), floats.Sum(f.counts[b]), 0.0
	for i := range f.x {
		difference += f.counts[a][i]/totalA - f.counts[b][i]/totalB
		gap = max(gap, math.Abs(difference))
	}
	return gap, gap / math.Sqrt(1/f.sizes[a]+1/f.sizes[b])
}

// approach fits a cubic law to short runs, each as long as it takes the snapshots to change clearly.
func (f *snapshotFit) approach(ctx context.Context) error {
	for cells := leastCells; ; {
		f.bin(cells)
		f.experiments, f.fields = nil, cubic
		mean, fastest := make([]float64, cells), 0.0
		for _, from := range favourEarly(nn.Range(0, len(f.times)-1), 16) {
			for _, to := range f.resolvedAfter(from)[1:] {
				if gap, significance := f.distance(from, to); significance > 3 && (gap > 0.1 || to == len(f.times)-1) {
					_, variance := stat.PopMeanVariance(f.x, f.counts[to])
					fastest = max(fastest, 2*gap*variance/(f.times[to]-f.times[from]))
					f.experiments = append(f.experiments, f.newRun(from, []int{to}))
					floats.Add(mean, f.counts[to])
					break
				}
			}
		}
		if len(f.experiments) == 0 {
			return errors.New("the snapshots differ by no more than chance: a steady density does not show how fast its particles move")
		}
		if cells == leastCells {
			f.basis.Diffusion, f.basis.Drift = fastest, 3*fastest/f.basis.Spread
		}
		if err := f.converge(ctx, 30, func(loss float64) float64 { return 0.01*loss + 1 }); err != nil {
			return err
		}
		next := f.finerLattice(&f.lattice, mean, cells)
		if next == cells {
			return nil
		}
		cells = next
	}
}
