package onnxread

import (
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/driftwell-sci/driftwell/internal/onnxgraph"
)

// A field is one field of an encoded protocol buffer.
type field struct {
	number  protowire.Number
	whole   []byte // with its tag
	bytes   []byte // of a string or a message
	integer int64
}

type fields []field

// A parser keeps its first error, so that nested messages can be read without a check at each.
type parser struct{ err error }

func (p *parser) fail(err error) {
	if p.err == nil {
		p.err = err
	}
}

func (p *parser) parse(message []byte) (all fields) {
	for len(message) > 0 {
		number, kind, size := protowire.ConsumeField(message)
		if size < 0 {
			p.fail(damaged(protowire.ParseError(size)))
			return nil
		}
		f := field{number: number, whole: message[:size]}
		_, _, tag := protowire.ConsumeTag(message)
		if kind == protowire.BytesType {
			f.bytes, _ = protowire.ConsumeBytes(message[tag:])
		}
		if kind == protowire.VarintType {
			value, _ := protowire.ConsumeVarint(message[tag:])
			f.integer = int64(value)
		}
		all, message = append(all, f), message[size:]
	}
	return all
}

// inside parses the message at the end of a path of fields.
func (p *parser) inside(message fields, path ...protowire.Number) fields {
	for _, number := range path {
		message = p.parse(message.last(number).bytes)
	}
	return message
}

// integers reads a repeated field, whether it is packed or not.
func (p *parser) integers(message fields, number protowire.Number) (values []int64) {
	for _, f := range message.all(number) {
		if f.bytes == nil {
			values = append(values, f.integer)
		}
		for packed := f.bytes; len(packed) > 0; {
			value, size := protowire.ConsumeVarint(packed)
			if size < 0 {
				p.fail(damaged(protowire.ParseError(size)))
				return nil
			}
			values, packed = append(values, int64(value)), packed[size:]
		}
	}
	return values
}

func (m fields) all(number protowire.Number) (found fields) {
	for _, f := range m {
		if f.number == number {
			found = append(found, f)
		}
	}
	return found
}

// last is the field that counts if it is not a repeated one, or the zero field.
func (m fields) last(number protowire.Number) field {
	if found := m.all(number); len(found) > 0 {
		return found[len(found)-1]
	}
	return field{}
}

func (m fields) text(number protowire.Number) string { return string(m.last(number).bytes) }

// rewrite encodes the message with the contents of the fields of one number changed.
func (m fields) rewrite(number protowire.Number, change func([]byte) []byte) (encoded onnxgraph.Message) {
	for _, f := range m {
		if f.number == number {
			encoded = encoded.Bytes(number, change(f.bytes))
		} else {
			encoded = append(encoded, f.whole...)
		}
	}
	return encoded
}
