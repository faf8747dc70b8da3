name: Run Julia test items
description: Runs a package's test items in parallel on the Julia that is installed, and writes their results.

inputs:
  # begin generated: inputs of run-testitems
  test-path:
    description: "The folder or file to search for test items."
    default: "."
  juliaup-channel:
    description: "The juliaup channel to test on, in quotes if it is a number. Empty takes whatever `julia` starts."
  julia-cmd:
    description: "The Julia executable, if not `julia`."
  profile-name:
    description: "This leg's name in the results and the report."
    default: "Default"
  results-path:
    description: "Where to write the results JSON. Empty picks a temporary file."
  log-dir:
    description: "A folder for the full output of every process."
  shard:
    description: "Run only this part of the items."
  timings-path:
    description: "An earlier results file by which to balance shards. Give every shard the same one."
  allow-failure:
    description: "Report failures as warnings, and let the step pass."
    default: "false"
  force-latest-compatible-version:
    description: "Require the newest versions that the compat bounds admit. `auto` does so on CompatHelper's and Dependabot's branches."
    default: "auto"
  cpu-target:
    description: "Sets `JULIA_CPU_TARGET`."
  run-stall:
    description: "Accepted and ignored, since a dead process is noticed at once."
  env:
    description: "Environment variables for the tests, such as `{\"FOO\": \"bar\"}`; null removes one."
  filter:
    description: "Run the items for which this is true. It sees `name`, `tags`, `filename` and `package_name`."
  testitem-timeout:
    description: "How long one item may take."
    default: "1200"
  activation-timeout:
    description: "How long resolving, precompiling and loading the package may take, and each setup module."
  check-bounds:
    description: "`yes` ignores `@inbounds`, as `Pkg.test` does before Julia 1.13. `auto` honours it, and reuses ordinary precompile caches."
    default: "yes"
  retries:
    description: "Further attempts for an item that fails. One that then passes is reported as flaky."
    default: "0"
  max-workers:
    description: "The most Julia processes at once. Empty or 0 chooses by processors and memory."
  threads:
    description: "Julia's `--threads` for each process."
  gc-between-testitems:
    description: "Collect garbage after every item. Off when empty."
  memory-threshold:
    description: "Replace a process between items when more of the machine's memory than this is in use."
  schedule:
    description: "Start with past failures and long items, or keep source order."
    default: "duration"
  output-mode:
    description: "Which items' output the job log shows. The results hold it either way."
    default: "issues"
  test-log-level:
    description: "The lowest log level shown for the code under test."
    default: "info"
  coverage:
    description: "Measure line coverage."
    default: "false"
  coverage-lcov-path:
    description: "Where to write line coverage as LCOV."
  junit-path:
    description: "Where to write the results as JUnit XML."
  allow-empty:
    description: "Pass when no item is found or selected."
    default: "false"
  annotations:
    description: "Mark failures on their source lines."
    default: "true"
  workflow-inputs:
    description: "The reusable workflow's inputs as JSON. It supplies the inputs of the same name that are empty here."
  # end generated

outputs:
  # begin generated: outputs of run-testitems
  results-path:
    description: "The results JSON."
    value: ${{ steps.jlci.outputs.results-path }}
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
      name: Run Julia test items
      shell: bash
      env:
        JLCI_BINARY: ${{ steps.setup.outputs.path }}
        JLCI_INPUTS: ${{ toJSON(inputs) }}
      run: exec "$JLCI_BINARY" action run-testitems
