package trackio

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"github.com/driftwell-sci/driftwell/internal/texttable"
)

type id struct {
	text  string
	value float64 // +Inf for what is not a number
}

// ids numbers the tracks as their labels appear.
type ids struct {
	all     []id
	numbers map[string]int // by every spelling seen

	last       string // rows mostly come track by track
	lastNumber int
}

// number takes "1", "1.0" and "1e0" to be one label.
func (s *ids) number(label string) int {
	if label == s.last {
		return s.lastNumber
	}
	number, ok := s.numbers[label]
	if !ok {
		number = s.learn(strings.Clone(label))
	}
	s.last, s.lastNumber = label, number
	return number
}

func (s *ids) learn(label string) int {
	if s.numbers == nil {
		s.numbers = map[string]int{}
	}
	found := id{label, math.Inf(1)}
	if value, ok := texttable.ParseNumber(label); ok {
		if found.value = value; isWhole(value) {
			found.text = strconv.FormatInt(int64(value), 10)
		}
	}
	number, ok := s.numbers[found.text]
	if !ok {
		number, s.all = len(s.all), append(s.all, found)
	}
	s.numbers[label], s.numbers[found.text] = number, number
	return number
}

func (s *ids) compare(i, j int) int {
	return cmp.Or(cmp.Compare(s.all[i].value, s.all[j].value), strings.Compare(s.all[i].text, s.all[j].text))
}
