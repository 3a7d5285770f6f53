package trackio

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// none is the place of a column that a table lacks.
const none = -1

// A layout says which columns hold what.
type layout struct {
	x       []int // of a wide table, one for each particle
	t, id   int   // with no t, rows are frames
	counted bool  // t holds frame numbers
}

// A chooser gives out a table's columns.
type chooser struct {
	*table
	roles []role
	taken []bool
}

func chooseLayout(t *table, options TrackOptions, identify bool) (l layout, err error) {
	c := chooser{table: t, roles: make([]role, len(t.names)), taken: make([]bool, len(t.names))}
	for i, name := range t.names {
		c.roles[i] = roles[plain(name)]
	}
	// trackpy writes its frames twice, first as the index.
	c.taken[0] = c.roles[0] == frameRole && slices.Contains(t.names[1:], t.names[0])

	x, xErr := c.named(options.X)
	asked, tErr := c.named(options.T)
	id, idErr := c.named(options.ID)
	if err := cmp.Or(xErr, tErr, idErr); err != nil {
		return l, err
	}
	if l.id = id; id == none {
		if l.id, err = c.recognise("id", trackRole, idRole); err != nil && identify {
			return l, err
		}
	}
	if l.t, l.counted, err = c.clock(asked, options.Interval > 0); err != nil {
		return l, err
	}
	if l.x = []int{x}; x == none {
		if l.x, err = c.positions(l.id == none); err != nil {
			return l, err
		}
	}
	if l.t == none {
		l.t, err = c.rowOrder(l, x != none)
	}
	return l, err
}

func (c chooser) free(matches func(column int) bool) (columns []int) {
	for i, taken := range c.taken {
		if !taken && matches(i) {
			columns = append(columns, i)
		}
	}
	return columns
}

func (c chooser) take(columns []int) []int {
	for _, i := range columns {
		c.taken[i] = true
	}
	return columns
}

// named takes the column that an option names: exactly, or else in any case, or else without its unit.
func (c chooser) named(name string) (int, error) {
	if name == "" {
		return none, nil
	}
	for _, form := range []func(string) string{strings.TrimSpace, strings.ToLower, plain} {
		want := form(name)
		switch found := c.take(c.free(func(i int) bool { return form(c.names[i]) == want })); {
		case len(found) == 1:
			return found[0], nil
		case len(found) > 1:
			return none, fmt.Errorf("%q could be any of the columns %s", name, c.list(found))
		}
	}
	return none, fmt.Errorf("there is no column %q among %s", name, c.list(c.free(func(int) bool { return true })))
}

// recognise takes every column with one of the roles, and returns the one with the earliest.
func (c chooser) recognise(what string, ranked ...role) (int, error) {
	var best []int
	for _, r := range ranked {
		if found := c.take(c.free(func(i int) bool { return c.roles[i] == r })); best == nil {
			best = found
		}
	}
	switch len(best) {
	case 0:
		return none, nil
	case 1:
		return best[0], nil
	}
	return none, fmt.Errorf("the %s could be any of the columns %s; name one", what, c.list(best))
}

// clock chooses between the column asked for, a time column and a frame column.
func (c chooser) clock(asked int, hasInterval bool) (column int, counted bool, err error) {
	time, timeErr := c.recognise("time", timeRole)
	frame, frameErr := c.recognise("frame", frameRole, stepRole)
	hasFrame := frame != none || frameErr != nil
	if asked != none {
		if r := c.roles[asked]; r == frameRole || r == stepRole || r != timeRole && hasInterval && !hasFrame {
			return asked, true, nil
		}
		time, timeErr = asked, nil
	}
	if hasTime := time != none || timeErr != nil; !hasTime || hasInterval && hasFrame {
		return frame, true, frameErr
	}
	return time, false, timeErr
}

// rowOrder finds the frames of a table with no time: its index, or else its rows, unless another column could be the time.
func (c chooser) rowOrder(l layout, xWasNamed bool) (int, error) {
	if l.id != none {
		return none, fmt.Errorf("there are ids in column %q, but no time or frame among %s; name it", c.names[l.id], quoteSome(c.names))
	}
	if others := c.free(func(i int) bool { return c.numbers[i] && c.roles[i] == noRole }); others != nil && !xWasNamed {
		return none, fmt.Errorf("the time could be in %s; name it, or name the position to take rows as frames", c.list(others))
	}
	if index := c.free(func(i int) bool { return c.numbers[i] && c.roles[i] == indexRole }); len(index) == 1 {
		return index[0], nil
	}
	return none, nil
}
