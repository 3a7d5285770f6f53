package kernel

import "math"

// Add sets dst to a + b.
func Add(dst, a, b []float64) { binary(active.add, dst, a, b) }

// Sub sets dst to a - b.
func Sub(dst, a, b []float64) { binary(active.sub, dst, a, b) }

// Div sets dst to a/b.
func Div(dst, a, b []float64) { binary(active.div, dst, a, b) }

// Min sets dst to the lesser of a and b, or NaN if either is.
func Min(dst, a, b []float64) { binary(active.min, dst, a, b) }

// Max sets dst to the greater of a and b, or NaN if either is.
func Max(dst, a, b []float64) { binary(active.max, dst, a, b) }

// Abs sets dst to |x|.
func Abs(dst, x []float64) { unary(active.abs, dst, x) }

// Sign sets dst to -1, 0 or 1, or NaN if x is.
func Sign(dst, x []float64) { unary(active.sign, dst, x) }

// Sqrt sets dst to √x.
func Sqrt(dst, x []float64) { unary(active.sqrt, dst, x) }

// Log sets dst to ln x.
func Log(dst, x []float64) { unary(active.log, dst, x) }

// Sin sets dst to sin x. Beyond 2⁵⁰, where float64 no longer resolves an angle, that is NaN.
func Sin(dst, x []float64) { unary(active.sin, dst, x) }

// Cos is like [Sin].
func Cos(dst, x []float64) { unary(active.cos, dst, x) }

// Fill sets all of dst to one value.
func Fill(dst []float64, value float64) {
	if len(dst) > 0 {
		dst[0] = value
	}
	for filled := 1; filled < len(dst); filled *= 2 {
		copy(dst[filled:], dst[:filled])
	}
}

// Each makes a scalar kernel of a function.
func Each(f func(float64) float64) func(dst, x []float64) {
	return func(dst, x []float64) {
		for i := range dst {
			dst[i] = f(x[i])
		}
	}
}

func unary(kernel func(dst, x []float64), dst, x []float64) {
	checkLengths(len(dst), len(x))
	kernel(dst, x)
}

func binary(kernel func(dst, a, b []float64), dst, a, b []float64) {
	checkLengths(len(dst), len(a), len(b))
	kernel(dst, a, b)
}

func bounded(f func(float64) float64) func(float64) float64 {
	return func(angle float64) float64 {
		if math.Abs(angle) > 0x1p50 {
			return math.NaN()
		}
		return f(angle)
	}
}

func sign(x float64) float64 {
	if math.Abs(x) > 0 {
		return math.Copysign(1, x)
	}
	return x
}

func addGo(dst, a, b []float64) {
	for i := range dst {
		dst[i] = a[i] + b[i]
	}
}

func subGo(dst, a, b []float64) {
	for i := range dst {
		dst[i] = a[i] - b[i]
	}
}

func divGo(dst, a, b []float64) {
	for i := range dst {
		dst[i] = a[i] / b[i]
	}
}

func minGo(dst, a, b []float64) {
	for i := range dst {
		dst[i] = min(a[i], b[i])
	}
}

func maxGo(dst, a, b []float64) {
	for i := range dst {
		dst[i] = max(a[i], b[i])
	}
}

func absGo(dst, x []float64) {
	for i := range dst {
		dst[i] = math.Abs(x[i])
	}
}

func sqrtGo(dst, x []float64) {
	for i := range dst {
		dst[i] = math.Sqrt(x[i])
	}
}
