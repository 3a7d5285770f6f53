package onnx_test

import (
	"bytes"
	"context"
	"fmt"
	"log"
	"os"

	"github.com/driftwell-sci/driftwell/pinn"
	"github.com/driftwell-sci/driftwell/pinn/onnx"
)

// A saved propagator becomes a graph that any ONNX runtime can step.
func ExampleWriteMarkov() {
	saved, err := os.ReadFile("../testdata/version1-markov.model")
	if err != nil {
		log.Fatal(err)
	}
	markov, err := pinn.LoadMarkov(bytes.NewReader(saved))
	if err != nil {
		log.Fatal(err)
	}
	var graph bytes.Buffer
	if err := onnx.WriteMarkov(context.Background(), &graph, markov); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("each run moves %v on by %.2f\n", markov.Grid(), markov.Interval())
	// Output: each run moves 30 cells on [-8, 12] on by 0.01
}
