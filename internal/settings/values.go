package settings

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// The values below parse their own text, so that a file and -set read alike,
// and 1e4 is as good a count as 10000. Bad text leaves a mark for checkNumbers
// to report, since the decoder would not say under which key it failed.

// A Real is a finite number.
type Real float64

// UnmarshalText implements encoding.TextUnmarshaler.
func (r *Real) UnmarshalText(text []byte) error {
	value, err := strconv.ParseFloat(strings.ReplaceAll(string(text), "_", ""), 64)
	if err != nil {
		value = math.NaN()
	}
	*r = Real(value)
	return nil
}

// Or is the number, or the fallback if there is none.
func (r *Real) Or(fallback float64) float64 {
	if r == nil {
		return fallback
	}
	return float64(*r)
}

// A Count is a whole number.
type Count int64

const notWhole Count = math.MinInt64

// UnmarshalText implements encoding.TextUnmarshaler.
func (c *Count) UnmarshalText(text []byte) error {
	if value, err := strconv.ParseInt(strings.ReplaceAll(string(text), "_", ""), 10, 64); err == nil {
		*c = Count(value)
		return nil
	}
	var value Real
	err := value.UnmarshalText(text)
	if *c = notWhole; float64(value) == math.Trunc(float64(value)) && math.Abs(float64(value)) < 0x1p63 {
		*c = Count(value)
	}
	return err
}

// A Text is a string. A bare number counts as one, so that drift = 2 is a formula.
type Text string

// UnmarshalText implements encoding.TextUnmarshaler.
func (t *Text) UnmarshalText(text []byte) error {
	*t = Text(text)
	return nil
}

func (t Text) is(word string) bool { return strings.EqualFold(string(t), word) }

// index is the place of the text among the words, or -1.
func (t Text) index(words []string) int { return slices.IndexFunc(words, t.is) }

// walk visits every key under v with its value, sections first.
func walk(v reflect.Value, prefix string, visit func(key string, value reflect.Value)) {
	for field, value := range v.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("toml"), ",")
		if visit(prefix+name, value); value.Kind() == reflect.Struct {
			walk(value, prefix+name+".", visit)
		}
	}
}

// Keys lists the sections and keys, as "physics" and "physics.delta".
func Keys() (keys []string) {
	walk(reflect.ValueOf(Settings{}), "", func(key string, _ reflect.Value) { keys = append(keys, key) })
	return keys
}

func (s *Settings) checkNumbers() (err error) {
	var check func(key string, value reflect.Value)
	check = func(key string, value reflect.Value) {
		switch value = reflect.Indirect(value); {
		case value.CanFloat() && (math.IsNaN(value.Float()) || math.IsInf(value.Float(), 0)):
			err = fmt.Errorf("%s must be a finite number", key)
		case value.CanInt() && Count(value.Int()) == notWhole:
			err = fmt.Errorf("%s must be a whole number below 2^63", key)
		case value.Kind() == reflect.Slice:
			for _, item := range value.Seq2() {
				check("each of "+key, item)
			}
		case value.Kind() == reflect.Map:
			for name, item := range value.Seq2() {
				check(key+"."+name.String(), item)
			}
		}
	}
	walk(reflect.ValueOf(*s), "", check)
	return err
}
