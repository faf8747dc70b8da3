name: CI

on:
  push: {branches: [main]}
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-go@v7
        with:
          go-version-file: go.mod
      - uses: mamba-org/setup-micromamba@v2
      # The tests run act in a network namespace, which needs a user namespace.
      - run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run
      - run: make cross

  # conda-forge lacks these Julias here, so the official builds take their place.
  macos-and-windows:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-26-intel, windows-latest]
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-go@v7
        with:
          go-version-file: go.mod
      - uses: julia-actions/install-juliaup@v3
        with:
          channel: 1.12.5
      - name: Install the tools where the tests look for them
        run: |
          tools=$RUNNER_TEMP/tools
          echo "JLCI_TOOLS=$tools" >>"$GITHUB_ENV"
          mkdir "$tools"
          for version in 1.0.3 1.6.5 1.10.4 1.12.5; do
            [ "$version" = 1.12.5 ] || juliaup add "$version"
            cp -R "$(julia "+$version" -e 'print(dirname(Sys.BINDIR))')" "$tools/julia-${version%.*}"
          done
          GOTOOLCHAIN=auto GOBIN=$tools/actionlint/bin go install github.com/rhysd/actionlint/cmd/actionlint@v1.7.12
      # The usual temporary folder has two spellings: it is behind a link on macOS, and a short name on Windows.
      - env:
          TMPDIR: ${{ runner.temp }}
          TMP: ${{ runner.temp }}
          TEMP: ${{ runner.temp }}
        run: go test -timeout 40m ./...

  workflow:
    uses: ./.github/workflows/juliaci.yml
    permissions:
      contents: read
      actions: write
    with:
      project-path: examples/Roman
      lint: false
      format: false
      docs: false
      tagbot: false

  root-action:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-26, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v7
      - uses: julia-actions/install-juliaup@v3
        with:
          channel: release
      - uses: ./
        with:
          test-path: examples/Roman
          coverage: true
