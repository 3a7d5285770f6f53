package main

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/driftwell-sci/driftwell/internal/cli"
	"github.com/driftwell-sci/driftwell/internal/clitest"
	"github.com/driftwell-sci/driftwell/internal/ensemble"
)

func TestRefusalsBeforeAnyWork(t *testing.T) {
	stored := clitest.Run(t, cli.Command{Run: ensemble.Run}, clitest.Set("physics.particles=100", "physics.total_time=100")...)
	cramped := command
	cramped.FreeSpace = func(string) (float64, error) { return 1e6, nil }
	for want, args := range map[string][]string{
		"the files need about 11.1 GB":   clitest.Set("physics.particles=1e6"),
		"has 1 MB free":                  {"-data", stored.Path("simulation.bin")},
		"for the command simulate alone": clitest.Set("simulate.shard=0/2"),
	} {
		_, err := clitest.Try(t, cramped, args...)
		assert.ErrorContains(t, err, want)
	}
}
