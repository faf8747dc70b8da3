package sandbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jlci/jlci/internal/testjulia"
)

func (f *fixture) read(name string) string {
	f.Helper()
	content, err := os.ReadFile(filepath.Join(f.root, name))
	f.must(err)
	return string(content)
}

func developedEntry(name, path string) string {
	return fmt.Sprintf("[[%s]]\nuuid = %q\npath = %q\nversion = \"0.1.0\"\n", name, uuidOf(name), path)
}

// interruptAt ends a run, without any clean-up in Julia, once it has printed word.
func (f *fixture) interruptAt(dir, word string) {
	f.Helper()
	ctx, cancel := context.WithCancel(f.Context())
	defer cancel()
	request := f.request(dir)
	request.Output = cancelOnOutput{word, cancel}
	if _, err := Prepare(ctx, request); !errors.Is(err, context.Canceled) {
		f.Fatalf("got %v, want a run that is cancelled at %q", err, word)
	}
}

func TestABuildDependsOnWhatItUses(t *testing.T) {
	onJulias(t, []string{"1.0", "1.12"}, func(f *fixture) {
		dir := f.writePackage("P", "", "")
		used := files{
			"P/deps/gen.jl": `write("../src/product.jl", string(time()))`, "P/src/constants.jl": "", "P/src/text.jl": "",
			"P/test/data.json": "", "P/src/copied.jl": "", "P/csrc/unseen.c": "", "P/deps/tools/unseen.jl": "", "outside/VERSION": "", "outside/common.jl": "",
			"P/gen/child.jl": `include("inner.jl")`, "P/gen/inner.jl": "",
		}
		f.write(used)
		f.write(files{"P/results.json": "", "P/deps/build.jl": `include("gen.jl"); include("../src/constants" * ".jl"); include("../../outside/common.jl")
			cp("../src/copied.jl", "copy"; force=true); read("../src/text" * ".jl"); collect(eachline("../test/data" * ".json")); open(close, "../../outside/VERSION")
			for_another_julia = "../gen/child.jl"
			# See https://example.invalid/P.jl, or "https://example.invalid/P.jl/issues".
			abspath(PROGRAM_FILE) == @__FILE__() && write("product", string(time())); write("../../outside/product", string(time()))`})
		f.prepare(f.request(dir))
		f.expectCached(dir)
		// An attempt to build deletes the record, so that is put back for the next change.
		record := fileStamps(filepath.Join(f.cache, "sandboxes"))
		for path := range record {
			content, _ := os.ReadFile(path)
			record[path] = string(content)
		}
		expectRebuild := func(name string) {
			f.Helper()
			if f.prepareFromCache(f.request(dir)) == nil {
				f.Errorf("a change to %s was served from the cache", name)
			}
			testjulia.WriteFiles(f, "", record)
		}
		for name, content := range used {
			f.write(files{name: content + "\n"})
			expectRebuild(name)
			f.write(files{name: content})
			f.expectCached(dir)
		}
		for _, name := range []string{"P/deps/product", "P/src/product.jl", "outside/product"} {
			content := f.read(name)
			f.must(os.Remove(filepath.Join(f.root, name)))
			expectRebuild(name)
			f.write(files{name: content[:len(content)/2]})
			expectRebuild(name)
			f.write(files{name: content})
		}
		f.write(files{"P/src/P.jl": module("P", "f() = 1"), "P/test/items.jl": "", "P/test/written.csv": "", "P/results.json": "{}", "P/README.md": ""})
		f.write(files{"P/src/.P.jl.swp": "", "P/src/P.jl~": "", "P/src/#P.jl#": "", "P/.DS_Store": ""})
		f.expectCached(dir)

		f.write(files{"P/deps/gen.jl": "println(\"configuring\")\nerror(\"no compiler\")"})
		reason := f.expectUnresolved(f.request(dir), "build.jl failed: no compiler", "gen.jl:2")
		if strings.Contains(reason, "Stacktrace") || strings.Contains(reason, "[1]") || strings.Contains(reason, f.cache) {
			f.Errorf("the reason has a trace:\n%s", reason)
		}
	})
}

func TestOnlyTheLatestCompleteBuildCounts(t *testing.T) {
	onJulias(t, []string{"1.10"}, func(f *fixture) {
		dir := f.writePackage("P", "", "")
		const good = `write("product", "whole")`
		f.write(files{"P/deps/build.jl": good})
		f.must(f.prepare(f.request(dir)).Close())

		// It writes a file that is not in the record of the first build.
		f.write(files{"P/deps/build.jl": `write("../src/half.jl", "("); println("half way"); sleep(3600)`})
		f.interruptAt(dir, "half way")
		f.write(files{"P/deps/build.jl": good})
		f.expectStale(dir)

		f.write(files{"P/deps/build.jl": `write("product", string(VERSION))`})
		first := f.prepare(f.request(dir))
		other := f.request(dir)
		other.Julia = testjulia.Julia(f, "1.6", f.depot)
		second := f.prepare(other)
		if warnings := fmt.Sprint(second.Warnings); !strings.Contains(warnings, "the build of P on Julia 1.6") || !strings.Contains(warnings, "deps/product") {
			f.Errorf("got the warnings %s for a product that was in use", warnings)
		}
		f.must(errors.Join(first.Close(), second.Close()))
		f.expect("warnings", fmt.Sprint(f.prepare(f.request(dir)).Warnings), "[]")
		f.expect("built for", f.read("P/deps/product"), f.julia.Version.String())

		// The script stands in for an editor that saves during the build.
		f.write(files{"P/deps/gen.jl": "", "P/deps/build.jl": `include("gen.jl"); write("draft", "error()"); mv("draft", "gen.jl"; force=true)`})
		f.prepare(f.request(dir))
		f.expectStale(dir)
	})
}

func TestDevelopedDependenciesAreBuiltFirstAndWatched(t *testing.T) {
	onJulias(t, []string{"1.10"}, func(f *fixture) {
		f.writePackage("Tools", "", `include("../deps/built.jl"); include("more.jl")`)
		dir := f.writePackage("P", section("deps", "Tools"), "")
		f.write(files{
			"P/Manifest.toml":     developedEntry("Tools", "../Tools"),
			"P/deps/build.jl":     `import Tools; write("../LocalPreferences.toml", "[P]\nfound = $(Tools.A + Tools.B)")`,
			"Tools/deps/build.jl": `write("built.jl", "const A = 1")`,
			"Tools/src/more.jl":   "const B = 1",
		})
		found := func() string {
			return f.eval(f.prepare(f.request(dir)), fmt.Sprintf(`print(Base.get_preferences(Base.UUID(%q))["found"])`, uuidOf("P")))
		}
		f.expect("the preference that the build set", found(), "2")
		f.expectCached(dir)
		f.write(files{"Tools/src/more.jl": "const B = 2"})
		f.expectStale(dir)
	})
}

func TestPackagesShareTheBuildOfACheckout(t *testing.T) {
	onJulias(t, []string{"1.10"}, func(f *fixture) {
		tools, dir := f.writePackage("Tools", "", ""), f.writePackage("P", section("deps", "Tools"), "")
		f.write(files{
			"P/Manifest.toml":     developedEntry("Tools", "../Tools"),
			"P/deps/build.jl":     `cp("../../Tools/deps/product", "copy"; force=true)`,
			"Tools/deps/build.jl": `write("product", string(time()))`,
		})
		f.prepare(f.request(tools))
		product := f.read("Tools/deps/product")
		f.expect("warnings", fmt.Sprint(f.prepare(f.request(dir)).Warnings), "[]")
		f.expect("the product", f.read("P/deps/copy"), product)
		f.expectCached(tools)
		f.expectCached(dir)

		f.write(files{"Tools/deps/source.c": ""})
		f.prepare(f.request(tools))
		f.prepare(f.request(dir))
		f.expect("the product after a change", f.read("P/deps/copy"), f.read("Tools/deps/product"))
		f.expectCached(tools)
		f.expectCached(dir)
	})
}

func TestAnInstalledPackageThatFailedToBuildIsBuiltAgain(t *testing.T) {
	onJulias(t, []string{"1.10"}, func(f *fixture) {
		compiler := filepath.Join(f.root, "compiler")
		testjulia.WriteFiles(f, f.repository("Dep"), files{"deps/build.jl": fmt.Sprintf(
			`write("product", "half"); foreach(println, 1:100); isfile(%q) || error("no compiler"); write("product", "whole")`, compiler)})
		f.publish(releases[0])
		dir := f.writePackage("P", section("deps", "Dep"), "")
		reason := f.expectUnresolved(f.request(dir))
		if !strings.HasPrefix(reason, "Error building `Dep`: no compiler\n") || strings.Contains(reason, "Stacktrace") {
			f.Errorf("the reason should open with the cause, and have no trace:\n%s", reason)
		}
		f.write(files{"compiler": ""})
		const code = `import Dep; print(read(joinpath(pkgdir(Dep), "deps", "product"), String))`
		f.expect("the product", f.eval(f.prepare(f.request(dir)), code), "whole")
	})
}
