// Package trackio reads and writes the trajectories of an ensemble, in the
// formats of the original C++/Keras pipeline and as Parquet. docs/files.md in
// the repository gives each layout.
//
// Frames stream in both directions. The original's formats have no header and
// no checksum, so a [Manifest] goes beside them; a Parquet file holds its own.
// With a manifest, a truncated or damaged file is an error and never a shorter
// result. Without one, a partial frame still is.
//
// An ensemble can be run in parts, on any number of machines. A [ShardWriter] stores one part, and
// [OpenShards] joins the parts into the bytes that a single run writes.
//
// [ReadTracks] and [ReadSnapshots] read measured positions into memory, from these
// files and from the tables of particle trackers. docs/tracks.md gives their rules.
package trackio
