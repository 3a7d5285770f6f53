package main

import (
	"fmt"
	"math"
	"strings"
)

// chebyshev returns the monomial coefficients, constant first, of the
// polynomial that interpolates f at the Chebyshev nodes of [low, high]. Its
// error is within a small factor of the best possible for that many terms
// (Trefethen, Approximation Theory and Approximation Practice, chapter 16).
func chebyshev(f func(float64) float64, low, high float64, terms int) []float64 {
	slope, offset := 2/(high-low), -(high+low)/(high-low) // u = slope·x + offset is in [-1, 1]
	result := make([]float64, terms)
	previous, current := make([]float64, terms+1), make([]float64, terms+1)
	current[0] = 1
	middle := f((low + high) / 2) // taken out of the sums, which then round far less
	for k := range terms {
		var weight float64
		for node := range terms {
			cos := func(multiple int) float64 {
				return math.Cos(math.Pi * float64(multiple*(2*node+1)%(4*terms)) / float64(2*terms))
			}
			weight += (f((cos(1)-offset)/slope) - middle) * cos(k)
		}
		factor := min(2, float64(k+1)) // both the weight and the recurrence are halved at k = 0
		next := make([]float64, terms+1)
		for j := range terms {
			result[j] += factor * weight / float64(terms) * current[j]
			next[j] += factor*offset*current[j] - previous[j]
			next[j+1] += factor * slope * current[j]
		}
		previous, current = current, next
	}
	result[0] += middle
	return result
}

// overX returns f(x)/x, continued to its limit at zero.
func overX(f func(float64) float64) func(float64) float64 {
	return func(x float64) float64 {
		if x == 0 {
			x = 1e-100
		}
		return f(x) / x
	}
}

// ofSquare returns an even function as a function of x².
func ofSquare(f func(float64) float64) func(float64) float64 {
	return func(square float64) float64 { return f(math.Sqrt(square)) }
}

// The series of the Box-Muller transform, good to float32 rounding.
var (
	logSeries = chebyshev(overX(func(f float64) float64 { return -2 * math.Log1p(f) }), math.Sqrt2/2-1, math.Sqrt2-1, 8)
	sinSeries = chebyshev(ofSquare(overX(func(a float64) float64 { return math.Sin(a * math.Pi / 2) })), 0, 1, 5)
	cosSeries = chebyshev(ofSquare(func(a float64) float64 { return math.Cos(a * math.Pi / 2) }), 0, 1, 5)
)

// normalSeriesSource declares those series for the portable kernel.
func normalSeriesSource() string {
	var source strings.Builder
	for _, s := range []struct {
		name, meaning string
		series        []float64
	}{
		{"log", "-2 ln(1+f) = f·(log0 + log1·f + …) for 1+f in [√½, √2].", logSeries},
		{"sin", "sin(aπ/2) = a·(sin0 + sin1·a² + …) for a in [-1, 1].", sinSeries},
		{"cos", "cos(aπ/2) = cos0 + cos1·a² + … for a in [-1, 1].", cosSeries},
	} {
		fmt.Fprintf(&source, "// %s\nconst (\n", s.meaning)
		for k, c := range s.series {
			fmt.Fprintf(&source, "%s%d = %v\n", s.name, k, float32(c))
		}
		source.WriteString(")\n\n")
	}
	return source.String()
}
