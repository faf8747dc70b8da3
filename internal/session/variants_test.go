package session

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/jlci/jlci/internal/git/gittest"
	"github.com/jlci/jlci/internal/option"
	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/settings"
	"github.com/jlci/jlci/internal/testjulia"
)

// withSettings is the fixture's request for these variants of its file.
func (f *fixture) withSettings(variants ...string) Request {
	f.Helper()
	file, err := settings.Find(f.dir, "", option.Of[Request])
	if err != nil {
		f.Fatal(err)
	}
	request := f.request
	request.Variants, request.Settings = variants, Settings{File: file}.With("julia-cmd", "max-workers")
	return request
}

// outcomes has each case with its status and output on each profile.
func (o *observer) outcomes() string {
	var list []string
	for _, item := range o.Result().Items {
		for _, outcome := range item.Profiles {
			text := fmt.Sprint(item.Name, " ", outcome.ProfileName, " ", outcome.Status)
			if outcome.Output != nil && !outcome.Status.Failing() {
				text += " " + *outcome.Output
			}
			list = append(list, text)
		}
	}
	return strings.Join(list, ", ")
}

func TestVariantsAreProfilesOfOneRun(t *testing.T) {
	f := newFixture(t, map[string]string{
		"src/P.jl": "module P\nserial() = 1\nparallel() = 2\nend\n",
		"test/a.jl": `@testitem "a" begin print(Threads.nthreads(), ENV["GROUP"], ENV["KEPT"], ARGS...); P.serial() end
@testitem "b" tags=[:threads] begin @test P.parallel() == 3 end`,
		"JuliaTestItems.toml": `[jlci]
skip-tags = ["threads"]
env = {GROUP = "core", KEPT = "+"}
[jlci.variants.threaded]
threads = "2"
env = {GROUP = "parallel"}
test-args = ["$(slow)"]
skip-tags = []
allow-failure = true
[jlci.variants.mistyped]
tags = ["thread"]
`,
	})
	request := f.withSettings("plain", "threaded", "mistyped")
	request.Workers.Coverage = true
	all := f.run(request)
	results := all.Result()
	if want := "a plain passed 1core+, a threaded passed 2parallel+$(slow), b threaded failed"; all.outcomes() != want {
		t.Errorf("got %s, want %s", all.outcomes(), want)
	}
	if len(results.Legs) != 2 || !results.Legs[0].Complete || results.Legs[1].Variant != "threaded" || results.Legs[1].AllowFailure {
		t.Errorf("the legs are %+v", results.Legs)
	}
	if len(results.DefinitionErrors) != 1 || results.DefinitionErrors[0].Message != "the variant mistyped selects no test" {
		t.Errorf("the definition errors are %v", results.DefinitionErrors)
	}
	if lines := results.SummarizeCoverage().Lines; len(results.Coverage) != 1 || lines.Covered != 2 {
		t.Errorf("the variants' coverage is not merged: %+v", lines)
	}
	// What the file says is not repeated, so that the command stays right when that is edited.
	flags := slices.DeleteFunc(slices.Clone(results.Items[1].Profiles[0].Flags), func(flag string) bool { return strings.HasPrefix(flag, "--julia-cmd") })
	if got := strings.Join(flags, " "); got != "--variant=threaded --coverage" {
		t.Errorf("the failure's flags are %s", got)
	}

	// Each variant has failures of its own.
	for variant, want := range map[string]int{"plain": 0, "threaded": 1} {
		query := f.withSettings(variant).Query
		query.Selection.Failed, query.Settings = true, query.Settings.With("failed")
		if listing, err := f.session.List(t.Context(), query); err != nil || len(listing.Selected.Jobs) != want {
			t.Errorf("--failed on %s: %v, or not %d jobs", variant, err, want)
		}
	}

	// The plain run's one item is in the other shard.
	request = f.withSettings("plain", "threaded")
	request.DryRun, request.Selection.Shard = true, "2/2"
	if legs := f.run(request).Result().Legs; len(legs) != 2 {
		t.Errorf("a shard has the legs %+v", legs)
	}

	request = f.withSettings("threaded", "plain")
	request.Running.FailFast = true
	if got, want := f.run(request).outcomes(), "a threaded passed 2parallel+$(slow), a plain skipped, b threaded failed"; got != want {
		t.Errorf("with --failfast got %s, want %s", got, want)
	}
}

func TestDownstreamTestsRunAgainstTheCheckout(t *testing.T) {
	f := newFixture(t, map[string]string{
		"src/P.jl":         "module P\nused() = 1\nunused() = 2\nend\n",
		"test/runtests.jl": "error(\"the package's own tests ran\")",
	})
	downstream := func(name, bound string) map[string]string {
		return map[string]string{
			"Project.toml":        f.project(name) + fmt.Sprintf("[deps]\nP = %q\n[compat]\nP = %q\n", f.uuid("P"), bound) + testjulia.TestTarget,
			"src/" + name + ".jl": "module " + name + "\nusing P\nend\n",
			"test/runtests.jl":    "using Test, " + name + "\n@testset \"uses P\" begin @test " + name + ".P.used() == 2 end\n",
		}
	}
	testjulia.WriteFiles(t, filepath.Join(f.dir, "..", "Old"), downstream("Old", "0.0.1"))
	repository := gittest.New(t, downstream("Down", "0.1"))
	f.write("JuliaTestItems.toml", fmt.Sprintf("[jlci]\nname = 'own'\n[jlci.variants.down]\ndownstream = %q\n[jlci.variants.old]\ndownstream = '../Old'\n",
		result.FileURI(repository.Dir)))
	request := f.withSettings("down", "old")
	request.Workers.Coverage = true
	run := f.run(request)
	results := run.Result()
	if want := "uses P down failed, runtests.jl old skipped"; run.outcomes() != want {
		t.Fatalf("got %s, want %s\n%v", run.outcomes(), want, results.Items[0].Profiles[0].Messages)
	}
	if failure := results.Items[0].Profiles[0]; failure.Upstream != "." || !strings.HasPrefix(results.Legs[0].Notes[0], "the tests are those of Down 0.1.0 at ") {
		t.Errorf("the failure has %+v, and its leg %q", failure.Circumstances, results.Legs[0].Notes)
	}
	if path, isOwn := results.Roots().Relative(results.Items[0].URI); path != filepath.Base(repository.Dir)+"/test/runtests.jl" || isOwn {
		t.Errorf("its file is shown as %s", path)
	}
	if reason := results.Items[1].Profiles[0].Messages[0].Message; !strings.Contains(reason, "0.0.1") || len(results.Warnings) != 1 {
		t.Errorf("Old is skipped with %q, and the warnings are %v", reason, results.Warnings)
	}
	if len(results.Coverage) != 1 || !strings.HasSuffix(results.Coverage[0].URI, "/P/src/P.jl") || results.SummarizeCoverage().Covered != 1 {
		t.Errorf("the coverage is %+v", results.Coverage)
	}
	if entries, _ := os.ReadDir(filepath.Join(f.dir, "..", "Old")); len(entries) != 3 {
		t.Errorf("the downstream package's folder now has %v", entries)
	}
}
