package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/jlci/jlci/internal/command"
	"github.com/jlci/jlci/internal/ingest"
	"github.com/jlci/jlci/internal/paths"
	"github.com/jlci/jlci/internal/plaintext"
	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/session"
)

type bisectCommand struct {
	session.BisectRequest `embed:""`
}

// Help follows the command's summary in jlci bisect --help.
func (c *bisectCommand) Help() string {
	return "It takes a failure of the last failing run, or of a results JSON that is given among the paths. " +
		"It uses that failure's Julia, seed and flags. The flags below add to those, or replace them."
}

// Run fails if the failure cannot be brought back.
func (c *bisectCommand) Run(ctx context.Context, h *command.Host) error {
	results, err := c.takeResults()
	if err != nil {
		return err
	}
	if c.Settings, err = h.FindSettings(c.SearchedPaths()...); err != nil {
		return err
	}
	s := session.New(h.SessionConfig())
	defer s.Close(ctx)
	finding, err := s.Bisect(ctx, c.BisectRequest, results, h.Stderr)
	if err != nil {
		return err
	}
	if _, err := io.WriteString(h.Stdout, plaintext.Log.Printable(describeFinding(finding))); err != nil {
		return err
	}
	return command.Verdict(finding.Fails)
}

// takeResults reads the results file among the paths, if there is one, and leaves the rest.
func (c *bisectCommand) takeResults() (*result.Result, error) {
	isResults := func(path string) bool {
		return paths.IsRegularFile(path) && !paths.IsJuliaFile(path)
	}
	at := slices.IndexFunc(c.Paths, isResults)
	if at < 0 {
		return nil, nil
	}
	file := c.Paths[at]
	if c.Paths = slices.Delete(c.Paths, at, at+1); slices.ContainsFunc(c.Paths, isResults) {
		return nil, errors.New("bisect takes one results file; jlci report --results-json merges several")
	}
	return ingest.ReadResults(file)
}

func describeFinding(f *session.Finding) string {
	var text strings.Builder
	switch runs := result.Plural(f.Runs, "run"); {
	case !f.Fails:
		fmt.Fprintf(&text, "%q did not fail in the recorded order (%s).\n"+
			"It may have been fixed, or depend on timing, on another worker or on the machine. Try jlci run --repeat 100.\n", f.Item.Name, runs)
		return text.String()
	case len(f.After) == 0:
		fmt.Fprintf(&text, "%q fails alone, so the order does not matter (%s).\n", f.Item.Name, runs)
	default:
		fmt.Fprintf(&text, "%q fails after %s (%s):\n", f.Item.Name, result.Plural(len(f.After), "item"), runs)
		for _, job := range f.After {
			fmt.Fprintf(&text, "  %s:%d  %q\n", paths.FromWorkingFolder(job.File), job.Line, job.Name)
		}
	}
	if f.OtherFailure != "" {
		fmt.Fprintf(&text, "This is not the failure that was recorded:\n  %s\n", strings.ReplaceAll(plaintext.Shorten(strings.TrimSpace(f.OtherFailure), 500), "\n", "\n  "))
	}
	return text.String() + "Reproduce: " + f.Command + "\n"
}
