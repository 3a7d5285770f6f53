package figure

import (
	"bytes"
	"compress/gzip"
	"embed"
	"encoding/base64"
	"html/template"
	"io"
	"sync"
)

var (
	//go:embed page.html report.html
	pages     embed.FS
	templates = template.Must(template.ParseFS(pages, "*.html"))

	// plotly.js-basic-dist-min 4.2.0, under the MIT licence in plotly/LICENSE.
	//go:embed plotly/plotly-basic.min.js.gz
	plotlyArchive []byte
	//go:embed plotly/LICENSE
	plotlyLicence string
)

var plotly = sync.OnceValues(func() (template.JS, error) {
	archive, err := gzip.NewReader(bytes.NewReader(plotlyArchive))
	if err != nil {
		return "", err
	}
	script, err := io.ReadAll(archive)
	return template.JS("/*\n" + plotlyLicence + "*/\n" + string(script)), err
})

// HTML writes the figure as a page that needs no network.
func (f Figure) HTML(w io.Writer) error {
	script, err := plotly()
	if err != nil {
		return err
	}
	low, high := f.yRange()
	return templates.ExecuteTemplate(w, "page.html", struct {
		Figure
		Plotly    template.JS
		Low, High float64
	}{f, script, low, high})
}

// A Report is one page with a run's results, figures and settings.
type Report struct {
	Title, Summary string
	Verdict        Verdict
	Warnings       []string
	Table          [][]string
	Pictures       []Picture
	Settings       string
}

// A Verdict comes before all else, if it has Text.
type Verdict struct {
	Text string
	Good bool
}

// A Picture is a figure that has been drawn.
type Picture struct {
	Name, Title string
	PNG         []byte
}

// Source embeds the picture in a page.
func (p Picture) Source() template.URL {
	return template.URL("data:image/png;base64," + base64.StdEncoding.EncodeToString(p.PNG))
}

// HTML writes the report. It links to the interactive figures in the folder figures beside it.
func (r Report) HTML(w io.Writer) error { return templates.ExecuteTemplate(w, "report.html", r) }
