package cli

import (
	"fmt"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// Note tells the user something on standard error, unless the job is quiet.
func (j *Job) Note(text string) {
	if !j.quiet {
		fmt.Fprintln(j.stderr, text)
	}
}

// Warn tells the user of something that casts doubt on the results, and records it with them.
func (j *Job) Warn(text string) {
	j.Results.Warnings = append(j.Results.Warnings, text)
	fmt.Fprintln(j.stderr, "warning:", text)
}

// Stage runs one stage of the work: under a bar on a terminal, and with one line afterwards anywhere.
func (j *Job) Stage(label string, work func(progress func(fraction float64)) error) error {
	began, progress, finish := time.Now(), func(float64) {}, func() {}
	if file, ok := j.stderr.(*os.File); ok && !j.quiet && term.IsTerminal(int(file.Fd())) {
		// A failure to draw the bar is no reason to stop the work.
		const ticks = 1000
		bar := progressbar.NewOptions(ticks, progressbar.OptionSetWriter(file), progressbar.OptionSetDescription(fmt.Sprintf("%-22s", label)),
			progressbar.OptionThrottle(50*time.Millisecond), progressbar.OptionClearOnFinish(), progressbar.OptionSetRenderBlankState(true))
		progress = func(fraction float64) { _ = bar.Set(min(int(fraction*ticks), ticks-1)) }
		finish = func() { _ = bar.Finish() }
	}
	err := work(progress)
	finish()
	if err != nil {
		return fmt.Errorf("%s: %w", label, err)
	}
	j.Note(fmt.Sprintf("%-22s %6.2f s", label, time.Since(began).Seconds()))
	return nil
}
