name: Report Julia CI results
description: Merges every leg's results into one job summary, with each failure shown once.

inputs:
  # begin generated: inputs of report-ci-results
  results-path:
    description: "A file, or a folder searched to any depth, of results JSON, JUnit XML and LCOV."
  allowed-failure-results-path:
    description: "The same for legs that may fail. It need not exist."
  lint-results-path:
    description: "A file or folder of SARIF lint results. It need not exist."
  expected-profiles:
    description: "The legs that must report, as build-matrix gives them: objects with name, allowFailure and optionally shards."
  fail-on-missing-results:
    description: "Fail if results are missing, unreadable or incomplete (the default)."
    default: "true"
  fail-on-test-failures:
    description: "Fail on failing tests and definition errors (the default)."
    default: "true"
  fail-on-lint-errors:
    description: "Fail on lint errors (the default)."
    default: "true"
  allow-empty:
    description: "Pass even if the results hold no tests. Empty takes the settings file's, or else false."
  base:
    description: "Also give the coverage of the lines that changed since this branch or commit. A pull request needs none."
  min-coverage:
    description: "Fail if a smaller share of all lines ran."
  min-patch-coverage:
    description: "Fail if a smaller share of a pull request's changed lines ran."
  junit-path:
    description: "Where to write the results as JUnit XML."
  coverage-lcov-path:
    description: "Where to write line coverage as LCOV."
  summary-json-path:
    description: "Where to write the summary JSON."
  process-logs-retention-days:
    description: "How long to keep the process logs. Empty takes the repository's setting."
  annotations:
    description: "Mark failures, and changed lines that no test ran, on their source lines."
    default: "true"
  baseline:
    description: "The earlier results to compare with and to balance shards by. `auto` is the base branch's last green run."
    default: "auto"
  pr-comment:
    description: "When to post the report as a pull-request comment."
    default: "never"
  scope:
    description: "A name that keeps artifacts and comments apart when one run uses jlci more than once."
  token:
    description: "The token for GitHub's API; the job's own by default."
    default: "${{ github.token }}"
  workflow-inputs:
    description: "The reusable workflow's inputs as JSON. It supplies the inputs of the same name that are empty here."
  # end generated

outputs:
  # begin generated: outputs of report-ci-results
  failed:
    description: "`true` if the report found something wrong."
    value: ${{ steps.jlci.outputs.failed }}
  test-count:
    description: "The number of cases: test items and test sets."
    value: ${{ steps.jlci.outputs.test-count }}
  failed-count:
    description: "The cases that fail on a leg that must pass."
    value: ${{ steps.jlci.outputs.failed-count }}
  allowed-failure-count:
    description: "The cases that fail only on legs that may."
    value: ${{ steps.jlci.outputs.allowed-failure-count }}
  flaky-count:
    description: "The cases that passed on a retry."
    value: ${{ steps.jlci.outputs.flaky-count }}
  definition-error-count:
    description: "The number of definition errors."
    value: ${{ steps.jlci.outputs.definition-error-count }}
  coverage-percent:
    description: "The share of lines covered. Empty without coverage."
    value: ${{ steps.jlci.outputs.coverage-percent }}
  patch-coverage-percent:
    description: "The share of changed lines covered. Empty if no measured line changed, or that is not known."
    value: ${{ steps.jlci.outputs.patch-coverage-percent }}
  lint-error-count:
    description: "The number of lint errors."
    value: ${{ steps.jlci.outputs.lint-error-count }}
  missing-profiles:
    description: "The expected legs that sent no results, with commas between them."
    value: ${{ steps.jlci.outputs.missing-profiles }}
  process-logs-artifact-id:
    description: "The id of the process logs' artifact, if there were any."
    value: ${{ steps.process-logs.outputs.artifact-id }}
  summary-json-path:
    description: "The summary JSON, if it was written."
    value: ${{ steps.jlci.outputs.summary-json-path }}
  junit-path:
    description: "The JUnit file, if one was written."
    value: ${{ steps.jlci.outputs.junit-path }}
  coverage-lcov-path:
    description: "The LCOV file, if one was written."
    value: ${{ steps.jlci.outputs.coverage-lcov-path }}
  # end generated

runs:
  using: composite
  steps:
    - id: setup
      uses: $/actions/setup

    # exec, because the runner signals only the step's own process when a run is cancelled.
    - id: jlci
      name: Report Julia CI results
      shell: bash
      env:
        JLCI_BINARY: ${{ steps.setup.outputs.path }}
        JLCI_INPUTS: ${{ toJSON(inputs) }}
      run: exec "$JLCI_BINARY" action report-ci-results

    # Later runs compare themselves with these results, red or green. A failed upload does not change the verdict.
    - if: ${{ !cancelled() && steps.jlci.outputs.merged-results-path != '' }}
      uses: actions/upload-artifact@v7
      continue-on-error: true
      with:
        name: ${{ steps.jlci.outputs.merged-results-artifact }}
        path: ${{ steps.jlci.outputs.merged-results-path }}
        overwrite: true

    - id: process-logs
      if: ${{ !cancelled() && steps.jlci.outputs.process-logs-path != '' }}
      uses: actions/upload-artifact@v7
      continue-on-error: true
      with:
        name: ${{ steps.jlci.outputs.process-logs-artifact }}
        path: ${{ steps.jlci.outputs.process-logs-path }}
        retention-days: ${{ inputs.process-logs-retention-days }}
        overwrite: true
