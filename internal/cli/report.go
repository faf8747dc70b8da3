package cli

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/jlci/jlci/internal/format"
	"github.com/jlci/jlci/internal/github/actions"
	"github.com/jlci/jlci/internal/ingest"
	"github.com/jlci/jlci/internal/paths"
	"github.com/jlci/jlci/internal/report"
	"github.com/jlci/jlci/internal/report/markdown"
	"github.com/jlci/jlci/internal/result"
)

type reportCommand struct {
	Paths []string `arg:"" name:"path" sep:"none" help:"A file, or a folder searched to any depth, of results JSON, JUnit XML and LCOV."`

	AllowedFailureResultsPath string `placeholder:"PATH" help:"The same for legs that may fail. It need not exist."`
	LintResultsPath           string `placeholder:"PATH" help:"A file or folder of SARIF lint results. It need not exist."`
	ExpectedProfiles          string `placeholder:"JSON" help:"The legs that must be heard from: [{\"name\", \"allowFailure\", \"shards\"}]."`
	Baseline                  string `placeholder:"PATH" help:"Earlier results to compare with: a file or a folder."`

	FailOnMissingResults bool `negatable:"" default:"true" help:"Fail if results are missing, unreadable or incomplete (the default)."`
	FailOnTestFailures   bool `negatable:"" default:"true" help:"Fail on failing items and definition errors (the default)."`
	FailOnLintErrors     bool `negatable:"" default:"true" help:"Fail on lint errors (the default)."`
	AllowEmpty           bool `help:"Pass even if the results hold no items."`

	documentFlags `embed:""`
}

func (c *reportCommand) Run(ctx context.Context, h *host) error {
	started := time.Now()
	// A shell's pattern may name an earlier summary, which is about to be removed.
	absent := c.absentPaths()
	if err := c.prepareOutputs(ctx); err != nil {
		return err
	}
	targets, err := c.documentTargets(h)
	if err != nil {
		return err
	}
	c.mark(targets)
	expected, err := parseExpectedProfiles(c.ExpectedProfiles)
	if err != nil {
		return fmt.Errorf("--expected-profiles: %w", err)
	}
	// Outside a workflow the context is empty, and the report has no links.
	github, _ := actions.NewStep(io.Discard, h.getenv).Context()
	here, err := paths.Real(".")
	if err != nil {
		return err
	}
	var baseline *report.Baseline
	var absence error
	if c.Baseline != "" {
		baseline, absence = localBaseline(ctx, c.Baseline, h.repositoryRoot(here))
	}
	in, _, err := c.gather(ctx, h, github, expected)
	if err != nil {
		return err
	}
	in.Files = append(in.Files, absent...)
	in.Baseline, in.NoBaseline = baseline, noBaseline(absence)
	if err := ctx.Err(); err != nil {
		return err
	}
	built := report.Build(in)
	document := reportDocument(built, started)
	document.Markdown = markdown.Render(built, markdown.Options{})
	if err := targets.write(document); err != nil {
		return err
	}
	if targets.list[0].format.Name != "markdown" {
		writeFindings(h.stderr, built)
	}
	return reportVerdict(built)
}

func (c *reportCommand) absentPaths() []report.File {
	var absent []report.File
	for _, path := range c.Paths {
		if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
			absent = append(absent, report.File{Path: path, Err: errors.New("there is no such file or folder")})
		}
	}
	return absent
}

// gather reads the files, for the command and the action alike.
func (c *reportCommand) gather(ctx context.Context, h *host, github actions.Context, expected []report.ExpectedProfile) (report.Input, []ingest.Log, error) {
	here, err := paths.Real(".")
	if err != nil {
		return report.Input{}, nil, err
	}
	in := report.Input{
		Expected:  expected,
		Workspace: h.repositoryRoot(here),
		Links:     reportLinks(github),
		Policy: result.Policy{
			AllowEmpty:             c.AllowEmpty,
			NoFailOnMissingResults: !c.FailOnMissingResults,
			NoFailOnTestFailures:   !c.FailOnTestFailures,
			NoFailOnLintErrors:     !c.FailOnLintErrors,
		},
	}
	in.WhyLegsMayFail = func(legs []result.Leg) report.Place { return whyLegsMayFail(legs, in.Workspace, github) }
	request := c.request()
	request.Expected, request.Workspace, request.NamedFrom = expected, in.Workspace, []string{here}
	if github.RunID != 0 {
		request.NamedFrom = append(request.NamedFrom, github.TempDir)
	}
	found, err := ingest.Read(ctx, request)
	if err != nil {
		return in, nil, err
	}
	in.Files = found.Files
	return in, found.Logs, nil
}

// parseExpectedProfiles gives nil for no text, and an empty list for a matrix that was chosen to have no legs.
func parseExpectedProfiles(text string) ([]report.ExpectedProfile, error) {
	if strings.TrimSpace(text) == "" {
		return nil, nil
	}
	var expected []report.ExpectedProfile
	err := json.Unmarshal([]byte(text), &expected)
	if err != nil || expected == nil || slices.ContainsFunc(expected, func(p report.ExpectedProfile) bool { return p.Name == "" || p.Shards < 0 }) {
		return nil, fmt.Errorf(`found %.80q; expected a JSON array such as [{"name": "Default", "allowFailure": false, "shards": 1}]`, text)
	}
	return expected, nil
}

func reportLinks(github actions.Context) report.Links {
	if github.ServerURL == "" || github.Repository == "" {
		return report.Links{}
	}
	links := report.Links{Repository: strings.TrimSuffix(github.ServerURL, "/") + "/" + github.Repository, Commit: github.SHA}
	if github.RunID != 0 {
		links.Run = fmt.Sprintf("%s/actions/runs/%d", links.Repository, github.RunID)
	}
	return links
}

func reportDocument(built *report.Report, started time.Time) *format.Document {
	return &format.Document{
		Result: built.Result, Failed: built.Verdict.Failed, Policy: built.Policy, LintErrors: built.Lint[:built.Verdict.Counts.LintErrors],
		RunID: strings.ToLower(rand.Text()), StartedAt: started, Duration: time.Since(started),
	}
}

// writeFindings says in plain text why the verdict is what it is, and what was passed over.
func writeFindings(w io.Writer, built *report.Report) {
	for _, problem := range built.Verdict.Problems {
		level := "error"
		if problem.Tolerated {
			level = "warning"
		}
		fmt.Fprintf(w, "%s: %s\n", level, problem)
	}
	if note := built.NothingCanFail; note != nil {
		fmt.Fprintf(w, "warning: %s\n", strings.TrimPrefix(note.Place.String()+": "+note.Message, ": "))
	}
	for _, notice := range built.Notices {
		fmt.Fprintf(w, "notice: %s\n", notice)
	}
}

func reportVerdict(built *report.Report) error {
	if built.Verdict.Failed {
		return errFailed
	}
	return nil
}
