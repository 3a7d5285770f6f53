package trackio

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// positions takes the column with a usual name, or the only other one of numbers, or those of a wide table.
func (c chooser) positions(mayBeWide bool) ([]int, error) {
	if x, err := c.recognise("position", positionRole); x != none || err != nil {
		return []int{x}, err
	}
	if len(c.names) == 1 && !c.taken[0] {
		return c.take([]int{0}), nil
	}
	// A column that starts with a long gap may yet hold numbers.
	possible := c.free(func(i int) bool { return c.roles[i] != indexRole && (c.numbers[i] || !c.text[i]) })
	if wide := c.numbered(possible); mayBeWide && wide != nil {
		return c.take(wide), nil
	}
	if numeric := slices.DeleteFunc(slices.Clone(possible), func(i int) bool { return !c.numbers[i] }); len(numeric) > 0 {
		possible = numeric
	}
	switch len(possible) {
	case 0:
		return nil, fmt.Errorf("none of the columns %s holds positions", quoteSome(c.names))
	case 1:
		return c.take(possible), nil
	}
	return nil, fmt.Errorf("the position could be any of the columns %s; name one, or number those of a wide table as x1, x2, …", c.list(possible))
}

// numbered returns the columns such as x1, x2 or Particle1, Particle2, or all of them if they differ only in a number.
func (c chooser) numbered(columns []int) []int {
	families := map[string][]int{}
	for _, i := range columns {
		if text, ok := stem(plain(c.names[i])); ok {
			families[text] = append(families[text], i)
		}
	}
	var found []int
	for text, family := range families {
		if roles[text] == positionRole || roles[text] == trackRole || len(family) == len(columns) {
			if found != nil {
				return nil
			}
			found = family
		}
	}
	slices.SortStableFunc(found, func(i, j int) int {
		return cmp.Or(cmp.Compare(len(c.names[i]), len(c.names[j])), strings.Compare(c.names[i], c.names[j]))
	})
	return found
}
