package histogram_test

import (
	"context"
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

// Two histograms that share half of their mass are an L1 distance of 1 apart.
func ExampleL1() {
	grid := histogram.Grid{Min: 0, Max: 3, Cells: 3}
	counts, err := histogram.Bin(context.Background(), grid, [][]float64{{0.5, 1.5}, {1.5, 2.5}}, 0)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.2f\n", histogram.L1(counts[0].Density(0), counts[1].Density(0)))
	// Output: 1.00
}

// Masses in uneven bins become a density on a grid.
func ExampleRebin() {
	edges, masses := []float64{0, 0.3, 1, 2}, []float64{0.1, 0.3, 0.6}
	density := histogram.Rebin(histogram.Grid{Min: 0, Max: 2, Cells: 2}, 0, edges, masses)
	fmt.Printf("%.2f\n", density.Values)
	// Output: [0.40 0.60]
}
