package trackio

import (
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/driftwell-sci/driftwell/langevin"
)

// A provenance is what decides the bits of a shard, apart from which shard it is.
type provenance struct {
	// Ensemble spells out the whole's [langevin.Settings].
	Ensemble string `json:"ensemble"`
	Kernel   string `json:"kernel"`
	// Architecture is GOARCH, and "+fma" where the compiler fuses multiplications with additions.
	Architecture string `json:"architecture"`
	Settings     string `json:"settings"`
}

func (o ShardOptions) origin() provenance {
	e, architecture := o.Ensemble, runtime.GOARCH
	if multiplyAdd(1+0x1p-30, 1-0x1p-30, -1) != 0 {
		architecture += "+fma"
	}
	return provenance{
		Ensemble: fmt.Sprintf("Particles %d, First %d, Steps %d, SaveEvery %d, Dt %v, Scheme %d, Seed %d, Stream %d",
			e.Particles, e.First, e.Steps, max(e.SaveEvery, 1), e.Dt, int(e.Scheme), e.Seed, e.Stream),
		Kernel: langevin.Kernel(), Architecture: architecture, Settings: o.Settings,
	}
}

// multiplyAdd is not inlined, so that the compiler cannot work it out in other arithmetic than the program's.
//
//go:noinline
func multiplyAdd(a, b, c float64) float64 { return a*b + c }

// traits lists, in words, all that the shards of one ensemble have in common.
func (m *shardManifest) traits() []string {
	kernel := m.Kernel
	if kernel == "avx2" || kernel == "avx512" { // they give the same bits
		kernel = "avx2 or avx512"
	}
	traits := []string{fmt.Sprintf("N = %d", m.Count), fmt.Sprintf("the rounding of the kernel %s on %s", kernel, m.Architecture)}
	for line := range strings.Lines(m.Settings) {
		traits = append(traits, fmt.Sprintf("the setting `%s`", strings.TrimSuffix(line, "\n")))
	}
	return append(traits, strings.Split(m.Ensemble, ", ")...)
}

// contrast returns the first trait of each list that the other lacks. They are equal only if the lists are.
func contrast(a, b []string) (ofA, ofB string) {
	same := 0
	for same < min(len(a), len(b)) && a[same] == b[same] {
		same++
	}
	a, b = a[same:], b[same:]
	const lacking = "no such thing"
	switch {
	case len(a) == 0 && len(b) == 0:
		return "", ""
	case len(a) == 0 || len(b) > len(a) && slices.Contains(b, a[0]):
		return lacking, b[0]
	case len(b) == 0 || len(a) > len(b) && slices.Contains(a, b[0]):
		return a[0], lacking
	}
	return a[0], b[0]
}
