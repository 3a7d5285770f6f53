package settings

import (
	"errors"
	"math"
	"strconv"
	"strings"
)

// The values below parse their own text, so that a file and -set read alike,
// and 1e4 is as good a count as 10000.

// A Real is a finite number.
type Real float64

// UnmarshalText implements encoding.TextUnmarshaler.
func (r *Real) UnmarshalText(text []byte) error {
	value, err := strconv.ParseFloat(strings.ReplaceAll(string(text), "_", ""), 64)
	if err != nil || math.IsNaN(value) || math.IsInf(value, 0) {
		return errors.New("it must be a finite number")
	}
	*r = Real(value)
	return nil
}

// A Count is a whole number.
type Count int64

// UnmarshalText implements encoding.TextUnmarshaler.
func (c *Count) UnmarshalText(text []byte) error {
	if value, err := strconv.ParseInt(strings.ReplaceAll(string(text), "_", ""), 10, 64); err == nil {
		*c = Count(value)
		return nil
	}
	var value Real
	if value.UnmarshalText(text) != nil || float64(value) != math.Trunc(float64(value)) || math.Abs(float64(value)) >= 0x1p63 {
		return errors.New("it must be a whole number below 2^63")
	}
	*c = Count(value)
	return nil
}

// A Text is a string. A bare number counts as one, so that drift = 2 is a formula.
type Text string

// UnmarshalText implements encoding.TextUnmarshaler.
func (t *Text) UnmarshalText(text []byte) error {
	*t = Text(text)
	return nil
}

func (t Text) is(word string) bool { return strings.EqualFold(string(t), word) }
