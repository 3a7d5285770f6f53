package settings

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/driftwell-sci/driftwell/fokkerplanck"
	"github.com/driftwell-sci/driftwell/histogram"
	"github.com/driftwell-sci/driftwell/langevin"
	"github.com/driftwell-sci/driftwell/langevin/formula"
)

var (
	conventions = wordsUpTo(langevin.Isothermal)
	schemes     = wordsUpTo(langevin.Exact)
	wallKinds   = wordsUpTo(langevin.Periodic)
	activeKinds = wordsUpTo(langevin.Brownian3D)
)

// wordsUpTo names the library's constants of one type, in order.
func wordsUpTo[E interface {
	~int
	fmt.Stringer
}](last E) (words []string) {
	for value := range last + 1 {
		words = append(words, value.String())
	}
	return words
}

// System is the physical system.
func (s *Settings) System() (system langevin.System, err error) {
	p := s.Physics
	system.Convention = langevin.Convention(p.Convention.index(conventions))
	if p.Potential != nil {
		system.Potential, err = s.field("physics.potential", nil, p.Potential)
	} else {
		system.Drift, err = s.field("physics.drift", p.Vs, p.Drift)
	}
	if err != nil {
		return system, err
	}
	if system.Diffusion, err = s.field("physics.diffusion", p.Dt, p.Diffusion); err != nil {
		return system, err
	}
	if err := system.Validate(); err != nil {
		return system, fmt.Errorf("%s: %w", s.diffusionKey(), err)
	}
	if kind := s.ActiveKind(); kind != langevin.Passive {
		system.Active = langevin.Activity{Kind: kind, Speed: s.Active.Speed.Or(1), Rate: s.Active.Rate.Or(1)}
	}
	if system.Walls, err = s.LibraryWalls(); err != nil {
		return system, err
	}
	if p.UntilAbsorbed && !system.Walls.Has(langevin.Absorbing) {
		return system, errors.New("physics.until_absorbed needs an absorbing wall under [walls]")
	}

	key := "physics.x0"
	switch system.Start = (langevin.Start{X: float64(p.X0), Std: float64(p.X0Std)}); {
	case p.X0Density != nil:
		key = "physics.x0_density"
		if system.Start.Density, err = s.startDensity(key, system.Walls); err != nil {
			return system, err
		}
	case p.X0Positions != nil:
		if key = "physics.x0_positions"; len(p.X0Positions) == 0 {
			return system, errors.New(key + " is empty")
		}
		for _, x := range p.X0Positions {
			system.Start.Positions = append(system.Start.Positions, float64(x))
		}
	}
	if err := system.Validate(); err != nil {
		return system, fmt.Errorf("%s: %w", key, err)
	}
	return system, nil
}

// ActiveKind is that of the particles.
func (s *Settings) ActiveKind() langevin.ActiveKind {
	return langevin.ActiveKind(cmp.Or(s.Active.Kind, "passive").index(activeKinds))
}

// CheckActive refuses an [active] section that contradicts what a model has learned.
func (s *Settings) CheckActive(learned langevin.Activity) error {
	if s.Active.Kind != "" && s.ActiveKind() != learned.Kind {
		return fmt.Errorf("active.kind is %q, but the model's particles are %q", s.Active.Kind, learned.Kind)
	}
	agrees := func(key string, given *Real, learned float64) error {
		if math.Abs(given.Or(learned)-learned) <= 0.2*learned { // more than a fit misses by
			return nil
		}
		return fmt.Errorf("%s is %v, but the model has learned %.4g, and a forecast follows the model", key, *given, learned)
	}
	return cmp.Or(agrees("active.speed", s.Active.Speed, learned.Speed), agrees("active.rate", s.Active.Rate, learned.Rate))
}

func (a Active) validate() error {
	kind := oneOf("active.kind", cmp.Or(a.Kind, "passive"), activeKinds...)
	if a.Kind == "" && a != (Active{}) {
		kind = fmt.Errorf("active.speed and active.rate need active.kind, one of %q", activeKinds[1:])
	}
	return cmp.Or(atLeastZero("active.speed", a.Speed), atLeastZero("active.rate", a.Rate), kind)
}

// Solver is the grid solver of the system.
func (s *Settings) Solver(system langevin.System, settings fokkerplanck.Settings) (*fokkerplanck.Solver, error) {
	solver, err := fokkerplanck.NewSolver(system, s.Grid(), settings)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", s.diffusionKey(), err)
	}
	return solver, nil
}

func (s *Settings) diffusionKey() string {
	if s.Physics.Dt != nil {
		return "physics.Dt"
	}
	return "physics.diffusion"
}

func (s *Settings) field(key string, constant *Real, text *Text) (langevin.Field, error) {
	if constant != nil {
		return langevin.Constant(*constant), nil
	}
	constants := make(map[string]float64, len(s.Parameters))
	for name, value := range s.Parameters {
		constants[name] = float64(value)
	}
	field, err := formula.Parse(string(*text), constants)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", key, err)
	}
	return field, nil
}

// ends spells out physics.wall.
func (s *Settings) ends() Walls {
	if wall := s.Physics.Wall; wall != nil {
		return Walls{Wall{new(-*wall), "reflecting"}, Wall{new(*wall), "reflecting"}}
	}
	return s.Walls
}

// LibraryWalls is the walls of the system.
func (s *Settings) LibraryWalls() (walls langevin.Walls, err error) {
	convert := func(key string, w Wall) (langevin.Wall, error) {
		switch {
		case w == Wall{} || w.Kind.is("open"):
			return langevin.Wall{}, nil
		case w.Kind == "":
			return langevin.Wall{}, fmt.Errorf("%s.at needs %[1]s.kind, one of %q", key, wallKinds[1:])
		case w.At == nil:
			return langevin.Wall{}, cmp.Or(oneOf(key+".kind", w.Kind, wallKinds...), fmt.Errorf("%s.kind needs %[1]s.at", key))
		}
		return langevin.Wall{Kind: langevin.WallKind(w.Kind.index(wallKinds)), At: float64(*w.At)}, oneOf(key+".kind", w.Kind, wallKinds...)
	}
	if walls.Left, err = convert("walls.left", s.ends().Left); err != nil {
		return walls, err
	}
	if walls.Right, err = convert("walls.right", s.ends().Right); err != nil {
		return walls, err
	}
	if err := walls.Validate(); err != nil {
		return walls, fmt.Errorf("[walls]: %w", err)
	}
	return walls, nil
}

// startDensity tabulates the formula from wall to wall, and at an open end up to the grid's edge.
func (s *Settings) startDensity(key string, walls langevin.Walls) (histogram.Density, error) {
	field, err := s.field(key, nil, s.Physics.X0Density)
	if err != nil {
		return histogram.Density{}, err
	}
	grid := s.Grid()
	grid.Cells = max(4*grid.Cells, 1<<14)
	if walls.Left.Kind != langevin.Open {
		grid.Min = walls.Left.At
	}
	if walls.Right.Kind != langevin.Open {
		grid.Max = walls.Right.At
	}
	if err := grid.Validate(); err != nil {
		return histogram.Density{}, fmt.Errorf("%s: %w", key, err)
	}
	d := histogram.NewDensity(grid, 0)
	field.Eval(d.Values, grid.Centres(), 0)
	// The far tails of a Gaussian would only make the start look wide.
	for i, least := 0, 1e-16*slices.Max(d.Values); i < len(d.Values); i++ {
		if d.Values[i] > 0 && d.Values[i] < least {
			d.Values[i] = 0
		}
	}
	return d, nil
}

// UsesNetwork reports whether the solve command is to train a network.
func (s *Settings) UsesNetwork() bool { return s.Solve.Method.is("pinn") }
