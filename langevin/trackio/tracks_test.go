package trackio_test

import (
	"context"
	"fmt"
	"math"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/driftwell-sci/driftwell/langevin"
	"github.com/driftwell-sci/driftwell/langevin/trackio"
)

type (
	options = trackio.TrackOptions
	columns = trackio.Columns
)

const (
	clean     = "particle,t,x\n2,0,0.5\n2,1,-1.25\n10,0,3\n10,2,4.5\n"
	trackMate = "LABEL,ID,TRACK_ID,POSITION_X,POSITION_Y,POSITION_T,FRAME\nLabel,Spot ID,Track ID,X,Y,T,Frame\nLabel,Spot ID,Track ID,X,Y,T,Frame\n" +
		",,,(micron),(micron),(sec),\nID7,7,2,-1.25,9,1.0,1\nID8,8,2,0.5,9,0.0,0\nID9,9,,7,9,0.0,0\nID3,3,10,3,9,0.0,0\nID4,4,10,4.5,9,2.0,2\n"
)

var twoTracks = langevin.Tracks{{T: []float64{0, 1}, X: []float64{0.5, -1.25}}, {T: []float64{0, 2}, X: []float64{3, 4.5}}}

func textFile(t testing.TB, text string) string {
	t.Helper()
	return put(t, filepath.Join(t.TempDir(), "tracks.csv"), []byte(text))
}

func TestTracksAsPeopleSaveThem(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	require.NoError(t, err)
	for name, text := range map[string]string{
		"clean":            clean,
		"UTF-16":           utf16,
		"mark and CRLF":    "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"bare CR":          strings.ReplaceAll(clean, "\n", "\r"),
		"decimal commas":   strings.NewReplacer(",", ";", ".", ",").Replace(clean),
		"tabs":             strings.ReplaceAll(clean, ",", "\t"),
		"NumPy":            "# " + strings.ReplaceAll(clean, ",", "  "),
		"title and units":  "Position, in time\nfps,60\n\nID,Time (s),x [µm]\n,s,µm\n" + clean[13:],
		"comments, blanks": "# x,t,id,frame\n" + strings.ReplaceAll(clean, "\n", "\n\n,,\n# a \"note\n"),
		"any order":        "X,T,Particle\n4.5,2,10\n−1.25,1,2.0\n3,0,1e1\n0.5,0,2",
		"gaps":             clean + "10,1,NaN\n2,2,\n2,3,NA\n7,0,nan\n2,,#N/A\nNaN,0,1\n",
		"text ids":         "track,t,x\nb,0,3\na,0,0.5\na,1,-1.25\nb,2,4.5\n",
		"quotes":           "\"id\",\"t\",\"x\",note\n2,0,\"0,5\",\"a, \"\"b\"\"\nc\"\n2,1,\"-1,25\",5\" wide\n10,0,3,\n10,2,\"4,5\",\n",
		"TrackMate":        trackMate,
		"MOSAIC":           " ,Trajectory,Frame,x,y,m0,m1\n1,2,0,0.5,9,1,1\n2,2,1,-1.25,9,1,1\n3,10,0,3,9,1,1\n4,10,2,4.5,9,1,1\n",
		"trackpy":          "frame,y,x,frame,particle\n0,9,0.5,0,2\n0,9,3,0,10\n1,9,-1.25,1,2\n2,9,4.5,2,10\n",
		"unnamed index":    "\tparticle\tframe\theight\n0\t2.0\t0.0\t0.5\n1\t2.0\t1.0\t-1.25\n2\t10.0\t0.0\t3\n3\t10.0\t2.0\t4.5\n",
		"wide":             "t,bead 1,bead 2\n2,,4.5\n0,0.5,3\n1,-1.25,NaN\n",
		"wide with y":      "t,x1,y1,x2,y2\n0,0.5,9,3,9\n1,-1.25,9,,\n2,,,4.5,9\n",
		"wide pivot":       "frame,10,2\n0,3,0.5\n1,,-1.25\n2,4.5,\n",
		"wide, no time":    "x1,x2\n0.5,3\n-1.25,\n,4.5\n",
	} {
		got, source, err := trackio.ReadTracks(t.Context(), textFile(t, text), options{})
		require.NoError(t, err, name)
		assert.Equal(t, twoTracks, got, name)
		assert.Equal(t, [2]int{4, 2}, [2]int{source.Rows, source.Tracks}, name)
	}
}

func TestABareColumnKeepsItsGaps(t *testing.T) {
	for _, text := range []string{
		"0.5\n1.05\nNaN\n2\n",
		"\n0.5\n1.05\n\n2\n\n\n",
		"Run 7\n\nheight\n(µm)\n\n0.5\n# a note\n1.05\n\"\"\n2",
		"x\r\r\n0,5\r\r\n1,05\r\r\n#N/A\r\r\n2\r\r\n",
		"0.5,\n1.05,\n,\n2,\n",
		"0,5\n1,05\n\n2,0\n",
		"x,y\n0.5,1\n1.05,1\n,\n2,1\n",
		",x\n3,2\n0,0.5\n1,1.05\n",
	} {
		got, source, err := trackio.ReadTracks(t.Context(), textFile(t, text), options{})
		require.NoError(t, err, text)
		assert.Equal(t, langevin.Tracks{{T: []float64{0, 1, 3}, X: []float64{0.5, 1.05, 2}}}, got, text)
		assert.True(t, source.PerFrame, text)
	}
}

func TestColumnsAndClocks(t *testing.T) {
	for _, c := range []struct {
		text     string
		options  options
		found    columns
		t, x     float64
		perFrame bool
	}{
		{"frame,height_um\n3,1.5", options{}, columns{X: "height_um", T: "frame"}, 3, 1.5, true},
		{"frame,height_um,w\n3,1.5,2", options{Columns: columns{X: "HEIGHT"}, Interval: 0.1, Scale: 2}, columns{X: "height_um", T: "frame"}, 0.3, 3, false},
		{"time_s,note,y\n7,a,1.5", options{}, columns{X: "y", T: "time_s"}, 7, 1.5, false},
		{"t,x,y\n7,1.5,2", options{}, columns{X: "x", T: "t"}, 7, 1.5, false},
		{"t,frame,x\n7,3,1.5", options{}, columns{X: "x", T: "t"}, 7, 1.5, false},
		{"t,frame,x\n7,3,1.5", options{Interval: 2}, columns{X: "x", T: "frame"}, 6, 1.5, false},
		{"t,frame,x\n7,3,1.5", options{Columns: columns{T: "Frame"}}, columns{X: "x", T: "frame"}, 3, 1.5, true},
		{"a,b,c\nq,3,1.5", options{Columns: columns{X: "c", T: "b", ID: "a"}}, columns{X: "c", T: "b", ID: "a"}, 3, 1.5, false},
		{"image,x\n3,1.5", options{Columns: columns{T: "image"}, Interval: 2}, columns{X: "x", T: "image"}, 6, 1.5, false},
		{"mass,x\n3,1.5", options{Columns: columns{X: "x"}}, columns{X: "x"}, 0, 1.5, true},
		{"time,Particle0\n10,1.5", options{}, columns{X: "Particle0", T: "time"}, 10, 1.5, true},
		{"time,Particle0\n10,1.5", options{Interval: 0.5}, columns{X: "Particle0", T: "time"}, 5, 1.5, false},
		{"time,Particle0\n0.5,1.5", options{}, columns{X: "Particle0", T: "time"}, 0.5, 1.5, false},
	} {
		got, source, err := trackio.ReadTracks(t.Context(), textFile(t, c.text), c.options)
		require.NoError(t, err, c.text)
		assert.Equal(t, langevin.Tracks{{T: []float64{c.t}, X: []float64{c.x}}}, got, c.text)
		assert.Equal(t, trackio.Source{Columns: c.found, PerFrame: c.perFrame, Rows: 1, Tracks: 1}, source, c.text)
	}
}

func TestReadTracksNamesTheCause(t *testing.T) {
	for _, c := range []struct {
		text    string
		options options
		want    string
	}{
		{"", options{}, "it is empty"},
		{"PK\x03\x04\x00", options{}, "not text"},
		{"t,x\n", options{}, "no positions"},
		{"id,t,x\n,0,1\n", options{}, `no position has an id in column "id"`},
		{clean + "2.0,1,7\n", options{}, "lines 3 and 6 both give a position at t = 1 for particle 2"},
		{"t,x,cell\n0,1,a\n0,2,b\n", options{}, "name the id column"},
		{clean + "2,5", options{}, "line 6 has 2 cells"},
		{"particle,t,x\n0,1", options{}, "line 2 has 2 cells"},
		{clean + "2,5,\"1", options{}, "line 6 opens a quote"},
		{clean + "2,5,1.2.3\n", options{}, `line 6: "1.2.3"`},
		{"height\nabout 0.5\n2\n", options{}, `line 2: "about 0.5"`},
		{"x\n1\nlost\n2\n", options{}, `line 3: "lost"`},
		{clean + "2,5,inf\n", options{}, "line 6: x = +Inf"},
		{clean + "2,,1\n", options{}, "line 6: a position has no time"},
		{"frame,x\n0.5,1\n", options{}, "not a frame number"},
		{"t,a,b\n0,1,2\n", options{}, `position could be any of the columns ["a" "b"]`},
		{"t,x_px,x_um\n0,1,2\n", options{}, `["x_px" "x_um"]`},
		{"t,time,x\n0,1,2\n", options{}, `time could be any of the columns ["t" "time"]`},
		{"track,particle,t,x\n0,0,1,2\n", options{}, `id could be any of the columns ["track" "particle"]`},
		{"t,note\n0,a\n", options{}, "holds positions"},
		{"particle,x\n0,1\n", options{}, "no time or frame"},
		{"when,x\n0,1\n", options{}, `the time could be in ["when"]`},
		{"0,0.5\n1,0.7\n", options{}, "no header"},
		{"0,12\n1,13\n", options{}, "one number or two"},
		{"1\n\n2\n\n3\n", options{}, "spacing or missed frames"},
		{clean, options{Columns: columns{X: "h"}}, `no column "h" among ["particle" "t" "x"]`},
		{clean, options{Interval: 2}, `column "t" holds times`},
		{clean, options{Scale: math.NaN()}, "must be finite"},
		{clean, options{Interval: -1}, "not negative"},
		{strings.Repeat("1", trackio.MaxLineBytes+1), options{}, "line 1 is over the limit"},
		{"t,x" + strings.Repeat(",", trackio.MaxColumns), options{}, "1000000 columns"},
	} {
		_, _, err := trackio.ReadTracks(t.Context(), textFile(t, c.text), c.options)
		assert.ErrorContains(t, err, c.want)
	}
}

func TestSnapshotsIgnoreIdentity(t *testing.T) {
	want := []langevin.Frame{{X: []float64{0.5, 3, 7}}, {Step: 1, T: 1, X: []float64{-1.25}}, {Step: 2, T: 2, X: []float64{4.5}}}
	for _, text := range []string{trackMate, clean + "2,0,7\n", "t,x\n2,4.5\n0,7\n1,-1.25\n0,3\n0,0.5\n3,NaN\n"} {
		got, source, err := trackio.ReadSnapshots(t.Context(), textFile(t, text), options{})
		require.NoError(t, err, text)
		assert.Equal(t, want, got, text)
		assert.Equal(t, 5, source.Rows, text)
	}
}

func TestReadingStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, _, err := trackio.ReadTracks(ctx, textFile(t, clean), options{})
	assert.ErrorIs(t, err, context.Canceled)
}

func ExampleReadTracks() {
	tracks, source, err := trackio.ReadTracks(context.Background(), "testdata/version1-long-parquet.parquet", trackio.TrackOptions{Scale: 2})
	fmt.Println(source.Columns, tracks[1].T, tracks[1].X, err)
	// Output: {x t particle} [0 1 1.3] [0 -2.5 6] <nil>
}
