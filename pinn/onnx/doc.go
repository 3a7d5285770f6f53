// Package onnx writes the models of package pinn as ONNX graphs.
//
// A graph holds its own scalings, so it takes densities and physical times,
// one row for each sample of a batch. Unlike the model, it cannot refuse its
// input. docs/onnx.md lists the inputs and outputs, and the limits.
package onnx
