package trackio

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"iter"
	"slices"
	"strconv"

	"github.com/driftwell-sci/driftwell/langevin"
)

// ExitsName is the file of a run's exits.
const ExitsName = "exits.csv"

const exitsHeader = "particle,t,wall\n"

// WriteExits writes a CSV table with the columns particle, t and wall. Times are exact.
func WriteExits(w io.Writer, exits iter.Seq2[langevin.Exit, error]) error {
	rows, row := bufio.NewWriter(w), []byte(exitsHeader)
	for exit, err := range exits {
		if err != nil {
			return err
		}
		row = append(strconv.AppendInt(row, int64(exit.Particle), 10), ',')
		row = append(append(append(strconv.AppendFloat(row, exit.T, 'g', -1, 64), ','), exit.Wall.String()...), '\n')
		if _, err := rows.Write(row); err != nil {
			return err
		}
		row = row[:0]
	}
	return rows.Flush()
}

var sides = []langevin.Side{langevin.None, langevin.Left, langevin.Right}

// readExit reads the next row, which must be that of the given particle.
func readExit(from *bufio.Reader, particle int) (langevin.Exit, error) {
	row, err := from.ReadSlice('\n')
	if err != nil {
		return langevin.Exit{}, err
	}
	index, rest, _ := bytes.Cut(row[:len(row)-1], []byte{','})
	time, wall, _ := bytes.Cut(rest, []byte{','})
	found, indexErr := strconv.Atoi(string(index))
	t, timeErr := strconv.ParseFloat(string(time), 64)
	side := slices.IndexFunc(sides, func(s langevin.Side) bool { return s.String() == string(wall) })
	if indexErr != nil || timeErr != nil || found != particle || side < 0 {
		return langevin.Exit{}, fmt.Errorf("%.60q is not the exit of particle %d", row, particle)
	}
	return langevin.Exit{Particle: particle, T: t, Wall: sides[side]}, nil
}
