package formula_test

import (
	"fmt"
	"log"

	"github.com/driftwell-sci/driftwell/langevin"
	"github.com/driftwell-sci/driftwell/langevin/formula"
)

// Text with a named constant becomes a field, here a double well that is rocked in time.
func ExampleParse() {
	drift, err := formula.Parse("x - x^3 + a*sin(2*pi*t)", map[string]float64{"a": 0.3})
	if err != nil {
		log.Fatal(err)
	}
	values := make([]float64, 3)
	drift.Eval(values, []float64{0, 1, 2}, 0.25)
	fmt.Printf("%.1f\n", values)
	// Output: [0.3 0.3 -5.7]
}

// A sum of powers becomes a polynomial, which simulates fastest.
func ExampleParse_polynomial() {
	drift, err := formula.Parse("x - x^3", nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(langevin.Coefficients(drift))
	// Output: [0 1 0 -1]
}
