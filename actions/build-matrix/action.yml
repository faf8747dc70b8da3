name: Build the Julia test matrix
description: Works out the Julia versions and platforms to test from the package's julia compat bound.

inputs:
  # begin generated: inputs of build-matrix
  include-release-versions:
    description: "Test the current Julia release."
    default: "true"
  include-lts-versions:
    description: "Test the long-term support release."
    default: "true"
  include-smallest-compatible-minor-versions:
    description: "Test the oldest minor version that the julia compat bound admits."
    default: "true"
  include-all-compatible-minor-versions:
    description: "Test every minor version that the bound admits."
    default: "false"
  include-rc-versions:
    description: "Test the release candidate, when there is one."
    default: "false"
  include-beta-versions:
    description: "Test the beta, when there is one."
    default: "false"
  include-alpha-versions:
    description: "Test the alpha, when there is one."
    default: "false"
  include-nightly-versions:
    description: "Test the nightly build."
    default: "false"
  include-windows-x64:
    description: "Test on 64-bit Windows."
    default: "true"
  include-windows-x86:
    description: "Test 32-bit Julia on Windows."
    default: "true"
  include-linux-x64:
    description: "Test on 64-bit Linux."
    default: "true"
  include-linux-x86:
    description: "Test 32-bit Julia on Linux."
    default: "true"
  include-linux-aarch64:
    description: "Test on Arm Linux."
    default: "false"
  include-macos-x64:
    description: "Test on Intel macOS."
    default: "true"
  include-macos-aarch64:
    description: "Test on Apple silicon."
    default: "true"
  versions:
    description: "Further Julias to test, such as `1.11`, `lts`, `pre` or `min`, with commas or newlines between them."
  exclude:
    description: "Legs to drop, as globs like those of `allow-failure`."
  allow-failure:
    description: "Legs that may fail, as globs over `version~arch:os` with commas or newlines between them. Empty takes the settings file's, or else rc,beta,alpha,nightly."
  shards:
    description: "How many runners share the test items of each leg. Empty takes the settings file's, or else 1."
  timeout-minutes:
    description: "The limit for each leg's job. Empty leaves GitHub's 360."
  project-path:
    description: "The package's folder in the repository."
    default: "."
  project:
    description: "The one package to test, without the packages below it."
  runner-labels:
    description: "Other runners for some platforms, such as `{\"linux-x64\": \"self-hosted\"}`."
  github_job_prep_script:
    description: "A Julia script that every leg runs before its tests."
  baseline:
    description: "The earlier results to compare with and to balance shards by. `auto` is the base branch's last green run."
    default: "auto"
  scope:
    description: "A name that keeps artifacts and comments apart when one run uses jlci more than once."
  token:
    description: "The token for GitHub's API; the job's own by default."
    default: "${{ github.token }}"
  workflow-inputs:
    description: "The reusable workflow's inputs as JSON. It supplies the inputs of the same name that are empty here."
  draft-pr-include-release-versions: {description: "Its value for a draft pull request."}
  draft-pr-include-lts-versions: {description: "Its value for a draft pull request."}
  draft-pr-include-smallest-compatible-minor-versions: {description: "Its value for a draft pull request."}
  draft-pr-include-all-compatible-minor-versions: {description: "Its value for a draft pull request."}
  draft-pr-include-rc-versions: {description: "Its value for a draft pull request."}
  draft-pr-include-beta-versions: {description: "Its value for a draft pull request."}
  draft-pr-include-alpha-versions: {description: "Its value for a draft pull request."}
  draft-pr-include-nightly-versions: {description: "Its value for a draft pull request."}
  draft-pr-include-windows-x64: {description: "Its value for a draft pull request."}
  draft-pr-include-windows-x86: {description: "Its value for a draft pull request."}
  draft-pr-include-linux-x64: {description: "Its value for a draft pull request."}
  draft-pr-include-linux-x86: {description: "Its value for a draft pull request."}
  draft-pr-include-linux-aarch64: {description: "Its value for a draft pull request."}
  draft-pr-include-macos-x64: {description: "Its value for a draft pull request."}
  draft-pr-include-macos-aarch64: {description: "Its value for a draft pull request."}
  draft-pr-versions: {description: "Its value for a draft pull request."}
  draft-pr-exclude: {description: "Its value for a draft pull request."}
  draft-pr-allow-failure: {description: "Its value for a draft pull request."}
  draft-pr-shards: {description: "Its value for a draft pull request."}
  draft-pr-github_job_prep_script: {description: "Its value for a draft pull request."}
  pr-include-release-versions: {description: "Its value for a ready pull request."}
  pr-include-lts-versions: {description: "Its value for a ready pull request."}
  pr-include-smallest-compatible-minor-versions: {description: "Its value for a ready pull request."}
  pr-include-all-compatible-minor-versions: {description: "Its value for a ready pull request."}
  pr-include-rc-versions: {description: "Its value for a ready pull request."}
  pr-include-beta-versions: {description: "Its value for a ready pull request."}
  pr-include-alpha-versions: {description: "Its value for a ready pull request."}
  pr-include-nightly-versions: {description: "Its value for a ready pull request."}
  pr-include-windows-x64: {description: "Its value for a ready pull request."}
  pr-include-windows-x86: {description: "Its value for a ready pull request."}
  pr-include-linux-x64: {description: "Its value for a ready pull request."}
  pr-include-linux-x86: {description: "Its value for a ready pull request."}
  pr-include-linux-aarch64: {description: "Its value for a ready pull request."}
  pr-include-macos-x64: {description: "Its value for a ready pull request."}
  pr-include-macos-aarch64: {description: "Its value for a ready pull request."}
  pr-versions: {description: "Its value for a ready pull request."}
  pr-exclude: {description: "Its value for a ready pull request."}
  pr-allow-failure: {description: "Its value for a ready pull request."}
  pr-shards: {description: "Its value for a ready pull request."}
  pr-github_job_prep_script: {description: "Its value for a ready pull request."}
  main-include-release-versions: {description: "Its value for a push."}
  main-include-lts-versions: {description: "Its value for a push."}
  main-include-smallest-compatible-minor-versions: {description: "Its value for a push."}
  main-include-all-compatible-minor-versions: {description: "Its value for a push."}
  main-include-rc-versions: {description: "Its value for a push."}
  main-include-beta-versions: {description: "Its value for a push."}
  main-include-alpha-versions: {description: "Its value for a push."}
  main-include-nightly-versions: {description: "Its value for a push."}
  main-include-windows-x64: {description: "Its value for a push."}
  main-include-windows-x86: {description: "Its value for a push."}
  main-include-linux-x64: {description: "Its value for a push."}
  main-include-linux-x86: {description: "Its value for a push."}
  main-include-linux-aarch64: {description: "Its value for a push."}
  main-include-macos-x64: {description: "Its value for a push."}
  main-include-macos-aarch64: {description: "Its value for a push."}
  main-versions: {description: "Its value for a push."}
  main-exclude: {description: "Its value for a push."}
  main-allow-failure: {description: "Its value for a push."}
  main-shards: {description: "Its value for a push."}
  main-github_job_prep_script: {description: "Its value for a push."}
  manual-trigger-include-release-versions: {description: "Its value for a manual run."}
  manual-trigger-include-lts-versions: {description: "Its value for a manual run."}
  manual-trigger-include-smallest-compatible-minor-versions: {description: "Its value for a manual run."}
  manual-trigger-include-all-compatible-minor-versions: {description: "Its value for a manual run."}
  manual-trigger-include-rc-versions: {description: "Its value for a manual run."}
  manual-trigger-include-beta-versions: {description: "Its value for a manual run."}
  manual-trigger-include-alpha-versions: {description: "Its value for a manual run."}
  manual-trigger-include-nightly-versions: {description: "Its value for a manual run."}
  manual-trigger-include-windows-x64: {description: "Its value for a manual run."}
  manual-trigger-include-windows-x86: {description: "Its value for a manual run."}
  manual-trigger-include-linux-x64: {description: "Its value for a manual run."}
  manual-trigger-include-linux-x86: {description: "Its value for a manual run."}
  manual-trigger-include-linux-aarch64: {description: "Its value for a manual run."}
  manual-trigger-include-macos-x64: {description: "Its value for a manual run."}
  manual-trigger-include-macos-aarch64: {description: "Its value for a manual run."}
  manual-trigger-versions: {description: "Its value for a manual run."}
  manual-trigger-exclude: {description: "Its value for a manual run."}
  manual-trigger-allow-failure: {description: "Its value for a manual run."}
  manual-trigger-shards: {description: "Its value for a manual run."}
  manual-trigger-github_job_prep_script: {description: "Its value for a manual run."}
  # end generated

outputs:
  # begin generated: outputs of build-matrix
  test-matrix:
    description: "A JSON array for `strategy.matrix.include`. Each entry has `os`, `juliaup-channel`, `allow-failure`, `name`, `job-name`, `slug` and `shard`, and may have `variant` and `timeout-minutes`."
    value: ${{ steps.jlci.outputs.test-matrix }}
  expected-profiles:
    description: "The same legs, for the input of that name of report-ci-results."
    value: ${{ steps.jlci.outputs.expected-profiles }}
  has-legs:
    description: "`false` if the inputs switch every leg off. GitHub refuses an empty matrix, so test this first."
    value: ${{ steps.jlci.outputs.has-legs }}
  precompile-matrix:
    description: "The entries of `test-matrix` whose compile cache is worth building: those that must pass, on Julia 1.10 or later but not nightly, and that test no downstream package. `[]` if there are none."
    value: ${{ steps.jlci.outputs.precompile-matrix }}
  timings-path:
    description: "A file named `timings.json` to pass to every shard. Empty without shards or a baseline."
    value: ${{ steps.jlci.outputs.timings-path }}
  github_job_prep_script:
    description: "The prep script that applies to this trigger."
    value: ${{ steps.jlci.outputs.github_job_prep_script }}
  # end generated

runs:
  using: composite
  steps:
    - id: setup
      uses: $/actions/setup

    # exec, because the runner signals only the step's own process when a run is cancelled.
    - id: jlci
      name: Build the Julia test matrix
      shell: bash
      env:
        JLCI_BINARY: ${{ steps.setup.outputs.path }}
        JLCI_INPUTS: ${{ toJSON(inputs) }}
      run: exec "$JLCI_BINARY" action build-matrix
