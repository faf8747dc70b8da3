name: Run and report Julia tests
description: Runs a Julia package's test/runtests.jl and test items, then writes a job summary and annotations.
branding: {icon: check-circle, color: purple}

inputs:
  # begin generated: inputs of run-and-report
  test-path:
    description: "The folder or file to search for tests."
    default: "."
  runtests:
    description: "Whether to run test/runtests.jl: auto, always or never. auto runs it unless all it does is call a test item runner. Empty takes the settings file's, or else auto."
  variant:
    description: "The variant of the settings file to run."
  filter:
    description: "Only tests for which this Julia expression is true. It sees name, tags, filename and package_name."
  split:
    description: "Share the test sets of a test/runtests.jl among the workers and the shards. They must not depend on each other. Empty takes the settings file's, or else false."
  shard:
    description: "Only part K of N."
  timings-path:
    description: "Results file of an earlier run, to balance the shards by. Give every shard the same one."
  allow-empty:
    description: "Pass when no test is found or selected. Empty takes the settings file's, or else false."
  julia-cmd:
    description: "The Julia executable, if not julia."
  juliaup-channel:
    description: "The juliaup channel to test on, in quotes if it is a number. Empty takes whatever julia starts."
  env:
    description: "Variables for the tests, such as {\"FOO\": \"bar\"}; null removes one."
  threads:
    description: "Julia's --threads for each process."
  check-bounds:
    description: "yes ignores @inbounds, as Pkg.test does before Julia 1.13, and no skips every bounds check. auto honours @inbounds, and reuses ordinary precompile caches. Empty takes the settings file's, or else yes."
  depwarn:
    description: "Julia's --depwarn: yes, no or error. Empty takes the settings file's, or else yes."
  inline:
    description: "Julia's --inline: yes or no. Empty takes the settings file's, or else yes."
  compiled_modules:
    description: "Julia's --compiled-modules: yes or no, and from Julia 1.11 existing or strict. Empty takes the settings file's, or else yes."
  test-log-level:
    description: "The lowest log level shown for the code under test: debug, info, warn or error. Empty takes the settings file's, or else info."
  gc-between-testitems:
    description: "Collect garbage after each item. Off when empty."
  memory-threshold:
    description: "Replace a worker between items when more of the machine's memory than this is in use."
  activation-timeout:
    description: "Limit for resolving, precompiling and loading the package, and for each setup module."
  coverage:
    description: "Measure line coverage. An LCOV report implies it. Empty takes the settings file's, or else false."
  coverage-dir:
    description: "The folders of the package to measure, in place of src and ext. It implies coverage."
  compile-cache:
    description: "Keep the code that the tests compile, and reuse it in later runs. Empty takes the settings file's, or else true."
  log-dir:
    description: "A folder for the full output of every process."
  testitem-timeout:
    description: "Limit for each test item, and for each test set of a script; 0 or none for no limit. Empty takes the settings file's, or else 1200."
  retries:
    description: "Further attempts for an item or a script that fails. What then passes is reported as flaky. Empty takes the settings file's, or else 0."
  seed:
    description: "Fix the random numbers of each item and script. Without it jlci picks one, which the results record."
  repeat:
    description: "Run each item and script N times with different seeds, and count the failures. Nothing is retried."
  max-workers:
    description: "Most Julia processes at once. The default, and 0, is one for each CPU, at most 8, and at most one per 2 GiB."
  shuffle:
    description: "Start items in an order that the seed decides. Empty takes the settings file's, or else false."
  base:
    description: "Also give the coverage of the lines that changed since this branch or commit. A pull request needs none."
  min-coverage:
    description: "Fail if a smaller share of all lines ran."
  min-patch-coverage:
    description: "Fail if a smaller share of a pull request's changed lines ran."
  schedule:
    description: "duration starts with past failures, then what takes longest; contiguous keeps source order. Empty takes the settings file's, or else duration."
  profile-name:
    description: "This leg's name in the results and the report, if not Default."
    default: "Default"
  allow-failure:
    description: "Report failures as warnings, and let the step pass. Empty takes the settings file's, or else false."
  output-mode:
    description: "Which tests' output to show: issues, all or none. The results hold it either way. Empty takes the settings file's, or else issues."
  results-path:
    description: "Where to write the results JSON. Empty picks a temporary file."
  junit-path:
    description: "Where to write the results as JUnit XML."
  coverage-lcov-path:
    description: "Where to write line coverage as LCOV."
  force-latest-compatible-version:
    description: "Require the newest versions that the compat bounds admit. `auto` does so on CompatHelper's and Dependabot's branches. Empty takes the settings file's, or else auto."
  cpu-target:
    description: "Sets `JULIA_CPU_TARGET`."
  run-stall:
    description: "Accepted and ignored, since a dead process is noticed at once."
  annotations:
    description: "Mark failures, and changed lines that no test ran, on their source lines."
    default: "true"
  project:
    description: "The one package to test, without the packages below it."
  test_args:
    description: "The tests' `ARGS`."
  prefix:
    description: "A command to run jlci under, such as `xvfb-run -a`."
  allow_reresolve:
    description: "Resolve again if the tests' dependencies do not fit the package's versions. Empty takes the settings file's, or else true."
  check_bounds:
    description: "julia-runtest's name for `check-bounds`."
  force_latest_compatible_version:
    description: "Require the newest versions that the compat bounds admit. `auto` does so on CompatHelper's and Dependabot's branches. Empty is `auto`."
  annotate:
    description: "julia-runtest's name for `annotations`."
  baseline:
    description: "The earlier results to compare with and to balance shards by. `auto` is the base branch's last green run."
    default: "none"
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
  # begin generated: outputs of run-and-report
  results-path:
    description: "The results JSON."
    value: ${{ steps.jlci.outputs.results-path }}
  junit-path:
    description: "The JUnit file, if one was written."
    value: ${{ steps.jlci.outputs.junit-path }}
  coverage-lcov-path:
    description: "The LCOV file, if one was written."
    value: ${{ steps.jlci.outputs.coverage-lcov-path }}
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
  # end generated

runs:
  using: composite
  steps:
    - id: setup
      uses: $/actions/setup

    # jlci splits the input prefix into words, so that the shell evaluates none of it.
    # exec, because the runner signals only the step's own process when a run is cancelled.
    - id: jlci
      name: Run and report Julia tests
      shell: bash
      env:
        JLCI_BINARY: ${{ steps.setup.outputs.path }}
        JLCI_INPUTS: ${{ toJSON(inputs) }}
      run: |
        prefix=()
        while IFS= read -r -d '' word; do prefix+=("$word"); done < <("$JLCI_BINARY" action prefix run-and-report)
        exec -- "${prefix[@]}" "$JLCI_BINARY" action run-and-report

    # There is something to upload only with `baseline: auto`.
    - if: ${{ !cancelled() && steps.jlci.outputs.merged-results-path != '' }}
      uses: actions/upload-artifact@v7
      continue-on-error: true
      with:
        name: ${{ steps.jlci.outputs.merged-results-artifact }}
        path: ${{ steps.jlci.outputs.merged-results-path }}
        overwrite: true

    - if: ${{ !cancelled() && steps.jlci.outputs.process-logs-path != '' }}
      uses: actions/upload-artifact@v7
      continue-on-error: true
      with:
        name: ${{ steps.jlci.outputs.process-logs-artifact }}
        path: ${{ steps.jlci.outputs.process-logs-path }}
        overwrite: true
