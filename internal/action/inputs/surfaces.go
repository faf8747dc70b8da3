package inputs

import "slices"

// Workflow is the reusable workflow.
var Workflow = &Surface{
	Name:   "juliaci.yml",
	Inputs: slices.Concat(matrixInputs, workflowInputsOf(runOptions), runtestInputs, []Input{prepScript, baseline, prComment, scope}, yamlInputs),
}

// Matrix is the matrix command, whose --with takes these.
var Matrix = &Surface{Name: "the matrix", Inputs: matrixInputs}

// BuildMatrix is the action that works out the legs.
var BuildMatrix = &Surface{
	Name:   "build-matrix",
	Inputs: slices.Concat(matrixInputs, []Input{prepScript, baseline, scope, token, workflowInputs}),
	Outputs: []Output{
		{Name: "test-matrix", Help: "A JSON array for `strategy.matrix.include`. Each entry has `os`, `juliaup-channel`, `allow-failure`, `name`, `job-name`, `slug` and `shard`, and may have `variant` and `timeout-minutes`."},
		{Name: "expected-profiles", Help: "The same legs, for the input of that name of report-ci-results."},
		{Name: "has-legs", Help: "`false` if the inputs switch every leg off. GitHub refuses an empty matrix, so test this first."},
		{Name: "precompile-matrix", Help: "The entries of `test-matrix` whose compile cache is worth building: those that must pass, on Julia 1.10 or later but not nightly, and that test no downstream package. `[]` if there are none."},
		{Name: "timings-path", Help: "A file named `timings.json` to pass to every shard. Empty without shards or a baseline."},
		{Name: "github_job_prep_script", Help: "The prep script that applies to this trigger."},
	},
}

var runInputs = slices.Concat(inputsOf(runOptions), legInputs, []Input{project}, runtestInputs, []Input{annotate})

var (
	junitOutput = Output{Name: "junit-path", Help: "The JUnit file, if one was written."}
	lcovOutput  = Output{Name: "coverage-lcov-path", Help: "The LCOV file, if one was written."}
	runOutputs  = []Output{{Name: "results-path", Help: "The results JSON."}, junitOutput, lcovOutput}
)

// RunTestItems is the action that runs one leg.
var RunTestItems = &Surface{
	Name:    "run-testitems",
	Inputs:  slices.Concat(withoutWorkflowMinimums(runInputs), []Input{workflowInputs}),
	Outputs: runOutputs,
}

// Precompile is the action that builds the compile cache. It takes every input of RunTestItems, so that two steps can share theirs.
var Precompile = &Surface{
	Name:    "precompile",
	Inputs:  withoutReports(RunTestItems.Inputs),
	Outputs: []Output{{Name: "built", Help: "`false` if there was nothing to build. Empty if the step did not finish."}},
}

// withoutReports rewords the inputs that ask for a report or a verdict, for an action that gives neither.
func withoutReports(inputs []Input) []Input {
	inputs = slices.Clone(inputs)
	for i, input := range inputs {
		switch input.Name {
		case "results-path", "junit-path", "log-dir", "annotations", "annotate", "allow-failure":
			inputs[i].Help = "Accepted and ignored, so that this step can have the inputs of the one that ran the tests."
		case "base", "min-coverage", "min-patch-coverage":
			inputs[i].Help = "Implies `coverage`. Nothing is compared or judged."
		case "coverage-lcov-path":
			inputs[i].Help = "Implies `coverage`. No file is written."
		}
	}
	return inputs
}

var countOutputs = []Output{
	{Name: "failed", Help: "`true` if the report found something wrong."},
	{Name: "test-count", Help: "The number of cases: test items and test sets."},
	{Name: "failed-count", Help: "The cases that fail on a leg that must pass."},
	{Name: "allowed-failure-count", Help: "The cases that fail only on legs that may."},
	{Name: "flaky-count", Help: "The cases that passed on a retry."},
	{Name: "definition-error-count", Help: "The number of definition errors."},
	{Name: "coverage-percent", Help: "The share of lines covered. Empty without coverage."},
	{Name: "patch-coverage-percent", Help: "The share of changed lines covered. Empty if no measured line changed, or that is not known."},
}

// ReportResults is the action that merges every leg's results.
var ReportResults = &Surface{
	Name:   "report-ci-results",
	Inputs: slices.Concat(inputsOf(reportOptions), reportInputs, []Input{annotations, baseline, prComment, scope, token, workflowInputs}),
	Outputs: slices.Concat(countOutputs, []Output{
		{Name: "lint-error-count", Help: "The number of lint errors."},
		{Name: "missing-profiles", Help: "The expected legs that sent no results, with commas between them."},
		{Name: "process-logs-artifact-id", From: "process-logs.outputs.artifact-id", Help: "The id of the process logs' artifact, if there were any."},
		{Name: "summary-json-path", Help: "The summary JSON, if it was written."},
		junitOutput, lcovOutput,
	}),
}

// Root is the action at the top of the repository, which runs and reports in one step.
var Root = &Surface{
	Name:    "run-and-report",
	Inputs:  slices.Concat(runInputs, []Input{baseline.withDefault("none"), prComment, scope, token, workflowInputs}),
	Outputs: slices.Concat(runOutputs, countOutputs),
}
