package sandbox

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/jlci/jlci/internal/testjulia"
)

// In this registry the newest Tool holds Dep at 1, and Old always does.
var releases = []release{
	{"Dep", "1.0.0", nil}, {"Dep", "2.0.0", nil},
	{"Tool", "1.0.0", nil}, {"Tool", "1.1.0", map[string]int{"Dep": 1}},
	{"Old", "1.0.0", map[string]int{"Dep": 1}},
}

func testTarget(names ...string) string {
	return section("extras", names...) + `[targets]` + "\n" + `test = ["` + strings.Join(names, `", "`) + `"]` + "\n"
}

func registeredEntry(name, version, tree string) string {
	return fmt.Sprintf("[[%s]]\nuuid = %q\nversion = %q\ngit-tree-sha1 = %q\n", name, uuidOf(name), version, tree)
}

func (w *world) expectUnresolved(request Request, parts ...string) (reason string) {
	w.Helper()
	_, err := Prepare(w.Context(), request)
	var failure *UnresolvedError
	if !errors.As(err, &failure) {
		w.Fatalf("got %v, want an UnresolvedError\n%s", err, &w.output)
	}
	for _, part := range parts {
		if !strings.Contains(failure.Reason, part) {
			w.Errorf("the reason lacks %q:\n%s", part, failure.Reason)
		}
	}
	return failure.Reason
}

// expectUntouched fails the test if a file under the root has changed when the returned function is called.
func (w *world) expectUntouched() func() {
	before := fileStamps(w.root)
	return func() {
		w.Helper()
		if diff := cmp.Diff(before, fileStamps(w.root)); diff != "" {
			w.Errorf("the checkout changed:\n%s", diff)
		}
	}
}

// expectNothingCompiled compares content, since loading a precompiled file changes its time.
func (w *world) expectNothingCompiled() func() {
	digests := func() files {
		found := fileStamps(filepath.Join(w.depot, "compiled"))
		for path := range found {
			found[path] = fileDigest(path)
		}
		return found
	}
	before := digests()
	return func() {
		w.Helper()
		w.expect("precompiled by the worker", cmp.Diff(before, digests()), "")
	}
}

// One resolve for everything could as well choose the newest Tool and the older Dep.
func TestThePackagesOwnDependenciesAreResolvedFirst(t *testing.T) {
	onJulias(t, testjulia.Versions, func(w *world) {
		if !w.julia.AtLeast(1, 1) {
			w.withPrecompilation() // each later Julia does so in another test
		}
		w.publish(releases...)
		dir := w.writePackage("P", section("deps", "Dep")+testTarget("Tool", "Test"), "import Dep")
		check := w.expectUntouched()
		sandbox := w.prepare(w.request(dir))
		const code = `import P, Dep, Tool; print(Dep.V, " ", Tool.V, " ", dirname(dirname(pathof(P))))`
		got := w.eval(sandbox, code)
		w.expect("versions and pkgdir", got, "2.0.0 1.0.0 "+dir)
		w.expect("warnings", fmt.Sprint(sandbox.Warnings), "[]")
		check()
		w.expect("Pkg.test", w.pkgTest(dir, dir, code), got)
	})
}

func TestAManifestIsKeptUntilItCannotBe(t *testing.T) {
	onJulias(t, []string{"1.0", "1.12"}, func(w *world) {
		inner := map[string]int{"Inner": 0}
		old := w.publish(release{"Inner", "0.1.0", nil}, release{"Dep", "1.0.0", inner})
		w.publish(release{"Dep", "1.1.0", inner}, release{"Dep", "2.0.0", inner})
		w.writePackage("Inner", "", "")
		// The manifest is in a newer format than Julia 1.0's, and has a standard library that it lacks.
		manifest := "julia_version = \"1.12.0\"\nmanifest_format = \"2.0\"\n" + strings.Replace(registeredEntry("Dep", "1.0.0", old), "[[", "[[deps.", 1) +
			fmt.Sprintf("deps = [\"Inner\"]\n[[deps.Inner]]\nuuid = %q\npath = \"../Inner\"\nversion = \"0.1.0\"\n", uuidOf("Inner")) +
			"[[deps.StyledStrings]]\nuuid = \"f489334b-da3d-4c2e-b8f0-e476e12c162b\"\nversion = \"1.11.0\"\n"
		w.write(files{"P/Manifest.toml": manifest})
		dir := w.writePackage("P", section("deps", "Dep"), "")
		sandbox := w.prepare(w.request(dir))
		w.expect("kept", w.eval(sandbox, "import Dep; print(Dep.V)")+fmt.Sprint(sandbox.Warnings), "1.0.0[]")

		w.writePackage("P", section("deps", "Dep")+"[compat]\nDep = \"1.1\"\n", "")
		check := w.expectUntouched()
		const warning = "[the versions in Manifest.toml do not resolve here, so they were resolved again: Dep 1.0.0 to 1.1.0]"
		w.expect("resolved again", fmt.Sprint(w.prepare(w.request(dir)).Warnings), warning)
		sandbox = w.prepare(w.request(dir))
		w.expect("from the cache", fmt.Sprint(sandbox.Warnings), warning)
		resolved, err := readManifest(filepath.Join(sandbox.Dir, "Manifest.toml"))
		w.must(err)
		w.expect("the developed package", resolved.entries[uuidOf("Inner")].Path, filepath.Join(w.root, "Inner"))
		w.expect("the package's needs", fmt.Sprint(resolved.entries[uuidOf("P")].needs), "["+uuidOf("Dep")+"]")
		check()
	})
}

func TestSourcesAndExtensions(t *testing.T) {
	onJulias(t, []string{"1.12"}, func(w *world) {
		w.withPrecompilation()
		w.publish(releases[0])
		w.writePackage("Inner", "", "const V = 7")
		w.writePackage("Near", section("deps", "Inner")+"[sources]\nInner = {path = \"../Inner\"}\n", "using Inner: V")
		w.write(files{"P/ext/DepExt.jl": module("DepExt", "import P, Dep; P.f() = Dep.V")})
		// Absent is in no registry, and a dependency only for Julias without extensions.
		dir := w.writePackage("P", section("deps", "Near", "Absent")+section("weakdeps", "Dep", "Absent")+`
			[extensions]
			DepExt = "Dep"
			[sources]
			Near = {path = "../Near"}
			[targets]
			test = ["Dep"]`, "import Near; function f end")
		check := w.expectUntouched()
		sandbox := w.prepare(w.request(dir))
		precompiled := w.expectNothingCompiled()
		w.expect("values", w.eval(sandbox, `import P, Dep; print(P.Near.V, " ", P.f())`), "7 1.0.0")
		precompiled()
		check()
	})
}

func TestSourcesNeedJulia111(t *testing.T) {
	onJulias(t, []string{"1.10"}, func(w *world) {
		w.publish(releases[0])
		w.writePackage("Near", "", "")
		dir := w.writePackage("P", section("deps", "Near")+"[sources]\nNear = {path = \"../Near\"}\n", "")
		w.expectUnresolved(w.request(dir), "Near", "[sources]", "1.11")
	})
}

// The bound in docs counts only where Julia knows workspaces.
func TestWorkspace(t *testing.T) {
	onJulias(t, []string{"1.10", "1.12"}, func(w *world) {
		w.publish(releases[:2]...)
		dir := w.writePackage("P", "[workspace]\nprojects = [\"test\", \"docs\"]\n", "")
		w.write(files{
			"P/test/Project.toml": section("deps", "P", "Dep") + "[sources]\nP = {path = \"..\"}\n",
			"P/docs/Project.toml": section("deps", "Dep") + "[compat]\nDep = \"1\"\n",
		})
		check := w.expectUntouched()
		const code = `import P, Dep; print(Dep.V, " ", pkgdir(P))`
		got := w.eval(w.prepare(w.request(dir)), code)
		w.expect("version and pkgdir", got, map[bool]string{false: "2.0.0 ", true: "1.0.0 "}[w.julia.AtLeast(1, 12)]+dir)
		check()
		if w.julia.AtLeast(1, 12) {
			w.expect("Pkg.test", w.pkgTest(dir, dir, code), got)
		}
	})
}

func TestAnEnclosingProjectAndPreferences(t *testing.T) {
	onJulias(t, []string{"1.10"}, func(w *world) {
		w.withPrecompilation()
		w.writePackage("libs/Near", "", "")
		dir := w.writePackage("libs/P", section("deps", "Near"), `import Near
			const PRECOMPILED = ccall(:jl_generating_output, Cint, ()) == 1
			const SET = join(sort(["$k=$v" for (k, v) in Base.get_preferences(Base.PkgId(@__MODULE__).uuid)]), " ")`)
		w.write(files{
			"Project.toml": section("deps", "P") + "[preferences.P]\na = \"outer\"\nb = \"outer\"\n",
			"Manifest.toml": fmt.Sprintf("[[P]]\nuuid = %q\npath = \"libs/P\"\nversion = \"0.1.0\"\ndeps = [\"Near\"]\n"+
				"[[Near]]\nuuid = %q\npath = \"libs/Near\"\nversion = \"0.1.0\"\n", uuidOf("P"), uuidOf("Near")),
			"LocalPreferences.toml":             "[P]\nb = \"local\"\nc = \"local\"\nd = \"local\"\n",
			"libs/P/test/Project.toml":          section("deps", "Test") + "[preferences.P]\nc = \"test\"\n",
			"libs/P/test/LocalPreferences.toml": "[P]\nd = 4\n",
		})
		testjulia.AddEmptyRegistry(w, w.depot)
		check := w.expectUntouched()
		sandbox := w.prepare(w.request(dir))
		precompiled := w.expectNothingCompiled()
		const code = `import P; print(P.PRECOMPILED, " ", P.SET, " ", Base.identify_package("Near"))`
		got := w.eval(sandbox, code)
		w.expect("while precompiling", got, "true a=outer b=local c=test d=4 nothing")
		precompiled()
		check()
		w.expect("Pkg.test", w.pkgTest(w.root, dir, code), got)
	})
}

func TestACompatBotsBoundIsForced(t *testing.T) {
	onJulias(t, []string{"1.10", "1.12"}, func(w *world) {
		w.publish(releases...)
		project := section("deps", "Dep", "Old") + "[compat]\nDep = \"1, 2\"\n"
		request := w.request(w.writePackage("P", project, ""))
		request.ForceLatestCompatible = true
		if w.julia.AtLeast(1, 12) {
			// The bound is then in a project that Pkg.test does not force.
			w.write(files{"P/test/Project.toml": section("deps", "Test")})
		}
		w.expectUnresolved(request, "Unsatisfiable", "Dep")
		if !w.julia.AtLeast(1, 12) {
			w.writePackage("P", section("deps", "Dep")+testTarget("Tool")+"[compat]\nDep = \"1, 2\"\n", "")
			w.write(files{"P/Manifest.toml": registeredEntry("Dep", "1.0.0", w.git(w.repository("Dep"), "rev-parse", "HEAD~^{tree}"))})
			w.expect("where it can be met", w.eval(w.prepare(request), "import Dep; print(Dep.V)"), "2.0.0")
		}
	})
}

func TestTheBuildScriptRunsUntilTheCheckoutIsBuilt(t *testing.T) {
	onJulias(t, []string{"1.6"}, func(w *world) {
		w.writePackage("P", section("extras", "Dates")+"[targets]\nbuild = [\"Dates\"]\n", `include("../gen/built.jl")`)
		w.write(files{"P/deps/build.jl": `import Dates; mkpath("../gen"); write("../gen/built.jl", "const DIR = $(repr(basename(pwd())))")`})
		dir := filepath.Join(w.root, "P")
		before := keys(fileStamps(dir))
		w.expect("built", w.eval(w.prepare(w.request(dir)), "import P; print(P.DIR)"), "deps")
		product := filepath.Join(dir, "gen", "built.jl")
		w.expectCached(dir)
		if err := os.Remove(product); err != nil {
			w.Fatal(err)
		}
		w.expect("files besides the product", cmp.Diff(before, keys(fileStamps(dir))), "")
		w.expectStale(dir)
		w.write(files{"P/gen/built.jl": "# a placeholder that is checked in"})
		w.cloneAgain(dir)
		w.expectStale(dir)

		w.write(files{"P/deps/build.jl": `error("no compiler")`})
		w.expectUnresolved(w.request(dir), "build.jl", "no compiler")
	})
}
