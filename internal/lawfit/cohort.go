package lawfit

import (
	"sort"

	"github.com/driftwell-sci/driftwell/langevin"
)

// cohort follows the particles that were seen in a narrow range on the flank of the data, for as long as a tenth of them can be.
func (s *sample) cohort() []langevin.Frame {
	const most = 20_000
	low, high := s.warp.at(0.25), s.warp.at(0.32)
	var members [][2]int // a row, and the end of its track
	begin := 0
	for _, end := range s.ends {
		for row := begin; row < end-1; row++ {
			if x := s.position(row); x >= low && x <= high {
				members = append(members, [2]int{row, end})
			}
		}
		begin = end
	}
	var frames []langevin.Frame
	for _, age := range []float64{0, 1, 4, 16, 64, 256} {
		frame := langevin.Frame{T: age * s.interval}
		for k := 0; k < len(members); k += 1 + len(members)/most {
			row, end := members[k][0], members[k][1]
			later := row + sort.SearchFloat64s(s.t[row:end], s.t[row]+0.98*frame.T)
			if later < end && s.t[later] <= s.t[row]+1.02*frame.T {
				frame.X = append(frame.X, s.position(later))
			}
		}
		if len(frame.X) >= max(20, min(len(members), most)/10) {
			frames = append(frames, frame)
		}
	}
	return frames
}
