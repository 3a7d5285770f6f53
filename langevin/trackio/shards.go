package trackio

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// Shards is all the parts of one ensemble. It holds no file open.
type Shards struct {
	// Count and Settings are those of every shard, and Particles is the sum of theirs.
	Count, Particles int
	Settings         string
	// Format is that of the trajectories, or empty if there are none.
	Format Format

	parts []storedShard // in order
}

// OpenShards reads the folders of an ensemble's shards, in any order. Its error names each shard
// that is missing, repeated, damaged or foreign: one with another N, other settings, or a kernel
// that rounds differently. Trajectories are large, so their checksums are left to the merge.
func OpenShards(ctx context.Context, folders ...string) (*Shards, error) {
	if len(folders) == 0 {
		return nil, errors.New("there are no shards to merge")
	}
	var (
		parts  []storedShard
		faults []error
	)
	for _, folder := range folders {
		if part, err := readShard(folder); err != nil {
			faults = append(faults, err)
		} else {
			parts = append(parts, part)
		}
	}
	if len(parts) == 0 {
		return nil, joinFaults(faults)
	}
	slices.SortStableFunc(parts, func(a, b storedShard) int { return cmp.Compare(a.Index, b.Index) })
	usual := commonest(parts)
	s := &Shards{Count: usual.Count, Settings: usual.Settings, parts: parts}
	for _, format := range []Format{Binary, CSV} {
		if s.Has(format.FileName()) {
			s.Format = format
		}
	}
	for _, part := range parts {
		s.Particles += part.Particles
	}
	damage := s.check(ctx, func(part storedShard) error { return part.verify(ctx, s.Format.FileName()) })
	if err := errors.Join(joinFaults(slices.Concat(checkMissing(parts, usual.Count), faults, checkMembers(parts, usual))), damage); err != nil {
		return nil, err
	}
	return s, nil
}

// Has reports whether the shards have a file of the given name.
func (s *Shards) Has(name string) bool {
	_, has := s.parts[0].Files[name]
	return has
}

// Bytes is the length of the shards' files of the given name, together. Their merged file is no longer.
func (s *Shards) Bytes(name string) (total int64) {
	for _, part := range s.parts {
		total += part.Files[name].Bytes
	}
	return total
}

// Path is where a file of the given shard lies.
func (s *Shards) Path(index int, name string) string {
	return filepath.Join(s.parts[index].folder, name)
}

// check gathers the faults of all shards, so that one more round of runs can mend them all.
func (s *Shards) check(ctx context.Context, check func(storedShard) error) error {
	var faults []error
	for _, part := range s.parts {
		if err := check(part); ctx.Err() != nil {
			return ctx.Err()
		} else if err != nil {
			faults = append(faults, err)
		}
	}
	return joinFaults(faults)
}

func joinFaults(faults []error) error {
	const most = 10
	if len(faults) > most {
		faults = append(faults[:most:most], fmt.Errorf("and %d more", len(faults)-most))
	}
	return errors.Join(faults...)
}

// likeness is the traits, and what only a finished shard has.
func (s storedShard) likeness() []string {
	return append(s.traits(), fmt.Sprintf("%d histograms", s.Histograms), "the files "+strings.Join(s.names(), ", "))
}

// commonest returns the first shard of the kind that most are, so that the odd one out gets the blame.
func commonest(parts []storedShard) (usual storedShard) {
	votes, most := map[string]int{}, 0
	for _, part := range slices.Backward(parts) {
		kind := strings.Join(part.likeness(), "\n")
		if votes[kind]++; votes[kind] >= most {
			usual, most = part, votes[kind]
		}
	}
	return usual
}

func checkMembers(sorted []storedShard, usual storedShard) (faults []error) {
	var last storedShard
	for _, part := range sorted {
		switch has, wanted := contrast(part.likeness(), usual.likeness()); {
		case has != wanted:
			faults = append(faults, fmt.Errorf("%v is foreign: it has %s, where %v has %s", part, has, usual, wanted))
		case last.shardManifest != nil && part.Index == last.Index:
			faults = append(faults, fmt.Errorf("%v is repeated: it is also in %s", part, last.folder))
		default:
			last = part
		}
	}
	return faults
}

func checkMissing(sorted []storedShard, count int) []error {
	var gaps []string
	next, missing := 0, 0
	reach := func(index int) {
		if index == next+1 {
			gaps = append(gaps, fmt.Sprint(next))
		} else if index > next {
			gaps = append(gaps, fmt.Sprintf("%d-%d", next, index-1))
		}
		next, missing = index+1, missing+max(index-next, 0)
	}
	for _, part := range sorted {
		if part.Count == count {
			reach(part.Index)
		}
	}
	switch reach(count); missing {
	case 0:
		return nil
	case 1:
		return []error{fmt.Errorf("shard %s/%d is missing", gaps[0], count)}
	}
	return []error{fmt.Errorf("shards %s of %d are missing", strings.Join(gaps, ","), count)}
}
