package fokkerplanck

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/driftwell-sci/driftwell/histogram"
)

// ErrNotStationary is the error of a system that has no stationary density.
var ErrNotStationary = errors.New("there is no stationary density")

// Stationary is the state that a system settles into.
type Stationary struct {
	// Joint has the density, with the time +Inf.
	Joint
	// Current is the probability that passes any point to the right in unit time, and
	// Velocity the particles' mean velocity. Both are 0 unless the walls are periodic.
	Current, Velocity float64
}

// Stationary returns the closed form, for any fields that do not depend on time:
//
//	P ∝ exp(Φ)/D, with Φ = ∫v/D dx,
//
// and between periodic walls that times the integral of exp(-Φ) over the period
// ahead (Risken, The Fokker-Planck Equation, 5.2 and 11.3). It is normalised over the whole
// system, not over the grid. For smooth fields the integrals are good to about 10⁻⁹.
//
// An active system has no closed form. Its chain's steady state is solved for directly, to the solver's tolerance.
func (s *Solver) Stationary(ctx context.Context) (Stationary, error) {
	t, err := s.newTerrain(ctx)
	if err != nil {
		return Stationary{}, err
	}
	if err := t.checkNoEscape(); err != nil {
		return Stationary{}, fmt.Errorf("%w: %w", ErrNotStationary, err)
	}
	if slices.Contains(t.ends[:], absorbing) {
		return Stationary{}, fmt.Errorf("%w: a wall absorbs the particles", ErrNotStationary)
	}
	if s.system.Active.Propels() {
		return s.activeStationary(ctx, t)
	}
	cells := s.grid.Cells
	var tilt float64 // the climb around a ring
	values, err := t.converge(ctx, s.tolerance, func(m *mesh) ([]float64, error) {
		density, logNorm := m.stationary()
		values := make([]float64, cells+1)
		for panel, from := range t.breaks[:len(t.breaks)-1] {
			cell, inside := s.grid.Cell(from)
			for i := panel * m.parts; i < (panel+1)*m.parts && inside && from < s.grid.Max; i++ {
				values[cell] += m.gaps[i] * (density[i] + density[i+1]) / 2
			}
		}
		if t.ends[0] == joined {
			values[cells], tilt = logNorm, floats.SumCompensated(m.climbs)
		}
		return values, nil
	})
	if err != nil {
		return Stationary{}, err
	}
	d := histogram.NewDensity(s.grid, math.Inf(1))
	for i := range d.Values {
		d.Values[i] = max(values[i], 0) / s.grid.Width()
	}
	result := Stationary{Joint: unoriented(d)}
	if tilt != 0 { // the current is (1 - exp(-tilt))/norm
		result.Current = math.Copysign(-math.Expm1(-math.Abs(tilt))*math.Exp(max(-tilt, 0)-values[cells]), tilt)
		result.Velocity = result.Current * (t.breaks[len(t.breaks)-1] - t.breaks[0])
	}
	return result, nil
}

func (t *terrain) checkNoEscape() error {
	if side := slices.Index(t.ends[:], escaping); side >= 0 {
		return fmt.Errorf("nothing confines the particles on the %s", []string{"left", "right"}[side])
	}
	return nil
}

// stationary returns the density at the nodes, and the logarithm of what it was divided by.
func (m *mesh) stationary() (density []float64, logNorm float64) {
	// Φ counts from its highest point, so that a steep climb far away costs no digits there.
	logs := floats.CumSum(make([]float64, len(m.x)), slices.Concat([]float64{0}, m.climbs))
	top := floats.MaxIdx(logs)
	logs[top] = 0
	for i := top; i < len(m.climbs); i++ {
		logs[i+1] = logs[i] + m.climbs[i]
	}
	for i := top - 1; i >= 0; i-- {
		logs[i] = logs[i+1] - m.climbs[i]
	}
	if m.ends[0] == joined {
		floats.Add(logs, m.logResistanceAhead(logs))
	}
	largest := slices.Max(logs)
	density = make([]float64, len(logs))
	for i := range density {
		density[i] = math.Exp(logs[i]-largest) / m.diffusion[i]
	}
	norm := (floats.Dot(m.gaps, density[1:]) + floats.Dot(m.gaps, density[:len(m.gaps)])) / 2
	floats.Scale(1/norm, density)
	return density, largest + math.Log(norm)
}

// logResistanceAhead is ln ∫exp(-Φ) dx over the period that starts at each node.
func (m *mesh) logResistanceAhead(phi []float64) []float64 {
	add := func(a, b float64) float64 { return max(a, b) + math.Log1p(math.Exp(-math.Abs(a-b))) }
	over := func(i int) float64 {
		return math.Log(m.gaps[i]/bernoulli(-math.Abs(m.climbs[i]))) - min(phi[i], phi[i+1])
	}
	n := len(m.gaps)
	ahead, behind := make([]float64, n+1), math.Inf(-1)
	ahead[n] = behind
	for i := n - 1; i >= 0; i-- {
		ahead[i] = add(ahead[i+1], over(i))
	}
	for i := range n {
		behind = add(behind, over(i))
		ahead[i+1] = add(ahead[i+1], behind-(phi[n]-phi[0]))
	}
	return ahead
}
