// Package formula turns text such as "x - x^3 + 0.3*sin(2*pi*t)" into a [langevin.Field].
//
// A formula is arithmetic and nothing else. It may hold
//
//   - x, t, numbers, pi, e and named constants;
//   - parentheses, +, -, *, / and powers, written ^ or **;
//   - sin, cos, tan, exp, log (or ln), log10, log2, sqrt, sinh, cosh, tanh, abs, sign,
//     step (0 below zero, ½ at zero, 1 above), and min, max and pow of two arguments;
//   - asin, acos, atan, erf, erfc, floor and ceil, which alone have no vector kernel.
//
// The field is [langevin.Differentiable]; a jump counts as having no slope.
// A sum of powers of x becomes a [langevin.Polynomial], which simulates fastest.
// Powers and products of sums are never multiplied out, so (x - 1e8)^3 keeps its digits.
package formula

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"unicode/utf8"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"

	"github.com/driftwell-sci/driftwell/internal/kernel"
	"github.com/driftwell-sci/driftwell/langevin"
)

// Limits on a formula: its characters, and how deeply its parentheses nest.
const (
	MaxLength = 2000
	MaxDepth  = 64
)

// Parse returns the field that the text describes. An error points at the place in the text.
func Parse(text string, constants map[string]float64) (langevin.Field, error) {
	if length := utf8.RuneCountInString(text); length > MaxLength {
		return nil, fmt.Errorf("a formula has at most %d characters, not %d", MaxLength, length)
	}
	for _, variable := range []string{"x", "t"} {
		if _, taken := constants[variable]; taken {
			return nil, fmt.Errorf("%s is a variable, and cannot name a constant", variable)
		}
	}
	root, err := reader(constants).parse(text)
	if located, ok := errors.AsType[*file.Error](err); ok {
		return nil, fmt.Errorf("at character %d of %q: %s", located.From+1, text, located.Message)
	}
	if err != nil {
		return nil, err
	}
	return compile(root), nil
}

// A reader knows the named constants.
type reader map[string]float64

func refuse(at int, message string) (*node, error) {
	return nil, &file.Error{Location: file.Location{From: at}, Message: message}
}

func (r reader) parse(text string) (*node, error) {
	depth, previous := 0, ' '
	for at, c := range []rune(text) {
		if depth += strings.Count(string(c), "(") - strings.Count(string(c), ")"); depth > MaxDepth {
			return refuse(at, fmt.Sprintf("parentheses nest at most %d deep", MaxDepth))
		}
		// The parser would take what follows for a comment, and silently drop it.
		if previous == '/' && (c == '/' || c == '*') {
			return refuse(at-1, fmt.Sprintf(`"/%c" is not an operator`, c))
		}
		previous = c
	}
	tree, err := parser.Parse(text)
	if err != nil {
		return nil, err
	}
	return r.read(tree.Node)
}

func (r reader) read(syntax ast.Node) (n *node, err error) {
	at := syntax.Location().From
	switch s := syntax.(type) {
	case *ast.IntegerNode:
		n = constant(float64(s.Value))
	case *ast.FloatNode:
		n = constant(s.Value)
	case *ast.IdentifierNode:
		n, err = r.name(s.Value, at)
	case *ast.UnaryNode:
		n, err = r.call(s.Operator, at, &ast.IntegerNode{}, s.Node)
	case *ast.BinaryNode:
		n, err = r.call(s.Operator, at, s.Left, s.Right)
	case *ast.BuiltinNode:
		n, err = r.call(s.Name, at, s.Arguments...)
	case *ast.CallNode:
		n, err = r.call(s.Callee.String(), s.Callee.Location().From, s.Arguments...)
	default:
		return refuse(at, "a formula holds only arithmetic")
	}
	if err == nil && !kernel.Finite(n.coefficients) {
		return refuse(at, "the result is not finite")
	}
	return n, err
}

func (r reader) name(name string, at int) (*node, error) {
	if value, named := r[name]; named {
		return constant(value), nil
	}
	if n, known := map[string]*node{"x": position, "t": clock, "pi": constant(math.Pi), "e": constant(math.E)}[name]; known {
		return n, nil
	}
	return refuse(at, fmt.Sprintf("%q is not x, t, pi, e or a named constant", name))
}

func (r reader) call(name string, at int, arguments ...ast.Node) (*node, error) {
	ofOne, ofTwo, want := functionOfOne(name), functionOfTwo(name), 1
	if ofTwo != nil {
		want = 2
	} else if ofOne == nil {
		return refuse(at, fmt.Sprintf("%q is not a known function or operator", name))
	}
	if len(arguments) != want {
		return refuse(at, fmt.Sprintf("%s takes %d argument(s), not %d", name, want, len(arguments)))
	}
	var values [2]*node
	for i, argument := range arguments {
		var err error
		if values[i], err = r.read(argument); err != nil {
			return nil, err
		}
	}
	if ofTwo != nil {
		return ofTwo(values[0], values[1]), nil
	}
	return ofOne(values[0]), nil
}
