package trackio

type ShardManifest = shardManifest
