package command

import (
	"cmp"
	"context"

	"github.com/jlci/jlci/internal/output"
	"github.com/jlci/jlci/internal/session"
)

// Run runs tests once and writes their reports.
type Run struct {
	session.Request `embed:""`

	Outputs output.RunOptions `embed:"" group:"Output"`

	Interactive bool `name:"interactive" setting:"-" group:"Running" help:"Give the terminal to one worker, so that a test can stop in Infiltrator or Debugger. There are no timeouts, and output is not captured."`

	Debug bool `name:"debug" whole-run:"" group:"Output" help:"Say on stderr what jlci is doing."`
}

// Run asks a session of its own for the run.
func (c *Run) Run(ctx context.Context, h *Host) error {
	return c.inSession(ctx, h, func(s *session.Session, reporter *output.Reporter, request session.Request) error {
		if err := s.Run(ctx, request, reporter); err != nil {
			return err
		}
		return Verdict(reporter.Passed())
	})
}

// Prepare takes in the settings, checks the options, and removes the reports of an earlier run.
func (c *Run) Prepare(h *Host) error {
	settingsErr := c.TakeSettings(h)
	c.CoverIfReported()
	return cmp.Or(c.Outputs.Prepare(c.inputs()...), settingsErr, c.Check(), c.prepareInteractive(h))
}

// CheckOutputs fails if a report would replace an input or a source. It removes nothing.
func (c *Run) CheckOutputs() (refusal error) {
	for _, file := range c.Outputs.Files() {
		refusal = cmp.Or(refusal, file.Prepare(c.inputs(), func(output.File) error { return nil }))
	}
	return refusal
}

// SessionConfig is for a session that gets one request.
func (c *Run) SessionConfig(h *Host) session.Config {
	config := h.SessionConfig()
	if c.Interactive {
		config.Terminal = h.Stdio
	}
	if c.Debug {
		config.Debug = h.Stderr
	}
	return config
}

// inSession opens the reports and a session, for ask to make its request.
func (c *Run) inSession(ctx context.Context, h *Host, ask func(*session.Session, *output.Reporter, session.Request) error) error {
	if err := c.Prepare(h); err != nil {
		return err
	}
	reporter, err := c.Outputs.Open(h.Console, h.Terminal(), c.Selection.Timings)
	if err != nil {
		return err
	}
	s := session.New(c.SessionConfig(h))
	defer s.Close(ctx)
	return ask(s, reporter, c.Request)
}

// inputs are the files that no report may replace.
func (c *Run) inputs() []output.Input {
	files := []output.Input{
		{What: "the --worker-init file", Path: c.Workers.WorkerInit},
		TimingsInput(c.Selection.Timings),
	}
	if c.Settings.File != nil {
		files = append(files, output.Input{What: "the settings file", Path: c.Settings.File.Path})
	}
	for _, path := range c.SearchedPaths() {
		files = append(files, output.Input{What: "the file being tested", Path: path})
	}
	for _, julia := range c.Julia.Commands {
		files = append(files, output.Input{What: "the --julia-cmd", Path: julia})
	}
	for _, arg := range c.Workers.ArgumentPaths() {
		files = append(files, output.Input{What: "named in a --julia-arg", Path: arg})
	}
	return files
}

// TimingsInput lets a run keep its own timings up to date.
func TimingsInput(path string) output.Input {
	return output.Input{What: "the file of timings", Path: path, UpdatedBy: "results"}
}
