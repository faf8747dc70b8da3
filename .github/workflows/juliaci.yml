# The whole CI of a Julia package; docs/workflow.md is its manual.
# A job that asks for a permission which the caller did not grant stops the whole run, even if the job is skipped.
# So a job either names only `contents: read`, or inherits. None that runs a dependency update's code inherits.
name: Julia CI

on:
  workflow_call:
    inputs:
      # begin generated: inputs of juliaci.yml
      include-release-versions: {type: boolean, default: true, description: "Test the current Julia release."}
      include-lts-versions: {type: boolean, default: true, description: "Test the long-term support release."}
      include-smallest-compatible-minor-versions: {type: boolean, default: true, description: "Test the oldest minor version that the julia compat bound admits."}
      include-all-compatible-minor-versions: {type: boolean, default: false, description: "Test every minor version that the bound admits."}
      include-rc-versions: {type: boolean, default: false, description: "Test the release candidate, when there is one."}
      include-beta-versions: {type: boolean, default: false, description: "Test the beta, when there is one."}
      include-alpha-versions: {type: boolean, default: false, description: "Test the alpha, when there is one."}
      include-nightly-versions: {type: boolean, default: false, description: "Test the nightly build."}
      include-windows-x64: {type: boolean, default: true, description: "Test on 64-bit Windows."}
      include-windows-x86: {type: boolean, default: true, description: "Test 32-bit Julia on Windows."}
      include-linux-x64: {type: boolean, default: true, description: "Test on 64-bit Linux."}
      include-linux-x86: {type: boolean, default: true, description: "Test 32-bit Julia on Linux."}
      include-linux-aarch64: {type: boolean, default: false, description: "Test on Arm Linux."}
      include-macos-x64: {type: boolean, default: true, description: "Test on Intel macOS."}
      include-macos-aarch64: {type: boolean, default: true, description: "Test on Apple silicon."}
      versions: {type: string, default: "", description: "Further Julias to test, such as `1.11`, `lts`, `pre` or `min`, with commas or newlines between them."}
      exclude: {type: string, default: "", description: "Legs to drop, as globs like those of `allow-failure`."}
      allow-failure: {type: string, default: "", description: "Legs that may fail, as globs over `version~arch:os` with commas or newlines between them. Empty takes the settings file's, or else rc,beta,alpha,nightly."}
      shards: {type: string, default: "", description: "How many runners share the test items of each leg. Empty takes the settings file's, or else 1."}
      timeout-minutes: {type: string, default: "", description: "The limit for each leg's job. Empty leaves GitHub's 360."}
      project-path: {type: string, default: ".", description: "The package's folder in the repository."}
      project: {type: string, default: "", description: "The one package to test, without the packages below it."}
      runner-labels: {type: string, default: "", description: "Other runners for some platforms, such as `{\"linux-x64\": \"self-hosted\"}`."}
      runtests: {type: string, default: "", description: "Whether to run test/runtests.jl: auto, always or never. auto runs it unless all it does is call a test item runner. Empty takes the settings file's, or else auto."}
      filter: {type: string, default: "", description: "Only tests for which this Julia expression is true. It sees name, tags, filename and package_name."}
      split: {type: boolean, default: false, description: "Share the test sets of a test/runtests.jl among the workers and the shards. They must not depend on each other."}
      allow-empty: {type: boolean, default: false, description: "Pass when no test is found or selected."}
      env: {type: string, default: "", description: "Variables for the tests, such as {\"FOO\": \"bar\"}; null removes one."}
      threads: {type: string, default: "", description: "Julia's --threads for each process."}
      check-bounds: {type: string, default: "", description: "yes ignores @inbounds, as Pkg.test does before Julia 1.13, and no skips every bounds check. auto honours @inbounds, and reuses ordinary precompile caches. Empty takes the settings file's, or else yes."}
      depwarn: {type: string, default: "", description: "Julia's --depwarn: yes, no or error. Empty takes the settings file's, or else yes."}
      inline: {type: string, default: "", description: "Julia's --inline: yes or no. Empty takes the settings file's, or else yes."}
      compiled_modules: {type: string, default: "", description: "Julia's --compiled-modules: yes or no, and from Julia 1.11 existing or strict. Empty takes the settings file's, or else yes."}
      test-log-level: {type: string, default: "", description: "The lowest log level shown for the code under test: debug, info, warn or error. Empty takes the settings file's, or else info."}
      gc-between-testitems: {type: string, default: "", description: "Collect garbage after each item. Off when empty."}
      memory-threshold: {type: string, default: "", description: "Replace a worker between items when more of the machine's memory than this is in use."}
      activation-timeout: {type: string, default: "", description: "Limit for resolving, precompiling and loading the package, and for each setup module."}
      coverage: {type: boolean, default: true, description: "Measure line coverage. An LCOV report implies it."}
      coverage-dir: {type: string, default: "", description: "The folders of the package to measure, in place of src and ext. It implies coverage."}
      compile-cache: {type: boolean, default: true, description: "Keep the code that the tests compile, and reuse it in later runs."}
      testitem-timeout: {type: string, default: "", description: "Limit for each test item, and for each test set of a script; 0 or none for no limit. Empty takes the settings file's, or else 1200."}
      retries: {type: string, default: "", description: "Further attempts for an item or a script that fails. What then passes is reported as flaky. Empty takes the settings file's, or else 0."}
      seed: {type: string, default: "", description: "Fix the random numbers of each item and script. Without it jlci picks one, which the results record."}
      repeat: {type: string, default: "", description: "Run each item and script N times with different seeds, and count the failures. Nothing is retried."}
      max-workers: {type: string, default: "", description: "Most Julia processes at once. The default, and 0, is one for each CPU, at most 8, and at most one per 2 GiB."}
      shuffle: {type: boolean, default: false, description: "Start items in an order that the seed decides."}
      min-coverage: {type: string, default: "", description: "Fail if a smaller share of all lines ran."}
      min-patch-coverage: {type: string, default: "", description: "Fail if a smaller share of a pull request's changed lines ran."}
      schedule: {type: string, default: "", description: "duration starts with past failures, then what takes longest; contiguous keeps source order. Empty takes the settings file's, or else duration."}
      output-mode: {type: string, default: "", description: "Which tests' output to show: issues, all or none. The results hold it either way. Empty takes the settings file's, or else issues."}
      junit-path: {type: string, default: "", description: "Where to write the results as JUnit XML."}
      coverage-lcov-path: {type: string, default: "", description: "Where to write line coverage as LCOV."}
      test_args: {type: string, default: "", description: "The tests' `ARGS`."}
      prefix: {type: string, default: "", description: "A command to run jlci under, such as `xvfb-run -a`."}
      allow_reresolve: {type: boolean, default: true, description: "Resolve again if the tests' dependencies do not fit the package's versions."}
      check_bounds: {type: string, default: "", description: "julia-runtest's name for `check-bounds`."}
      force_latest_compatible_version: {type: string, default: "", description: "Require the newest versions that the compat bounds admit. `auto` does so on CompatHelper's and Dependabot's branches. Empty is `auto`."}
      github_job_prep_script: {type: string, default: "", description: "A Julia script that every leg runs before its tests."}
      baseline: {type: string, default: "auto", description: "The earlier results to compare with and to balance shards by. `auto` is the base branch's last green run."}
      pr-comment: {type: string, default: "never", description: "When to post the report as a pull-request comment."}
      scope: {type: string, default: "", description: "A name that keeps artifacts and comments apart when one run uses jlci more than once."}
      system-packages: {type: string, default: "", description: "Packages to install with apt on Linux, with spaces, commas or newlines between them."}
      setup-command: {type: string, default: "", description: "A bash script to run after Julia is installed, and before the package is built."}
      codecov: {type: boolean, default: true, description: "Upload the merged coverage to Codecov."}
      coveralls: {type: boolean, default: false, description: "Upload the merged coverage to Coveralls."}
      fail-on-upload-error: {type: boolean, default: false, description: "Fail the report job if an upload to Codecov or Coveralls fails."}
      annotate: {type: boolean, default: true, description: "Mark failures, and changed lines that no test ran, on their source lines."}
      lint: {type: boolean, default: true, description: "Run the lint job."}
      format: {type: boolean, default: true, description: "Run the format check, which does nothing without a `JuliaFormat.toml`."}
      docs: {type: boolean, default: true, description: "Build and deploy the docs, if there is a `docs/make.jl`."}
      doctests: {type: boolean, default: false, description: "Run the doctests, with the Documenter of `docs/Project.toml`. A failure fails the report job."}
      tagbot: {type: boolean, default: true, description: "Run TagBot."}
      draft-pr-include-release-versions: {type: string, default: "", description: "Its value for a draft pull request."}
      draft-pr-include-lts-versions: {type: string, default: "", description: "Its value for a draft pull request."}
      draft-pr-include-smallest-compatible-minor-versions: {type: string, default: "", description: "Its value for a draft pull request."}
      draft-pr-include-all-compatible-minor-versions: {type: string, default: "", description: "Its value for a draft pull request."}
      draft-pr-include-rc-versions: {type: string, default: "", description: "Its value for a draft pull request."}
      draft-pr-include-beta-versions: {type: string, default: "", description: "Its value for a draft pull request."}
      draft-pr-include-alpha-versions: {type: string, default: "", description: "Its value for a draft pull request."}
      draft-pr-include-nightly-versions: {type: string, default: "", description: "Its value for a draft pull request."}
      draft-pr-include-windows-x64: {type: string, default: "", description: "Its value for a draft pull request."}
      draft-pr-include-windows-x86: {type: string, default: "", description: "Its value for a draft pull request."}
      draft-pr-include-linux-x64: {type: string, default: "", description: "Its value for a draft pull request."}
      draft-pr-include-linux-x86: {type: string, default: "", description: "Its value for a draft pull request."}
      draft-pr-include-linux-aarch64: {type: string, default: "", description: "Its value for a draft pull request."}
      draft-pr-include-macos-x64: {type: string, default: "", description: "Its value for a draft pull request."}
      draft-pr-include-macos-aarch64: {type: string, default: "", description: "Its value for a draft pull request."}
      draft-pr-versions: {type: string, default: "", description: "Its value for a draft pull request."}
      draft-pr-exclude: {type: string, default: "", description: "Its value for a draft pull request."}
      draft-pr-allow-failure: {type: string, default: "", description: "Its value for a draft pull request."}
      draft-pr-shards: {type: string, default: "", description: "Its value for a draft pull request."}
      draft-pr-filter: {type: string, default: "", description: "Its value for a draft pull request."}
      draft-pr-env: {type: string, default: "", description: "Its value for a draft pull request."}
      draft-pr-testitem-timeout: {type: string, default: "", description: "Its value for a draft pull request."}
      draft-pr-min-coverage: {type: string, default: "", description: "Its value for a draft pull request."}
      draft-pr-min-patch-coverage: {type: string, default: "", description: "Its value for a draft pull request."}
      draft-pr-github_job_prep_script: {type: string, default: "", description: "Its value for a draft pull request."}
      pr-include-release-versions: {type: string, default: "", description: "Its value for a ready pull request."}
      pr-include-lts-versions: {type: string, default: "", description: "Its value for a ready pull request."}
      pr-include-smallest-compatible-minor-versions: {type: string, default: "", description: "Its value for a ready pull request."}
      pr-include-all-compatible-minor-versions: {type: string, default: "", description: "Its value for a ready pull request."}
      pr-include-rc-versions: {type: string, default: "", description: "Its value for a ready pull request."}
      pr-include-beta-versions: {type: string, default: "", description: "Its value for a ready pull request."}
      pr-include-alpha-versions: {type: string, default: "", description: "Its value for a ready pull request."}
      pr-include-nightly-versions: {type: string, default: "", description: "Its value for a ready pull request."}
      pr-include-windows-x64: {type: string, default: "", description: "Its value for a ready pull request."}
      pr-include-windows-x86: {type: string, default: "", description: "Its value for a ready pull request."}
      pr-include-linux-x64: {type: string, default: "", description: "Its value for a ready pull request."}
      pr-include-linux-x86: {type: string, default: "", description: "Its value for a ready pull request."}
      pr-include-linux-aarch64: {type: string, default: "", description: "Its value for a ready pull request."}
      pr-include-macos-x64: {type: string, default: "", description: "Its value for a ready pull request."}
      pr-include-macos-aarch64: {type: string, default: "", description: "Its value for a ready pull request."}
      pr-versions: {type: string, default: "", description: "Its value for a ready pull request."}
      pr-exclude: {type: string, default: "", description: "Its value for a ready pull request."}
      pr-allow-failure: {type: string, default: "", description: "Its value for a ready pull request."}
      pr-shards: {type: string, default: "", description: "Its value for a ready pull request."}
      pr-filter: {type: string, default: "", description: "Its value for a ready pull request."}
      pr-env: {type: string, default: "", description: "Its value for a ready pull request."}
      pr-testitem-timeout: {type: string, default: "", description: "Its value for a ready pull request."}
      pr-min-coverage: {type: string, default: "", description: "Its value for a ready pull request."}
      pr-min-patch-coverage: {type: string, default: "", description: "Its value for a ready pull request."}
      pr-github_job_prep_script: {type: string, default: "", description: "Its value for a ready pull request."}
      main-include-release-versions: {type: string, default: "", description: "Its value for a push."}
      main-include-lts-versions: {type: string, default: "", description: "Its value for a push."}
      main-include-smallest-compatible-minor-versions: {type: string, default: "", description: "Its value for a push."}
      main-include-all-compatible-minor-versions: {type: string, default: "", description: "Its value for a push."}
      main-include-rc-versions: {type: string, default: "", description: "Its value for a push."}
      main-include-beta-versions: {type: string, default: "", description: "Its value for a push."}
      main-include-alpha-versions: {type: string, default: "", description: "Its value for a push."}
      main-include-nightly-versions: {type: string, default: "", description: "Its value for a push."}
      main-include-windows-x64: {type: string, default: "", description: "Its value for a push."}
      main-include-windows-x86: {type: string, default: "", description: "Its value for a push."}
      main-include-linux-x64: {type: string, default: "", description: "Its value for a push."}
      main-include-linux-x86: {type: string, default: "", description: "Its value for a push."}
      main-include-linux-aarch64: {type: string, default: "", description: "Its value for a push."}
      main-include-macos-x64: {type: string, default: "", description: "Its value for a push."}
      main-include-macos-aarch64: {type: string, default: "", description: "Its value for a push."}
      main-versions: {type: string, default: "", description: "Its value for a push."}
      main-exclude: {type: string, default: "", description: "Its value for a push."}
      main-allow-failure: {type: string, default: "", description: "Its value for a push."}
      main-shards: {type: string, default: "", description: "Its value for a push."}
      main-filter: {type: string, default: "", description: "Its value for a push."}
      main-env: {type: string, default: "", description: "Its value for a push."}
      main-testitem-timeout: {type: string, default: "", description: "Its value for a push."}
      main-min-coverage: {type: string, default: "", description: "Its value for a push."}
      main-min-patch-coverage: {type: string, default: "", description: "Its value for a push."}
      main-github_job_prep_script: {type: string, default: "", description: "Its value for a push."}
      manual-trigger-include-release-versions: {type: string, default: "", description: "Its value for a manual run."}
      manual-trigger-include-lts-versions: {type: string, default: "", description: "Its value for a manual run."}
      manual-trigger-include-smallest-compatible-minor-versions: {type: string, default: "", description: "Its value for a manual run."}
      manual-trigger-include-all-compatible-minor-versions: {type: string, default: "", description: "Its value for a manual run."}
      manual-trigger-include-rc-versions: {type: string, default: "", description: "Its value for a manual run."}
      manual-trigger-include-beta-versions: {type: string, default: "", description: "Its value for a manual run."}
      manual-trigger-include-alpha-versions: {type: string, default: "", description: "Its value for a manual run."}
      manual-trigger-include-nightly-versions: {type: string, default: "", description: "Its value for a manual run."}
      manual-trigger-include-windows-x64: {type: string, default: "", description: "Its value for a manual run."}
      manual-trigger-include-windows-x86: {type: string, default: "", description: "Its value for a manual run."}
      manual-trigger-include-linux-x64: {type: string, default: "", description: "Its value for a manual run."}
      manual-trigger-include-linux-x86: {type: string, default: "", description: "Its value for a manual run."}
      manual-trigger-include-linux-aarch64: {type: string, default: "", description: "Its value for a manual run."}
      manual-trigger-include-macos-x64: {type: string, default: "", description: "Its value for a manual run."}
      manual-trigger-include-macos-aarch64: {type: string, default: "", description: "Its value for a manual run."}
      manual-trigger-versions: {type: string, default: "", description: "Its value for a manual run."}
      manual-trigger-exclude: {type: string, default: "", description: "Its value for a manual run."}
      manual-trigger-allow-failure: {type: string, default: "", description: "Its value for a manual run."}
      manual-trigger-shards: {type: string, default: "", description: "Its value for a manual run."}
      manual-trigger-filter: {type: string, default: "", description: "Its value for a manual run."}
      manual-trigger-env: {type: string, default: "", description: "Its value for a manual run."}
      manual-trigger-testitem-timeout: {type: string, default: "", description: "Its value for a manual run."}
      manual-trigger-min-coverage: {type: string, default: "", description: "Its value for a manual run."}
      manual-trigger-min-patch-coverage: {type: string, default: "", description: "Its value for a manual run."}
      manual-trigger-github_job_prep_script: {type: string, default: "", description: "Its value for a manual run."}
      # end generated
    secrets:
      codecov_token:
        description: The token for the upload to Codecov.
        required: false
      documenter_key:
        description: A deploy key for TagBot and Documenter. Only a tag that is pushed with one starts the build of its docs.
        required: false
      test_env:
        description: Secret variables for the tests, as lines of NAME=VALUE or as a JSON object.
        required: false

# First attempts of pushes and pull requests share a group by ref. Every other run is alone in its group.
concurrency:
  group: >-
    jlci/${{ github.workflow }}/${{ inputs.scope }}/${{ github.event_name }}/${{
    (github.event_name == 'push' || github.event_name == 'pull_request') && github.run_attempt == '1' && github.ref || github.run_id }}
  cancel-in-progress: true

env:
  # Starts the name of each artifact that passes between these jobs. The name ends in the attempt that made it, because
  # of artifacts with one name download-artifact takes the highest id, which may be an earlier attempt's.
  JLCI_ARTIFACT: ${{ inputs.scope && format('{0}-jlci', inputs.scope) || 'jlci' }}

jobs:
  matrix:
    # begin generated: when matrix runs
    if: >-
      contains(fromJSON('["push", "pull_request", "schedule", "merge_group"]'), github.event_name) ||
      github.event_name == 'workflow_dispatch' && (github.event.inputs.feature || 'LintAndTest') == 'LintAndTest'
    # end generated
    runs-on: ubuntu-latest
    outputs:
      test-matrix: ${{ steps.matrix.outputs.test-matrix }}
      expected-profiles: ${{ steps.matrix.outputs.expected-profiles }}
      has-legs: ${{ steps.matrix.outputs.has-legs }}
      precompile-matrix: ${{ steps.matrix.outputs.precompile-matrix }}
      has-timings: ${{ steps.matrix.outputs.timings-path != '' }}
      attempt: ${{ github.run_attempt }}
      prep-script: ${{ steps.matrix.outputs.github_job_prep_script }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false

      - id: matrix
        uses: $/actions/build-matrix
        with:
          # begin generated: workflow-inputs for build-matrix
          workflow-inputs: ${{ toJSON(inputs) }}
          include-release-versions: ""
          include-lts-versions: ""
          include-smallest-compatible-minor-versions: ""
          include-all-compatible-minor-versions: ""
          include-rc-versions: ""
          include-beta-versions: ""
          include-alpha-versions: ""
          include-nightly-versions: ""
          include-windows-x64: ""
          include-windows-x86: ""
          include-linux-x64: ""
          include-linux-x86: ""
          include-linux-aarch64: ""
          include-macos-x64: ""
          include-macos-aarch64: ""
          project-path: ""
          baseline: ""
          # end generated

      # Every shard must split by the same timings, in a re-run too.
      - if: steps.matrix.outputs.timings-path != ''
        uses: actions/upload-artifact@v7
        with:
          name: ${{ env.JLCI_ARTIFACT }}-timings-attempt-${{ github.run_attempt }}
          path: ${{ steps.matrix.outputs.timings-path }}
          retention-days: 30

  tests:
    name: ${{ matrix.job-name || 'tests' }}
    needs: matrix
    if: needs.matrix.outputs.has-legs == 'true'
    strategy:
      fail-fast: false
      matrix:
        include: ${{ fromJSON(needs.matrix.outputs.test-matrix || '[]') }}
    runs-on: ${{ matrix.os }}
    continue-on-error: ${{ matrix.allow-failure }}
    timeout-minutes: ${{ matrix.timeout-minutes || 360 }}
    env: &leg-env
      JLCI_PROJECT: ${{ inputs.project != '@.' && inputs.project || inputs.project-path || '.' }}
    permissions:
      contents: read
    steps:
      - &checkout
        uses: actions/checkout@v7
        with:
          persist-credentials: false

      - &install-julia
        uses: julia-actions/install-juliaup@v3
        with:
          channel: ${{ matrix.juliaup-channel }}

      # Runners of one label differ in their processor, and code compiled for one can crash on another.
      - &describe-julia
        id: julia
        name: Describe this Julia
        shell: julia --startup-file=no {0}
        run: |
          open(ENV["GITHUB_OUTPUT"], "a") do outputs
              println(outputs, "cpu=", filter(!isspace, Sys.cpu_info()[1].model))
              VERSION < v"1.5" && println(outputs, "registry=", joinpath(DEPOT_PATH[1], "registries", "General"))
          end

      - &restore-depot
        id: depot
        uses: julia-actions/cache@v3
        with:
          cache-name: jlci;workflow=${{ github.workflow }};scope=${{ inputs.scope }};leg=${{ matrix.slug }};cpu=${{ steps.julia.outputs.cpu }}
          include-matrix: false
          delete-old-caches: false # that takes actions: write
          cache-registries: ${{ steps.julia.outputs.registry == '' }}

      # Before Julia 1.5, neither Pkg nor julia-buildpkg can be relied on to fetch or update it.
      - &fetch-registry
        if: steps.julia.outputs.registry != ''
        name: Fetch the General registry
        shell: bash
        env:
          REGISTRY: ${{ steps.julia.outputs.registry }}
        run: test -f "$REGISTRY/Registry.toml" || git clone --depth 1 "$GITHUB_SERVER_URL/JuliaRegistries/General" "$REGISTRY"

      - &install-packages
        if: inputs.system-packages != '' && runner.os == 'Linux'
        name: Install the system packages
        shell: bash
        env: &packages
          PACKAGES: ${{ inputs.system-packages }}
        run: &run-apt |
          read -ra packages <<<"${PACKAGES//[$',\r\n']/ }"
          apt=(env DEBIAN_FRONTEND=noninteractive apt-get --yes)
          [ "$(id -u)" = 0 ] || apt=(sudo "${apt[@]}")
          "${apt[@]}" update
          "${apt[@]}" install -- "${packages[@]}"

      - &run-setup-command
        if: inputs.setup-command != ''
        name: Run the setup command
        shell: bash
        env:
          JLCI_SETUP_COMMAND: ${{ inputs.setup-command }}
          JLCI_VARIANT: ${{ matrix.variant }}
        run: eval "$JLCI_SETUP_COMMAND"

      - &build-package
        uses: julia-actions/julia-buildpkg@v1
        with:
          # It pastes this into a command line, where a space or a quote needs quoting.
          project: ${{ (contains(env.JLCI_PROJECT, ' ') || contains(env.JLCI_PROJECT, '"')) && toJSON(env.JLCI_PROJECT) || env.JLCI_PROJECT }}

      - &run-prep-script
        if: needs.matrix.outputs.prep-script != ''
        name: Run the prep script
        shell: bash
        env:
          PREP_SCRIPT: ${{ needs.matrix.outputs.prep-script }}
        run: julia -- "$PREP_SCRIPT"

      - &fetch-timings
        if: needs.matrix.outputs.has-timings == 'true'
        uses: actions/download-artifact@v8
        with:
          name: ${{ env.JLCI_ARTIFACT }}-timings-attempt-${{ needs.matrix.outputs.attempt }}
          path: ${{ runner.temp }}/jlci-timings

      - uses: $/actions/run-testitems
        env: &test-secrets
          JLCI_TEST_ENV: ${{ !matrix.downstream && secrets.test_env || '' }}
        with: &leg-inputs
          test-path: ${{ inputs.project-path }}
          juliaup-channel: ${{ matrix.juliaup-channel }}
          profile-name: ${{ matrix.name }}
          allow-failure: ${{ matrix.allow-failure }}
          shard: ${{ matrix.shard }}
          variant: ${{ matrix.variant }}
          timings-path: ${{ needs.matrix.outputs.has-timings == 'true' && format('{0}/jlci-timings/timings.json', runner.temp) || '' }}
          results-path: ${{ runner.temp }}/jlci-leg/${{ github.run_attempt }}/${{ matrix.slug }}.json
          log-dir: ${{ runner.temp }}/jlci-leg/${{ github.run_attempt }}/${{ matrix.slug }}
          annotations: false
          # begin generated: workflow-inputs for run-testitems
          workflow-inputs: ${{ toJSON(inputs) }}
          # end generated

      # A run can be re-run for 30 days, and then the legs that passed report only through this.
      - if: always()
        uses: actions/upload-artifact@v7
        with:
          name: ${{ env.JLCI_ARTIFACT }}-${{ matrix.allow-failure && 'may-fail' || 'must-pass' }}-${{ matrix.slug }}-attempt-${{ github.run_attempt }}
          path: ${{ runner.temp }}/jlci-leg
          if-no-files-found: ignore
          retention-days: 30

  # It also runs, and fails, after a failed matrix job: a required check that is skipped counts as passed.
  report:
    needs: [matrix, tests, lint, doctests]
    if: ${{ !cancelled() && needs.matrix.result != 'skipped' }}
    runs-on: ubuntu-latest
    steps:
      # Codecov matches the LCOV's paths against the checkout. A pull request's changes are those since its merge's first parent.
      - uses: actions/checkout@v7
        with:
          fetch-depth: 2
          persist-credentials: false

      - uses: actions/download-artifact@v8
        with:
          pattern: ${{ env.JLCI_ARTIFACT }}-must-pass-*
          path: ${{ runner.temp }}/attempts/must-pass
          merge-multiple: true

      - uses: actions/download-artifact@v8
        with:
          pattern: ${{ env.JLCI_ARTIFACT }}-may-fail-*
          path: ${{ runner.temp }}/attempts/may-fail
          merge-multiple: true

      # Unlike a name, a pattern may match nothing.
      - uses: actions/download-artifact@v8
        with:
          pattern: ${{ env.JLCI_ARTIFACT }}-lint-attempt-${{ needs.lint.outputs.attempt }}
          path: ${{ runner.temp }}/lint
          merge-multiple: true

      - id: report
        uses: $/actions/report-ci-results
        env:
          # It fills must-pass and may-fail with the last attempt of each leg.
          JLCI_ATTEMPTS: ${{ runner.temp }}/attempts
        with:
          results-path: ${{ runner.temp }}/must-pass
          allowed-failure-results-path: ${{ runner.temp }}/may-fail
          lint-results-path: ${{ runner.temp }}/lint
          expected-profiles: ${{ needs.matrix.outputs.expected-profiles }}
          coverage-lcov-path: ${{ inputs.coverage-lcov-path || inputs.coverage && 'lcov.info' || '' }}
          process-logs-retention-days: 14
          annotations: ${{ inputs.annotate }}
          # begin generated: workflow-inputs for report-ci-results
          workflow-inputs: ${{ toJSON(inputs) }}
          baseline: ""
          pr-comment: ""
          # end generated

      - if: ${{ !cancelled() && (inputs.junit-path != '' || inputs.coverage-lcov-path != '') && (steps.report.outputs.junit-path != '' || steps.report.outputs.coverage-lcov-path != '') }}
        uses: actions/upload-artifact@v7
        with:
          name: ${{ env.JLCI_ARTIFACT }}-reports
          path: |
            ${{ steps.report.outputs.junit-path }}
            ${{ steps.report.outputs.coverage-lcov-path }}
          include-hidden-files: true
          overwrite: true

      # Codecov's action splits a path at spaces and commas, and Coveralls' pastes it into a script.
      - if: ${{ !cancelled() && steps.report.outputs.coverage-lcov-path != '' }}
        name: Give the LCOV a plain name
        env:
          LCOV: ${{ steps.report.outputs.coverage-lcov-path }}
        run: test "$LCOV" -ef lcov.info || cp -- "$LCOV" lcov.info

      - if: ${{ !cancelled() && inputs.codecov && steps.report.outputs.coverage-lcov-path != '' }}
        uses: codecov/codecov-action@v7
        continue-on-error: ${{ !inputs.fail-on-upload-error }}
        with:
          files: lcov.info
          disable_search: true
          fail_ci_if_error: ${{ inputs.fail-on-upload-error }}
          flags: unittests
          token: ${{ secrets.codecov_token }}

      - if: ${{ !cancelled() && inputs.coveralls && steps.report.outputs.coverage-lcov-path != '' }}
        uses: coverallsapp/github-action@v2
        continue-on-error: ${{ !inputs.fail-on-upload-error }}
        with:
          file: lcov.info
          format: lcov
          fail-on-error: ${{ inputs.fail-on-upload-error }}
          github-token: ${{ github.token }}

      # A job can fail and leave no result that says so. A leg that may fail counts as a success here.
      - if: >-
          needs.matrix.result != 'success' || needs.tests.result == 'failure' ||
          needs.lint.result == 'failure' || needs.lint.result == 'cancelled' ||
          needs.doctests.result == 'failure' || needs.doctests.result == 'cancelled'
        name: Fail if an earlier job did
        shell: bash
        env:
          RESULTS: matrix ${{ needs.matrix.result }}, tests ${{ needs.tests.result }}, lint ${{ needs.lint.result }}, doctests ${{ needs.doctests.result }}
        run: |
          echo "::error::The results show nothing wrong, but a job did not succeed ($RESULTS). See its log."
          exit 1

  # Builds the compile cache of the default branch, which pull requests start from. It follows the verdict, so as to take
  # no runner from it, and only a green one, because GitHub re-runs no failed job until the whole run has ended.
  # The baseline's lookup knows this job and report by their names.
  precompile:
    name: precompile ${{ matrix.job-name }}
    needs: [matrix, report]
    if: >-
      !cancelled() && inputs.compile-cache && needs.report.result == 'success' && needs.matrix.outputs.precompile-matrix != '[]' &&
      (github.event_name == 'schedule' || (github.event_name == 'push' || github.event_name == 'workflow_dispatch') &&
      github.ref_type == 'branch' && github.ref_name == github.event.repository.default_branch)
    strategy:
      fail-fast: false
      matrix:
        include: ${{ fromJSON(needs.matrix.outputs.precompile-matrix || '[]') }}
    runs-on: ${{ matrix.os }}
    continue-on-error: true
    timeout-minutes: 90
    env: *leg-env
    permissions:
      contents: read
    steps:
      - *checkout
      - *install-julia
      - *describe-julia
      - *restore-depot
      - *fetch-registry
      - *install-packages
      - *run-setup-command
      - *build-package
      - *run-prep-script
      - *fetch-timings

      # The job's own time limit would cancel the run, and keep nothing that was built.
      - id: precompile
        uses: $/actions/precompile
        continue-on-error: true
        timeout-minutes: 45
        env: *test-secrets
        with: *leg-inputs

      # julia-actions/cache saves nothing after a hit on this run's own key, under which the tests saved.
      # A longer key still starts with what later runs look for, and they take the newest.
      - if: steps.depot.outputs.cache-hit == 'true' && steps.precompile.outputs.built != 'false'
        uses: actions/cache/save@v6
        continue-on-error: true
        with:
          path: ${{ steps.depot.outputs.cache-paths }}
          key: ${{ steps.depot.outputs.cache-key }};precompiled

  lint:
    # begin generated: when lint runs
    if: >-
      inputs.lint && (contains(fromJSON('["push", "pull_request", "schedule", "merge_group"]'), github.event_name) ||
      github.event_name == 'workflow_dispatch' && (github.event.inputs.feature || 'LintAndTest') == 'LintAndTest')
    # end generated
    runs-on: ubuntu-latest
    permissions:
      contents: read
    outputs:
      attempt: ${{ github.run_attempt }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false

      # julia-lint takes a table that it does not know for an error. Only the line ends stay, so that no finding moves.
      # A table ends at the next line that starts with a bracket, outside a string of several lines.
      - name: Hide the [jlci] table from the linter
        shell: bash
        run: |
          find . -type f -iname JuliaTestItems.toml -exec perl -0777 -pi -e '
            s/^(?:\xEF\xBB\xBF)?\K\h*\[\h*(["\x27]?)jlci\1\h*[].](?:("{3}|\x27{3}).*?\2|(?!\n\h*\[).)*/$& =~ tr|\r\n||cdr/gmse' {} +

      - uses: julia-actions/julia-lint@v2

      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v7
        with:
          name: ${{ env.JLCI_ARTIFACT }}-lint-attempt-${{ github.run_attempt }}
          path: lint-results.sarif
          if-no-files-found: ignore
          retention-days: 30

  format:
    # begin generated: when format runs
    if: >-
      inputs.format && (contains(fromJSON('["push", "pull_request", "schedule", "merge_group"]'), github.event_name) ||
      github.event_name == 'workflow_dispatch' && (github.event.inputs.feature || 'LintAndTest') == 'LintAndTest')
    # end generated
    runs-on: ubuntu-latest
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false

      - uses: julia-vscode/julia-format@v1
        with:
          require-config: true

  # Builds without deploying. It runs for every pull request, where it may be a required check.
  # Tags and the default branch go straight to docs-deploy, unless an update bot pushed them.
  docs:
    if: >-
      inputs.docs && (github.event_name == 'pull_request' ||
      (github.event_name == 'push' || github.event_name == 'workflow_dispatch' && github.event.inputs.feature == 'DocDeploy') &&
      (github.ref_type != 'tag' && github.ref_name != github.event.repository.default_branch ||
      startsWith(github.actor, 'dependabot') || startsWith(github.actor, 'renovate')))
    runs-on: ubuntu-latest
    permissions:
      contents: read
    outputs:
      deploys: ${{ steps.docs.outputs.deploys }}
    steps:
      - *checkout

      # Documenter deploys a pull request only with push_preview, and a branch only if it is the devbranch.
      - &find-make-script
        id: docs
        name: Look for docs/make.jl
        shell: bash
        env:
          PROJECT: ${{ inputs.project-path || '.' }}
        run: |
          [ -f "$PROJECT/docs/make.jl" ] || exit 0
          code=$(sed 's/#.*//' -- "$PROJECT"/docs/*.jl | tr -d '[:space:]')
          deploys=false
          case $GITHUB_EVENT_NAME:$code in
            pull_request:*push_preview=false*) ;;
            pull_request:*push_preview* | push:*"devbranch=\"$GITHUB_REF_NAME\""* | workflow_dispatch:*) deploys=true ;;
          esac
          printf 'found=true\ndeploys=%s\n' "$deploys" >>"$GITHUB_OUTPUT"

      - &install-release
        if: steps.docs.outputs.found == 'true'
        uses: julia-actions/install-juliaup@v3
        with:
          channel: release

      - &restore-docs-depot
        if: steps.docs.outputs.found == 'true'
        uses: julia-actions/cache@v3
        with:
          cache-name: jlci;workflow=${{ github.workflow }};scope=${{ inputs.scope }};docs
          delete-old-caches: false

      # The docs load the package, so they need what its tests need for that.
      - &install-packages-for-docs
        if: steps.docs.outputs.found == 'true' && inputs.system-packages != ''
        name: Install the system packages
        shell: bash
        env: *packages
        run: *run-apt

      - &run-setup-command-for-docs
        if: steps.docs.outputs.found == 'true' && inputs.setup-command != ''
        name: Run the setup command
        shell: bash
        env:
          JLCI_SETUP_COMMAND: ${{ inputs.setup-command }}
          JLCI_VARIANT: ""
        run: eval "$JLCI_SETUP_COMMAND"

      - &build-package-for-docs
        if: steps.docs.outputs.found == 'true'
        uses: julia-actions/julia-buildpkg@v1
        with:
          project: ${{ (contains(inputs.project-path, ' ') || contains(inputs.project-path, '"')) && toJSON(inputs.project-path) || inputs.project-path || '.' }}

      # julia-docdeploy@v1 builds only at the top of the repository.
      - &install-docs-dependencies
        if: steps.docs.outputs.found == 'true'
        name: Install the dependencies of the docs
        shell: bash
        env: &docs-env
          PROJECT: ${{ inputs.project-path || '.' }}
          GITHUB_TOKEN: ${{ github.token }}
        run: |
          cd -- "$PROJECT"
          julia --color=yes --project=docs -e 'import Pkg; Pkg.develop(path=pwd()); Pkg.instantiate()'

      # Without an actor, Documenter does not try to deploy, which a read-only token would fail.
      - if: steps.docs.outputs.found == 'true'
        name: Run docs/make.jl
        shell: bash
        env: *docs-env
        run: |
          cd -- "$PROJECT"
          GITHUB_ACTOR='' julia --color=yes --project=docs docs/make.jl

  # This runs the package's code with the caller's permissions, so it is not for forks or dependency updates.
  # The branch and the pull request's author still tell an update after a person has pushed to it.
  docs-deploy:
    needs: docs
    if: >-
      !cancelled() && inputs.docs &&
      ((github.event_name == 'push' || github.event_name == 'workflow_dispatch' && github.event.inputs.feature == 'DocDeploy') &&
      (github.ref_type == 'tag' || github.ref_name == github.event.repository.default_branch) ||
      needs.docs.result == 'success' && needs.docs.outputs.deploys == 'true') &&
      (github.event_name != 'pull_request' ||
      github.event.pull_request.head.repo.full_name == github.repository && github.event.pull_request.user.type != 'Bot') &&
      !startsWith(github.actor, 'dependabot') && !startsWith(github.actor, 'renovate') &&
      !startsWith(github.head_ref || github.ref_name, 'dependabot') &&
      !startsWith(github.head_ref || github.ref_name, 'renovate') &&
      !startsWith(github.head_ref || github.ref_name, 'compathelper/')
    runs-on: ubuntu-latest
    steps:
      - *checkout
      - *find-make-script
      - *install-release
      - *restore-docs-depot
      - *install-packages-for-docs
      - *run-setup-command-for-docs
      - *build-package-for-docs
      - *install-docs-dependencies

      # TagBot takes the key as it is or in base64. Older versions of Documenter take only base64.
      - if: steps.docs.outputs.found == 'true'
        name: Run docs/make.jl
        shell: bash
        env:
          PROJECT: ${{ inputs.project-path || '.' }}
          GITHUB_TOKEN: ${{ github.token }}
          DOCUMENTER_KEY: ${{ secrets.documenter_key }}
        run: |
          if [[ $DOCUMENTER_KEY == *'PRIVATE KEY'* ]]; then
            DOCUMENTER_KEY=$(printf '%s\n' "$DOCUMENTER_KEY" | tr -d '\r' | base64 -w0)
            echo "::add-mask::$DOCUMENTER_KEY"
          fi
          [ -n "$DOCUMENTER_KEY" ] || unset DOCUMENTER_KEY
          cd -- "$PROJECT"
          julia --color=yes --project=docs docs/make.jl

  doctests:
    needs: matrix
    if: inputs.doctests && needs.matrix.result == 'success'
    runs-on: ubuntu-latest
    permissions:
      contents: read
    steps:
      - *checkout

      - id: docs
        name: Look for Documenter
        shell: bash
        env:
          PROJECT: ${{ inputs.project-path || '.' }}
        run: |
          if ! grep -qsE '^\s*"?Documenter"?\s*=' -- "$PROJECT"/docs/{,Julia}Project.toml; then
            echo "::error::The input doctests needs a docs/Project.toml that has Documenter. In the package's folder, run: julia --project=docs -e 'import Pkg; Pkg.add(\"Documenter\")'"
            exit 1
          fi
          echo found=true >>"$GITHUB_OUTPUT"

      - *install-release

      # The docs job runs at the same time, and only one job can save under a name.
      - uses: julia-actions/cache@v3
        with:
          cache-name: jlci;workflow=${{ github.workflow }};scope=${{ inputs.scope }};doctests
          delete-old-caches: false

      - *install-packages-for-docs
      - *run-setup-command-for-docs
      - *build-package-for-docs
      - *install-docs-dependencies

      - name: Run the doctests
        shell: julia --color=yes --project=docs {0}
        working-directory: ${{ inputs.project-path || '.' }}
        run: |
          import Documenter, TOML
          package_name = Symbol(TOML.parsefile(Base.current_project())["name"])
          @eval using $package_name
          Documenter.DocMeta.setdocmeta!(eval(package_name), :DocTestSetup, :(using $package_name); recursive=true)
          Documenter.doctest(eval(package_name); manual=isdir("docs/src"))

  tagbot:
    if: >-
      inputs.tagbot && (github.event_name == 'issue_comment' && github.actor == 'JuliaTagBot' ||
      github.event_name == 'workflow_dispatch' && github.event.inputs.feature == 'TagBot')
    runs-on: ubuntu-latest
    steps:
      - uses: JuliaRegistries/TagBot@v1
        with:
          token: ${{ github.token }}
          ssh: ${{ secrets.documenter_key }}
          branches: true
          subdir: ${{ inputs.project-path != '.' && inputs.project-path || '' }}
