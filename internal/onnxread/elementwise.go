package onnxread

import "math"

// An Elementwise is an operator that takes its inputs one element at a time. Truth is 1, and falsehood 0.
type Elementwise struct {
	Inputs int
	Apply  func(x []float64) float64
}

// ElementwiseOperator looks up those that activations are written with.
func ElementwiseOperator(name string) (Elementwise, bool) {
	operator, ok := elementwise[name]
	return operator, ok
}

var elementwise = map[string]Elementwise{
	"Abs":      unary(math.Abs),
	"Erf":      unary(math.Erf),
	"Exp":      unary(math.Exp),
	"Log":      unary(math.Log),
	"Sqrt":     unary(math.Sqrt),
	"Tanh":     unary(math.Tanh),
	"Neg":      unary(func(x float64) float64 { return -x }),
	"Gelu":     unary(func(x float64) float64 { return x * math.Erfc(-x/math.Sqrt2) / 2 }),
	"Sigmoid":  unary(func(x float64) float64 { return 1 / (1 + math.Exp(-x)) }),
	"Softplus": unary(func(x float64) float64 { return max(x, 0) + math.Log1p(math.Exp(-math.Abs(x))) }),
	"Add":      binary(func(a, b float64) float64 { return a + b }),
	"Sub":      binary(func(a, b float64) float64 { return a - b }),
	"Mul":      binary(func(a, b float64) float64 { return a * b }),
	"Div":      binary(func(a, b float64) float64 { return a / b }),
	"Max":      binary(math.Max),
	"Pow":      binary(math.Pow),
	"Greater":  binary(func(a, b float64) float64 { return choose(a > b, 1, 0) }),
	"Where":    {3, func(x []float64) float64 { return choose(x[0] != 0, x[1], x[2]) }},
}

func unary(f func(float64) float64) Elementwise {
	return Elementwise{1, func(x []float64) float64 { return f(x[0]) }}
}

func binary(f func(a, b float64) float64) Elementwise {
	return Elementwise{2, func(x []float64) float64 { return f(x[0], x[1]) }}
}

func choose(condition bool, yes, no float64) float64 {
	if condition {
		return yes
	}
	return no
}
