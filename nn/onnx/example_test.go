package onnx_test

import (
	"bytes"
	"fmt"
	"log"

	"github.com/driftwell-sci/driftwell/nn"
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

// The network y = 2x + 1 is written as ONNX, and read back.
func ExampleExport() {
	network, err := nn.New(nn.Dense(1, nn.Layer{Width: 1}), nn.Options{})
	if err != nil {
		log.Fatal(err)
	}
	network.SetParameters([]float64{2, 1})
	var file bytes.Buffer
	if err := onnx.Export(&file, network); err != nil {
		log.Fatal(err)
	}
	imported, err := onnx.Import(&file)
	if err != nil {
		log.Fatal(err)
	}
	y := make([]float64, 2)
	imported.Predict(y, []float64{0, 3})
	fmt.Println(y)
	// Output: [1 7]
}
