package trackio

import (
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/driftwell-sci/driftwell/internal/texttable"
)

// Parameters is the original pipeline's parameter.txt, in the order of its one line.
type Parameters struct {
	Dt               float64 // delta
	Particles        int
	Diffusion, Drift float64 // Dt and vs
	Wall             float64 // reflecting walls at -Wall and Wall
	Steps, SaveEvery int     // total_time and timestep
}

var parameterNames = []string{"delta", "particles", "Dt", "vs", "wall", "total_time", "timestep"}

// ReadParameters parses a parameter.txt. It checks only that the seven numbers are there.
func ReadParameters(r io.Reader) (Parameters, error) {
	const mostBytes = 1 << 16
	text, err := io.ReadAll(io.LimitReader(texttable.Decode(r), mostBytes))
	if err != nil {
		return Parameters{}, err
	}
	fields := strings.Fields(string(text))
	if len(fields) != len(parameterNames) {
		return Parameters{}, fmt.Errorf("a parameter file has the seven numbers %v between spaces or tabs, not %d items", parameterNames, len(fields))
	}
	var p Parameters
	reals, counts := map[int]*float64{0: &p.Dt, 2: &p.Diffusion, 3: &p.Drift, 4: &p.Wall}, map[int]*int{1: &p.Particles, 5: &p.Steps, 6: &p.SaveEvery}
	for i, field := range fields {
		value, err := strconv.ParseFloat(field, 64)
		switch {
		case err != nil:
			return Parameters{}, fmt.Errorf("%s must be a number, not %.40q", parameterNames[i], field)
		case reals[i] != nil:
			*reals[i] = value
		case value != float64(int(value)) || math.Abs(value) > 1<<53:
			return Parameters{}, fmt.Errorf("%s must be a whole number, not %s", parameterNames[i], field)
		default:
			*counts[i] = int(value)
		}
	}
	return p, nil
}

// Save writes a parameter.txt.
func (p Parameters) Save(w io.Writer) error {
	decimal := func(x float64) string {
		text := strconv.FormatFloat(x, 'g', -1, 64)
		if !strings.ContainsAny(text, ".e") {
			text += ".0"
		}
		return text
	}
	_, err := fmt.Fprintf(w, "%s\t%d\t%s\t%s\t%s\t%d\t%d\n", decimal(p.Dt), p.Particles, decimal(p.Diffusion), decimal(p.Drift), decimal(p.Wall), p.Steps, p.SaveEvery)
	return err
}
