#!/usr/bin/env bash
# Installs development tools with micromamba, each into its own folder under JLCI_TOOLS.
# Usage: install-tools.sh NAME...
set -euo pipefail

tools=${JLCI_TOOLS:-$HOME/.cache/jlci/tools}

spec_of() {
  case $1 in
    julia-1.0) echo julia=1.0.3 ;;
    julia-1.6) echo julia=1.6.5 ;;
    julia-1.10) echo julia=1.10.4 ;;
    julia-1.12) echo julia=1.12.5 ;;
    act) echo act=0.2.87 ;;
    actionlint) echo actionlint=1.7.12 shellcheck ;;
    juliaup) echo juliaup=1.19.9 ;;
    readers) echo 'lcov junitparser diff-cover nodejs=24' ;;
    golangci-lint) echo 'golangci-lint=2.*' ;;
    *) echo "install-tools.sh: unknown tool $1" >&2; return 2 ;;
  esac
}

# The reference parser of TAP 14, and the JSON-RPC client of VS Code's Julia extension, are published only on npm.
npm_spec_of() {
  if [ "$1" = readers ]; then echo tap-parser@18.3.4 vscode-jsonrpc@9.0.1; fi
}

for name in "$@"; do
  spec=$(spec_of "$name")
  read -ra modules <<<"$(npm_spec_of "$name")"
  wanted="$spec${modules[*]:+ ${modules[*]}}"
  # The stamp is written last, so an interrupted or outdated install is made again.
  stamp=$tools/$name/.installed
  if [ -f "$stamp" ] && [ "$(cat "$stamp")" = "$wanted" ]; then continue; fi
  echo "Installing $wanted into $tools/$name" >&2
  rm -rf "${tools:?}/$name"
  read -ra packages <<<"$spec"
  micromamba create --quiet --yes --prefix "$tools/$name" --override-channels --channel conda-forge "${packages[@]}" >&2
  if [ "${#modules[@]}" -gt 0 ]; then
    PATH=$tools/$name/bin:$PATH npm install --silent --no-audit --no-fund --ignore-scripts --prefix "$tools/$name" "${modules[@]}" >&2
  fi
  echo "$wanted" >"$stamp"
done
