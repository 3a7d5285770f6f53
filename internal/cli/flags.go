package cli

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"path/filepath"

	"github.com/driftwell-sci/driftwell/internal/settings"
)

func (c Command) parse(args []string, stderr io.Writer) (*Job, error) {
	job := &Job{Folder: new(Folder), stderr: stderr, only: c.Only, learns: c.Learns, freeSpace: c.FreeSpace}
	if job.freeSpace == nil {
		job.freeSpace = freeSpace
	}
	flags := flag.NewFlagSet(c.Name, flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.StringVar(&job.Folder.path, "out", filepath.Join("out", c.Name), "write the files to this `folder`")
	flags.IntVar(&job.Workers, "workers", 0, "use at most `N` cores; 0 means all")
	flags.BoolVar(&job.quiet, "quiet", false, "show no progress")
	if c.Finished != nil {
		flags.BoolVar(&job.skipFinished, "skip-finished", false, "do nothing if the folder already holds this run's files, undamaged")
	}
	if c.Arguments == "" {
		flags.StringVar(&job.config, "config", "", "read settings from this TOML `file`, or the original's parameter.txt")
		flags.Func("set", "override one setting, as `section.key=value`; may be repeated", func(text string) error {
			job.assignments = append(job.assignments, text)
			return nil
		})
	}
	for _, f := range c.Flags {
		if f.Switch {
			flags.BoolFunc(f.Name, f.Usage, func(value string) error {
				job.assignments = append(job.assignments, f.Key+"="+value)
				return nil
			})
			continue
		}
		flags.Func(f.Name, f.Usage, func(value string) (err error) {
			if f.Path {
				value, err = filepath.Abs(value)
			}
			job.assignments = append(job.assignments, fmt.Sprintf("%s=%q", f.Key, value))
			return err
		})
	}

	err := flags.Parse(args)
	for err == nil && flags.NArg() > 0 && c.Arguments != "" { // flags may follow the arguments too
		job.Arguments = append(job.Arguments, flags.Arg(0))
		err = flags.Parse(flags.Args()[1:])
	}
	switch {
	case errors.Is(err, flag.ErrHelp):
		flags.SetOutput(stderr)
		fmt.Fprintf(stderr, "%s %s\n\n", c.Name, c.Summary)
		if c.Arguments != "" {
			fmt.Fprintf(stderr, "Its arguments are %s.\n\n", c.Arguments)
		}
		flags.PrintDefaults()
		return nil, err
	case err != nil:
		return nil, fmt.Errorf("%w; -help lists the flags", err)
	case flags.NArg() > 0:
		return nil, fmt.Errorf("unexpected argument %q; -help lists the flags", flags.Arg(0))
	case c.Arguments != "" && len(job.Arguments) == 0:
		return nil, fmt.Errorf("give %s as arguments", c.Arguments)
	case job.Workers < 0:
		return nil, fmt.Errorf("-workers must be at least 0, not %d", job.Workers)
	case job.Folder.path == "":
		return nil, errors.New("-out must name a folder")
	}
	return job, job.LoadSettings(func(s *settings.Settings) error {
		if job.config == "" {
			return nil
		}
		return s.LoadFile(job.config)
	})
}
