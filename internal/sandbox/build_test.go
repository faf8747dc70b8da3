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

func (w *world) read(name string) string {
	w.Helper()
	content, err := os.ReadFile(filepath.Join(w.root, name))
	w.must(err)
	return string(content)
}

func developedEntry(name, path string) string {
	return fmt.Sprintf("[[%s]]\nuuid = %q\npath = %q\nversion = \"0.1.0\"\n", name, uuidOf(name), path)
}

// interruptAt ends a run, without any clean-up in Julia, once it has printed word.
func (w *world) interruptAt(dir, word string) {
	w.Helper()
	ctx, cancel := context.WithCancel(w.Context())
	defer cancel()
	request := w.request(dir)
	request.Output = cancelOnOutput{word, cancel}
	if _, err := Prepare(ctx, request); !errors.Is(err, context.Canceled) {
		w.Fatalf("got %v, want a run that is cancelled at %q", err, word)
	}
}

func TestABuildDependsOnWhatItUses(t *testing.T) {
	onJulias(t, []string{"1.0", "1.12"}, func(w *world) {
		dir := w.writePackage("P", "", "")
		used := files{
			"P/deps/gen.jl": `write("../src/product.jl", string(time()))`, "P/src/constants.jl": "", "P/src/text.jl": "",
			"P/test/data.json": "", "P/src/copied.jl": "", "P/csrc/unseen.c": "", "P/deps/tools/unseen.jl": "", "outside/VERSION": "", "outside/common.jl": "",
			"P/gen/child.jl": `include("inner.jl")`, "P/gen/inner.jl": "",
		}
		w.write(used)
		w.write(files{"P/results.json": "", "P/deps/build.jl": `include("gen.jl"); include("../src/constants" * ".jl"); include("../../outside/common.jl")
			cp("../src/copied.jl", "copy"; force=true); read("../src/text" * ".jl"); collect(eachline("../test/data" * ".json")); open(close, "../../outside/VERSION")
			for_another_julia = "../gen/child.jl"
			# See https://example.invalid/P.jl, or "https://example.invalid/P.jl/issues".
			abspath(PROGRAM_FILE) == @__FILE__() && write("product", string(time())); write("../../outside/product", string(time()))`})
		w.prepare(w.request(dir))
		w.expectCached(dir)
		// An attempt to build voids the record, so that is put back for the next change.
		record := fileStamps(filepath.Join(w.cache, "sandboxes"))
		for path := range record {
			content, _ := os.ReadFile(path)
			record[path] = string(content)
		}
		expectRebuild := func(name string) {
			w.Helper()
			if w.withoutJulia(w.request(dir)) == nil {
				w.Errorf("a change to %s was served from the cache", name)
			}
			testjulia.WriteFiles(w, "", record)
		}
		for name, content := range used {
			w.write(files{name: content + "\n"})
			expectRebuild(name)
			w.write(files{name: content})
			w.expectCached(dir)
		}
		for _, name := range []string{"P/deps/product", "P/src/product.jl", "outside/product"} {
			content := w.read(name)
			w.must(os.Remove(filepath.Join(w.root, name)))
			expectRebuild(name)
			w.write(files{name: content[:len(content)/2]})
			expectRebuild(name)
			w.write(files{name: content})
		}
		w.write(files{"P/src/P.jl": module("P", "f() = 1"), "P/test/items.jl": "", "P/test/written.csv": "", "P/results.json": "{}", "P/README.md": ""})
		w.write(files{"P/src/.P.jl.swp": "", "P/src/P.jl~": "", "P/src/#P.jl#": "", "P/.DS_Store": ""})
		w.expectCached(dir)

		w.write(files{"P/deps/gen.jl": "println(\"configuring\")\nerror(\"no compiler\")"})
		reason := w.expectUnresolved(w.request(dir), "build.jl failed: no compiler", "gen.jl:2")
		if strings.Contains(reason, "Stacktrace") || strings.Contains(reason, "[1]") || strings.Contains(reason, w.cache) {
			w.Errorf("the reason has a trace:\n%s", reason)
		}
	})
}

func TestOnlyTheLatestWholeBuildCounts(t *testing.T) {
	onJulias(t, []string{"1.10"}, func(w *world) {
		dir := w.writePackage("P", "", "")
		const good = `write("product", "whole")`
		w.write(files{"P/deps/build.jl": good})
		w.must(w.prepare(w.request(dir)).Close())

		// What it leaves is in no file that the first build knew of.
		w.write(files{"P/deps/build.jl": `write("../src/half.jl", "("); println("half way"); sleep(3600)`})
		w.interruptAt(dir, "half way")
		w.write(files{"P/deps/build.jl": good})
		w.expectStale(dir)

		w.write(files{"P/deps/build.jl": `write("product", string(VERSION))`})
		first := w.prepare(w.request(dir))
		other := w.request(dir)
		other.Julia = testjulia.Julia(w, "1.6", w.depot)
		second := w.prepare(other)
		if warnings := fmt.Sprint(second.Warnings); !strings.Contains(warnings, "the build of P on Julia 1.6") || !strings.Contains(warnings, "deps/product") {
			w.Errorf("got the warnings %s for a product that was in use", warnings)
		}
		w.must(errors.Join(first.Close(), second.Close()))
		w.expect("warnings", fmt.Sprint(w.prepare(w.request(dir)).Warnings), "[]")
		w.expect("built for", w.read("P/deps/product"), w.julia.Version.String())

		// The script stands in for an editor that saves during the build.
		w.write(files{"P/deps/gen.jl": "", "P/deps/build.jl": `include("gen.jl"); write("draft", "error()"); mv("draft", "gen.jl"; force=true)`})
		w.prepare(w.request(dir))
		w.expectStale(dir)
	})
}

func TestDevelopedDependenciesAreBuiltFirstAndWatched(t *testing.T) {
	onJulias(t, []string{"1.10"}, func(w *world) {
		w.writePackage("Tools", "", `include("../deps/built.jl"); include("more.jl")`)
		dir := w.writePackage("P", section("deps", "Tools"), "")
		w.write(files{
			"P/Manifest.toml":     developedEntry("Tools", "../Tools"),
			"P/deps/build.jl":     `import Tools; write("../LocalPreferences.toml", "[P]\nfound = $(Tools.A + Tools.B)")`,
			"Tools/deps/build.jl": `write("built.jl", "const A = 1")`,
			"Tools/src/more.jl":   "const B = 1",
		})
		found := func() string {
			return w.eval(w.prepare(w.request(dir)), fmt.Sprintf(`print(Base.get_preferences(Base.UUID(%q))["found"])`, uuidOf("P")))
		}
		w.expect("the preference that the build set", found(), "2")
		w.expectCached(dir)
		w.write(files{"Tools/src/more.jl": "const B = 2"})
		w.expectStale(dir)
	})
}

func TestPackagesShareTheBuildOfACheckout(t *testing.T) {
	onJulias(t, []string{"1.10"}, func(w *world) {
		tools, dir := w.writePackage("Tools", "", ""), w.writePackage("P", section("deps", "Tools"), "")
		w.write(files{
			"P/Manifest.toml":     developedEntry("Tools", "../Tools"),
			"P/deps/build.jl":     `cp("../../Tools/deps/product", "copy"; force=true)`,
			"Tools/deps/build.jl": `write("product", string(time()))`,
		})
		w.prepare(w.request(tools))
		product := w.read("Tools/deps/product")
		w.expect("warnings", fmt.Sprint(w.prepare(w.request(dir)).Warnings), "[]")
		w.expect("the product", w.read("P/deps/copy"), product)
		w.expectCached(tools)
		w.expectCached(dir)

		w.write(files{"Tools/deps/source.c": ""})
		w.prepare(w.request(tools))
		w.prepare(w.request(dir))
		w.expect("the product after a change", w.read("P/deps/copy"), w.read("Tools/deps/product"))
		w.expectCached(tools)
		w.expectCached(dir)
	})
}

func TestAnInstalledPackageThatFailedToBuildIsBuiltAgain(t *testing.T) {
	onJulias(t, []string{"1.10"}, func(w *world) {
		compiler := filepath.Join(w.root, "compiler")
		testjulia.WriteFiles(w, w.repository("Dep"), files{"deps/build.jl": fmt.Sprintf(
			`write("product", "half"); foreach(println, 1:100); isfile(%q) || error("no compiler"); write("product", "whole")`, compiler)})
		w.publish(releases[0])
		dir := w.writePackage("P", section("deps", "Dep"), "")
		reason := w.expectUnresolved(w.request(dir))
		if !strings.HasPrefix(reason, "Error building `Dep`: no compiler\n") || strings.Contains(reason, "Stacktrace") {
			w.Errorf("the reason should open with the cause, and have no trace:\n%s", reason)
		}
		w.write(files{"compiler": ""})
		const code = `import Dep; print(read(joinpath(pkgdir(Dep), "deps", "product"), String))`
		w.expect("the product", w.eval(w.prepare(w.request(dir)), code), "whole")
	})
}
