#!/usr/bin/env bash
# Runs a plain suite, then does what CI does, on this machine: a package's matrix, its items on two Julias, one merged summary.
# `make demo` builds jlci and installs the Julias first. Nothing here uses the network or writes into the checkout.
set -euo pipefail
cd "$(dirname "$0")/.."

tools=${JLCI_TOOLS:-$HOME/.cache/jlci/tools}
package=examples/Roman
results=$(mktemp -d)
trap 'rm -rf "$results"' EXIT

# shellcheck source=scripts/offline-depot.sh
. scripts/offline-depot.sh "$tools/demo-depot"

heading() { printf '\n==> %s\n\n' "$1"; }

heading "The plain test/runtests.jl of examples/Luhn, on Julia 1.12"
bin/jlci run examples/Luhn --julia-cmd "$tools/julia-1.12/bin/julia" --coverage

heading "The matrix that $package gets on GitHub"
bin/jlci matrix "$package" --offline

for version in 1.10 1.12; do
  heading "Its test items on Julia $version"
  # As in CI, failing items (exit code 1) are left for the report to judge.
  bin/jlci run "$package" --julia-cmd "$tools/julia-$version/bin/julia" --profile-name "Julia $version" \
    --coverage --results-json "$results/julia-$version.json" || [ $? = 1 ]
done

heading "The merged summary, without the parts that GitHub shows folded"
bin/jlci report "$results" --expected-profiles '[{"name": "Julia 1.10"}, {"name": "Julia 1.12"}]' |
  sed '/^<details>/,/^<\/details>/d' | cat -s
