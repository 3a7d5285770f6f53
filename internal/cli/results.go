package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"text/tabwriter"
)

// Results is a command's table, which also goes into metrics.json.
type Results struct {
	// Verdict, if not empty, is printed before the table. Answers go into metrics.json as true or false.
	Verdict  string
	Answers  map[string]bool
	Rows     []Row
	Warnings []string
}

// A Row is one figure, and perhaps another to judge it by.
type Row struct {
	Key   string // in metrics.json
	Label string
	Value float64
	// Baseline names the other figure, or is empty. Its key is Key + "_baseline".
	Baseline      string
	BaselineValue float64
	isError       bool
}

// Add appends a row without a baseline.
func (r *Results) Add(key, label string, value float64) {
	r.Rows = append(r.Rows, Row{Key: key, Label: label, Value: value})
}

// AddError is Add for an error, of which two digits are enough.
func (r *Results) AddError(key, label string, value float64) {
	r.Rows = append(r.Rows, Row{Key: key, Label: label, Value: value, isError: true})
}

// Compare appends a row with a baseline.
func (r *Results) Compare(key, label string, value float64, baseline string, baselineValue float64) {
	r.Rows = append(r.Rows, Row{key, label, value, baseline, baselineValue, false})
}

// CompareErrors is Compare for errors, of which two digits are enough.
func (r *Results) CompareErrors(key, label string, value float64, baseline string, baselineValue float64) {
	r.Rows = append(r.Rows, Row{key, label, value, baseline, baselineValue, true})
}

// Cells returns the table as text: label, value, the baseline's value and its name.
func (r *Results) Cells() (cells [][]string) {
	for _, row := range r.Rows {
		format := func(x float64) string {
			switch {
			case row.isError:
				return strconv.FormatFloat(x, 'e', 1, 64)
			case x == math.Trunc(x) && math.Abs(x) < 1e15:
				return strconv.FormatFloat(x, 'f', 0, 64)
			}
			return strconv.FormatFloat(x, 'g', 7, 64)
		}
		line := []string{row.Label, format(row.Value), "", row.Baseline}
		if row.Baseline != "" {
			line[2] = format(row.BaselineValue)
		}
		cells = append(cells, line)
	}
	return cells
}

func (r *Results) print(w io.Writer) error {
	var text strings.Builder
	if r.Verdict != "" {
		text.WriteString(r.Verdict + "\n\n")
	}
	table := tabwriter.NewWriter(&text, 0, 0, 3, ' ', 0)
	for _, line := range r.Cells() {
		if line[3] != "" {
			line[3] += ":"
		}
		fmt.Fprintf(table, "%s\t%s\t%s %s\n", line[0], line[1], line[3], line[2])
	}
	err := table.Flush()
	for line := range strings.Lines(text.String()) {
		if err == nil {
			_, err = fmt.Fprintln(w, strings.TrimRight(line, " \n"))
		}
	}
	return err
}

func (r *Results) writeJSON(w io.Writer) error {
	metrics := map[string]json.RawMessage{}
	for key, answer := range r.Answers {
		metrics[key] = strconv.AppendBool(nil, answer)
	}
	for _, row := range r.Rows {
		if metrics[row.Key] = fmt.Append(nil, row.Value); row.Baseline != "" {
			metrics[row.Key+"_baseline"] = fmt.Append(nil, row.BaselineValue)
		}
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(metrics)
}
