package onnxgraph

import "google.golang.org/protobuf/encoding/protowire"

// A Message is an encoded protocol buffer. Its methods append a field, as append does.
type Message []byte

// Int appends an integer.
func (m Message) Int(field protowire.Number, value int64) Message {
	return protowire.AppendVarint(protowire.AppendTag(m, field, protowire.VarintType), uint64(value))
}

// Bytes appends bytes, or another message.
func (m Message) Bytes(field protowire.Number, value []byte) Message {
	return protowire.AppendBytes(protowire.AppendTag(m, field, protowire.BytesType), value)
}

// Text appends a string.
func (m Message) Text(field protowire.Number, value string) Message {
	return m.Bytes(field, []byte(value))
}
