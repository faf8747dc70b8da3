package sandbox

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/BurntSushi/toml"
)

func (f *fixture) compiledNames() string {
	var names []string
	for _, folder := range entriesOf([]string{filepath.Join(f.depot, "compiled", f.julia.MinorName())}) {
		names = append(names, filepath.Base(folder))
	}
	return strings.Join(names, " ")
}

func TestAnItemRunnerIsPrecompiledOnlyForAScript(t *testing.T) {
	onJulias(t, []string{"1.10", "1.12"}, func(f *fixture) {
		f.flags = nil
		f.writePackage("Parser", "", "")
		f.writePackage("TestItemRunner", section("deps", "Parser", "Dates"), "import Parser, Dates")
		// Only the runner declares Dates, which an item can load all the same.
		f.write(files{"P/ext/DatesExt.jl": module("DatesExt", "import P; P.f() = 1")})
		dir := f.writePackage("P", section("weakdeps", "Dates")+"[extensions]\nDatesExt = 'Dates'\n[compat]\nTestItemRunner = '0.1'\n"+
			testTarget("TestItemRunner"), "function f end")
		f.write(files{"P/Manifest.toml": developedEntry("TestItemRunner", "../TestItemRunner") + "deps = ['Parser']\n" + developedEntry("Parser", "../Parser")})
		forItems := func() Request {
			request := f.request(dir)
			request.ForItems = true
			return request
		}
		sandbox := f.prepare(forItems())
		f.expect("precompiled for items", f.compiledNames(), "DatesExt P")
		f.expectUpToDate("for items", sandbox, true)
		f.must(f.prepareFromCache(forItems()))
		f.expectStale(dir)

		var workers sync.WaitGroup
		for range 2 {
			workers.Add(1)
			go func() {
				defer workers.Done()
				cmd := f.julia.Command("--project="+sandbox.Dir, "-e", "import P, TestItemRunner; P.f()")
				if output, err := cmd.CombinedOutput(); err != nil {
					f.Errorf("importing the runner: %v\n%s", err, output)
				}
			}()
		}
		workers.Wait()

		f.must(os.RemoveAll(filepath.Join(f.depot, "compiled", f.julia.MinorName(), "TestItemRunner")))
		f.prepare(f.request(dir))
		f.expect("precompiled for a script", f.compiledNames(), "DatesExt P Parser TestItemRunner")
		f.expectCached(dir)
	})
}

func TestWhatIsLeftOutWithTheItemRunners(t *testing.T) {
	entry := func(name, fields string) string {
		return fmt.Sprintf("[[deps.%s]]\nuuid = %q\npath = %[1]q\n%[3]s\n", name, uuidOf(name), fields)
	}
	const nothing = "nothing is left out"
	for name, c := range map[string]struct{ tested, fields, want string }{
		"both runners":              {"P", "", "P"},
		"a shared dependency":       {"P", "deps = ['Parser']", "P Parser"},
		"a runner that is imported": {"P", "deps = ['TestItemRunner']", "P Parser TestItemRunner"},
		"a runner that is tested":   {"ReTestItems", "", "P ReTestItems"},
		"a trigger":                 {"P", "weakdeps = ['ReTestItems']", "P ReTestItems"},
		"a trigger that is absent":  {"P", section("deps.P.weakdeps", "Absent", "Parser"), "P Parser"},
		"everything needed":         {"P", "deps = ['TestItemRunner', 'ReTestItems']", nothing},
	} {
		reduced, packages := withoutItemRunners(files{
			"Project.toml": section("deps", "P", "TestItemRunner", "ReTestItems"),
			"Manifest.toml": "manifest_format = '2.0'\n" + entry("P", c.fields) +
				entry("TestItemRunner", "deps = ['Parser']") + entry("Parser", "") + entry("ReTestItems", ""),
		}, uuidOf(c.tested))
		got := strings.Join(packages, " ")
		var written struct{ Deps table }
		if _, err := toml.Decode(reduced["Manifest.toml"], &written); err != nil || len(written.Deps) != len(packages) {
			t.Errorf("%s: the manifest does not have just %s: %v\n%s", name, got, err, reduced["Manifest.toml"])
		}
		if reduced == nil {
			got = nothing
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
