package formula

import (
	"math"

	"github.com/driftwell-sci/driftwell/internal/kernel"
)

// An operation is a kernel with its rule of differentiation.
type operation struct {
	name string
	// run sets dst, which is neither a nor b. A function of one argument may overwrite b.
	run func(dst, a, b []float64)
	// slope returns the derivative of the node n, given those of its arguments.
	slope func(n, da, db *node) *node
}

var adding, subtracting, multiplying, dividing, raising operation

// The rules refer to the operations themselves, which an initialiser may not.
func init() {
	adding = operation{"+", kernel.Add, func(_, da, db *node) *node { return add(da, db) }}
	subtracting = operation{"-", kernel.Sub, func(_, da, db *node) *node { return subtract(da, db) }}
	multiplying = operation{"*", kernel.Float64.Mul, func(n, da, db *node) *node { return add(multiply(da, n.b), multiply(n.a, db)) }}
	dividing = operation{"/", kernel.Div, func(n, da, db *node) *node { return divide(subtract(da, multiply(n, db)), n.b) }}
	raising = operation{"^", raise, func(n, da, db *node) *node {
		inBase := multiply(multiply(n.b, power(n.a, subtract(n.b, constant(1)))), da)
		return add(inBase, multiply(n, multiply(functionOfOne("log")(n.a), db)))
	}}
}

func raise(dst, a, b []float64) {
	kernel.Log(dst, a)
	kernel.Float64.Mul(dst, dst, b)
	kernel.Float64.Exp(dst, dst)
	if !kernel.Finite(dst) { // 0^0, or a negative base to a whole power, has a value after all
		for i := range dst {
			if math.IsNaN(dst[i]) {
				dst[i] = math.Pow(a[i], b[i])
			}
		}
	}
}

func tanh(dst, a, spare []float64) {
	kernel.Float64.Tanh(kernel.Derivatives[float64]{Value: dst, First: spare}, a)
}

// functionOfTwo returns nil for an unknown name.
func functionOfTwo(name string) func(a, b *node) *node {
	// An extreme takes the slope of the argument that it picks.
	extreme := func(run func(dst, a, b []float64), sign float64) func(a, b *node) *node {
		op := &operation{name, run, func(n, da, db *node) *node {
			return add(db, multiply(subtract(da, db), functionOfOne("step")(scale(sign, subtract(n.a, n.b)))))
		}}
		return func(a, b *node) *node { return apply(op, a, b) }
	}
	return map[string]func(a, b *node) *node{
		"+": add, "-": subtract, "*": multiply, "/": divide, "^": power, "**": power, "pow": power,
		"min": extreme(kernel.Min, -1), "max": extreme(kernel.Max, 1),
	}[name]
}

// functionOfOne returns nil for an unknown name.
func functionOfOne(name string) func(a *node) *node {
	of := func(name string, a *node) *node { return functionOfOne(name)(a) }
	// chain takes the function's own derivative, in terms of its node.
	chain := func(run func(dst, a, b []float64), slope func(n *node) *node) func(*node) *node {
		op := &operation{name, run, func(n, da, _ *node) *node { return multiply(slope(n), da) }}
		return func(a *node) *node { return apply(op, a, nil) }
	}
	vector := func(run func(dst, a []float64)) func(dst, a, _ []float64) {
		return func(dst, a, _ []float64) { run(dst, a) }
	}
	scalar := func(f func(float64) float64) func(dst, a, _ []float64) { return vector(kernel.Each(f)) }
	flat := func(*node) *node { return constant(0) }
	arcSlope := func(sign float64) func(*node) *node {
		return func(n *node) *node { return divide(constant(sign), of("sqrt", polynomialIn(n.a, 1, 0, -1))) }
	}
	bell := func(sign float64) func(*node) *node {
		return func(n *node) *node { return scale(sign*2/math.SqrtPi, of("exp", polynomialIn(n.a, 0, 0, -1))) }
	}

	switch name {
	case "sin":
		return chain(vector(kernel.Sin), func(n *node) *node { return of("cos", n.a) })
	case "cos":
		return chain(vector(kernel.Cos), func(n *node) *node { return scale(-1, of("sin", n.a)) })
	case "exp":
		return chain(vector(kernel.Float64.Exp), func(n *node) *node { return n })
	case "log", "ln":
		return chain(vector(kernel.Log), func(n *node) *node { return divide(constant(1), n.a) })
	case "sqrt":
		return chain(vector(kernel.Sqrt), func(n *node) *node { return divide(constant(0.5), n) })
	case "tanh":
		return chain(tanh, func(n *node) *node { return polynomialIn(n, 1, 0, -1) })
	case "abs":
		return chain(vector(kernel.Abs), func(n *node) *node { return of("sign", n.a) })
	case "sign":
		return chain(vector(kernel.Sign), flat)
	case "floor":
		return chain(scalar(math.Floor), flat)
	case "ceil":
		return chain(scalar(math.Ceil), flat)
	case "asin":
		return chain(scalar(math.Asin), arcSlope(1))
	case "acos":
		return chain(scalar(math.Acos), arcSlope(-1))
	case "atan":
		return chain(scalar(math.Atan), func(n *node) *node { return divide(constant(1), polynomialIn(n.a, 1, 0, 1)) })
	case "erf":
		return chain(scalar(math.Erf), bell(1))
	case "erfc":
		return chain(scalar(math.Erfc), bell(-1))
	case "tan":
		return func(a *node) *node { return divide(of("sin", a), of("cos", a)) }
	case "cosh":
		return func(a *node) *node { return scale(0.5, add(of("exp", a), of("exp", scale(-1, a)))) }
	case "sinh": // a difference of exponentials would lose the digits of a small argument
		return func(a *node) *node { return multiply(of("tanh", a), of("cosh", a)) }
	case "log10":
		return func(a *node) *node { return scale(math.Log10E, of("log", a)) }
	case "log2":
		return func(a *node) *node { return scale(math.Log2E, of("log", a)) }
	case "step":
		return func(a *node) *node { return polynomialIn(of("sign", a), 0.5, 0.5) }
	}
	return nil
}
