package meshfree

import (
	"context"
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/driftwell-sci/driftwell/langevin"
)

// recentre moves the origin to the middle of the start.
func recentre(system langevin.System) (start langevin.Start, walls langevin.Walls, origin float64, err error) {
	start, walls = system.Start, system.Walls
	low, high := start.Range()
	if len(start.Positions) > 0 {
		if low < high {
			return start, walls, 0, errors.New("the mesh-free solver starts from a point, a Gaussian or a density, but not from several positions")
		}
		start = langevin.Start{X: low, T: start.T}
	}
	if start.IsGaussian() {
		origin, start.X = start.X, 0
	} else {
		left, right := walls.Bounds()
		origin = max(low, left)/2 + min(high, right)/2
		start.Density.Grid.Min, start.Density.Grid.Max = start.Density.Grid.Min-origin, start.Density.Grid.Max-origin
	}
	for _, wall := range []*langevin.Wall{&walls.Left, &walls.Right} {
		if wall.Kind != langevin.Open {
			wall.At -= origin
		}
	}
	return start, walls, origin, nil
}

// begin sets up the physics and the first profile.
func (m *march) begin(ctx context.Context, system langevin.System, duration float64) error {
	start, walls, origin, err := recentre(system)
	if err != nil {
		return err
	}
	d := []float64{0}
	system.Diffusion.Eval(d, []float64{origin}, start.T)
	left, right := walls.Bounds()
	spread := min(math.Sqrt(2*max(d[0], 0)*duration), right-left)
	if start.IsGaussian() && start.Std == 0 {
		if onWall := (langevin.Wall{Kind: langevin.Absorbing}); !(spread > 0) || walls.Left == onWall || walls.Right == onWall {
			return fmt.Errorf("the mesh-free solver cannot start from the point x = %v, where a wall absorbs or the diffusion is not above 0", origin)
		}
		start.Std = 1e-7 * spread // as if it had left the point 10⁻¹⁴ of the run earlier
	}
	low, high := start.Range()
	m.physics = physics{law: system.Law(min(high-low+spread, right-left) / 256), origin: origin, epoch: start.T, walls: walls}
	m.result.Origin = origin
	for _, wall := range []langevin.Wall{walls.Left, walls.Right} {
		if _, atWall, err := m.fields([]float64{wall.At}, 0); wall.Kind == langevin.Absorbing && err == nil && atWall[0] < 1e-9*d[0] {
			return fmt.Errorf("the mesh-free solver cannot take the absorbing wall at %v, where the diffusion vanishes; use the grid solver", origin+wall.At)
		}
	}
	v, d, err := m.fields([]float64{0}, 0)
	if err != nil {
		return err
	}

	if period := m.period(); period > 0 && high-low < period && start.IsGaussian() {
		walls, left, right = langevin.Walls{}, low, high // unrolled
	} else if period > 0 && start.IsGaussian() {
		low, high = left, right
	}
	density, err := startProfile(ctx, start, walls, max(low, left), min(high, right))
	if err != nil {
		return err
	}
	m.start, m.firstSpan = newProfile(density, m.period()), duration
	// A start that leans on a wall seldom meets the wall's condition, and at first changes as √t there.
	// A point on a reflecting wall does meet it, since the drift hardly acts on so narrow a density.
	edge, narrow := 1e-4*floats.Max(density.Values), start.IsGaussian() && start.Std <= 1e-7*spread
	if m.period() == 0 && !narrow && (low <= left && density.Values[0] > edge || high >= right && density.Values[profileCells-1] > edge) {
		m.firstSpan = min(duration, 0.01*density.Variance()/d[0])
	} else if start.IsGaussian() && d[0] > 0 {
		m.age = start.Std * start.Std / (2 * d[0])
		m.source = new(-v[0] * m.age)
	}
	return nil
}
