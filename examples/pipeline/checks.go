package main

import (
	"fmt"
	"math"

	"github.com/driftwell-sci/driftwell/histogram"
	"github.com/driftwell-sci/driftwell/langevin"
)

// checkSetup looks for settings under which the scores would mislead.
func (s *study) checkSetup() error {
	start := s.reference[s.seed]
	if start.Mass() < 0.01 && s.system.Walls.Has(langevin.Absorbing) {
		return fmt.Errorf("at t = %v, where the rollout starts, the density has been absorbed or has left the grid: "+
			"change the start, physics.total_time, or analytic.x_min and analytic.x_max", start.T)
	} else if start.Mass() < 0.01 {
		return fmt.Errorf("at t = %v, where the rollout starts, the density has left the grid: change analytic.x_min and analytic.x_max", start.T)
	}
	if cells := math.Sqrt(start.Variance()) / start.Grid.Width(); cells < 3.9 {
		s.Warn(fmt.Sprintf("the rollout's first frame is %.1f cells wide, and under 4 the propagators lose accuracy: raise network.n_bins, or narrow the grid", cells))
	}

	// The scores are against the reference, so they mean little if the particles do not follow it.
	var miss, noise float64
	for k, d := range s.histograms {
		miss += histogram.L1(d, s.reference[k])
		for _, p := range s.reference[k].Masses() {
			noise += min(math.Sqrt(2/math.Pi*p*max(1-p, 0)/float64(s.Settings.Physics.Particles)), 2*p)
		}
	}
	if n := float64(len(s.histograms)); miss > 2*noise+0.002*n {
		s.Warn(fmt.Sprintf("the histograms differ from the reference by L1 = %.2g, where sampling noise would give %.2g: "+
			"[physics] does not describe these trajectories, or physics.delta is too large", miss/n, noise/n))
	}
	return nil
}
