name: CI

on:
  push: {branches: [main]}
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    # The tests' older Julias do not start on the glibc of later images.
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-go@v7
        with:
          go-version-file: go.mod
      - uses: mamba-org/setup-micromamba@v2
      # The tests run act and juliaup in a network namespace, which needs a user namespace.
      - run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run
      - run: make cross

  # The image is Debian 12, whose Wine 8 `make wine` is written for. The capabilities are for its network namespace.
  wine:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    container:
      image: golang:1.26-bookworm
      options: --cap-add SYS_ADMIN --cap-add NET_ADMIN
    steps:
      - uses: actions/checkout@v7
      - run: make wine

  # conda-forge lacks these Julias here, so the official builds take their place.
  # On Apple silicon, juliaup gives the Intel builds of 1.0 and 1.6, which run under Rosetta.
  macos-and-windows:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-26, macos-26-intel, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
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
      # Pkg clones the tests' packages into deep temporary folders, and they must keep their bytes.
      - if: runner.os == 'Windows'
        run: |
          git config --global core.longpaths true
          git config --global core.autocrlf false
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
        run: go test -count=1 -timeout 60m ./...

  workflow:
    uses: ./.github/workflows/juliaci.yml
    permissions:
      contents: read
      actions: read
    with:
      project-path: examples/Roman
      lint: false
      format: false
      docs: false
      tagbot: false

  # The examples, on the Julias that the tests do not have.
  root-action:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-26, windows-latest]
        channel: ["1.13", nightly]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    continue-on-error: ${{ matrix.channel == 'nightly' }}
    steps:
      - uses: actions/checkout@v7
      - uses: julia-actions/install-juliaup@v3
        with:
          channel: ${{ matrix.channel }}
      - uses: ./
        with:
          test-path: examples
          juliaup-channel: ${{ matrix.channel }}
          coverage: true
