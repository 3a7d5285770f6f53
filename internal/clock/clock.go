// Package clock turns step numbers into times, the same way everywhere, so
// that the times of different series can be compared for equality.
package clock

import "math"

// After is the time the given number of steps of dt after start.
func After(start float64, steps int, dt float64) float64 {
	// Where dt is 1/n for a whole n, dividing gives the decimal that the user has in mind: 3/10 is 0.3, and 3·0.1 is not.
	if perUnit := math.Round(1 / dt); 1/perUnit == dt {
		return start + float64(steps)/perUnit
	}
	return start + float64(float64(steps)*dt)
}
