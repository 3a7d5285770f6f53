package langevin

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/driftwell-sci/driftwell/internal/kernel"
)

// A System is the equation dx = Drift dt + √(2 Diffusion) dW, with its start and its walls.
type System struct {
	Drift     Field
	Diffusion Field
	// Convention says how to read the equation where the diffusion varies in x.
	Convention Convention

	// Potential, in units of kT, may stand in place of Drift. The drift is then
	// -D·U′ in the isothermal convention, whatever Convention says, so that the
	// equilibrium is exp(-U) for any D.
	Potential Field

	Active Activity

	Start Start
	Walls Walls
}

// A Convention says where in a step the noise's amplitude is taken. Each adds a multiple of D′ to the drift.
type Convention int

// The conventions.
const (
	Ito          Convention = iota // at the start; adds nothing
	Stratonovich                   // in the middle; adds D′/2
	Isothermal                     // at the end (Hänggi-Klimontovich); adds D′, so that without a drift the equilibrium is uniform
)

// DependsOnTime reports whether any of the system's fields does.
func (s System) DependsOnTime() bool {
	return dependOnTime(s.Drift, s.Diffusion, s.Potential)
}

// Validate returns an error that names the first thing wrong with the system.
func (s System) Validate() error {
	switch {
	case s.Drift != nil && s.Potential != nil:
		return errors.New("the system takes a Drift or a Potential, not both")
	case s.Drift == nil && s.Potential == nil || s.Diffusion == nil:
		return errors.New("the system needs both Drift (or Potential) and Diffusion; Constant(0) is none")
	case !kernel.Finite(Coefficients(s.Drift)):
		return fmt.Errorf("the drift must be finite, not %v", s.Drift)
	case !kernel.Finite(Coefficients(s.Potential)):
		return fmt.Errorf("the potential must be finite, not %v", s.Potential)
	case !kernel.Finite(Coefficients(s.Diffusion)):
		return fmt.Errorf("the diffusion must be finite, not %v", s.Diffusion)
	case s.Convention < Ito || s.Convention > Isothermal:
		return fmt.Errorf("unknown convention: %d", s.Convention)
	}
	if d, ok := ConstantValue(s.Diffusion); ok && d < 0 {
		return fmt.Errorf("the diffusion must be at least 0, not %v", d)
	}
	if err := cmp.Or(s.Active.Validate(), s.Walls.Validate()); err != nil {
		return err
	}
	return s.Start.validate(s.Walls)
}
