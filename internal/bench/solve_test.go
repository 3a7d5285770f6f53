package bench

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/driftwell-sci/driftwell/fokkerplanck"
	"github.com/driftwell-sci/driftwell/histogram"
	"github.com/driftwell-sci/driftwell/langevin"
)

func solve(system langevin.System, grid histogram.Grid) func(*testing.B) {
	return func(b *testing.B) {
		times := standard.Times(0)
		for b.Loop() {
			solver, err := fokkerplanck.NewSolver(system, grid, fokkerplanck.Settings{})
			require.NoError(b, err)
			for _, err = range solver.Solve(b.Context(), times) {
				if err != nil {
					break
				}
			}
			require.NoError(b, err)
		}
	}
}

// BenchmarkSolve takes the standard run's 1,001 frames, on coarse and fine grids.
func BenchmarkSolve(b *testing.B) {
	boxed, driven, swimmer := constant, well, well
	boxed.Walls = langevin.Box(-4, 4)
	driven.Drift = langevin.TimeFunc(func(x, t float64) float64 { return x - x*x*x + math.Sin(t) })
	swimmer.Active = langevin.Activity{Kind: langevin.Brownian3D, Speed: 1, Rate: 1}
	for _, c := range []struct {
		name   string
		system langevin.System
	}{{"constant", constant}, {"box", boxed}, {"well", well}, {"driven", driven}, {"swimmer", swimmer}} {
		for _, cells := range []int{50, 600, 50_000} {
			b.Run(fmt.Sprint(c.name, "/", cells), solve(c.system, histogram.Grid{Min: -4, Max: 4, Cells: cells}))
		}
	}
}
