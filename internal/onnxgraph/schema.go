package onnxgraph

// A Type is that of a tensor's elements, by its number in onnx.proto.
type Type int64

// The types in use.
const (
	Float32 Type = 1
	Int64   Type = 7
	Bool    Type = 9
	Float64 Type = 11
)

// The numbers of the fields of onnx.proto that are in use, each named by its message and then itself.
const (
	ModelVersion     = 1
	ModelProducer    = 2
	ModelGraph       = 7
	ModelOperatorSet = 8

	OperatorSetVersion = 2

	GraphNode        = 1
	GraphName        = 2
	GraphInitializer = 5
	GraphInput       = 11
	GraphOutput      = 12

	NodeInput     = 1
	NodeOutput    = 2
	NodeOperator  = 4
	NodeAttribute = 5
	NodeDomain    = 7

	AttributeName   = 1
	AttributeInt    = 3
	AttributeTensor = 5
	AttributeType   = 20

	TensorDims         = 1
	TensorType         = 2
	TensorName         = 8
	TensorRawData      = 9
	TensorExternalData = 13

	EntryKey   = 1
	EntryValue = 2

	PortName          = 1
	PortType          = 2
	TypeTensor        = 1
	TensorTypeElement = 1
	TensorTypeShape   = 2

	ShapeDimension = 1
	DimensionValue = 1
	DimensionName  = 2
)

// attributeTypeOfOneInteger is the only AttributeType that is written.
const attributeTypeOfOneInteger = 2
