package trackio_test

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"

	"github.com/driftwell-sci/driftwell/langevin"
	"github.com/driftwell-sci/driftwell/langevin/trackio"
)

// runShard is what each machine does.
func runShard(ctx context.Context, folder string, shard trackio.Shard) error {
	system := langevin.System{Drift: langevin.Constant(0), Diffusion: langevin.Constant(1)}
	whole := langevin.Settings{Particles: 1000, Steps: 100, SaveEvery: 10, Dt: 1e-3, Seed: 1}
	part, err := whole.Shard(shard.Index, shard.Count)
	if err != nil {
		return err
	}
	create := func(name string) (io.WriteCloser, error) { return os.Create(filepath.Join(folder, name)) }
	files, err := trackio.NewShardWriter(create, trackio.ShardOptions{Shard: shard, Ensemble: whole, Settings: "free diffusion, D = 1"})
	if err != nil {
		return err
	}
	frames, err := files.Trajectories(trackio.Binary, 0)
	if err != nil {
		return err
	}
	for frame, err := range langevin.Frames(ctx, system, part) {
		if err == nil {
			err = frames.Write(frame)
		}
		if err != nil {
			return err
		}
	}
	return files.Close()
}

func ExampleOpenShards() {
	ctx, folders := context.Background(), make([]string, 3)
	for i := range folders {
		var err error
		if folders[i], err = os.MkdirTemp("", "shard"); err == nil {
			defer os.RemoveAll(folders[i]) //nolint:errcheck // it is only tidying
			err = runShard(ctx, folders[i], trackio.Shard{Index: i, Count: len(folders)})
		}
		if err != nil {
			log.Panic(err)
		}
	}

	_, err := trackio.OpenShards(ctx, folders[0], folders[2])
	fmt.Println(err)

	shards, err := trackio.OpenShards(ctx, folders...)
	if err != nil {
		log.Panic(err)
	}
	manifest, err := shards.MergeTrajectories(ctx, io.Discard, nil)
	fmt.Println(manifest.Particles, manifest.Frames, manifest.Bytes, err)
	// Output:
	// shard 1/3 is missing
	// 1000 11 44044 <nil>
}

// A simulation streams to a Parquet file, and is read back frame by frame.
func ExampleNewWriter() {
	system := langevin.System{Drift: langevin.Constant(0), Diffusion: langevin.Constant(1)}
	settings := langevin.Settings{Particles: 100, Steps: 100, SaveEvery: 50, Dt: 0.01, Seed: 1}
	out, err := os.CreateTemp("", "*.parquet")
	if err != nil {
		log.Panic(err)
	}
	defer os.Remove(out.Name()) //nolint:errcheck // it is only tidying
	writer, err := trackio.NewWriter(out, trackio.WriteOptions{Format: trackio.LongParquet, Particles: settings.Particles, Dt: settings.Dt})
	if err != nil {
		log.Panic(err)
	}
	for frame, err := range langevin.Frames(context.Background(), system, settings) {
		if err == nil {
			err = writer.Write(frame)
		}
		if err != nil {
			log.Panic(err)
		}
	}
	if _, err := writer.Close(); err != nil { // a Parquet file holds its own manifest
		log.Panic(err)
	}
	if err := out.Close(); err != nil {
		log.Panic(err)
	}

	in, err := trackio.Open(out.Name())
	if err != nil {
		log.Panic(err)
	}
	defer in.Close()
	for frame, err := range in.Frames(trackio.ReadOptions{}) {
		if err != nil {
			log.Panic(err)
		}
		fmt.Printf("t = %g: %d positions\n", frame.T, len(frame.X))
	}
	// Output:
	// t = 0: 100 positions
	// t = 0.5: 100 positions
	// t = 1: 100 positions
}
