package bench

import "testing"

func BenchmarkWorkload(b *testing.B) {
	b.Run("sde-constant", record(constant, standard))
	b.Run("sde-well", record(well, standard))
	b.Run("histogram", binFrames)
	b.Run("train-wide", regression(32, 601, 512, 256, 256, 512, 600))
	b.Run("train-narrow", regression(1024, 2, 64, 64, 64, 1))
	b.Run("train-residual", residual)
	b.Run("solve", solve(constant, grid))
}
