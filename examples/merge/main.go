// Merge joins the shards of a simulation, given in any order, into the very
// bytes that simulate writes without -shard.
//
//	go run ./examples/simulate -shard 0/2 -out out/shards/0
//	go run ./examples/simulate -shard 1/2 -out out/shards/1
//	go run ./examples/merge out/shards/*
//
// A program of your own can do the same with trackio.OpenShards.
package main

import (
	"github.com/driftwell-sci/driftwell/internal/cli"
	"github.com/driftwell-sci/driftwell/internal/ensemble"
)

var command = cli.Command{Name: "merge", Summary: "joins the shards of a simulation.", Arguments: "the shards' folders", Run: ensemble.Merge}

func main() { command.Main() }
