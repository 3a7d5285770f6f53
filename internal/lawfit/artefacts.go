package lawfit

import (
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/driftwell-sci/driftwell/langevin"
)

// checkWrapping refuses positions that jump from one end of their range to the other, as angles do.
func (s *sample) checkWrapping() error {
	if s.walls != (langevin.Walls{}) {
		return nil
	}
	var jumps, between int
	span, longest := s.high-s.low, 0.0
	s.eachPair(1, func(from, to int) {
		switch step := math.Abs(s.x[to] - s.x[from]); {
		case step > 0.75*span:
			jumps, longest = jumps+1, max(longest, step)
		case step > 0.4*span:
			between++
		}
	})
	if jumps >= 5 && jumps > 10*between && longest > 0.97*span && s.spread > span/10 { // hops between wells fall short of the ends
		return fmt.Errorf("%d steps jump from one end of the range [%.6g, %.6g] to the other: if the position is an angle, give periodic walls", jumps, s.low, s.high)
	}
	return nil
}

// pixelOf returns the step to which sorted positions were rounded, or 0 if there is none that is coarse beside a step.
func pixelOf(sorted []float64, stepStd float64) float64 {
	pixel, levels := math.Inf(1), 1
	for i := 1; i < len(sorted); i++ {
		if gap := sorted[i] - sorted[i-1]; gap > 1e-6*stepStd {
			pixel, levels = min(pixel, gap), levels+1
		}
	}
	if pixel < 0.3*stepStd || levels == 1 || 2*levels > len(sorted) {
		return 0
	}
	return pixel
}

// checkRounding refuses pixels so coarse that a particle mostly stays in one, since the errors of rounding then repeat.
func (s *sample) checkRounding(lag int) error {
	var still, all float64
	s.eachPair(lag, func(from, to int) {
		if all++; math.Abs(s.x[to]-s.x[from]) < s.pixel/2 {
			still++
		}
	})
	if still > 0.7*all {
		return fmt.Errorf("the positions are rounded to %.3g, and %.0f%% of the steps stay within one such pixel: use a longer lag, or finer positions", s.pixel, 100*still/all)
	}
	return nil
}

// repair spreads rounded positions evenly over their pixels, which turns the rounding into noise,
// and puts a reflecting wall at an open end where the positions stop abruptly. It reports whether it did either.
func (s *sample) repair() bool {
	if s.pixel > 0 {
		random := rand.New(rand.NewPCG(1, 1))
		for i := range s.x {
			s.x[i] += s.pixel * (random.Float64() - 0.5)
		}
		return true
	}
	given := s.walls
	for side, wall := range []*langevin.Wall{&s.walls.Left, &s.walls.Right} {
		// Short of a wall, no drift can make the density fall within a quarter of a step.
		edge, counts := []float64{s.low, s.high}[side], [4]float64{}
		s.eachPair(1, func(_, to int) {
			if bin := math.Abs(s.x[to]-edge) / (min(s.stepStd, s.spread) / 4); bin < 4 {
				counts[int(bin)]++
			}
		})
		if further := (counts[1] + counts[2] + counts[3]) / 3; wall.Kind == langevin.Open && counts[0] >= 40 && counts[0] > 0.7*further && (counts[0] < 3*further || s.kind != langevin.Passive) {
			*wall = langevin.Wall{Kind: langevin.Reflecting, At: edge}
		}
	}
	return s.walls != given
}
