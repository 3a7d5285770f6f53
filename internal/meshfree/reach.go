package meshfree

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/driftwell-sci/driftwell/langevin"
)

// unlikely is minus the logarithm of the mass that may lie outside a piece's extent.
const unlikely = 15

// physics is the system, with positions counted from origin and times from epoch.
type physics struct {
	law           langevin.Law
	origin, epoch float64
	walls         langevin.Walls
}

func (p *physics) period() float64 {
	if low, high := p.walls.Bounds(); p.walls.Has(langevin.Periodic) {
		return high - low
	}
	return 0
}

// bounds are the walls that stop a density, which those of a ring do not.
func (p *physics) bounds() [2]float64 {
	if low, high := p.walls.Bounds(); p.period() == 0 {
		return [2]float64{low, high}
	}
	return [2]float64{math.Inf(-1), math.Inf(1)}
}

// fields returns D and the drift v - D′ that carries the density, so that the current is carried·P - D·P′.
func (p *physics) fields(x []float64, t float64) (carried, diffusion []float64, err error) {
	n := len(x)
	memory := make([]float64, 4*n)
	carried, diffusion = memory[:n], memory[n:2*n]
	slope, positions := memory[2*n:3*n], memory[3*n:]
	for i, position := range x {
		positions[i] = p.origin + p.walls.Wrap(position)
	}
	if err := p.law.Eval(carried, diffusion, positions, p.epoch+t); err != nil {
		return nil, nil, err
	}
	p.law.Slope.Eval(slope, positions, p.epoch+t)
	floats.Sub(carried, slope)
	if i := slices.IndexFunc(carried, func(v float64) bool { return !(math.Abs(v) <= math.MaxFloat64) }); i >= 0 {
		return nil, nil, fmt.Errorf("the slope of the diffusion is %v at x = %.6g, t = %.6g", slope[i], positions[i], p.epoch+t)
	}
	return carried, diffusion, nil
}

// extremes returns the strongest outward drift and the largest D at x, between two times.
func (p *physics) extremes(x, outwards, from, to float64) (drift, diffusion float64, err error) {
	samples := 1
	if p.law.Drift.DependsOnTime() || p.law.Diffusion.DependsOnTime() {
		samples = 9
	}
	drift = math.Inf(-1)
	for k := range samples {
		v, d, err := p.fields([]float64{x}, from+(to-from)*float64(k)/8)
		if err != nil {
			return 0, 0, err
		}
		drift, diffusion = max(drift, outwards*v[0]), max(diffusion, d[0])
	}
	return drift, diffusion, nil
}

// reach is the furthest that any but an unlikely particle gets on one side between two times.
//
// The chance of getting to x within τ is about exp(-S), where S is the largest over
// energies E of ∫p dx - E·τ, with D·p² + v·p = E (Freidlin and Wentzell, Random
// Perturbations of Dynamical Systems). The paths set out from anywhere in the profile.
func (p *physics) reach(start *profile, side int, from, to float64) (float64, error) {
	const energies = 24
	outwards, wall := float64(2*side-1), p.bounds()[side]
	median := start.quantile(side, 0.5)
	x, step := median, (start.quantile(1, 1e-3)-start.quantile(0, 1e-3))/64
	least := max(step, start.Grid.Width())
	var actions [energies]float64
	for tries := 0; tries < 2000 && (p.period() == 0 || math.Abs(x-median) < p.period()); tries++ {
		next := outwards * min(outwards*x+max(step, least/1e6), outwards*wall)
		v, d, err := p.extremes((x+next)/2, outwards, from, to)
		if _, _, beyond := p.extremes(next, outwards, from, to); err != nil || beyond != nil && next != wall || d == 0 {
			// Creep up to the place where the fields end. If the drift keeps particles from it, they stop there.
			if step /= 2; step < least/1e6 {
				return x, nil
			}
			continue
		}
		exponent, given := 0.0, start.action(side, next)
		for k := range actions {
			cost := math.Pow(1.5, float64(k)) / 4 // E·τ
			momentum := (math.Sqrt(v*v+4*d*cost/(to-from)) - v) / (2 * d)
			actions[k] = min(actions[k]+momentum*math.Abs(next-x), given)
			exponent = max(exponent, actions[k]-cost)
		}
		if x = next; exponent > unlikely || x == wall {
			return x, nil
		}
		step = min(2*step, max(least, math.Abs(x-median)/64, math.Sqrt(d*(to-from))/16))
	}
	if p.period() > 0 {
		return x, nil
	}
	return 0, fmt.Errorf("by t = %.6g the particles run away to x = %.3g", p.epoch+to, p.origin+x)
}
