package settings

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// Header starts every settings file that a command writes.
const Header = "# The settings in force; each run replaces this file. Pass it to -config to repeat the run.\n"

// TOML returns the settings, or only the given keys, as a file that loads to the same values.
func (s *Settings) TOML(only ...string) (string, error) {
	text, err := toml.Marshal(s)
	if len(only) == 0 {
		return Header + string(text), err
	}
	kept := slices.DeleteFunc(dotted(string(text)), func(line string) bool { return !slices.Contains(only, keyOf(line)) })
	return Header + strings.Join(kept, ""), err
}

// CheckOnly refuses a change to any key but the given ones, if there are any.
func (s *Settings) CheckOnly(only []string) error {
	if len(only) == 0 {
		return nil
	}
	text, err := s.TOML()
	defaults, defaultsErr := Default().TOML()
	unchanged := dotted(defaults)
	for _, line := range dotted(text) {
		if !slices.Contains(only, keyOf(line)) && !slices.Contains(unchanged, line) {
			return fmt.Errorf("%s has no effect on this command, which uses only %s", keyOf(line), strings.Join(only, ", "))
		}
	}
	return cmp.Or(err, defaultsErr)
}

// dotted rewrites marshalled settings as lines of section.key = value.
func dotted(text string) (lines []string) {
	section := ""
	for line := range strings.Lines(strings.TrimPrefix(text, Header)) {
		if strings.HasPrefix(line, "[") {
			section = strings.Trim(line, "[]\n") + "."
		} else if line != "\n" {
			lines = append(lines, section+line)
		}
	}
	return lines
}

func keyOf(line string) string {
	key, _, _ := strings.Cut(line, " = ")
	return key
}
