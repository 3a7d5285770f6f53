package table_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/driftwell-sci/driftwell/fokkerplanck"
	"github.com/driftwell-sci/driftwell/histogram"
	"github.com/driftwell-sci/driftwell/histogram/table"
	"github.com/driftwell-sci/driftwell/internal/fulldisk"
	"github.com/driftwell-sci/driftwell/internal/parquetio"
)

var (
	grid  = histogram.Grid{Min: -0.15, Max: 0.15, Cells: 3}
	frame = histogram.Density{Grid: grid, T: 0.5, Values: []float64{1, 2.5, 3}}
)

// written checks write against a full disk, and returns its table and numeric columns.
func written(t *testing.T, write func(io.Writer) error) (*parquetio.Reader, map[string][]float64) {
	t.Helper()
	fulldisk.Check(t, write)
	var file bytes.Buffer
	require.NoError(t, write(&file))
	reader, err := parquetio.NewReader(io.NewSectionReader(bytes.NewReader(file.Bytes()), 0, int64(file.Len())))
	require.NoError(t, err)
	columns := map[string][]float64{}
	for i, name := range reader.Names {
		if name != "series" {
			columns[name], err = reader.Column(0, i)
			require.NoError(t, err)
		}
	}
	return reader, columns
}

func TestSeriesWriter(t *testing.T) {
	reader, columns := written(t, func(w io.Writer) error {
		series, err := table.NewSeriesWriter(w)
		if err != nil {
			return err
		}
		return errors.Join(series.Write("a", frame), series.Close())
	})
	assert.Equal(t, []string{"series", "t", "x", "density"}, reader.Names)
	assert.Equal(t, map[string][]float64{"t": {0.5, 0.5, 0.5}, "x": grid.Centres(), "density": frame.Values}, columns)
}

func TestPointWriter(t *testing.T) {
	for wide, want := range map[bool]map[string][]float64{
		false: {"t": {0.5, 0.5, 0.5}, "x": {-0.1, 0, 0.1}, "density": {1, 2.5, 3}},
		true:  {"time": {50}, "-0.1": {1}, "0.0": {2.5}, "0.1": {3}},
	} {
		reader, columns := written(t, func(w io.Writer) error {
			points, err := table.NewPointWriter(w, grid, wide)
			if err != nil {
				return err
			}
			return errors.Join(points.Write(50, frame), points.Close())
		})
		assert.Equal(t, want, columns)
		assert.Equal(t, wide, json.Valid([]byte(reader.Metadata("pandas"))))
	}
}

func TestReadDensityAsPeopleSaveIt(t *testing.T) {
	for _, text := range []string{
		"x,density\n-0.1,1\n0,2.5\n0.1,3\n",
		"\ufeffMy start, by hand\r\n\r\n X ; Density\r\n0,1;3\r\n;\r\n-0,1;1\r\n0;2,5",
		"t\t\"density\"\tx\n9\t1\t-1e-1\n9\t2.5\t0\n9\t3\t0.1\t\n",
	} {
		got, err := table.ReadDensity(strings.NewReader(text), grid)
		require.NoError(t, err)
		assert.InDeltaSlice(t, frame.Values, got.Values, 1e-14)
	}
}

func TestReadDensityOnAnotherGrid(t *testing.T) {
	g, text := fokkerplanck.Gaussian{Mean: 3, Std: 1}, "x,density\n"
	coarse := g.Density(histogram.Grid{Min: -4.03, Max: 10, Cells: 50})
	for i, value := range coarse.Values {
		text += fmt.Sprintln(coarse.Grid.Centre(i), ",", value)
	}
	fine := histogram.Grid{Min: -25, Max: 50, Cells: 600}
	got, err := table.ReadDensity(strings.NewReader(text), fine)
	require.NoError(t, err)
	assert.Less(t, histogram.L1(g.Density(fine), got), 1e-6)
}

func TestReadDensityFromEndToEnd(t *testing.T) {
	got, err := table.ReadDensity(strings.NewReader("x,density\n-0.15,2\n0.15,2\n"), grid)
	require.NoError(t, err)
	assert.InDeltaSlice(t, []float64{2, 2, 2}, got.Values, 1e-14)
}

func TestReadDensityNamesTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"0,1\n0.1,1\n":                   "no header",
		"x,density,x\n":                  `two columns are named "x"`,
		"x,density\n0,1\n":               "at least two rows",
		"x,density\n0,1\n0.1,-1\n":       "line 3",
		"x,density\n0,1\n0.1,NaN\n":      "line 3",
		"x,density\n0,1\n0.1,\n":         "line 3",
		"x,density\n0,1\n0,1,2,5\n":      "line 3 has 4 cells",
		"x;density\n0.1;1\n0;1,234\n":    "ambiguous",
		"x,density\n0,1\n0.1,1\n0,2\n":   "lines 2 and 4",
		"x,density\n0,0\n0.1,0\n":        "mass is 0",
		"x,density\n0.1,1\n0.2,1\n":      "50% of the density lies outside",
		"title\nx,density\n0,\"1\n0,1\n": "line 4",
	} {
		_, err := table.ReadDensity(strings.NewReader(text), grid)
		assert.ErrorContains(t, err, want, text)
	}
}

func FuzzReadDensity(f *testing.F) {
	f.Add("x,density\n-0.1,1\n0,2.5\n0.1,3\n")
	f.Fuzz(func(t *testing.T, text string) {
		if d, err := table.ReadDensity(strings.NewReader(text), grid); err == nil {
			require.NoError(t, d.Validate())
		}
	})
}
