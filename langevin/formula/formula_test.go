package formula_test

import (
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/driftwell-sci/driftwell/langevin"
	"github.com/driftwell-sci/driftwell/langevin/formula"
)

func TestParse(t *testing.T) {
	for text, want := range map[string]langevin.Field{
		"x - x^3":             langevin.Polynomial{0, 1, 0, -1},
		"-x^2":                langevin.Polynomial{0, 0, -1},
		"-k*(x - 1.5)":        langevin.Polynomial{3, -2},
		"(x + 1)**2 / 4":      langevin.Polynomial{0.25, 0.5, 0.25},
		"1/2 + 2^3^2 + 2^-1":  langevin.Constant(513),
		"x*x - x^2 + pi":      langevin.Constant(math.Pi),
		"1e-3*x - -x^0 + .25": langevin.Polynomial{1.25, 0.001},
	} {
		got, err := formula.Parse(text, map[string]float64{"k": 2})
		require.NoError(t, err, text)
		assert.Equal(t, want, got, text)
	}
}

func TestErrorsPointAtThePlace(t *testing.T) {
	for text, want := range map[string]string{
		"x - y":                    `character 5 of "x - y": "y" is not`,
		"1 + sin(x)":               "character 5",
		"1/x":                      "character 2",
		"x^0.5":                    "only polynomials",
		"x^1e9":                    "degree is above 32",
		"x/0":                      "not finite",
		"2x":                       "character",
		"(x":                       "character",
		"x // 2":                   "character 3",
		"not x":                    "only polynomials",
		"":                         "unexpected",
		strings.Repeat("(", 10000): "at most 2000",
	} {
		_, err := formula.Parse(text, nil)
		assert.ErrorContains(t, err, want)
	}
}

func FuzzParse(f *testing.F) {
	f.Add("-(x - 1)^3/2")
	f.Fuzz(func(t *testing.T, text string) {
		if field, err := formula.Parse(text, nil); err == nil {
			require.NoError(t, langevin.System{Drift: field, Diffusion: langevin.Constant(1)}.Validate())
		}
	})
}
