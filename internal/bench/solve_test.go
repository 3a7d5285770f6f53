package bench

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/driftwell-sci/driftwell/fokkerplanck"
)

func solve(b *testing.B) {
	times := standard.Times(0)
	for b.Loop() {
		solver, err := fokkerplanck.NewSolver(constant, grid, fokkerplanck.Settings{})
		for _, err = range solver.Solve(b.Context(), times) {
			if err != nil {
				break
			}
		}
		require.NoError(b, err)
	}
}
