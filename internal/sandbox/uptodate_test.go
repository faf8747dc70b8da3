package sandbox

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/jlci/jlci/internal/testjulia"
)

func (w *world) expectUpToDate(when string, sandbox *Sandbox, want bool) {
	w.Helper()
	if got := sandbox.UpToDate(); got != want {
		w.Errorf("%s: UpToDate is %v", when, got)
	}
}

func TestASandboxStaysUpToDateUntilAnItemChangesIt(t *testing.T) {
	onJulias(t, testjulia.Versions, func(w *world) {
		w.withPrecompilation()
		near := w.writePackage("Near", "", "")
		dir := w.writePackage("P", section("deps", "Near"), "")
		w.write(files{"P/Manifest.toml": fmt.Sprintf("[[Near]]\nuuid = %q\npath = '../Near'\nversion = '0.1.0'\n", uuidOf("Near"))})
		cold, warm := w.prepare(w.request(dir)), w.prepare(w.request(dir))
		w.eval(cold, "using P, Near")
		w.write(files{"P/src/P.jl": module("P", "f() = 1"), "P/test/items.jl": ""})
		for _, sandbox := range []*Sandbox{cold, warm} {
			w.expectUpToDate("after loading and editing source", sandbox, true)
			if dirs := sandbox.DevelopedDirs; len(dirs) != 2 || !filepath.IsAbs(dirs[0]) || !sameFolder(dirs[0], near) || dirs[1] != dir {
				w.Errorf("DevelopedDirs is %q, want %q and %q", dirs, near, dir)
			}
		}

		w.eval(cold, `write(joinpath(dirname(Base.active_project()), "LocalPreferences.toml"), "[P]\nset = true\n")`)
		w.expectUpToDate("after a preference was set", cold, false)
		w.expectUpToDate("after a preference was set in another sandbox", warm, true)
		w.eval(warm, `write(Base.active_project(), "")`)
		w.expectUpToDate("after its project was changed", warm, false)
	})
}

func TestWhatMakesASandboxOutOfDate(t *testing.T) {
	onJulias(t, []string{"1.6"}, func(w *world) {
		w.publish(releases[0])
		dir := w.writePackage("P", section("deps", "Dep"), "")
		w.write(files{"P/deps/build.jl": `write("product", read("source"))`, "P/deps/source": "1"})
		sandbox := w.prepare(w.request(dir))
		w.expect("developed folders", fmt.Sprint(sandbox.DevelopedDirs), fmt.Sprint([]string{dir}))

		for _, path := range []string{
			filepath.Join(w.depot, "packages", "Dep"), filepath.Join(w.registry, "Dep", "Compat.toml"), filepath.Join(dir, "Project.toml"),
			filepath.Join(dir, "deps", "product"), sandbox.entry.file("snapshot.json"), filepath.Join(sandbox.Dir, "Manifest.toml"),
		} {
			aside := filepath.Join(w.TempDir(), "aside")
			w.must(os.Rename(path, aside))
			w.expectUpToDate("without "+path, sandbox, false)
			w.must(os.Rename(aside, path))
			w.expectUpToDate("with "+path+" back", sandbox, true)
		}

		// None of these changes the sandbox's files, and another run makes the cache valid again.
		for name, content := range (files{"P/deps/source": "2", "P/Artifacts.toml": ""}) {
			w.write(files{name: content})
			w.expectUpToDate("after a change to "+name, sandbox, false)
			next := w.prepare(w.request(dir))
			w.expectUpToDate("after another run saw "+name, sandbox, false)
			w.expectUpToDate("the run that saw "+name, next, true)
			sandbox = next
		}
	})
}
