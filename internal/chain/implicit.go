package chain

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/driftwell-sci/driftwell/internal/kernel"
)

// The implicit half of ARK4(3)6L[2]SA (Kennedy and Carpenter, Appl. Numer. Math. 44, 139, 2003):
// of order 4, L-stable, and with one diagonal. For a fixed L it is a rational approximation of exp(t·L).
const (
	stages   = 6
	diagonal = 1. / 4
)

var (
	stageTimes = [stages]float64{0, 1. / 2, 83. / 250, 31. / 50, 17. / 20, 1}
	tableau    = [stages][stages]float64{
		{},
		{1. / 4, diagonal},
		{8611. / 62500, -1743. / 31250, diagonal},
		{5012029. / 34652500, -654441. / 2922500, 174375. / 388108, diagonal},
		{15267082809. / 155376265600, -71443401. / 120774400, 730878875. / 902184768, 2285395. / 8070912, diagonal},
		{82889. / 524892, 0, 15625. / 83664, 69875. / 102672, -2260. / 8211, diagonal},
	}
	thirdOrder = [stages]float64{4586570599. / 29645900160, 0, 178811875. / 945068544, 814220225. / 1159782912, -3700637. / 11593932, 61727. / 225920}
)

// An implicit is the working memory of steps that solve a banded system at each stage.
type implicit struct {
	Resolvent
	changes      [stages][]float64
	result, miss []float64
}

// step takes the vector p from t to t + dt. The result is valid until the next call, and may dip below zero by about its error.
func (m *implicit) step(g Generator, p []float64, t, dt float64) ([]float64, error) {
	m.result = resized(m.result, len(p))
	for stage := range stages {
		c, err := g.At(t + stageTimes[stage]*dt)
		if err != nil {
			return nil, err
		}
		m.changes[stage] = resized(m.changes[stage], len(p))
		change := m.changes[stage]
		if stage == 0 {
			c.Apply(change, p, dt)
			continue
		}
		// Frames that are equally far apart but for rounding share one factorisation.
		if g.Fixed() == nil || c != m.Chain || math.Abs(m.scale-diagonal*dt) > 1e-11*m.scale {
			if err := m.Factor(c, 1, diagonal*dt); err != nil {
				return nil, err
			}
		}
		copy(change, p)
		for earlier, weight := range tableau[stage][:stage] {
			kernel.Float64.AddScaled(change, m.changes[earlier], weight)
		}
		copy(m.result, change)
		m.Solve(m.result)
		kernel.Sub(change, m.result, change)
		floats.Scale(1/diagonal, change)
	}
	return m.result, nil
}

// estimate returns the L1 error of the last step's companion of order 3.
func (m *implicit) estimate() float64 {
	m.miss = resized(m.miss, len(m.result))
	clear(m.miss)
	for stage, change := range m.changes {
		kernel.Float64.AddScaled(m.miss, change, tableau[stages-1][stage]-thirdOrder[stage])
	}
	m.Solve(m.miss) // damps the stiff parts, as the step itself does
	return floats.Norm(m.miss, 1)
}
