package fokkerplanck

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// continueTails extends the masses at each end by at most the given numbers of
// cells, with no more than what they lack of 1. It returns how many it put first.
func continueTails(masses []float64, roomBelow, roomAbove float64) (extended []float64, added int) {
	n, missing := len(masses), 1-floats.Sum(masses)
	if n < 3 || missing < 1e-12 {
		return masses, 0
	}
	limit := float64(max(10*n, 1000))
	below := continueTail(masses[2], masses[1], masses[0], min(roomBelow, limit), missing)
	above := continueTail(masses[n-3], masses[n-2], masses[n-1], min(roomAbove, limit), missing)
	if total := floats.Sum(below) + floats.Sum(above); total > missing {
		floats.Scale(missing/total, below)
		floats.Scale(missing/total, above)
	}
	slices.Reverse(below)
	return slices.Concat(below, masses, above), len(below)
}

// continueTail carries on the parabola through the logarithms of three masses, never bending it upwards.
func continueTail(third, second, last, room, missing float64) (tail []float64) {
	if min(third, second, last) < negligible {
		return nil
	}
	ratio := last / second
	bend := math.Min(ratio/(second/third), 1)
	// The cap is slack, so that it stops a tail that would grow for ever and leaves a sound one whole.
	for sum := 0.0; float64(len(tail)+1) <= room && last > negligible && sum < 2*missing; sum += last {
		ratio *= bend
		last *= ratio
		tail = append(tail, last)
	}
	return tail
}
