package settings

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/pelletier/go-toml/v2"

	"github.com/driftwell-sci/driftwell/internal/texttable"
	"github.com/driftwell-sci/driftwell/langevin/trackio"
)

const maxFileBytes = 1 << 20

// LoadFile applies a TOML file, or the original's parameter.txt, on top of s.
func (s *Settings) LoadFile(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(texttable.Decode(file), maxFileBytes+1))
	switch {
	case err != nil:
		return err
	case len(text) > maxFileBytes:
		return fmt.Errorf("%s is over the limit of %d bytes for settings", path, maxFileBytes)
	case strings.EqualFold(filepath.Ext(path), ".toml") || bytes.ContainsRune(text, '='):
		return s.Load(path, string(text))
	}
	p, err := trackio.ReadParameters(bytes.NewReader(text))
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return s.apply(fmt.Sprintf("[physics]\ndelta = '%v'\nparticles = %d\nDt = '%v'\nvs = '%v'\nwall = '%v'\ntotal_time = %d\ntimestep = %d\n",
		p.Dt, p.Particles, p.Diffusion, p.Drift, p.Wall, p.Steps, p.SaveEvery), func(int) string { return path })
}

// Load applies TOML text on top of s. Errors call it by the given name.
func (s *Settings) Load(name, text string) error {
	return s.apply(text, func(line int) string {
		if line == 0 {
			return name
		}
		return fmt.Sprintf("%s, line %d", name, line)
	})
}

var (
	assignment = regexp.MustCompile(`^\s*([\w.-]+)\s*=\s*(.*?)\s*$`)
	literal    = regexp.MustCompile(`^([\[{"']|true$|false$)`)
)

// Set applies one assignment such as physics.drift=x-x^3. Text needs no quotes.
func (s *Settings) Set(text string) error {
	parts := assignment.FindStringSubmatch(text)
	if parts == nil {
		return fmt.Errorf("-set takes section.key=value, not %q", text)
	}
	key, value := parts[1], parts[2]
	if !literal.MatchString(value) {
		value = strconv.Quote(value)
	}
	return s.apply(key+" = "+value, func(int) string { return "-set" })
}

// apply decodes one layer. place names a line of it, or the whole for line 0.
func (s *Settings) apply(text string, place func(line int) string) error {
	var given Settings
	if err := toml.NewDecoder(strings.NewReader(text)).DisallowUnknownFields().Decode(&given); err != nil {
		return explain(err, strings.Split(text, "\n"), place)
	}
	if err := given.checkNumbers(); err != nil {
		return fmt.Errorf("%s: %w", place(0), err)
	}
	// Keys match in any case, and dt would silently set the diffusion where most people mean the time step.
	var ambiguous struct {
		Physics struct {
			Diffusion *Text `toml:"Dt"`
			Step      *Text `toml:"dt"`
		}
	}
	if toml.Unmarshal([]byte(text), &ambiguous) == nil && ambiguous.Physics.Step != nil {
		return fmt.Errorf("%s: unknown key physics.dt: the time step is physics.delta, and the diffusion coefficient is physics.Dt", place(0))
	}
	if err := s.makeWayFor(&given); err != nil {
		return fmt.Errorf("%s: %w", place(0), err)
	}
	return toml.Unmarshal([]byte(text), s)
}

// makeWayFor clears the keys that a new layer replaces with their alternatives. One layer may give only one of them.
func (s *Settings) makeWayFor(given *Settings) error {
	p, old := &given.Physics, &s.Physics
	for _, group := range []struct {
		keys  []string
		given []bool
		clear func()
	}{
		{[]string{"physics.vs", "physics.drift", "physics.potential"}, []bool{p.Vs != nil, p.Drift != nil, p.Potential != nil}, func() { old.Vs, old.Drift, old.Potential = nil, nil, nil }},
		{[]string{"physics.Dt", "physics.diffusion"}, []bool{p.Dt != nil, p.Diffusion != nil}, func() { old.Dt, old.Diffusion = nil, nil }},
		{[]string{"physics.x0 and x0_std", "physics.x0_density", "physics.x0_positions"}, []bool{p.X0 != 0 || p.X0Std != 0, p.X0Density != nil, p.X0Positions != nil}, func() {
			if old.X0Density, old.X0Positions = nil, nil; p.X0 == 0 && p.X0Std == 0 {
				old.X0, old.X0Std = 0, 0
			}
		}},
		{[]string{"physics.wall", "[walls]"}, []bool{p.Wall != nil, given.Walls != Walls{}}, func() {
			if s.Walls, old.Wall = s.ends(), nil; p.Wall != nil {
				s.Walls = Walls{}
			}
		}},
	} {
		var named []string
		for i, key := range group.keys {
			if group.given[i] {
				named = append(named, key)
			}
		}
		if len(named) > 1 {
			return fmt.Errorf("give %s or %s, not both", named[0], named[1])
		}
		if len(named) == 1 {
			group.clear()
		}
	}
	return nil
}

func explain(err error, lines []string, place func(line int) string) error {
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		line, _ := unknown.Errors[0].Position()
		key := strings.Join(unknown.Errors[0].Key(), ".")
		return fmt.Errorf("%s: unknown key %s; the nearest is %s", place(line), key, nearest(key))
	}
	malformed, ok := errors.AsType[*toml.DecodeError](err)
	if !ok {
		return fmt.Errorf("%s: %w", place(0), err)
	}
	line, _ := malformed.Position()
	cause, _, _ := strings.Cut(strings.TrimPrefix(malformed.Error(), "toml: "), " into struct field")
	if key := malformed.Key(); len(key) > 0 {
		return fmt.Errorf("%s: %s: %s", place(line), strings.Join(key, "."), cause)
	}
	return fmt.Errorf("%s: %.80s: %s", place(line), strings.TrimSpace(lines[min(line, len(lines))-1]), cause)
}

// nearest compares last parts first, so that it also finds a key that is in the wrong section.
func nearest(key string) string {
	key = key[:min(len(key), 100)]
	last := func(s string) string { return strings.ToLower(s[strings.LastIndex(s, ".")+1:]) }
	distance := func(valid string) int {
		return 4*levenshtein.ComputeDistance(last(key), last(valid)) + levenshtein.ComputeDistance(key, valid)
	}
	return slices.MinFunc(Keys(), func(a, b string) int { return cmp.Compare(distance(a), distance(b)) })
}
