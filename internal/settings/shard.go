package settings

import (
	"fmt"

	"github.com/driftwell-sci/driftwell/langevin"
	"github.com/driftwell-sci/driftwell/langevin/trackio"
)

// Sharded reports whether a simulation is to run only one part of the ensemble.
func (s *Settings) Sharded() bool { return s.Simulate.Shard != "" }

// Part is the particles that a simulation runs: those of simulate.shard, or else all.
func (s *Settings) Part() (langevin.Settings, error) {
	run := s.Simulation()
	if !s.Sharded() {
		return run, nil
	}
	shard, err := trackio.ParseShard(string(s.Simulate.Shard))
	if err == nil {
		run, err = run.Shard(shard.Index, shard.Count)
	}
	if err != nil {
		return run, fmt.Errorf("simulate.shard (-shard): %w", err)
	}
	return run, nil
}

// ShardOptions describes the part that simulate.shard names.
func (s *Settings) ShardOptions() (options trackio.ShardOptions, err error) {
	if options.Shard, err = trackio.ParseShard(string(s.Simulate.Shard)); err != nil {
		return options, err
	}
	options.Ensemble = s.Simulation()
	options.Settings, err = s.Recorded()
	return options, err
}

// Recorded is the text that a manifest holds: the settings of the whole ensemble, wherever its trajectories lie.
func (s *Settings) Recorded() (string, error) {
	recorded := *s
	recorded.Data.File, recorded.Simulate.Shard = "", ""
	return recorded.TOML()
}
