package formula_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"pgregory.net/rapid"

	"github.com/driftwell-sci/driftwell/internal/proptest"
	"github.com/driftwell-sci/driftwell/langevin"
	"github.com/driftwell-sci/driftwell/langevin/formula"
)

func TestSumsOfPowersBecomePolynomials(t *testing.T) {
	for text, want := range map[string]langevin.Field{
		"x - x^3":             langevin.Polynomial{0, 1, 0, -1},
		"-x^2":                langevin.Polynomial{0, 0, -1},
		"-k*(x - 1.5)":        langevin.Polynomial{3, -2},
		"x*(1 - (2*x)**2)/4":  langevin.Polynomial{0, 0.25, 0, -1},
		"1/2 + 2^3^2 + 2^-1":  langevin.Constant(513),
		"x*x - x^2 + pi":      langevin.Constant(math.Pi),
		"1e-3*x - -x^0 + .25": langevin.Polynomial{1.25, 0.001},
		"sqrt(2*k)*x":         langevin.Polynomial{0, 2},
	} {
		got, err := formula.Parse(text, map[string]float64{"k": 2})
		require.NoError(t, err, text)
		assert.Equal(t, want, got, text)
	}
}

type function = func(x, t float64) float64

func evaluate(f langevin.Field, x []float64, t float64) []float64 {
	values := make([]float64, len(x))
	f.Eval(values, x, t)
	return values
}

// check compares the values with the standard library's, and the derivative with a difference.
func check(t require.TestingT, text string, want function) {
	const when = 0.7
	x := floats.Span(make([]float64, 531), 0.101, 0.902) // more than one batch
	field, err := formula.Parse(text, nil)
	require.NoError(t, err, text)
	values, slopes := evaluate(field, x, when), evaluate(field.(langevin.Differentiable).Derivative(), x, when)
	for i := 0; i < len(x); i += 53 {
		value := want(x[i], when)
		slope := fd.Derivative(func(x float64) float64 { return want(x, when) }, x[i], &fd.Settings{Formula: fd.Central, Step: 1e-6})
		require.InDelta(t, value, values[i], 1e-12*max(1, math.Abs(value)), "%s at %v", text, x[i])
		require.InDelta(t, slope, slopes[i], 1e-6*max(1, math.Abs(value), math.Abs(slope)), "the slope of %s at %v", text, x[i])
	}
}

func TestValuesAndDerivatives(t *testing.T) {
	for name, f := range map[string]func(float64) float64{
		"sin": math.Sin, "cos": math.Cos, "tan": math.Tan, "exp": math.Exp, "log": math.Log, "ln": math.Log, "log10": math.Log10,
		"log2": math.Log2, "sqrt": math.Sqrt, "sinh": math.Sinh, "cosh": math.Cosh, "tanh": math.Tanh, "abs": math.Abs, "asin": math.Asin,
		"acos": math.Acos, "atan": math.Atan, "erf": math.Erf, "erfc": math.Erfc, "floor": math.Floor, "ceil": math.Ceil,
	} {
		check(t, name+"(x*t) + "+name+"(t)", func(x, t float64) float64 { return f(x*t) + f(t) })
	}
	for text, want := range map[string]function{
		"t":                               func(_, t float64) float64 { return t },
		"x^1.5 + x^-2 + pow(2, x) + x^x":  func(x, _ float64) float64 { return math.Pow(x, 1.5) + 1/(x*x) + math.Exp2(x) + math.Pow(x, x) },
		"(x - 1)^37 + (x - 2)^ceil(t)":    func(x, _ float64) float64 { return math.Pow(x-1, 37) + x - 2 },
		"min(x, 1 - x) * max(x^2, t/3)":   func(x, t float64) float64 { return min(x, 1-x) * max(x*x, t/3) },
		"step(x - .5) - sign(x - .3) * e": func(x, _ float64) float64 { return math.Floor(2*x) - math.Copysign(math.E, x-0.3) },
	} {
		check(t, text, want)
	}
}

func TestRandomFormulas(t *testing.T) {
	var draw func(t *rapid.T, depth int) (string, function)
	draw = func(t *rapid.T, depth int) (string, function) {
		if depth == 0 {
			c := float64(rapid.IntRange(-2, 2).Draw(t, "constant"))
			leaf := rapid.IntRange(0, 3).Draw(t, "leaf")
			return []string{"x", "x", "t", fmt.Sprint("(", c, ")")}[leaf], func(x, t float64) float64 { return []float64{x, x, t, c}[leaf] }
		}
		left, f := draw(t, depth-1)
		right, g := draw(t, rapid.IntRange(0, depth-1).Draw(t, "depth"))
		rule := rapid.IntRange(0, 5).Draw(t, "rule")
		layout := []string{"(%s + %s)", "(%s - %s)", "(%s * %s)", "(%s / (1 + %s^2))", "(sin(%s) * %s)", "(%s^2 / 4 - tanh(%s))"}[rule]
		return fmt.Sprintf(layout, left, right), func(x, t float64) float64 {
			a, b := f(x, t), g(x, t)
			return []float64{a + b, a - b, a * b, a / (1 + b*b), math.Sin(a) * b, a*a/4 - math.Tanh(b)}[rule]
		}
	}
	proptest.Check(t, func(t *rapid.T) {
		text, want := draw(t, rapid.IntRange(0, 4).Draw(t, "depth"))
		check(t, text, want)
	})
}

func TestDigitsAndTime(t *testing.T) {
	field, err := formula.Parse("(x - 1e8) - (x - 1e8)^3", nil)
	require.NoError(t, err)
	assert.Equal(t, []float64{0.375}, evaluate(field, []float64{1e8 + 0.5}, 0))
	assert.False(t, field.DependsOnTime())
	field, err = formula.Parse("x*cos(t)", nil)
	require.NoError(t, err)
	assert.True(t, field.DependsOnTime())
	_, err = formula.Parse("x", map[string]float64{"t": 1})
	assert.ErrorContains(t, err, "t is a variable")
}

func TestErrorsPointAtThePlace(t *testing.T) {
	for text, want := range map[string]string{
		"x - y":                    `character 5 of "x - y": "y" is not`,
		"1 + sine(x)":              `character 5 of "1 + sine(x)": "sine" is not a known function`,
		"1 + len(x)":               `character 5 of "1 + len(x)": "len" is not a known function`,
		"sin(x, 1)":                "sin takes 1 argument(s), not 2",
		"max(x)":                   "max takes 2",
		"x/0":                      "character 2",
		"1 + log(-1)":              "not finite",
		"2x":                       "character",
		"(x":                       "character",
		"x // 2":                   "character 3",
		"not x":                    "not a known",
		"x > 0 ? 1 : 2":            "only arithmetic",
		"x.y":                      "only arithmetic",
		"'text'":                   "only arithmetic",
		"":                         "unexpected",
		strings.Repeat("(", 100):   "at character 65",
		strings.Repeat("x+", 1001): "at most 2000",
	} {
		_, err := formula.Parse(text, nil)
		assert.ErrorContains(t, err, want)
	}
}

func FuzzParse(f *testing.F) {
	f.Add("-(x - 1)^3/2 + max(sin(t), x^-1.5)")
	f.Add(strings.Repeat("sinh(", 60) + "x" + strings.Repeat(")^999", 60))
	f.Fuzz(func(t *testing.T, text string) {
		if field, err := formula.Parse(text, nil); err == nil {
			system := langevin.System{Potential: field, Diffusion: langevin.Constant(1)}
			require.NoError(t, system.Validate())
			require.Len(t, evaluate(system.Law(1).Drift, []float64{-1, 0, 2}, 1), 3)
		}
	})
}
