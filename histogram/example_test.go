package histogram_test

import (
	"fmt"
	"log"

	"github.com/driftwell-sci/driftwell/histogram"
)

func Example() {
	counts, err := histogram.NewCounts(histogram.Grid{Min: 0, Max: 2, Cells: 4})
	if err != nil {
		log.Fatal(err)
	}
	counts.Add([]float64{0.1, 0.5, 0.7, 1.6, 2.5})
	density := counts.Density(0)
	fmt.Println(counts.Cells(), counts.Above())
	fmt.Printf("mass %.2f, mean %.3f\n", density.Mass(), density.Mean())
	// Output:
	// [1 2 0 1] 1
	// mass 0.80, mean 0.875
}
