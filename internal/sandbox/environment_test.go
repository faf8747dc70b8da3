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

// In this registry the newest Tool needs Dep 1, and so does Old.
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

func (f *fixture) expectUnresolved(request Request, parts ...string) (reason string) {
	f.Helper()
	_, err := Prepare(f.Context(), request)
	var failure *UnresolvedError
	if !errors.As(err, &failure) {
		f.Fatalf("got %v, want an UnresolvedError\n%s", err, &f.output)
	}
	for _, part := range parts {
		if !strings.Contains(failure.Reason, part) {
			f.Errorf("the reason lacks %q:\n%s", part, failure.Reason)
		}
	}
	return failure.Reason
}

// expectUntouched fails the test if a file under the root has changed when the returned function is called.
func (f *fixture) expectUntouched() func() {
	before := fileStamps(f.root)
	return func() {
		f.Helper()
		if diff := cmp.Diff(before, fileStamps(f.root)); diff != "" {
			f.Errorf("the checkout changed:\n%s", diff)
		}
	}
}

// expectNothingCompiled compares content, since loading a precompiled file changes its time.
func (f *fixture) expectNothingCompiled() func() {
	digests := func() files {
		found := fileStamps(filepath.Join(f.depot, "compiled"))
		for path := range found {
			found[path] = fileDigest(path)
		}
		return found
	}
	before := digests()
	return func() {
		f.Helper()
		f.expect("precompiled by the worker", cmp.Diff(before, digests()), "")
	}
}

// One resolve for everything could just as well choose the newest Tool and the older Dep.
func TestThePackagesOwnDependenciesAreResolvedFirst(t *testing.T) {
	onJulias(t, testjulia.Versions, func(f *fixture) {
		if !f.julia.AtLeast(1, 1) {
			f.withPrecompilation() // each later Julia does so in another test
		}
		f.publish(releases...)
		dir := f.writePackage("P", section("deps", "Dep")+testTarget("Tool", "Test"), "import Dep")
		check := f.expectUntouched()
		sandbox := f.prepare(f.request(dir))
		const code = `import P, Dep, Tool; print(Dep.V, " ", Tool.V, " ", dirname(dirname(pathof(P))))`
		got := f.eval(sandbox, code)
		f.expect("versions and pkgdir", got, "2.0.0 1.0.0 "+dir)
		f.expect("warnings", fmt.Sprint(sandbox.Warnings), "[]")
		check()
		f.expect("Pkg.test", f.pkgTest(dir, dir, code), got)
	})
}

func TestAManifestIsKeptUntilItCannotBe(t *testing.T) {
	onJulias(t, []string{"1.0", "1.12"}, func(f *fixture) {
		inner := map[string]int{"Inner": 0}
		old := f.publish(release{"Inner", "0.1.0", nil}, release{"Dep", "1.0.0", inner})
		f.publish(release{"Dep", "1.1.0", inner}, release{"Dep", "2.0.0", inner})
		f.writePackage("Inner", "", "")
		// The manifest is in a newer format than Julia 1.0's, and has a standard library that it lacks.
		manifest := "julia_version = \"1.12.0\"\nmanifest_format = \"2.0\"\n" + strings.Replace(registeredEntry("Dep", "1.0.0", old), "[[", "[[deps.", 1) +
			fmt.Sprintf("deps = [\"Inner\"]\n[[deps.Inner]]\nuuid = %q\npath = \"../Inner\"\nversion = \"0.1.0\"\n", uuidOf("Inner")) +
			"[[deps.StyledStrings]]\nuuid = \"f489334b-da3d-4c2e-b8f0-e476e12c162b\"\nversion = \"1.11.0\"\n"
		f.write(files{"P/Manifest.toml": manifest})
		dir := f.writePackage("P", section("deps", "Dep"), "")
		sandbox := f.prepare(f.request(dir))
		f.expect("kept", f.eval(sandbox, "import Dep; print(Dep.V)")+fmt.Sprint(sandbox.Warnings), "1.0.0[]")

		f.writePackage("P", section("deps", "Dep")+"[compat]\nDep = \"1.1\"\n", "")
		check := f.expectUntouched()
		const warning = "[the versions in Manifest.toml do not resolve here, so they were resolved again: Dep 1.0.0 to 1.1.0]"
		f.expect("resolved again", fmt.Sprint(f.prepare(f.request(dir)).Warnings), warning)
		sandbox = f.prepare(f.request(dir))
		f.expect("from the cache", fmt.Sprint(sandbox.Warnings), warning)
		resolved, err := readManifest(filepath.Join(sandbox.Dir, "Manifest.toml"))
		f.must(err)
		f.expect("the developed package", resolved.entries[uuidOf("Inner")].Path, filepath.Join(f.root, "Inner"))
		f.expect("the package's needs", fmt.Sprint(resolved.entries[uuidOf("P")].needs), "["+uuidOf("Dep")+"]")
		check()
	})
}

// Old needs Dep 1, so the tests can have it only if the package does not keep Dep 2.
func TestNoReresolveRefusesWhatPkgTestRefuses(t *testing.T) {
	onJulias(t, []string{"1.10", "1.12"}, func(f *fixture) {
		trees := files{"1.0.0": f.publish(releases[0]), "2.0.0": f.publish(releases[1])}
		f.publish(releases[4])
		dir := f.writePackage("P", section("deps", "Dep")+testTarget("Old"), "")
		f.write(files{"P/test/runtests.jl": ""})
		// Without a manifest, the package first gets the newest Dep.
		for _, version := range []string{"", "2.0.0", "1.0.0"} {
			if version != "" {
				f.write(files{"P/Manifest.toml": registeredEntry("Dep", version, trees[version])})
			}
			request := f.request(dir)
			if version == "2.0.0" {
				f.expect("when it is allowed", f.eval(f.prepare(request), "import Dep; print(Dep.V)"), "1.0.0")
			}
			request.NoReresolve = true
			fits := version == "1.0.0"
			if fits {
				f.prepare(request)
			} else {
				f.expectUnresolved(request, "--no-reresolve", "Unsatisfiable", "Dep")
			}
			pkgTest := f.julia.Command("-O0", "--project="+dir, "-e", "import Pkg; Pkg.test(allow_reresolve=false, julia_args=`--compiled-modules=no`)")
			pkgTest.Env = append(pkgTest.Env, "JULIA_PKG_PRECOMPILE_AUTO=0")
			output, err := pkgTest.CombinedOutput()
			if (err == nil) != fits || strings.Contains(string(output), "Unsatisfiable") == fits {
				f.Errorf("Pkg.test with Dep %q: %v\n%s", version, err, output)
			}
		}
	})
}

func TestSourcesAndExtensions(t *testing.T) {
	onJulias(t, []string{"1.12"}, func(f *fixture) {
		f.withPrecompilation()
		f.publish(releases[0])
		f.writePackage("Inner", "", "const V = 7")
		f.writePackage("Near", section("deps", "Inner")+"[sources]\nInner = {path = \"../Inner\"}\n", "using Inner: V")
		f.write(files{"P/ext/DepExt.jl": module("DepExt", "import P, Dep; P.f() = Dep.V")})
		// Absent is in no registry, and a dependency only for Julias without extensions.
		dir := f.writePackage("P", section("deps", "Near", "Absent")+section("weakdeps", "Dep", "Absent")+`
			[extensions]
			DepExt = "Dep"
			[sources]
			Near = {path = "../Near"}
			[targets]
			test = ["Dep"]`, "import Near; function f end")
		check := f.expectUntouched()
		sandbox := f.prepare(f.request(dir))
		precompiled := f.expectNothingCompiled()
		f.expect("values", f.eval(sandbox, `import P, Dep; print(P.Near.V, " ", P.f())`), "7 1.0.0")
		precompiled()
		check()
	})
}

func TestSourcesNeedJulia111(t *testing.T) {
	onJulias(t, []string{"1.10"}, func(f *fixture) {
		f.publish(releases[0])
		f.writePackage("Near", "", "")
		dir := f.writePackage("P", section("deps", "Near")+"[sources]\nNear = {path = \"../Near\"}\n", "")
		f.expectUnresolved(f.request(dir), "Near", "[sources]", "1.11")
	})
}

// The bound in docs counts only where Julia knows workspaces.
func TestWorkspace(t *testing.T) {
	onJulias(t, []string{"1.10", "1.12"}, func(f *fixture) {
		f.publish(releases[:2]...)
		dir := f.writePackage("P", "[workspace]\nprojects = [\"test\", \"docs\"]\n", "")
		f.write(files{
			"P/test/Project.toml": section("deps", "P", "Dep") + "[sources]\nP = {path = \"..\"}\n",
			"P/docs/Project.toml": section("deps", "Dep") + "[compat]\nDep = \"1\"\n",
		})
		check := f.expectUntouched()
		const code = `import P, Dep; print(Dep.V, " ", pkgdir(P))`
		got := f.eval(f.prepare(f.request(dir)), code)
		f.expect("version and pkgdir", got, map[bool]string{false: "2.0.0 ", true: "1.0.0 "}[f.julia.AtLeast(1, 12)]+dir)
		check()
		if f.julia.AtLeast(1, 12) {
			f.expect("Pkg.test", f.pkgTest(dir, dir, code), got)
		}
	})
}

func TestAnEnclosingProjectAndPreferences(t *testing.T) {
	onJulias(t, []string{"1.10"}, func(f *fixture) {
		f.withPrecompilation()
		f.writePackage("libs/Near", "", "")
		dir := f.writePackage("libs/P", section("deps", "Near"), `import Near
			const PRECOMPILED = ccall(:jl_generating_output, Cint, ()) == 1
			const SET = join(sort(["$k=$v" for (k, v) in Base.get_preferences(Base.PkgId(@__MODULE__).uuid)]), " ")`)
		f.write(files{
			"Project.toml": section("deps", "P") + "[preferences.P]\na = \"outer\"\nb = \"outer\"\n",
			"Manifest.toml": fmt.Sprintf("[[P]]\nuuid = %q\npath = \"libs/P\"\nversion = \"0.1.0\"\ndeps = [\"Near\"]\n"+
				"[[Near]]\nuuid = %q\npath = \"libs/Near\"\nversion = \"0.1.0\"\n", uuidOf("P"), uuidOf("Near")),
			"LocalPreferences.toml":             "[P]\nb = \"local\"\nc = \"local\"\nd = \"local\"\n",
			"libs/P/test/Project.toml":          section("deps", "Test") + "[preferences.P]\nc = \"test\"\n",
			"libs/P/test/LocalPreferences.toml": "[P]\nd = 4\n",
		})
		testjulia.AddEmptyRegistry(f, f.depot)
		check := f.expectUntouched()
		sandbox := f.prepare(f.request(dir))
		precompiled := f.expectNothingCompiled()
		const code = `import P; print(P.PRECOMPILED, " ", P.SET, " ", Base.identify_package("Near"))`
		got := f.eval(sandbox, code)
		f.expect("while precompiling", got, "true a=outer b=local c=test d=4 nothing")
		precompiled()
		check()
		f.expect("Pkg.test", f.pkgTest(f.root, dir, code), got)
	})
}

func TestACompatBotsBoundIsForced(t *testing.T) {
	onJulias(t, []string{"1.10", "1.12"}, func(f *fixture) {
		f.publish(releases...)
		project := section("deps", "Dep", "Old") + "[compat]\nDep = \"1, 2\"\n"
		request := f.request(f.writePackage("P", project, ""))
		request.ForceLatestCompatible = true
		if f.julia.AtLeast(1, 12) {
			// The bound is then in a project that Pkg.test does not force.
			f.write(files{"P/test/Project.toml": section("deps", "Test")})
		}
		f.expectUnresolved(request, "Unsatisfiable", "Dep")
		if !f.julia.AtLeast(1, 12) {
			f.writePackage("P", section("deps", "Dep")+testTarget("Tool")+"[compat]\nDep = \"1, 2\"\n", "")
			f.write(files{"P/Manifest.toml": registeredEntry("Dep", "1.0.0", f.git(f.repository("Dep"), "rev-parse", "HEAD~^{tree}"))})
			f.expect("where it can be met", f.eval(f.prepare(request), "import Dep; print(Dep.V)"), "2.0.0")
		}
	})
}

func TestTheBuildScriptRunsUntilTheCheckoutIsBuilt(t *testing.T) {
	onJulias(t, []string{"1.6"}, func(f *fixture) {
		f.writePackage("P", section("extras", "Dates")+"[targets]\nbuild = [\"Dates\"]\n", `include("../gen/built.jl")`)
		f.write(files{"P/deps/build.jl": `import Dates; mkpath("../gen"); write("../gen/built.jl", "const DIR = $(repr(basename(pwd())))")`})
		dir := filepath.Join(f.root, "P")
		before := keys(fileStamps(dir))
		f.expect("built", f.eval(f.prepare(f.request(dir)), "import P; print(P.DIR)"), "deps")
		product := filepath.Join(dir, "gen", "built.jl")
		f.expectCached(dir)
		if err := os.Remove(product); err != nil {
			f.Fatal(err)
		}
		f.expect("files besides the product", cmp.Diff(before, keys(fileStamps(dir))), "")
		f.expectStale(dir)
		f.write(files{"P/gen/built.jl": "# a placeholder that is checked in"})
		f.cloneAgain(dir)
		f.expectStale(dir)

		f.write(files{"P/deps/build.jl": `error("no compiler")`})
		f.expectUnresolved(f.request(dir), "build.jl", "no compiler")
	})
}
