package sandbox

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/jlci/jlci/internal/testjulia"
)

func (f *fixture) expectUpToDate(when string, sandbox *Sandbox, want bool) {
	f.Helper()
	if got := sandbox.UpToDate(); got != want {
		f.Errorf("%s: UpToDate is %v", when, got)
	}
}

func TestASandboxStaysUpToDateUntilAnItemChangesIt(t *testing.T) {
	onJulias(t, testjulia.Versions, func(f *fixture) {
		f.withPrecompilation()
		near := f.writePackage("Near", "", "")
		dir := f.writePackage("P", section("deps", "Near"), "")
		f.write(files{"P/Manifest.toml": fmt.Sprintf("[[Near]]\nuuid = %q\npath = '../Near'\nversion = '0.1.0'\n", uuidOf("Near"))})
		cold, warm := f.prepare(f.request(dir)), f.prepare(f.request(dir))
		f.eval(cold, "using P, Near")
		f.write(files{"P/src/P.jl": module("P", "f() = 1"), "P/test/items.jl": ""})
		for _, sandbox := range []*Sandbox{cold, warm} {
			f.expectUpToDate("after loading and editing source", sandbox, true)
			if dirs := sandbox.DevelopedDirs; len(dirs) != 2 || !filepath.IsAbs(dirs[0]) || !sameFile(dirs[0], near) || dirs[1] != dir {
				f.Errorf("DevelopedDirs is %q, want %q and %q", dirs, near, dir)
			}
		}

		f.eval(cold, `write(joinpath(dirname(Base.active_project()), "LocalPreferences.toml"), "[P]\nset = true\n")`)
		f.expectUpToDate("after a preference was set", cold, false)
		f.expectUpToDate("after a preference was set in another sandbox", warm, true)
		f.eval(warm, `write(Base.active_project(), "")`)
		f.expectUpToDate("after its project was changed", warm, false)
	})
}

func TestWhatMakesASandboxOutOfDate(t *testing.T) {
	onJulias(t, []string{"1.6"}, func(f *fixture) {
		f.publish(releases[0])
		dir := f.writePackage("P", section("deps", "Dep"), "")
		f.write(files{"P/deps/build.jl": `write("product", read("source"))`, "P/deps/source": "1"})
		sandbox := f.prepare(f.request(dir))
		f.expect("developed folders", fmt.Sprint(sandbox.DevelopedDirs), fmt.Sprint([]string{dir}))

		for _, path := range []string{
			filepath.Join(f.depot, "packages", "Dep"), filepath.Join(f.registry, "Dep", "Compat.toml"), filepath.Join(dir, "Project.toml"),
			filepath.Join(dir, "deps", "product"), sandbox.entry.file("snapshot.json"), filepath.Join(sandbox.Dir, "Manifest.toml"),
		} {
			aside := filepath.Join(f.TempDir(), "aside")
			f.must(os.Rename(path, aside))
			f.expectUpToDate("without "+path, sandbox, false)
			f.must(os.Rename(aside, path))
			f.expectUpToDate("with "+path+" back", sandbox, true)
		}

		// None of these changes the sandbox's files, and another run makes the cache valid again.
		for name, content := range (files{"P/deps/source": "2", "P/Artifacts.toml": ""}) {
			f.write(files{name: content})
			f.expectUpToDate("after a change to "+name, sandbox, false)
			next := f.prepare(f.request(dir))
			f.expectUpToDate("after another run saw "+name, sandbox, false)
			f.expectUpToDate("the run that saw "+name, next, true)
			sandbox = next
		}
	})
}
