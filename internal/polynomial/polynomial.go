// Package polynomial is arithmetic on lists of coefficients, the constant first.
// Results have at least one coefficient, and no leading zeros.
package polynomial

// Trim drops leading zeros.
func Trim(p []float64) []float64 {
	for len(p) > 0 && p[len(p)-1] == 0 {
		p = p[:len(p)-1]
	}
	if len(p) == 0 {
		return []float64{0}
	}
	return p
}

// AddScaled returns a + scale·b.
func AddScaled(a []float64, scale float64, b []float64) []float64 {
	sum := make([]float64, max(len(a), len(b)))
	copy(sum, a)
	for k, coefficient := range b {
		sum[k] += scale * coefficient
	}
	return Trim(sum)
}

// Multiply returns a·b.
func Multiply(a, b []float64) []float64 {
	product := make([]float64, len(a)+len(b))
	for j := range a {
		for k := range b {
			product[j+k] += a[j] * b[k]
		}
	}
	return Trim(product)
}

// Derivative returns p′.
func Derivative(p []float64) (slope []float64) {
	for k := 1; k < len(p); k++ {
		slope = append(slope, float64(k)*p[k])
	}
	return Trim(slope)
}
