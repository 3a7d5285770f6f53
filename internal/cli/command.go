// Package cli is what the examples share as commands: flags, settings,
// progress, the table of results, interruption, and files that appear whole or not at all.
package cli

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"

	"github.com/driftwell-sci/driftwell/internal/settings"
)

// A Command describes an example program.
type Command struct {
	Name, Summary string
	// Flags are the command's own. Each sets a key of the settings.
	Flags []Flag
	// Only, if not empty, lists the keys that the command uses. It refuses others, and records only these.
	Only []string
	// Learns says that the command finds its own system. It passes over other keys, so one file can serve it and a simulation.
	Learns bool
	// Arguments, if not empty, says what follows the flags. Such a command finds its settings there, and takes no others.
	Arguments string
	// Finished, if not nil, gives the command the flag -skip-finished. It returns nil if the folder already holds this run's files.
	Finished func(ctx context.Context, job *Job, folder string) error
	// FreeSpace, if not nil, is asked in place of the operating system.
	FreeSpace func(folder string) (bytes float64, err error)
	// Run does the work, and writes its files through the job.
	Run func(ctx context.Context, job *Job) error
}

// A Flag is short for -set Key=value.
type Flag struct {
	Name, Key, Usage string
	Path             bool // the value is a file, which is recorded by its absolute path
	Switch           bool // it takes no value, and sets the key to true
}

// A Job is one run of a command.
type Job struct {
	Settings  *settings.Settings
	Workers   int
	Folder    *Folder
	Results   Results
	Arguments []string

	skipFinished bool
	freeSpace    func(folder string) (float64, error)
	only         []string
	learns       bool
	config       string
	assignments  []string
	quiet        bool
	stderr       io.Writer
}

// Main runs the command as a program, and exits.
func (c Command) Main() {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), signals...)
	err := c.Execute(ctx, os.Args[1:], os.Stdout, os.Stderr)
	stop()
	if err == nil || errors.Is(err, flag.ErrHelp) {
		return
	}
	fmt.Fprintf(os.Stderr, "%s: %v\n", c.Name, err)
	if errors.Is(err, ErrInterrupted) {
		os.Exit(130)
	}
	os.Exit(1)
}

// ErrInterrupted is the error of a run whose context ended.
var ErrInterrupted = errors.New("interrupted; no file was changed")

// ErrCannotSkip is the error of Finished for a run that leaves nothing to tell by.
var ErrCannotSkip = errors.New("-skip-finished cannot tell whether this run is finished")

// Execute runs the command with the given arguments. Unless it returns nil, the output folder is as it was.
func (c Command) Execute(ctx context.Context, args []string, stdout, stderr io.Writer) (err error) {
	job, err := c.parse(args, stderr)
	if err != nil {
		return err
	}
	if job.skipFinished {
		reason := c.Finished(ctx, job, job.Folder.path)
		if reason == nil {
			_, err := fmt.Fprintln(stdout, "skipped: "+job.Folder.path+" is finished")
			return err
		} else if errors.Is(reason, ErrCannotSkip) {
			return reason
		}
		job.Note("not skipped: " + reason.Error())
	}
	if job.Workers > 0 { // bounds the parts that take no setting, such as compression, too
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(min(job.Workers, runtime.GOMAXPROCS(0))))
	}
	defer func() { err = errors.Join(err, job.Folder.discard()) }()

	// An interruption does not wait for the work to notice it.
	done := make(chan error, 1)
	go func() { done <- job.run(ctx, c.Run) }()
	select {
	case err = <-done:
	case <-ctx.Done():
	}
	if ctx.Err() != nil {
		return ErrInterrupted
	}
	if err == nil {
		err = job.Folder.commit()
	}
	if err != nil {
		return err
	}
	job.Note("wrote " + job.Folder.path)
	if others := job.Folder.others(); len(others) > 0 {
		job.Note("not from this run, and left as they were: " + strings.Join(others, ", "))
	}
	return job.Results.print(stdout)
}

// Configured reports whether the user gave -config.
func (j *Job) Configured() bool { return j.config != "" }

// LoadSettings makes the settings anew: the defaults, then what base applies, then the flags.
func (j *Job) LoadSettings(base func(*settings.Settings) error) error {
	j.Settings = settings.Default()
	err := base(j.Settings)
	for i := 0; i < len(j.assignments) && err == nil; i++ {
		err = j.Settings.Set(j.assignments[i])
	}
	if err != nil {
		return err
	}
	if j.learns {
		return j.Settings.ValidateKeys()
	}
	return cmp.Or(j.Settings.CheckOnly(j.only), j.Settings.Validate())
}

func (j *Job) run(ctx context.Context, work func(context.Context, *Job) error) error {
	// The first file shows at once whether the folder can be written.
	settingsFile, err := j.Folder.Create("settings.toml")
	if err != nil {
		return err
	}
	if err := work(ctx, j); err != nil {
		return err
	}
	text, err := j.Settings.TOML(j.only...)
	if err == nil {
		_, err = io.WriteString(settingsFile, text)
	}
	if err := cmp.Or(err, j.keepOwnSettings(), j.Folder.Write("metrics.json", j.Results.writeJSON)); err != nil {
		return err
	}
	return j.Folder.flush()
}

// keepOwnSettings saves a settings.toml that the user wrote, which this run's is about to replace.
func (j *Job) keepOwnSettings() error {
	own, err := os.ReadFile(filepath.Join(j.Folder.path, "settings.toml"))
	if err != nil || strings.HasPrefix(string(own), settings.Header) {
		return nil //nolint:nilerr // there is nothing to keep
	}
	return j.Folder.WriteBytes("settings.before.toml", own)
}
