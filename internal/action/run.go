package action

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/jlci/jlci/internal/action/inputs"
	"github.com/jlci/jlci/internal/command"
	"github.com/jlci/jlci/internal/github/actions"
	"github.com/jlci/jlci/internal/ingest"
	"github.com/jlci/jlci/internal/merge"
	"github.com/jlci/jlci/internal/output"
	"github.com/jlci/jlci/internal/report"
)

func runTestItemsAction(ctx context.Context, a *action) error {
	err := a.runItems(ctx)
	if a.inputs.Bool("annotations") && isVerdict(err) {
		a.annotateRun()
	}
	return cmp.Or(a.allowFailure(err), a.setRunOutputs())
}

func runAndReportAction(ctx context.Context, a *action) error {
	a.reportsOwnRun = true
	runErr := a.runItems(ctx)
	var reportErr error
	if ctx.Err() == nil {
		reportErr = a.reportOwnRun(ctx)
	}
	// A red verdict must not hide a report that could not be written.
	if isVerdict(runErr) {
		runErr = cmp.Or(reportErr, runErr)
	}
	// These come last because the report has outputs of the same names.
	return cmp.Or(a.allowFailure(runErr), a.setRunOutputs())
}

// isVerdict tells a command that did its job, green or red, from one that could not.
func isVerdict(err error) bool {
	return err == nil || errors.Is(err, command.ErrFailed)
}

func (a *action) allowFailure(err error) error {
	if errors.Is(err, command.ErrFailed) && a.inputs.Bool("allow-failure") {
		a.step.Log(actions.Warning, "The tests failed, which allow-failure permits here.")
		return nil
	}
	return err
}

// runItems is jlci run. It leaves a results file, and that file's path in the inputs, even if the run cannot start.
func (a *action) runItems(ctx context.Context) error {
	refusal := cmp.Or(a.prepareRunFiles(), a.takeRunSettings(), a.takeSecrets())
	if err := a.ensureResultsPath(); err != nil {
		return err
	}
	// A file that is still there can only be the timings.
	timings, _ := os.Stat(a.inputs.String("results-path"))
	err := refusal
	if err == nil {
		err = a.runCommand(ctx)
	}
	if isVerdict(err) {
		return err
	}
	if now, statErr := os.Stat(a.inputs.String("results-path")); statErr == nil && now.Mode().IsRegular() {
		if timings == nil || !now.ModTime().Equal(timings.ModTime()) {
			return err
		}
		// The file still holds the timings, and is not this run's.
		a.inputs["results-path"] = ""
	}
	if writeErr := a.writeUnstartedResults(err); writeErr != nil {
		a.step.Log(actions.Warning, "The results could not be written: "+writeErr.Error())
	}
	return err
}

func (a *action) runCommand(ctx context.Context) error {
	return a.withRun(ctx, func(run *command.Run, h *command.Host) error {
		if err := a.findChangedLines(ctx, run, h.Stderr); err != nil {
			return err
		}
		return run.Run(ctx, h)
	})
}

// withRun gives use the run that the inputs ask for, and a host whose output is never obeyed as a workflow command.
func (a *action) withRun(ctx context.Context, use func(*command.Run, *command.Host) error) error {
	if hint := unquotedChannelHint(a.inputs.String("juliaup-channel"), a.inputs.String("test-path")); hint != "" {
		a.step.Log(actions.Warning, hint)
	}
	run, err := runOf(a.inputs, a.github)
	if err != nil {
		return err
	}
	if run.Workers.ForceLatestCompatible {
		a.Given["force-latest-compatible-version"] = true
	}
	if a.inputs.String("project") != "" && !a.isDownstream {
		if err := a.selectProject(ctx, run); err != nil {
			return err
		}
	}
	return a.step.Verbatim(func(log io.Writer) error {
		return use(run, a.runHost(log))
	})
}

func (a *action) runHost(log io.Writer) *command.Host {
	env := slices.Clone(a.Env)
	if target := a.inputs.String("cpu-target"); target != "" {
		env = append(env, "JULIA_CPU_TARGET="+target)
	}
	return &command.Host{Console: output.Console{Stdout: log, Stderr: log}, Env: env, Secrets: a.Secrets, Given: a.Given, LogShowsColor: true, IsCIStep: true}
}

// runOf is the run that the inputs of run-testitems ask for.
func runOf(values inputs.Values, github actions.Context) (*command.Run, error) {
	run, err := inputs.Fill[command.Run](values)
	run.Outputs.Progress, run.Debug = "log", github.Debug
	if run.Selection.Shard == "" {
		run.Selection.Timings = ""
	}
	// The shards of a split script must find the same sets, even where those are random.
	if run.Selection.Shard != "" && run.Selection.Split && run.Running.Seed == "" {
		run.Running.Seed = strconv.FormatInt(github.RunID, 10)
	}
	forceLatest := values.String("force-latest-compatible-version")
	run.Workers.ForceLatestCompatible = forceLatest == "true" || forceLatest == "auto" && widensCompat(github.Branch)
	run.Workers.NoReresolve = !values.Bool("allow_reresolve")
	run.Workers.TestArgs = values.Words("test_args")
	return &run, err
}

// widensCompat recognizes the branch of a bot that admits a new version of a dependency, which must then be the one tested.
func widensCompat(branch string) bool {
	return strings.HasPrefix(branch, "compathelper/") || strings.HasPrefix(branch, "dependabot/julia")
}

func (a *action) annotateRun() {
	path := a.inputs.String("results-path")
	results, err := ingest.ReadResults(path)
	if err != nil {
		a.step.Log(actions.Warning, "No annotations: "+err.Error())
		return
	}
	a.annotate(report.AnnotationsOf(merge.Single(results, a.github.Workspace).Result))
}

// reportOwnRun is report-ci-results on the one file that runItems wrote.
func (a *action) reportOwnRun(ctx context.Context) error {
	given := map[string]string{}
	for _, name := range []string{"results-path", "allow-empty", "annotations", "baseline", "pr-comment", "scope", "token", "base", "min-coverage", "min-patch-coverage"} {
		given[name] = a.inputs.String(name)
	}
	values, err := inputs.ReportResults.Resolve(given, nil, inputs.NoTrigger)
	if err != nil {
		return err
	}
	reporter := *a
	reporter.inputs, reporter.singleRun = values, true
	if values.String("baseline") == "auto" {
		// Later runs will look for this one's results.
		return reportResultsAction(ctx, &reporter)
	}
	return reporter.report(ctx, "")
}
