package formula

import (
	"math"
	"slices"

	"github.com/driftwell-sci/driftwell/internal/polynomial"
)

// A node is a variable, an operation on a and perhaps b, or a polynomial in a.
// A constant is a polynomial in nothing. Nodes are shared and never change.
type node struct {
	*operation
	coefficients []float64
	a, b         *node
	ofX, ofT     bool
}

var position, clock = &node{ofX: true}, &node{ofT: true}

// mostDegree is where Horner's rule gives way to repeated squaring.
const mostDegree = 16

func constant(value float64) *node { return &node{coefficients: []float64{value}} }

func (n *node) isConstant() bool { return len(n.coefficients) == 1 }

// terms views any node as a polynomial.
func (n *node) terms() (coefficients []float64, in *node) {
	if n.coefficients != nil {
		return n.coefficients, n.a
	}
	return []float64{0, 1}, n
}

// polynomialIn folds a straight line into the polynomial that it is a function of.
func polynomialIn(a *node, coefficients ...float64) *node {
	coefficients = polynomial.Trim(coefficients)
	switch {
	case len(coefficients) == 1:
		return constant(coefficients[0])
	case slices.Equal(coefficients, []float64{0, 1}):
		return a
	case len(coefficients) == 2 && a.coefficients != nil:
		return polynomialIn(a.a, polynomial.AddScaled(coefficients[:1], coefficients[1], a.coefficients)...)
	}
	return &node{coefficients: coefficients, a: a, ofX: a.ofX, ofT: a.ofT}
}

// apply makes the node of an operation, or its value if the arguments are constants. b may be nil.
func apply(op *operation, a, b *node) *node {
	second := a
	if b != nil {
		second = b
	}
	if a.isConstant() && second.isConstant() {
		value := []float64{0}
		op.run(value, a.coefficients, slices.Clone(second.coefficients))
		return constant(value[0])
	}
	return &node{operation: op, a: a, b: b, ofX: a.ofX || second.ofX, ofT: a.ofT || second.ofT}
}

// shared returns a and b as polynomials in one node, if they are.
func shared(a, b *node) (p, q []float64, in *node, ok bool) {
	p, in = a.terms()
	q, other := b.terms()
	if in == nil {
		in = other
	}
	return p, q, in, other == nil || other == in
}

func add(a, b *node) *node {
	if p, q, in, ok := shared(a, b); ok {
		return polynomialIn(in, polynomial.AddScaled(p, 1, q)...)
	}
	return apply(&adding, a, b)
}

func subtract(a, b *node) *node {
	if p, q, in, ok := shared(a, b); ok {
		return polynomialIn(in, polynomial.AddScaled(p, -1, q)...)
	}
	return apply(&subtracting, a, b)
}

func isMonomial(p []float64) bool { return slices.Equal(polynomial.Trim(p[:len(p)-1]), []float64{0}) }

func multiply(a, b *node) *node {
	if p, q, in, ok := shared(a, b); ok && (isMonomial(p) || isMonomial(q)) && len(p)+len(q)-2 <= mostDegree {
		return polynomialIn(in, polynomial.Multiply(p, q)...)
	}
	return apply(&multiplying, a, b)
}

func scale(factor float64, a *node) *node { return multiply(constant(factor), a) }

func divide(a, b *node) *node {
	p, in := a.terms()
	switch {
	case b.isConstant():
		p = slices.Clone(p)
		for k := range p {
			p[k] /= b.coefficients[0]
		}
		return polynomialIn(in, p...)
	case a.isConstant() && p[0] == 0:
		return a
	}
	return apply(&dividing, a, b)
}

func power(a, b *node) *node {
	if !b.isConstant() {
		return apply(&raising, a, b)
	}
	n := b.coefficients[0]
	p, _ := a.terms()
	switch {
	case a.isConstant():
		return constant(math.Pow(p[0], n))
	case n == 0:
		return constant(1)
	case n == 0.5:
		return functionOfOne("sqrt")(a)
	case n != math.Trunc(n) || math.Abs(n) > 1024:
		return apply(&raising, a, b)
	case n < 0:
		return divide(constant(1), power(a, constant(-n)))
	case n <= mostDegree && (!isMonomial(p) || float64(len(p)-1)*n > mostDegree):
		return polynomialIn(a, append(make([]float64, int(n)), 1)...)
	}
	half := power(a, constant(math.Floor(n/2)))
	if math.Mod(n, 2) == 0 {
		return multiply(half, half)
	}
	return multiply(multiply(half, half), a)
}

// derivatives remembers those in x of the nodes that it has met, which keeps a shared node from being worked out twice.
type derivatives map[*node]*node

func (d derivatives) of(n *node) *node {
	switch {
	case n == nil || !n.ofX:
		return constant(0)
	case n == position:
		return constant(1)
	case d[n] != nil:
	case n.operation != nil:
		d[n] = n.slope(n, d.of(n.a), d.of(n.b))
	default:
		d[n] = multiply(polynomialIn(n.a, polynomial.Derivative(n.coefficients)...), d.of(n.a))
	}
	return d[n]
}
