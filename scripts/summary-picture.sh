#!/usr/bin/env bash
# Makes docs/images/red-summary.png: the report of the example package, with two failing items added, on three Julias.
# Needs Chromium (or $CHROMIUM), an emoji font, and `scripts/install-tools.sh julia-1.6 julia-1.10 julia-1.12`.
set -euo pipefail
cd "$(dirname "$0")/.."

tools=${JLCI_TOOLS:-$HOME/.cache/jlci/tools}
picture=$PWD/docs/images/red-summary.png
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
go build -o "$work/" ./cmd/jlci ./scripts/summary-page
cp -R examples/Roman "$work/Roman"
. scripts/offline-depot.sh "$tools/demo-depot"
cd "$work/Roman"

# Failing items (exit code 1) are the point here.
run() {
  ../jlci run --results-json "../$1" --julia-cmd "$tools/julia-1.6/bin/julia" \
    --julia-cmd "$tools/julia-1.10/bin/julia" --julia-cmd "$tools/julia-1.12/bin/julia" || [ $? = 1 ]
}

cat >>test/writing.jl <<'JULIA'

@testitem "writes clock faces" begin
    @test roman(4) == "IIII"
end
JULIA
run main.json

cat >>test/writing.jl <<'JULIA'

@testitem "repeats a symbol for thousands" begin
    println("checking ", roman(3000))
    @test allequal(roman(3000))
end
JULIA
run branch.json

cd ..
GITHUB_SERVER_URL=https://github.com GITHUB_REPOSITORY=OWNER/Roman.jl GITHUB_SHA=main \
  ./jlci report branch.json --baseline main.json >summary.md || [ $? = 1 ]
./summary-page <summary.md >summary.html

flags=(--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update
  --disable-sync --hide-scrollbars "--user-data-dir=$work/browser" "--window-size=820,900")
# Chromium does not start as root with its sandbox on.
[ "$(id -u)" != 0 ] || flags+=(--no-sandbox)
mkdir -p "$(dirname "$picture")"
"${CHROMIUM:-chromium}" "${flags[@]}" "--screenshot=$picture" "file://$work/summary.html" 2>browser.log || { cat browser.log >&2; exit 1; }
echo "Wrote $picture"
