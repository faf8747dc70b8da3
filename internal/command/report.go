package command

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
	"sync"
	"time"

	"github.com/jlci/jlci/internal/format"
	"github.com/jlci/jlci/internal/github/actions"
	"github.com/jlci/jlci/internal/ingest"
	"github.com/jlci/jlci/internal/merge"
	"github.com/jlci/jlci/internal/option"
	"github.com/jlci/jlci/internal/output"
	"github.com/jlci/jlci/internal/paths"
	"github.com/jlci/jlci/internal/report"
	"github.com/jlci/jlci/internal/report/markdown"
	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/session"
)

// Report merges results files into one report.
type Report struct {
	Paths []string `arg:"" name:"path" takes:"path" sep:"none" input:"results-path" help:"A file, or a folder searched to any depth, of results JSON, JUnit XML and LCOV."`

	AllowedFailureResultsPath string `name:"allowed-failure-results-path" takes:"path" placeholder:"PATH" input:"" help:"The same for legs that may fail. It need not exist."`

	LintResultsPath string `name:"lint-results-path" takes:"path" placeholder:"PATH" input:"" help:"A file or folder of SARIF lint results. It need not exist."`

	ExpectedProfiles string `name:"expected-profiles" takes:"json-array" placeholder:"JSON" input:"" help:"The legs that must report, as build-matrix gives them: objects with name, allowFailure and optionally shards."`

	Baseline string `name:"baseline" takes:"path" placeholder:"PATH" help:"Earlier results to compare with: a file or a folder."`

	FailOnMissingResults bool `name:"fail-on-missing-results" negatable:"" default:"true" input:"" help:"Fail if results are missing, unreadable or incomplete (the default)."`

	FailOnTestFailures bool `name:"fail-on-test-failures" negatable:"" default:"true" input:"" help:"Fail on failing tests and definition errors (the default)."`

	FailOnLintErrors bool `name:"fail-on-lint-errors" negatable:"" default:"true" input:"" help:"Fail on lint errors (the default)."`

	AllowEmpty bool `name:"allow-empty" input:"" workflow:"" help:"Pass even if the results hold no tests."`

	Coverage session.CoverageOptions `embed:""`

	Outputs output.Options `embed:""`
}

// Run writes the report to stdout and to its files.
func (c *Report) Run(ctx context.Context, h *Host) error {
	started := time.Now()
	// A shell's pattern may name an earlier summary, which is about to be removed.
	absent := c.absentPaths()
	if err := c.PrepareOutputs(ctx); err != nil {
		return err
	}
	targets, err := c.Outputs.DocumentTargets(h.Console)
	if err != nil {
		return err
	}
	c.Mark(targets)
	expected, err := ParseExpectedProfiles(c.ExpectedProfiles)
	if err != nil {
		return fmt.Errorf("--expected-profiles: %w", err)
	}
	// Outside a workflow the context is empty, and the report has no links.
	github, _ := actions.NewStep(io.Discard, h.Getenv).Context()
	here, err := paths.Real(".")
	if err != nil {
		return err
	}
	if err := option.Check(&c.Coverage); err != nil {
		return err
	}
	checks, err := h.CoverageChecks(ctx, &c.Coverage, here)
	if err != nil {
		return err
	}
	var baseline *report.Baseline
	var baselineErr error
	if c.Baseline != "" {
		baseline, baselineErr = LocalBaseline(ctx, c.Baseline, h.RepositoryRoot(here))
	}
	gathered, err := c.Gather(ctx, h, github, expected, absent...)
	if err != nil {
		return err
	}
	gathered.Options.Baseline, gathered.Options.NoBaseline = baseline, NoBaseline(baselineErr)
	RequireMeasuredFiles(checks.Patch, gathered.Merged.Result, h.RepositoryRoot(here))
	gathered.Options.Policy.Coverage = checks
	if err := ctx.Err(); err != nil {
		return err
	}
	built := report.Build(gathered.Merged, gathered.Options)
	if err := targets.Write(ReportDocument(built, started)); err != nil {
		return err
	}
	if targets.StdoutFormat() != "markdown" {
		WriteFindings(h.Stderr, built)
	}
	return Verdict(!built.Verdict.Failed)
}

func (c *Report) absentPaths() []ingest.File {
	var absent []ingest.File
	for _, path := range c.Paths {
		if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
			absent = append(absent, ingest.File{Path: path, Err: errors.New("there is no such file or folder")})
		}
	}
	return absent
}

// Gathered is what a report is built from.
type Gathered struct {
	Merged *merge.Merged
	// Options lack the baselines.
	Options report.Options
	Logs    []ingest.Log
}

// Gather reads and merges the files, for the command and the action alike. It lists extra among them.
func (c *Report) Gather(ctx context.Context, h *Host, github actions.Context, expected []merge.ExpectedProfile, extra ...ingest.File) (*Gathered, error) {
	here, err := paths.Real(".")
	if err != nil {
		return nil, err
	}
	workspace := h.RepositoryRoot(here)
	request := c.request()
	request.Workspace, request.NamedFrom = workspace, []string{here}
	if github.RunID != 0 {
		request.NamedFrom = append(request.NamedFrom, github.TempDir)
	}
	found, err := ingest.Read(ctx, request)
	if err != nil {
		return nil, err
	}
	logs, options := found.Logs, merge.Options{Expected: expected, Workspace: workspace}
	files, err := merge.Reconcile(append(found.Files, extra...), options)
	if err != nil {
		return nil, err
	}
	return &Gathered{Merged: merge.Files(files, options), Logs: logs, Options: report.Options{
		Links: reportLinks(github),
		Policy: result.Policy{
			AllowEmpty:             c.AllowEmpty,
			NoFailOnMissingResults: !c.FailOnMissingResults,
			NoFailOnTestFailures:   !c.FailOnTestFailures,
			NoFailOnLintErrors:     !c.FailOnLintErrors,
		},
		WhyLegsMayFail: func(legs []result.Leg) report.Place { return whyLegsMayFail(legs, workspace, github) },
	}}, nil
}

// ParseExpectedProfiles gives nil for no text, and an empty list for a matrix that was chosen to have no legs.
func ParseExpectedProfiles(text string) ([]merge.ExpectedProfile, error) {
	if strings.TrimSpace(text) == "" {
		return nil, nil
	}
	var expected []merge.ExpectedProfile
	err := json.Unmarshal([]byte(text), &expected)
	if err != nil || expected == nil || slices.ContainsFunc(expected, func(p merge.ExpectedProfile) bool { return p.Name == "" || p.Shards < 0 }) {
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

// ReportDocument is what the formats write of a report.
func ReportDocument(built *report.Report, started time.Time) *format.Document {
	document := &format.Document{
		Result: built.Result, Verdict: built.Verdict,
		RunID: strings.ToLower(rand.Text()), StartedAt: started, Duration: time.Since(started),
		Markdown: sync.OnceValue(func() string { return markdown.Render(built, markdown.Options{}) }),
	}
	for _, note := range built.Lint[:built.Verdict.Counts.LintErrors] {
		document.LintErrors = append(document.LintErrors, result.Diagnostic{Message: note.Message, URI: note.Place.Path, Line: note.Place.Line})
	}
	return document
}

// WriteFindings says in plain text why the verdict is what it is, and which files were ignored.
func WriteFindings(w io.Writer, built *report.Report) {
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
	if patch := built.Verdict.Patch; patch != nil && patch.Unknown != "" {
		fmt.Fprintf(w, "notice: the coverage of changed lines is not known: %s\n", patch.Unknown)
	}
	for _, notice := range built.Notices {
		fmt.Fprintf(w, "notice: %s\n", notice)
	}
}
