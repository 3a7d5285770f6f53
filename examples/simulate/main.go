// Simulate runs an ensemble of Langevin particles, and writes their
// trajectories and the histogram of every frame.
//
//	go run ./examples/simulate -set 'physics.drift=x - x^3'
//	go run ./examples/simulate -shard 0/2 -out out/shards/0
//
// docs/clusters.md describes shards, and the Slurm script and Dockerfile in this folder.
package main

import (
	"github.com/driftwell-sci/driftwell/internal/cli"
	"github.com/driftwell-sci/driftwell/internal/ensemble"
)

var command = cli.Command{
	Name: "simulate", Summary: "runs an ensemble of Langevin particles.", Run: ensemble.Run, Finished: ensemble.Finished,
	Flags: []cli.Flag{{Name: "shard", Key: "simulate.shard", Usage: "run only part `I/N` of the ensemble, with I from 0; merge joins the parts"}},
}

func main() { command.Main() }
