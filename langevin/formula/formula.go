// Package formula turns text such as "x - x^3" into a [langevin.Field].
//
// A formula is a polynomial in x: numbers, pi, named constants, parentheses, +,
// -, *, division by a constant, and powers, written ^ or **. It is expanded
// into powers of x, so far from the origin a formula such as (x - 1e8)^3 loses
// digits; shift the origin instead.
package formula

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"
	"gonum.org/v1/gonum/floats"

	"github.com/driftwell-sci/driftwell/internal/kernel"
	"github.com/driftwell-sci/driftwell/langevin"
)

// Limits on a formula. Its length also bounds how deeply it nests.
const (
	MaxLength = 2000
	MaxDegree = 32
)

// Parse returns the field that the text describes. An error points at the place in the text.
func Parse(text string, constants map[string]float64) (langevin.Field, error) {
	if len(text) > MaxLength {
		return nil, fmt.Errorf("a formula has at most %d characters, not %d", MaxLength, len(text))
	}
	if _, taken := constants["x"]; taken {
		return nil, errors.New("x is the position, and cannot name a constant")
	}
	// The parser would take what follows for a comment, and silently drop it.
	if at := max(strings.Index(text, "//"), strings.Index(text, "/*")); at >= 0 {
		return nil, fmt.Errorf("at character %d of %q: %q is not an operator", at+1, text, text[at:at+2])
	}
	tree, err := parser.Parse(text)
	var p langevin.Polynomial
	if err == nil {
		p, err = expander(constants).expand(tree.Node)
	}
	if located, ok := errors.AsType[*file.Error](err); ok {
		return nil, fmt.Errorf("at character %d of %q: %s", located.From+1, text, located.Message)
	}
	if err != nil {
		return nil, err
	}
	if len(p) == 1 {
		return langevin.Constant(p[0]), nil
	}
	return p, nil
}

// An expander knows the named constants.
type expander map[string]float64

func refuse(node ast.Node, message string) (langevin.Polynomial, error) {
	return nil, &file.Error{Location: node.Location(), Message: message}
}

const notPolynomial = "only polynomials in x are supported"

// expand returns at least one coefficient, and no leading zeros.
func (e expander) expand(node ast.Node) (p langevin.Polynomial, err error) {
	switch n := node.(type) {
	case *ast.IntegerNode:
		p = langevin.Polynomial{float64(n.Value)}
	case *ast.FloatNode:
		p = langevin.Polynomial{n.Value}
	case *ast.IdentifierNode:
		p, err = e.name(n)
	case *ast.UnaryNode:
		p, err = e.binary(&ast.BinaryNode{Operator: n.Operator, Left: &ast.IntegerNode{}, Right: n.Node}, n)
	case *ast.BinaryNode:
		p, err = e.binary(n, n)
	default:
		return refuse(node, notPolynomial)
	}
	if err != nil {
		return nil, err
	}
	for len(p) > 1 && p[len(p)-1] == 0 {
		p = p[:len(p)-1]
	}
	switch {
	case len(p) > MaxDegree+1:
		return refuse(node, fmt.Sprintf("the degree is above %d", MaxDegree))
	case !kernel.Finite(p):
		return refuse(node, "the result is not finite")
	}
	return p, nil
}

func (e expander) name(n *ast.IdentifierNode) (langevin.Polynomial, error) {
	switch value, named := e[n.Value]; {
	case named:
		return langevin.Polynomial{value}, nil
	case n.Value == "x":
		return langevin.Polynomial{0, 1}, nil
	case n.Value == "pi":
		return langevin.Polynomial{math.Pi}, nil
	}
	return refuse(n, fmt.Sprintf("%q is not x, pi or a named constant", n.Value))
}

func (e expander) binary(n *ast.BinaryNode, place ast.Node) (langevin.Polynomial, error) {
	a, err := e.expand(n.Left)
	if err != nil {
		return nil, err
	}
	b, err := e.expand(n.Right)
	if err != nil {
		return nil, err
	}
	isPower := n.Operator == "^" || n.Operator == "**"
	switch {
	case n.Operator == "+":
		return add(a, 1, b), nil
	case n.Operator == "-":
		return add(a, -1, b), nil
	case n.Operator == "*":
		return multiply(a, b), nil
	case n.Operator == "/" && len(b) == 1:
		for i := range a {
			a[i] /= b[0]
		}
		return a, nil
	case isPower && len(a) == 1 && len(b) == 1:
		return langevin.Polynomial{math.Pow(a[0], b[0])}, nil
	case isPower && len(b) == 1 && b[0] >= 0 && b[0] == math.Trunc(b[0]):
		power := langevin.Polynomial{1}
		for range int(min(b[0], MaxDegree+1)) { // any more is refused anyway
			power = multiply(power, a)
		}
		return power, nil
	}
	return refuse(place, notPolynomial)
}

func add(a langevin.Polynomial, sign float64, b langevin.Polynomial) langevin.Polynomial {
	sum := make(langevin.Polynomial, max(len(a), len(b)))
	copy(sum, a)
	floats.AddScaled(sum[:len(b)], sign, b)
	return sum
}

func multiply(a, b langevin.Polynomial) langevin.Polynomial {
	product := make(langevin.Polynomial, len(a)+len(b)-1)
	for i, coefficient := range a {
		floats.AddScaled(product[i:][:len(b)], coefficient, b)
	}
	return product
}
