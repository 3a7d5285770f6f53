package kernel

import (
	"math"
	"slices"
)

// Polynomial evaluates at each x a polynomial of at least one term, the constant first.
func Polynomial(dst, x, coefficients []float64) {
	checkLengths(len(dst), len(x))
	_ = coefficients[0]
	active.polynomial(dst, x, coefficients)
}

func polynomialGo(dst, x, coefficients []float64) {
	for i := range dst {
		dst[i] = horner(coefficients, x[i])
	}
}

func horner(coefficients []float64, x float64) float64 {
	sum := coefficients[len(coefficients)-1]
	for k := len(coefficients) - 2; k >= 0; k-- {
		sum = sum*x + coefficients[k]
	}
	return sum
}

// EulerPolynomial adds shift(x) + amplitude·noise to each x, where shift is a Polynomial.
func EulerPolynomial(x []float64, noise []float32, shift []float64, amplitude float64) {
	checkLengths(len(x), len(noise))
	_ = shift[0]
	active.eulerPolynomial(x, noise, shift, amplitude)
}

func eulerPolynomialGo(x []float64, noise []float32, shift []float64, amplitude float64) {
	for i, z := range noise[:len(x)] {
		x[i] += horner(shift, x[i]) + amplitude*float64(z)
	}
}

// EulerGeneral adds drift·dt + √(2·diffusion·dt)·noise to each x.
func EulerGeneral(x []float64, noise []float32, drift, diffusion []float64, dt float64) {
	checkLengths(len(x), len(noise), len(drift), len(diffusion))
	active.eulerGeneral(x, noise, drift, diffusion, dt)
}

func eulerGeneralGo(x []float64, noise []float32, drift, diffusion []float64, dt float64) {
	for i := range x {
		x[i] += drift[i]*dt + math.Sqrt(diffusion[i]*(2*dt))*float64(noise[i])
	}
}

// Within reports whether every x lies in [low, high]. NaN does not.
func Within(x []float64, low, high float64) bool { return active.within(x, low, high) }

// Finite reports whether no x is NaN or infinite.
func Finite(x []float64) bool { return Within(x, -math.MaxFloat64, math.MaxFloat64) }

func withinGo(x []float64, low, high float64) bool {
	for _, position := range x {
		if !(position >= low && position <= high) {
			return false
		}
	}
	return true
}

// Mirror reflects each x that is below low in low, and then each that is above high in high.
func Mirror(x []float64, low, high float64) { active.mirror(x, low, high) }

func mirrorGo(x []float64, low, high float64) {
	for i, position := range x {
		if position < low {
			position = low + (low - position)
		}
		if position > high {
			position = high - (position - high)
		}
		x[i] = position
	}
}

// Wrap moves each x that is within one period of [low, high) into it.
func Wrap(x []float64, low, high float64) { active.wrap(x, low, high) }

func wrapGo(x []float64, low, high float64) {
	for i, position := range x {
		if position < low {
			position = high - (low - position)
		}
		if position >= high {
			position = low + (position - high)
		}
		x[i] = position
	}
}

// Near takes up to 64 steps, and sets a bit for each whose two signed distances from
// low, or from high, have a product of at most reach·diffusion. Either may be infinite.
func Near(before, after, diffusion []float64, low, high, reach float64) uint64 {
	checkLengths(len(before), len(after), len(diffusion), min(len(before), 64))
	return active.near(before, after, diffusion, low, high, reach)
}

func nearGo(before, after, diffusion []float64, low, high, reach float64) (found uint64) {
	for i, from := range before {
		if limit := diffusion[i] * reach; !((from-low)*(after[i]-low) > limit && (from-high)*(after[i]-high) > limit) {
			found |= 1 << i
		}
	}
	return found
}

// The slots that Slots assigns. Cell i has FirstCellSlot + i, and the two slots after the last cell's are for values above and for NaN.
const (
	UnsureSlot = iota
	BelowSlot
	FirstCellSlot
)

// Slots sorts each x by its place (x - low)·scale on a line of unit cells.
// A place within margin of an edge gets UnsureSlot.
func Slots(dst []int32, x []float64, low, scale float64, cells int, margin float64) {
	checkLengths(len(dst), len(x))
	active.slots(dst, x, low, scale, float64(cells), margin)
}

func slotsGo(dst []int32, x []float64, low, scale, cells, margin float64) {
	for i := range dst {
		place := float64((x[i] - low) * scale)
		switch {
		case place < -0.5:
			place = -0.5
		case place > cells+0.5:
			place = cells + 0.5
		case math.IsNaN(place):
			place = cells + 1.5
		}
		const rounder = 0x1.8p52
		dst[i] = UnsureSlot
		if math.Abs(float64(place+rounder)-rounder-place) > margin {
			dst[i] = int32(place + FirstCellSlot)
		}
	}
}

// Hop takes steps of a birth-death chain, one for each weight from the last to the first. Each sets
//
//	next[i+1] = fromLeft[i]·now[i] + stay[i]·now[i+1] + fromRight[i]·now[i+2] + weight·source[i]
//
// and then the two change places. They have one more element than the rest at each end, and must not overlap.
func Hop(next, now, fromLeft, stay, fromRight, source, weights []float64) {
	checkLengths(len(stay), len(next)-2, len(now)-2, len(fromLeft), len(fromRight), len(source))
	active.hop(next, now, fromLeft, stay, fromRight, source, weights)
}

func hopGo(dst, src, fromLeft, stay, fromRight, source, weights []float64) {
	for _, weight := range slices.Backward(weights) {
		hopOnce(dst[1:len(dst)-1], src, fromLeft, stay, fromRight, source, weight)
		dst, src = src, dst
	}
}

func hopOnce(dst, src, fromLeft, stay, fromRight, source []float64, weight float64) {
	for i := range dst {
		dst[i] = weight*source[i] + fromLeft[i]*src[i] + stay[i]*src[i+1] + fromRight[i]*src[i+2]
	}
}

// HopAndTurn is one step of [Hop] for several rows of cells, end to end, into a dst without the ends. It also adds
// up[k] times row k of src to the next row, and down[k] times that one to row k.
func HopAndTurn(dst, src, fromLeft, stay, fromRight, source, up, down []float64, weight float64) {
	checkLengths(len(dst), len(src)-2, len(fromLeft), len(stay), len(fromRight), len(source))
	checkLengths(len(up), len(down))
	active.hopAndTurn(dst, src, fromLeft, stay, fromRight, source, up, down, len(dst)/(len(up)+1), weight)
}

func hopAndTurnGo(dst, src, fromLeft, stay, fromRight, source, up, down []float64, cells int, weight float64) {
	hopOnce(dst, src, fromLeft, stay, fromRight, source, weight)
	for k := range up {
		addScaledGo(dst[(k+1)*cells:][:cells], src[1+k*cells:], up[k])
		addScaledGo(dst[k*cells:][:cells], src[1+(k+1)*cells:], down[k])
	}
}

// Outside takes up to 64 values, and sets a bit for each that is not in [low, high].
func Outside(x []float64, low, high float64) uint64 {
	checkLengths(len(x), min(len(x), 64))
	return active.outside(x, low, high)
}

func outsideGo(x []float64, low, high float64) (found uint64) {
	for i, value := range x {
		if !(value >= low && value <= high) {
			found |= 1 << i
		}
	}
	return found
}

// Turn takes each c as the cosine of an angle, and adds amplitude·noise to the angle, which
// should come to under 1. Both before and after that, it adds shrink·c to c.
func Turn(c, noise []float32, amplitude, shrink float32) {
	checkLengths(len(c), len(noise))
	active.turn(c, noise, amplitude, shrink)
}

func turnGo(cosines, noise []float32, amplitude, shrink float32) {
	for i, c := range cosines {
		a := amplitude * noise[i]
		a2 := a * a
		c += c * shrink
		across := float32(math.Sqrt(math.Abs(float64((1 - c) * (1 + c)))))
		c += across*a*(1+a2*(-1./6+a2*(1./120-a2/5040))) + c*a2*(-1./2+a2*(1./24-a2/720))
		cosines[i] = c + c*shrink
	}
}
