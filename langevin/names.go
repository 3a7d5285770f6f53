package langevin

import "strconv"

// String is "ito", "stratonovich" or "isothermal".
func (c Convention) String() string { return name(int(c), "ito", "stratonovich", "isothermal") }

// String is "euler", "milstein", "weak2" or "exact".
func (s Scheme) String() string { return name(int(s), "euler", "milstein", "weak2", "exact") }

// String is "open", "reflecting", "absorbing" or "periodic".
func (k WallKind) String() string { return name(int(k), "open", "reflecting", "absorbing", "periodic") }

// String is "passive", "run-and-tumble", "brownian-2d" or "brownian-3d".
func (k ActiveKind) String() string {
	return name(int(k), "passive", "run-and-tumble", "brownian-2d", "brownian-3d")
}

// String is "none", "left" or "right".
func (s Side) String() string { return name(int(s), "none", "left", "right") }

func name(value int, names ...string) string {
	if value < 0 || value >= len(names) {
		return strconv.Itoa(value)
	}
	return names[value]
}
