package ensemble

import (
	"github.com/driftwell-sci/driftwell/internal/settings"
	"github.com/driftwell-sci/driftwell/langevin"
	"github.com/driftwell-sci/driftwell/langevin/trackio"
)

// The bytes of one item in a file. That of simulation.bin is exact, and the others are a little above what is usual.
const (
	bytesPerFloat32  = 4
	bytesPerFloat64  = 8
	bytesPerText     = 20 // a position in simulation.csv
	bytesPerIndex    = 3  // the particle in a row of the long table, compressed
	bytesPerExit     = 35
	bytesPerCell     = 4 // of a histogram, whose values repeat
	bytesPerCount    = 2
	bytesPerDensity  = 9    // any other density, with its t and x
	bytesPerColumn   = 1000 // of a wide table, in its footer
	smallFilesBytes  = 1 << 16
	modelsBytes      = 12 << 20 // with the figures and the report
	seriesOfPipeline = 5        // whole series beside the histograms, at most
)

func positions(run langevin.Settings) float64 { return float64(run.Particles) * float64(run.Frames()) }

func cells(s *settings.Settings, frames int) float64 {
	return float64(s.Network.Bins) * float64(frames)
}

// tableBytes is the room for what every run writes.
func tableBytes(s *settings.Settings, frames int) float64 {
	return smallFilesBytes + bytesPerCell*cells(s, frames)
}

// simulationBytes is the room for what the command simulate writes.
func simulationBytes(s *settings.Settings, system langevin.System, run langevin.Settings) float64 {
	bytes := tableBytes(s, run.Frames())
	if s.Sharded() {
		bytes += bytesPerCount * cells(s, run.Frames())
	}
	if system.Walls.Has(langevin.Absorbing) {
		bytes += bytesPerExit * float64(run.Particles)
	}
	run.Particles++ // the step number
	switch {
	case !s.Data.Trajectories:
		return bytes
	case s.Data.Binary:
		return bytes + bytesPerFloat32*positions(run)
	}
	return bytes + bytesPerText*(positions(run)+float64(run.Particles))
}

func parquetBytes(s *settings.Settings, positions float64, single bool) float64 {
	each := float64(bytesPerFloat64)
	if single {
		each = bytesPerFloat32
	}
	if s.Wide() {
		return each*positions + bytesPerColumn*float64(s.Physics.Particles)
	}
	return (each + bytesPerIndex) * positions
}

// pipelineBytes is the room for what the pipeline writes once it has the histograms.
func pipelineBytes(s *settings.Settings, frames int) float64 {
	analytic := float64(s.AnalyticGrid().Cells) * float64(frames)
	return modelsBytes + bytesPerDensity*(analytic+seriesOfPipeline*cells(s, frames))
}

// importBytes is the room for a pipeline on stored trajectories. Without a manifest, their length tells how many there are.
func importBytes(s *settings.Settings, file *trackio.File, length int64, copied bool) float64 {
	stored := float64(length) / bytesPerFloat64 // the original's text has about as many characters
	if file.Float32 {
		stored = float64(length) / bytesPerFloat32
	}
	frames := int(min(stored/float64(s.Physics.Particles), float64(s.Simulation().Frames())))
	if m := file.Manifest; m != nil {
		stored, frames = float64(m.Particles)*float64(m.Frames), m.Frames
	}
	bytes := tableBytes(s, frames) + pipelineBytes(s, frames)
	if copied {
		bytes += parquetBytes(s, stored, file.Float32)
	}
	return bytes
}

const otherDisk = "choose another disk with -out"

func advice(s *settings.Settings) string {
	if s.Data.Trajectories {
		return otherDisk + ", or set data.trajectories = false"
	}
	return otherDisk
}
