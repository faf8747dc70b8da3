package inputs

import (
	"fmt"
	"strings"

	"github.com/jlci/jlci/internal/matrix"
	"github.com/jlci/jlci/internal/option"
)

var (
	label = option.Kind{
		Takes:   "up to 64 letters, digits, dots, dashes and underscores, starting with a letter or digit",
		Accepts: option.Matches(`[A-Za-z0-9][\w.-]{0,63}`),
	}
	runnerLabels = option.Kind{Takes: "a JSON object from platform to runner label", Parse: func(value string) error {
		_, err := parseLabels(value)
		return err
	}}
	aptPackages = option.Kind{Takes: "names of apt packages", Parse: checkAptPackages}
	// A dash at the start would make it an option of apt-get, and one at the end would remove the package.
	isAptPackage = option.Matches(`[a-z0-9][a-z0-9+.-]*[a-z0-9+](:[a-z0-9]+)?`)
)

// checkAptPackages splits the text as the workflow's shell does.
func checkAptPackages(text string) error {
	names := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(", \t\r\n", r) })
	for _, name := range names {
		if !isAptPackage(name) {
			return fmt.Errorf("%q is not one; for a version, a file or an option, use setup-command", name)
		}
	}
	return nil
}

func include(what, byDefault, help string) Input {
	return Input{Name: "include-" + what, Default: byDefault, Help: help, Kind: option.Switch, PerTrigger: true}
}

var matrixInputs = []Input{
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
	{Name: "versions", setting: "versions", PerTrigger: true, Kind: option.Kind{Takes: "versions and channels", Parse: matrix.CheckVersions},
		Help: "Further Julias to test, such as `1.11`, `lts`, `pre` or `min`, with commas or newlines between them."},
	{Name: "exclude", setting: "exclude", PerTrigger: true, Kind: option.Kind{Takes: "globs, or none", Parse: matrix.CheckPatterns},
		Help: "Legs to drop, as globs like those of `allow-failure`."},
	{Name: "allow-failure", setting: "allow-failure", Default: "rc,beta,alpha,nightly", PerTrigger: true, Kind: option.Kind{Takes: "globs, or none", Parse: matrix.CheckPatterns},
		Help: "Legs that may fail, as globs over `version~arch:os` with commas or newlines between them."},
	{Name: "shards", setting: "shards", Default: "1", Kind: option.Between(1, 256), PerTrigger: true, Help: "How many runners share the test items of each leg."},
	{Name: "timeout-minutes", setting: "timeout-minutes", Kind: option.Between(1, matrix.MaxTimeoutMinutes), Help: "The limit for each leg's job. Empty leaves GitHub's 360."},
	{Name: "project-path", Default: ".", Kind: option.Path, Help: "The package's folder in the repository."},
	project,
	{Name: "runner-labels", Kind: runnerLabels, Help: "Other runners for some platforms, such as `{\"linux-x64\": \"self-hosted\"}`."},
}

// legInputs are what run-testitems takes beyond the options of a run.
var legInputs = []Input{
	forceLatest,
	{Name: "cpu-target", Kind: option.Text, Help: "Sets `JULIA_CPU_TARGET`."},
	{Name: "run-stall", Kind: option.Text, Help: "Accepted and ignored, since a dead process is noticed at once."},
	annotations,
}

// reportInputs are what report-ci-results takes beyond the options of a report.
var reportInputs = []Input{
	{Name: "summary-json-path", Kind: option.Path, Help: "Where to write the summary JSON."},
	{Name: "process-logs-retention-days", Kind: option.Between(0, 400), Help: "How long to keep the process logs. Empty takes the repository's setting."},
}

// yamlInputs are read by the workflow's YAML itself.
var yamlInputs = []Input{
	{Name: "system-packages", Kind: aptPackages, Help: "Packages to install with apt on Linux, with spaces, commas or newlines between them."},
	{Name: "setup-command", Kind: option.Text, Help: "A bash script to run after Julia is installed, and before the package is built."},
	{Name: "codecov", Default: "true", Kind: option.Switch, Help: "Upload the merged coverage to Codecov."},
	{Name: "coveralls", Default: "false", Kind: option.Switch, Help: "Upload the merged coverage to Coveralls."},
	{Name: "fail-on-upload-error", Default: "false", Kind: option.Switch, Help: "Fail the report job if an upload to Codecov or Coveralls fails."},
	{Name: "annotate", Default: "true", Kind: option.Switch, Help: annotations.Help},
	{Name: "lint", Default: "true", Kind: option.Switch, Help: "Run the lint job."},
	{Name: "format", Default: "true", Kind: option.Switch, Help: "Run the format check, which does nothing without a `JuliaFormat.toml`."},
	{Name: "docs", Default: "true", Kind: option.Switch, Help: "Build and deploy the docs, if there is a `docs/make.jl`."},
	{Name: "doctests", Default: "false", Kind: option.Switch, Help: "Run the doctests, with the Documenter of `docs/Project.toml`. A failure fails the report job."},
	{Name: "tagbot", Default: "true", Kind: option.Switch, Help: "Run TagBot."},
}

var forceLatest = Input{Name: "force-latest-compatible-version", setting: "force-latest-compatible-version", Default: "auto", Kind: option.OneOf("auto", "true", "false"),
	Help: "Require the newest versions that the compat bounds admit. `auto` does so on CompatHelper's and Dependabot's branches."}

var (
	prepScript  = Input{Name: "github_job_prep_script", Kind: option.Path, PerTrigger: true, Help: "A Julia script that every leg runs before its tests."}
	annotations = Input{Name: "annotations", Default: "true", Kind: option.Switch, Help: "Mark failures, and changed lines that no test ran, on their source lines."}
	baseline    = Input{Name: "baseline", Default: "auto", Kind: option.Kind{Takes: "auto, none, a run id or a path"},
		Help: "The earlier results to compare with and to balance shards by. `auto` is the base branch's last green run."}
	prComment = Input{Name: "pr-comment", Default: "never", Kind: option.OneOf("never", "on-failure", "always"), Help: "When to post the report as a pull-request comment."}
	scope     = Input{Name: "scope", Kind: label, Help: "A name that keeps artifacts and comments apart when one run uses jlci more than once."}
	// token has no default here; an action's YAML gives it the job's own.
	token          = Input{Name: "token", Kind: option.Text, Help: "The token for GitHub's API; the job's own by default."}
	workflowInputs = Input{Name: "workflow-inputs", Kind: option.Kind{Takes: "a JSON object"},
		Help: "The reusable workflow's inputs as JSON. It supplies the inputs of the same name that are empty here."}
)

func (in Input) withDefault(value string) Input {
	in.Default = value
	return in
}
