package onnxread

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/driftwell-sci/driftwell/internal/onnxgraph"
)

// maxExternalBytes is above the size of the largest network.
const maxExternalBytes = 1 << 30

// A screen rewrites a graph into one that is safe for onnx-go.
type screen struct {
	parser
	folder    fs.FS
	supported func(operator string) bool
	room      int64 // for more external data
}

// graph keeps the nodes, the constants and the outputs' names. onnx-go would allocate a tensor for every declared shape.
func (s *screen) graph(graph fields) (screened onnxgraph.Message) {
	var unsupported []string
	for _, f := range graph.all(onnxgraph.GraphNode) {
		node := s.parse(f.bytes)
		operator := node.text(onnxgraph.NodeOperator)
		if domain := node.text(onnxgraph.NodeDomain); domain != "" && domain != "ai.onnx" {
			operator = domain + "." + operator
		}
		if !s.supported(operator) {
			unsupported = append(unsupported, strconv.Quote(operator))
		}
		screened = screened.Bytes(onnxgraph.GraphNode, node.rewrite(onnxgraph.NodeAttribute, func(attribute []byte) []byte {
			return s.parse(attribute).rewrite(onnxgraph.AttributeTensor, s.tensor)
		}))
	}
	if slices.Sort(unsupported); len(unsupported) > 0 {
		s.fail(fmt.Errorf("unsupported operator %s", strings.Join(slices.Compact(unsupported), ", ")))
	}
	for _, f := range graph.all(onnxgraph.GraphInitializer) {
		screened = screened.Bytes(onnxgraph.GraphInitializer, s.tensor(f.bytes))
	}
	for _, output := range s.ports(graph.all(onnxgraph.GraphOutput)) {
		screened = screened.Bytes(onnxgraph.GraphOutput, onnxgraph.Message{}.Text(onnxgraph.PortName, output.Name))
	}
	return screened
}

// tensor brings external data in, and refuses a shape with more elements than there are bytes.
func (s *screen) tensor(encoded []byte) []byte {
	tensor := s.parse(encoded)
	name := tensor.text(onnxgraph.TensorName)
	if entries := tensor.all(onnxgraph.TensorExternalData); len(entries) > 0 && s.err == nil {
		data, err := s.external(entries)
		if err != nil {
			s.fail(fmt.Errorf("the tensor %q is stored in another file: %w", name, err))
		}
		encoded = onnxgraph.Message(slices.Clone(encoded)).Bytes(onnxgraph.TensorRawData, data)
	}
	room := int64(len(encoded))
	for _, size := range s.integers(tensor, onnxgraph.TensorDims) {
		if size < 1 || size > room {
			s.fail(damaged(fmt.Errorf("the tensor %q is empty, or lacks the data for its shape", name)))
			break
		}
		room /= size
	}
	return encoded
}

func (s *screen) external(entries fields) ([]byte, error) {
	if s.folder == nil {
		return nil, errors.New("import the model by its path")
	}
	place := map[string]string{}
	for _, f := range entries {
		entry := s.parse(f.bytes)
		place[entry.text(onnxgraph.EntryKey)] = entry.text(onnxgraph.EntryValue)
	}
	name := path.Clean(place["location"])
	info, err := fs.Stat(s.folder, name)
	if err != nil {
		return nil, err
	}
	offset, badOffset := strconv.ParseInt(cmp.Or(place["offset"], "0"), 10, 64)
	length, badLength := strconv.ParseInt(cmp.Or(place["length"], strconv.FormatInt(info.Size()-offset, 10)), 10, 64)
	if badOffset != nil || badLength != nil || !info.Mode().IsRegular() || min(offset, length) < 0 || length > info.Size()-offset {
		return nil, fmt.Errorf("%s is truncated, or is not the file that the model describes", name)
	}
	if s.room -= length; s.room < 0 {
		return nil, fmt.Errorf("the weights take over %d bytes", maxExternalBytes)
	}
	return readPart(s.folder, name, offset, length)
}

func readPart(folder fs.FS, name string, offset, length int64) ([]byte, error) {
	file, err := folder.Open(name)
	if err != nil {
		return nil, err
	}
	if _, err = io.CopyN(io.Discard, file, offset); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	data := make([]byte, length)
	_, err = io.ReadFull(file, data)
	return data, errors.Join(err, file.Close())
}
