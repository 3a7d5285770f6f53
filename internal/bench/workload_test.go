package bench

import "testing"

func BenchmarkWorkload(b *testing.B) {
	b.Run("sde-constant", record(constant, standard))
	b.Run("sde-well", record(well, standard))
	b.Run("histogram", binFrames)
}
