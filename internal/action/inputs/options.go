package inputs

import "github.com/jlci/jlci/internal/matrix"

func include(what, byDefault, help string) Option {
	return Option{Name: "include-" + what, Default: byDefault, Help: help, Kind: onOff, PerTrigger: true}
}

var matrixOptions = []Option{
	include("release-versions", "true", "Test the current Julia release."),
	include("lts-versions", "true", "Test the long-term support release."),
	include("smallest-compatible-minor-versions", "true", "Test the oldest minor version that the julia compat bound admits."),
	include("all-compatible-minor-versions", "false", "Test every minor version that the bound admits."),
	include("rc-versions", "false", "Test the release candidate, when there is one."),
	include("beta-versions", "false", "Test the beta, when there is one."),
	include("alpha-versions", "false", "Test the alpha, when there is one."),
	include("nightly-versions", "false", "Test the nightly build."),
	include("windows-x64", "true", "Test on 64-bit Windows."),
	include("windows-x86", "true", "Test 32-bit Julia on Windows."),
	include("linux-x64", "true", "Test on 64-bit Linux."),
	include("linux-x86", "true", "Test 32-bit Julia on Linux."),
	include("linux-aarch64", "false", "Test on Arm Linux."),
	include("macos-x64", "true", "Test on Intel macOS."),
	include("macos-aarch64", "true", "Test on Apple silicon."),
	{Name: "allow-failure", Default: "rc,beta,alpha,nightly", PerTrigger: true, Kind: Kind{takes: "globs, or none", parse: matrix.CheckAllowFailure},
		Help: "Legs that may fail, as globs over `version~arch:os` with commas or newlines between them."},
	{Name: "shards", Default: "1", Kind: between(1, 256), PerTrigger: true, Help: "How many runners share the items of each leg."},
	{Name: "project-path", Default: ".", Kind: path, Help: "The package's folder in the repository."},
	{Name: "runner-labels", Kind: runnerLabels, Help: "Other runners for some platforms, such as `{\"linux-x64\": \"self-hosted\"}`."},
}

// selectionOptions say what a leg runs. Only the workflow has their prefixed forms.
var selectionOptions = []Option{
	{Name: "env", Kind: variables, Help: "Environment variables for the tests, such as `{\"FOO\": \"bar\"}`; null removes one."},
	{Name: "filter", Kind: Kind{takes: "a Julia expression"},
		Help: "Run the items for which this is true. It sees `name`, `tags`, `filename` and `package_name`."},
	{Name: "testitem-timeout", Default: "1200", Kind: seconds, Help: "How long one item may take."},
}

var executionOptions = []Option{
	{Name: "activation-timeout", Kind: seconds, Help: "How long resolving, precompiling and loading the package may take, and each setup module."},
	{Name: "check-bounds", Default: "yes", Kind: oneOf("yes", "auto"), Help: "`yes` ignores `@inbounds`, as `Pkg.test` does before Julia 1.13. `auto` honours it, and reuses ordinary precompile caches."},
	{Name: "retries", Default: "0", Kind: between(0, 100), Help: "Further attempts for an item that fails. One that then passes is reported as flaky."},
	{Name: "max-workers", Kind: between(0, 1024), Help: "The most Julia processes at once. Empty or 0 chooses by processors and memory."},
	{Name: "threads", Kind: threads, Help: "Julia's `--threads` for each process."},
	// A default would make it a boolean of the workflow, and callers pass it as a string.
	{Name: "gc-between-testitems", Kind: onOff, Help: "Collect garbage after every item. Off when empty."},
	{Name: "memory-threshold", Kind: fraction, Help: "Replace a process between items when more of the machine's memory than this is in use."},
	{Name: "schedule", Default: "duration", Kind: oneOf("duration", "contiguous"), Help: "Start with past failures and long items, or keep source order."},
	{Name: "output-mode", Default: "issues", Kind: oneOf("issues", "all", "none"), Help: "Which items' output the job log shows. The results hold it either way."},
	{Name: "test-log-level", Default: "info", Kind: oneOf("debug", "info", "warn", "error"), Help: "The lowest log level shown for the code under test."},
}

// legOptions are what run-testitems takes beyond the options that it shares with the workflow.
var legOptions = []Option{
	{Name: "test-path", Default: ".", Kind: path, Help: "The folder or file to search for test items."},
	{Name: "juliaup-channel", Kind: text, Help: "The juliaup channel to test on, in quotes if it is a number. Empty takes whatever `julia` starts."},
	{Name: "julia-cmd", Kind: path, Help: "The Julia executable, if not `julia`."},
	{Name: "profile-name", Default: "Default", Kind: text, Help: "This leg's name in the results and the report."},
	{Name: "results-path", Kind: path, Help: "Where to write the results JSON. Empty picks a temporary file."},
	{Name: "log-dir", Kind: path, Help: "A folder for the full output of every process."},
	{Name: "shard", Kind: shardOfMany, Help: "Run only this part of the items."},
	{Name: "timings-path", Kind: path, Help: "An earlier results file by which to balance shards. Give every shard the same one."},
	{Name: "allow-failure", Default: "false", Kind: onOff, unshared: true, Help: "Report failures as warnings, and let the step pass."},
	{Name: "force-latest-compatible-version", Default: "auto", Kind: oneOf("auto", "true", "false"),
		Help: "Require the newest versions that the compat bounds admit. `auto` does so on CompatHelper's and Dependabot's branches."},
	{Name: "cpu-target", Kind: text, Help: "Sets `JULIA_CPU_TARGET`."},
	{Name: "run-stall", Kind: text, Help: "Accepted and ignored, since a dead process is noticed at once."},
}

var reportOptions = []Option{
	{Name: "results-path", Kind: path, Help: "A file, or a folder searched to any depth, of results JSON, JUnit XML and LCOV."},
	{Name: "allowed-failure-results-path", Kind: path, Help: "The same for legs that may fail. It need not exist."},
	{Name: "lint-results-path", Kind: path, Help: "A file or folder of SARIF lint results. It need not exist."},
	{Name: "expected-profiles", Kind: Kind{takes: "a JSON array"}, Help: "The legs that must be heard from, as build-matrix gives them: `name`, `allowFailure` and optionally `shards`."},
	{Name: "fail-on-missing-results", Default: "true", Kind: onOff, Help: "Fail when there are no results, or a leg that must pass has none."},
	{Name: "fail-on-test-failures", Default: "true", Kind: onOff, Help: "Fail on failing items and definition errors."},
	{Name: "fail-on-lint-errors", Default: "true", Kind: onOff, Help: "Fail on lint errors."},
	{Name: "summary-json-path", Kind: path, Help: "Where to write the summary JSON."},
	{Name: "process-logs-retention-days", Kind: between(0, 400), Help: "How long to keep the process logs. Empty takes the repository's setting."},
}

var sideJobOptions = []Option{
	{Name: "lint", Default: "true", Kind: onOff, Help: "Run the lint job."},
	{Name: "format", Default: "true", Kind: onOff, Help: "Run the format check, which does nothing without a `JuliaFormat.toml`."},
	{Name: "docs", Default: "true", Kind: onOff, Help: "Build and deploy the docs, if there is a `docs/make.jl`."},
	{Name: "tagbot", Default: "true", Kind: onOff, Help: "Run TagBot."},
}

var (
	prepScript  = Option{Name: "github_job_prep_script", Kind: path, PerTrigger: true, Help: "A Julia script that every leg runs before its items."}
	coverage    = Option{Name: "coverage", Default: "false", Kind: onOff, Help: "Measure line coverage."}
	lcovPath    = Option{Name: "coverage-lcov-path", Kind: path, Help: "Where to write line coverage as LCOV."}
	junitPath   = Option{Name: "junit-path", Kind: path, Help: "Where to write the results as JUnit XML."}
	allowEmpty  = Option{Name: "allow-empty", Default: "false", Kind: onOff, Help: "Pass when no item is found or selected."}
	annotations = Option{Name: "annotations", Default: "true", Kind: onOff, Help: "Mark failures on their source lines."}
	baseline    = Option{Name: "baseline", Default: "auto", Kind: Kind{takes: "auto, none, a run id or a path"},
		Help: "The earlier results to compare with and to balance shards by. `auto` is the base branch's last green run."}
	prComment = Option{Name: "pr-comment", Default: "never", Kind: oneOf("never", "on-failure", "always"), Help: "When to post the report as a pull-request comment."}
	scope     = Option{Name: "scope", Kind: label, Help: "A name that keeps artifacts and comments apart when one run uses jlci more than once."}
	// token has no default here; an action's YAML gives it the job's own.
	token          = Option{Name: "token", Kind: text, Help: "The token for GitHub's API; the job's own by default."}
	workflowInputs = Option{Name: "workflow-inputs", Kind: Kind{takes: "a JSON object"},
		Help: "The reusable workflow's inputs as JSON. It supplies the inputs of the same name that are empty here."}
)

func (o Option) withDefault(value string) Option {
	o.Default = value
	return o
}

func perTrigger(options []Option) []Option {
	var prefixed []Option
	for _, option := range options {
		option.PerTrigger = true
		prefixed = append(prefixed, option)
	}
	return prefixed
}
