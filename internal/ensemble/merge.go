package ensemble

import (
	"context"
	"fmt"
	"io"

	"github.com/driftwell-sci/driftwell/internal/cli"
	"github.com/driftwell-sci/driftwell/internal/settings"
	"github.com/driftwell-sci/driftwell/langevin"
	"github.com/driftwell-sci/driftwell/langevin/trackio"
)

// Merge writes what [Run] writes for a whole ensemble, from the folders of its shards, which are the job's arguments.
func Merge(ctx context.Context, job *cli.Job) error {
	var shards *trackio.Shards
	err := job.Stage("checking the shards", func(func(float64)) (err error) {
		shards, err = trackio.OpenShards(ctx, job.Arguments...)
		return err
	})
	if err != nil {
		return err
	}
	for index := range shards.Count {
		if job.Folder.Holds(trackio.ShardManifestName, shards.Path(index, trackio.ShardManifestName)) {
			return fmt.Errorf("-out is the folder of shard %d/%d, which the merge would overwrite", index, shards.Count)
		}
	}
	s, err := adoptShards(job, shards)
	if err != nil {
		return err
	}
	bytes := tableBytes(job.Settings, s.run.Frames()) + float64(shards.Bytes(trackio.ExitsName)+shards.Bytes(shards.Format.FileName()))
	if err := job.NeedSpace(bytes, otherDisk); err != nil {
		return err
	}
	return s.tabulate(func(count counter) error { return s.merge(ctx, shards, count) })
}

// adoptShards gives the job the settings of the whole ensemble.
func adoptShards(job *cli.Job, shards *trackio.Shards) (s simulation, err error) {
	err = job.LoadSettings(func(loaded *settings.Settings) error {
		// The whole may be over the limits of a single run.
		loaded.Simulate.Shard = settings.Text(trackio.Shard{Count: shards.Count}.String())
		return loaded.Load(shards.Path(0, trackio.ShardManifestName), shards.Settings)
	})
	if err != nil {
		return s, err
	}
	job.Settings.Simulate.Shard = ""
	if recorded, err := job.Settings.Recorded(); err != nil || recorded != shards.Settings {
		return s, fmt.Errorf("the settings in %s are not as this release of simulate writes them", shards.Path(0, trackio.ShardManifestName))
	}
	s = simulation{store: store{job: job}, run: job.Settings.Simulation()}
	s.system, err = job.Settings.System()
	return s, err
}

func (s simulation) merge(ctx context.Context, shards *trackio.Shards, count counter) error {
	if s.system.Walls.Has(langevin.Absorbing) {
		exits := func(func(float64)) exitSequence { return shards.Exits(ctx) }
		if err := s.writeExits(exits, passage(ctx, s.job, s.system)); err != nil {
			return err
		}
	}
	if err := s.writeParameters(s.system); err != nil {
		return err
	}
	if s.job.Settings.Data.Trajectories {
		if err := s.job.Stage("trajectories", func(progress func(float64)) error { return s.mergeTrajectories(ctx, shards, progress) }); err != nil {
			return err
		}
	}
	return s.job.Stage("histograms", func(progress func(float64)) error {
		for h, err := range shards.Histograms(ctx) {
			if err == nil {
				err = count(h)
			}
			if err != nil {
				return err
			}
			progress(float64(h.Step) / float64(s.run.Steps))
		}
		return nil
	})
}

func (s simulation) mergeTrajectories(ctx context.Context, shards *trackio.Shards, progress func(float64)) error {
	return s.job.Folder.Write(format(s.job.Settings).FileName(), func(w io.Writer) error {
		manifest, err := shards.MergeTrajectories(ctx, w, progress)
		if err != nil {
			return explain(err)
		}
		return s.writeManifest(manifest)
	})
}
