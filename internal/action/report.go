package action

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/jlci/jlci/internal/action/inputs"
	"github.com/jlci/jlci/internal/command"
	"github.com/jlci/jlci/internal/github/actions"
	"github.com/jlci/jlci/internal/github/api"
	"github.com/jlci/jlci/internal/report"
	"github.com/jlci/jlci/internal/report/markdown"
)

const commentTimeout = 2 * time.Minute

func reportResultsAction(ctx context.Context, a *action) error {
	a.takeReportSettings()
	c, err := a.reportCommand()
	if err != nil {
		return err
	}
	if err := a.collectLastAttempts(c); err != nil {
		return err
	}
	if err := c.PrepareOutputs(ctx); err != nil {
		return err
	}
	uploads, err := os.MkdirTemp(a.github.TempDir, "jlci-report-")
	if err != nil {
		return err
	}
	return a.report(ctx, uploads)
}

// report takes the inputs of report-ci-results. It leaves the merged results and the process logs in the folder
// uploads for the steps that follow, unless that is empty.
func (a *action) report(ctx context.Context, uploads string) error {
	started := time.Now()
	c, err := a.reportCommand()
	if err != nil {
		return err
	}
	expected, err := command.ParseExpectedProfiles(c.ExpectedProfiles)
	if err != nil {
		return fmt.Errorf("input expected-profiles: %w", err)
	}
	baselines := a.findBaselines(ctx)
	gathered, err := c.Gather(ctx, a.Host, a.github, expected)
	if err != nil {
		return err
	}
	options := gathered.Options
	options.Policy.SingleRun = a.singleRun
	checks, unchecked, baseErr := a.coverageChecks(ctx, c, gathered.Merged.Result)
	options.Policy.Coverage = checks
	options.Baseline, options.Newest = baselines.green, baselines.newest
	if options.Baseline == nil {
		options.NoBaseline = command.NoBaseline(baselines.err)
	}
	built := report.Build(gathered.Merged, options)
	if unchecked != "" {
		built.Notices = append(built.Notices, unchecked)
	}
	outputs := countOutputs(built)

	// From here on, an error must not prevent the summary from being written.
	failures := []error{baseErr}
	if uploads != "" {
		folder := filepath.Join(uploads, "process-logs")
		written, err := writeProcessLogs(folder, gathered.Logs, built.Result.ProcessOutputs)
		if err != nil {
			built.Notices = append(built.Notices, fmt.Sprintf("Some process logs were not kept: %v.", err))
		}
		if written > 0 {
			built.Links.LogsArtifact = a.scoped("test-process-logs")
			outputs["process-logs-path"], outputs["process-logs-artifact"] = folder, built.Links.LogsArtifact
		}
		outputs["merged-results-artifact"] = a.resultsArtifact()
	}
	for _, file := range a.reportFiles(built, uploads) {
		if err := file.write(c, a.Console, command.ReportDocument(built, started)); err != nil {
			failures = append(failures, err)
		} else {
			outputs[file.output] = file.path
		}
	}
	if a.inputs.Bool("annotations") {
		a.annotate(built.Annotations())
	}
	var notices []string
	if baselines.unexpected {
		notices = append(notices, fmt.Sprintf("The baseline could not be read: %v.", baselines.err))
	}
	if err := a.comment(ctx, built); err != nil {
		notice := fmt.Sprintf("The pull-request comment was not written: %v.", err)
		notices, built.Notices = append(notices, notice), append(built.Notices, notice)
	}
	if len(notices) > 0 {
		a.step.Log(actions.Notice, strings.Join(notices, " "))
	}
	failures = append(failures,
		a.step.AppendSummary(markdown.Render(built, markdown.Options{})),
		a.step.SetOutputs(outputs),
		a.step.Verbatim(func(log io.Writer) error {
			command.WriteFindings(log, built)
			return nil
		}))
	return cmp.Or(ctx.Err(), errors.Join(failures...), command.Verdict(!built.Verdict.Failed))
}

// reportCommand is the report that the inputs ask for. Its outputs are for the checks against inputs; reportFiles says what is written.
func (a *action) reportCommand() (*command.Report, error) {
	c, err := inputs.Fill[command.Report](a.inputs)
	c.Paths = []string{a.inputs.String("results-path")}
	c.Outputs.Report = []string{"json=" + a.inputs.String("summary-json-path")}
	if baseline := a.inputs.String("baseline"); namesPath(baseline) {
		c.Baseline = baseline
	}
	return &c, err
}

func countOutputs(built *report.Report) map[string]string {
	counts := built.Verdict.Counts
	outputs := map[string]string{
		"failed":                 strconv.FormatBool(built.Verdict.FailsWithoutWaivers()),
		"test-count":             strconv.Itoa(counts.Items),
		"failed-count":           strconv.Itoa(counts.Failed),
		"allowed-failure-count":  strconv.Itoa(counts.AllowedFailures),
		"flaky-count":            strconv.Itoa(counts.Flaky),
		"definition-error-count": strconv.Itoa(counts.DefinitionErrors),
		"lint-error-count":       strconv.Itoa(counts.LintErrors),
		"missing-profiles":       strings.Join(built.MissingProfiles, ","),
		"coverage-percent":       "",
		"patch-coverage-percent": "",
	}
	if all := built.Verdict.Coverage; all != nil {
		outputs["coverage-percent"] = percentOutput(all.Lines)
	}
	if patch := built.Verdict.Patch; patch != nil {
		outputs["patch-coverage-percent"] = percentOutput(patch.Lines)
	}
	return outputs
}

// annotate marks failures and uncovered changes on their lines.
func (a *action) annotate(annotations []report.Annotation, omitted int) {
	for _, annotation := range annotations {
		a.step.Annotate(actions.Annotation{
			Level: actions.Level(annotation.Level), Title: annotation.Title, Message: annotation.Message,
			File: annotation.Path, Line: annotation.Line, EndLine: annotation.EndLine,
		})
	}
	if omitted > 0 {
		fmt.Fprintf(a.Stdout, "%d more not annotated: GitHub keeps ten annotations of each level.\n", omitted)
	}
}

// comment follows the pr-comment input. Under on-failure a green run adds none, but corrects a red one.
func (a *action) comment(ctx context.Context, built *report.Report) error {
	when, pull := a.inputs.String("pr-comment"), a.github.PullRequest
	if when == "never" || pull == nil {
		return nil
	}
	client, err := a.client()
	if err != nil {
		return err
	}
	comment := api.Comment{
		PullRequest: pull.Number, HeadSHA: pull.HeadSHA,
		Workflow: cmp.Or(a.github.WorkflowFile, a.github.Workflow), Scope: a.inputs.String("scope"),
		EditOnly: when == "on-failure" && !built.Verdict.FailsWithoutWaivers(),
	}
	ctx, cancel := context.WithTimeout(ctx, commentTimeout)
	defer cancel()
	return client.WriteComment(ctx, comment, markdown.Render(built, markdown.Options{Limit: comment.MaxBodyLength(), Comment: true}))
}
