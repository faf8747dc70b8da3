package cli

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/BurntSushi/toml"
	"github.com/google/go-cmp/cmp"

	"github.com/jlci/jlci/internal/command"
	"github.com/jlci/jlci/internal/command/commandtest"
	"github.com/jlci/jlci/internal/github/caller"
	"github.com/jlci/jlci/internal/julia/juliaup"
	"github.com/jlci/jlci/internal/matrix"
)

const randomWorkflow = `on: push
jobs:
  test:
    runs-on: ${{ matrix.runner.label }}
    continue-on-error: ${{ matrix.mayFail }}
    strategy: {matrix: {include: %s}}
    steps:
      - uses: julia-actions/setup-julia@v2
        with: {version: "${{ matrix.julia }}", arch: "${{ matrix.runner.arch }}"}
      - {uses: julia-actions/julia-downgrade-compat@v2, if: matrix.way.resolve}
      - uses: julia-actions/julia-runtest@v1
        with: {depwarn: "${{ matrix.way.depwarn }}", test_args: "${{ matrix.way.args }}"}
        env: {GROUP: "${{ matrix.way.group }}"}
`

type (
	oldRunner struct{ Label, Arch, Platform string }
	oldWay    struct{ Group, Depwarn, Args, Resolve string }
	oldRow    struct {
		Julia   string
		Runner  oldRunner
		Way     oldWay
		MayFail bool
	}
)

// randomRows is a grid with gaps, which may be the same for each way to run the tests.
func randomRows(r *rand.Rand) (rows []oldRow) {
	pick := func(texts ...string) string { return texts[r.IntN(len(texts))] }
	julias := []string{"min", "lts", "1", "1.10", "1.10.3", "1.11", "pre", "nightly"}
	runners := []oldRunner{
		{"ubuntu-latest", "x64", "linux-x64"}, {"ubuntu-latest", "x86", "linux-x86"}, {"ubuntu-24.04-arm", "aarch64", "linux-aarch64"},
		{"windows-latest", "x64", "windows-x64"}, {"windows-latest", "x86", "windows-x86"},
		{"macos-latest", "aarch64", "macos-aarch64"}, {"macos-15-intel", "x64", "macos-x64"},
	}
	someJulias, someRunners := r.Perm(len(julias))[:1+r.IntN(5)], r.Perm(len(runners))[:1+r.IntN(5)]
	gaps, failures, seed := r.Float64()*0.7, r.IntN(4), r.Uint64()
	for range 1 + r.IntN(4) {
		way := oldWay{pick("a", "a", "b"), pick("", "", "error"), pick("", "", "x y"), pick("", "", "", "oldest")}
		seed += r.Uint64N(2)
		holes, allMayFail := rand.New(rand.NewPCG(seed, 0)), r.IntN(3) == 0
		for _, julia := range someJulias {
			for _, runner := range someRunners {
				mayFail := []bool{false, julias[julia] == "nightly", allMayFail, r.IntN(3) == 0}[failures]
				if holes.Float64() >= gaps || len(rows) == 0 {
					rows = append(rows, oldRow{julias[julia], runners[runner], way, mayFail})
				}
			}
		}
	}
	return rows
}

// oldCombinations says of each whether it may fail, which it may only if all of its rows may.
func oldCombinations(t *testing.T, rows []oldRow, bound string) map[string]bool {
	catalog, err := juliaup.Builtin()
	if err != nil {
		t.Fatal(err)
	}
	versions := map[string]string{"nightly": "nightly", "1.10.3": "1.10.3", "lts": catalog.Channels["lts"].String(), "1": catalog.Channels["release"].String()}
	for _, version := range catalog.Versions() {
		if minor := fmt.Sprintf("1.%d", version.Minor()); version.Prerelease() == "" {
			versions[minor] = version.String()
		}
	}
	versions["min"], versions["pre"] = versions[bound], versions["1"]
	for _, channel := range []string{"alpha", "beta", "rc"} {
		if newest := catalog.Channels["alpha"]; newest.Prerelease() != "" && newest.Equal(catalog.Channels[channel]) {
			versions["pre"] = channel
		}
	}
	all := map[string]bool{}
	for _, row := range rows {
		key := fmt.Sprintf("%s %s %+v", versions[row.Julia], row.Runner.Platform, row.Way)
		mayFail, seen := all[key]
		all[key] = row.MayFail && (mayFail || !seen)
	}
	return all
}

// newCombinations reads the legs from jlci matrix, and their settings from the two files.
func (s *matrixSite) newCombinations(workflow string) map[string]bool {
	stdout, stderr, code := s.jlci("matrix", s.dir, "--offline", "--format", "json", "--workflow", workflow)
	var legs []matrix.Row
	if err := json.Unmarshal([]byte(stdout), &legs); err != nil || code != command.ExitPassed {
		s.t.Fatalf("exit %d, %v\n%s", code, err, stderr)
	}
	var file struct {
		Jlci struct {
			Variants map[string]struct {
				Env              map[string]string
				Depwarn, Resolve string
				Args             []string `toml:"test-args"`
			}
		}
	}
	if _, err := toml.DecodeFile(filepath.Join(s.dir, "JuliaTestItems.toml"), &file); err != nil && !os.IsNotExist(err) {
		s.t.Fatal(err)
	}
	call, err := caller.ReadCall(workflow, "")
	if err != nil {
		s.t.Fatal(err)
	}
	var env map[string]string
	_ = json.Unmarshal([]byte(call.With["env"]), &env)
	all := map[string]bool{}
	for _, leg := range legs {
		v := file.Jlci.Variants[leg.Variant]
		way := oldWay{env["GROUP"] + v.Env["GROUP"], call.With["depwarn"] + v.Depwarn, call.With["test_args"] + strings.Join(v.Args, " "), v.Resolve}
		all[fmt.Sprintf("%s %s %+v", leg.Version, leg.Platform, way)] = leg.AllowFailure
	}
	if len(all) != len(legs) {
		s.t.Errorf("%d legs for %d combinations", len(legs), len(all))
	}
	return all
}

func TestInitKeepsTheCombinationsOfRandomMatrices(t *testing.T) {
	for seed := range uint64(40) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			// With 1.10, several names stand for one Julia.
			bound := []string{"1.8", "1.10"}[seed%2]
			site, rows := newMatrixSite(t, bound), randomRows(rand.New(rand.NewPCG(seed, 1)))
			include, _ := json.Marshal(rows)
			site.write(".git/HEAD", "")
			site.write(".github/workflows/CI.yml", fmt.Sprintf(randomWorkflow, include))
			if _, stderr, code := site.jlci("init", site.dir, "--offline", "--uses", "OWNER/jlci@v1"); code != command.ExitPassed {
				t.Fatalf("exit %d: %s", code, stderr)
			}
			workflow := filepath.Join(site.dir, ".github", "workflows", "juliaci.yml")
			if diff := cmp.Diff(oldCombinations(t, rows, bound), site.newCombinations(workflow)); diff != "" {
				t.Errorf("(-old +new):\n%s", diff)
			}
			// The names must still hold once they have parted. Only a number can name 1.10's newest patch alone.
			if slices.ContainsFunc(rows, func(row oldRow) bool { return row.Julia == "1.10.3" }) {
				return
			}
			site.write("Project.toml", commandtest.ProjectWithBound("1.9"))
			old, later := oldCombinations(t, rows, "1.9"), site.newCombinations(workflow)
			if diff := cmp.Diff(slices.Sorted(maps.Keys(old)), slices.Sorted(maps.Keys(later))); diff != "" {
				t.Errorf("with another bound (-old +new):\n%s", diff)
			}
		})
	}
}
