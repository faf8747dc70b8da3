#!/usr/bin/env bash
# The steps of action.yml, for bash 3.2 and up. Usage: setup.sh find|build|build-after-setup-go
set -euo pipefail

on_windows() { [ "$RUNNER_OS" = Windows ]; }
output() { printf '%s=%s\n' "$1" "$2" >>"$GITHUB_OUTPUT"; }
sha256() { if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi; }
# Forward slashes suit both bash and Windows.
slashes() { printf '%s' "${1//\\//}"; }

case $RUNNER_OS in
  Windows) goos=windows executable=jlci.exe ;;
  macOS) goos=darwin executable=jlci ;;
  *) goos=linux executable=jlci ;;
esac
case $RUNNER_ARCH in
  X64) goarch=amd64 ;;
  X86) goarch=386 ;;
  ARM64) goarch=arm64 ;;
  *) goarch=arm ;;
esac

action=$(slashes "$GITHUB_ACTION_PATH")
cd "$action/../.."

# The runner's copy has no .git, and a job may use two versions, so a build is named after its sources.
digest=$(find go.mod go.sum cmd internal -name testdata -prune -o -type f ! -name '*_test.go' -print0 |
  LC_ALL=C sort -z | xargs -0 cat | sha256 | cut -c1-32)
folder=$(slashes "$RUNNER_TEMP")/jlci-$digest
binary=$folder/$executable

# GitHub serves an action as a git archive, which fills in the commit and its tag in the file `version`.
download_release() {
  local commit tag owner name
  read -r commit tag <actions/setup/version
  [[ $tag =~ ^v[0-9]+\.[0-9]+\.[0-9]+$ && $action == */_actions/* ]] || return 1
  IFS=/ read -r owner name _ <<<"${action##*/_actions/}"
  local release=$GITHUB_SERVER_URL/$owner/$name/releases/download/$tag archive=jlci-$goos-$goarch.tar.gz
  (
    mkdir -p "$folder/download" && cd "$folder/download" || exit 1
    for asset in commit.txt checksums.txt "$archive"; do
      curl --fail --silent --show-error --location --retry 3 --connect-timeout 20 --max-time 120 --output "$asset" "$release/$asset" ||
        refuse "$asset of $tag could not be downloaded"
    done
    [ "$(tr -d '[:space:]' <commit.txt)" = "$commit" ] || refuse "$tag was built from another commit"
    grep -Eq "^$(sha256 <"$archive" | cut -c1-64) [ *]$archive\$" checksums.txt || refuse "$archive of $tag does not match its checksum"
    tar -xzf "$archive" "$executable" || refuse "$archive of $tag does not hold $executable"
    mv "$executable" ..
  )
}

refuse() {
  echo "::warning::$1, so jlci is built from source."
  exit 1
}

needed_go() { sed -n 's/^go \(1\.[0-9]*\).*/\1/p' go.mod; }

is_new_enough() {
  local version needed
  version=$("$1" env GOVERSION 2>/dev/null) || return 1
  needed=$(needed_go)
  [[ $version =~ ^go1\.([0-9]+) ]] && [ "${BASH_REMATCH[1]}" -ge "${needed#1.}" ]
}

# Builds with the first Go that is new enough. With none, it leaves no binary.
# shellcheck disable=SC2030
build() (
  # The job's own Go settings are for the user's code.
  unset GOROOT GOFLAGS GOEXPERIMENT GOAMD64
  export GOTOOLCHAIN=local GOWORK=off GO111MODULE=on CGO_ENABLED=0 GOOS=$goos GOARCH=$goarch
  # The last star is for go.exe.
  for go in go "$(slashes "${RUNNER_TOOL_CACHE:-}")"/go/*/*/bin/go*; do
    if is_new_enough "$go"; then
      "$go" build -trimpath -buildvcs=false -ldflags=-s -o "$binary" ./cmd/jlci
      output built true
      return
    fi
  done
)

# PATH as the runner has it: on Windows, without what Git's bash puts in front.
runner_path() {
  if on_windows; then cygpath -wp "${PATH#"/mingw64/bin:/usr/bin:$HOME/bin:"}"; else printf '%s' "$PATH"; fi
}

case $1 in
  find)
    output path "$binary"
    output cache-key "jlci-$goos-$goarch-$digest"
    if [ -x "$binary" ] || download_release; then output found true; fi
    ;;
  build)
    if [ ! -x "$binary" ]; then build; fi
    if [ ! -x "$binary" ]; then
      output needs-go "$(needed_go)"
      output earlier-path "$(runner_path)"
      # shellcheck disable=SC2031
      output earlier-gotoolchain "${GOTOOLCHAIN:-}"
    fi
    ;;
  build-after-setup-go)
    # A step cannot take a folder off PATH, but it can put the earlier ones back in front of it.
    printf '%s\n' "$EARLIER_PATH" >>"$GITHUB_PATH"
    printf 'GOTOOLCHAIN=%s\n' "$EARLIER_GOTOOLCHAIN" >>"$GITHUB_ENV"
    build
    if [ ! -x "$binary" ]; then
      echo "::error::jlci needs Go $(needed_go) or newer to build, and setup-go did not provide it."
      exit 1
    fi
    ;;
esac
