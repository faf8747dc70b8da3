package cli

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/jlci/jlci/internal/command"
	"github.com/jlci/jlci/internal/proc"
	"github.com/jlci/jlci/internal/session"
)

type replCommand struct {
	session.ReplRequest `embed:""`
}

// Run fails if Julia does. It explains an end that Julia may not have.
func (c *replCommand) Run(ctx context.Context, h *command.Host) error {
	if h.Stdio == nil {
		return errors.New("repl needs the standard streams of a process")
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	if c.Settings, err = h.FindSettings((&session.Query{Paths: []string{c.Path}}).SearchedPaths()...); err != nil {
		return err
	}
	s := session.New(h.SessionConfig())
	defer s.Close(ctx)
	ended, err := s.Repl(ctx, c.ReplRequest, h.Stdio, []string{self, "reread"})
	if err != nil {
		return err
	}
	if code := ended.ExitCode(); code != command.ExitPassed && code != command.ExitFailed {
		fmt.Fprintln(h.Stderr, "jlci: Julia ended with", proc.DescribeExit(ended))
	}
	return command.Verdict(ended.Success())
}

// rereadCommand is what rerun() calls, so that an edited file is read by the same rules as in a run.
type rereadCommand struct {
	Path string `required:""`
	Name string
	Seed int64
}

func (c *rereadCommand) Run(ctx context.Context, h *command.Host) error {
	s := session.New(h.SessionConfig())
	defer s.Close(ctx)
	requests, err := s.Reread(ctx, c.Path, c.Name, c.Seed)
	if err == nil {
		_, err = h.Stdout.Write(requests)
	}
	return err
}
