package trackio

import (
	"bufio"
	"encoding/binary"
	"errors"

	"github.com/driftwell-sci/driftwell/histogram"
)

// A Histogram is the exact counts of one frame.
type Histogram struct {
	Step   int
	T      float64
	Counts *histogram.Counts
}

// A countsHeader starts each frame of counts.bin. Varints follow: the counts below the grid, above it, of NaN, and in each cell.
type countsHeader struct {
	Step, Cells int64
	T, Min, Max float64
}

const countsOutside = 3

func appendHistogram(to []byte, h Histogram) ([]byte, error) {
	c, grid := h.Counts, h.Counts.Grid()
	to, err := binary.Append(to, binary.LittleEndian, countsHeader{int64(h.Step), int64(grid.Cells), h.T, grid.Min, grid.Max})
	for _, counts := range [][]int64{{c.Below(), c.Above(), c.NaN()}, c.Cells()} {
		for _, n := range counts {
			to = binary.AppendUvarint(to, uint64(n))
		}
	}
	return to, err
}

// A countsSum adds up one frame of several files.
type countsSum struct {
	header countsHeader
	counts []int64
}

func (s *countsSum) add(from *bufio.Reader) error {
	var header countsHeader
	switch err := binary.Read(from, binary.LittleEndian, &header); {
	case err != nil:
		return err
	case header.Cells < 1 || header.Cells > histogram.MaxCells:
		return errors.New("its number of cells is out of range")
	case s.counts == nil:
		s.header, s.counts = header, make([]int64, countsOutside+header.Cells)
	case header != s.header:
		return errors.New("its grid or its times are not those of shard 0")
	}
	for i := range s.counts {
		n, err := binary.ReadUvarint(from)
		if err != nil {
			return err
		}
		s.counts[i] += int64(n)
	}
	return nil
}

func (s *countsSum) histogram() (Histogram, error) {
	h := s.header
	counts, err := histogram.RestoreCounts(histogram.Grid{Min: h.Min, Max: h.Max, Cells: int(h.Cells)}, s.counts[countsOutside:], s.counts[0], s.counts[1], s.counts[2])
	return Histogram{int(h.Step), h.T, counts}, err
}
