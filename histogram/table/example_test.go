package table_test

import (
	"bytes"
	"fmt"
	"log"
	"strings"

	"github.com/driftwell-sci/driftwell/histogram"
	"github.com/driftwell-sci/driftwell/histogram/table"
)

// A measured density is read onto a grid, and can then be a system's start.
func ExampleReadDensity() {
	const csv = "x,density\n0.5,0.2\n1.5,0.5\n2.5,0.3\n"
	density, err := table.ReadDensity(strings.NewReader(csv), histogram.Grid{Min: 0, Max: 3, Cells: 3})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.1f, mean %.1f\n", density.Values, density.Mean())
	// Output: [0.2 0.5 0.3], mean 1.6
}

// A series of densities goes into a Parquet table with the columns series, t, x and density.
func ExampleSeriesWriter() {
	density := histogram.Density{Grid: histogram.Grid{Min: 0, Max: 2, Cells: 2}, T: 1, Values: []float64{0.4, 0.6}}
	var file bytes.Buffer
	writer, err := table.NewSeriesWriter(&file)
	if err != nil {
		log.Fatal(err)
	}
	if err := writer.Write("measured", density); err != nil {
		log.Fatal(err)
	}
	if err := writer.Close(); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("the file begins with %s\n", file.Next(4))
	// Output: the file begins with PAR1
}
