package onnx_test

import (
	"fmt"
	"log"

	"github.com/driftwell-sci/driftwell/nn/onnx"
)

// PyTorch wrote this network, with its weights in a second file.
func ExampleImportFile() {
	network, err := onnx.ImportFile("testdata/external.onnx")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%d inputs, then %+v\n", network.Inputs(), network.Architecture().Layers)
	// Output: 3 inputs, then [{Width:24 Activation:gelu Dropout:0} {Width:3 Activation: Dropout:0}]
}
