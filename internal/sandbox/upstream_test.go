package sandbox

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	projectfile "github.com/jlci/jlci/internal/julia/project"
)

// writeUpstream writes the checkout of Up, at version 2.0.0.
func (f *fixture) writeUpstream(project string) string {
	f.write(files{"Up/Project.toml": header("Up", "2.0.0") + project, "Up/src/Up.jl": module("Up", `const V = "checkout"`)})
	return filepath.Join(f.root, "Up")
}

// downstream writes the package Down, and asks for it against the checkout of Up.
func (f *fixture) downstream(project string) Request {
	request := f.request(f.writePackage("Down", project, ""))
	request.UpstreamDir = filepath.Join(f.root, "Up")
	return request
}

func (f *fixture) expectIncompatible(err error, firstLine string) (rest string) {
	f.Helper()
	var failure *IncompatibleError
	if !errors.As(err, &failure) || errors.As(err, new(*UnresolvedError)) {
		f.Fatalf("got %v, want an IncompatibleError\n%s", err, &f.output)
	}
	first, rest, _ := strings.Cut(failure.Reason, "\n")
	f.expect("the reason", first, firstLine)
	return rest
}

func (f *fixture) expectSkipped(request Request, firstLine string) (rest string) {
	f.Helper()
	_, err := Prepare(f.Context(), request)
	return f.expectIncompatible(err, firstLine)
}

func TestTheCheckoutReplacesSourcesAndManifest(t *testing.T) {
	onJulias(t, []string{"1.12"}, func(f *fixture) {
		f.publish(release{"Dep", "1.0.0", nil}, release{"Dep", "1.1.0", nil})
		tree := f.publish(release{"Up", "2.0.0", nil})
		part := f.writePackage("Up/lib/Part", "", "")
		up := f.writeUpstream(section("deps", "Part") + "[sources]\nPart = {path = \"lib/Part\"}\n")
		const sources = "[sources]\nUp = {path = \"../Gone\"}\n"
		f.write(files{
			"Down/Manifest.toml":     registeredEntry("Up", "2.0.0", tree) + "pinned = true\n",
			"Down/test/Project.toml": section("deps", "Up") + sources,
		})
		request := f.downstream(section("deps", "Up", "Dep") + sources + "[compat]\nUp = \"2\"\nDep = \"1\"\n")
		request.Oldest = true
		check := f.expectUntouched()
		sandbox := f.prepare(request)
		check()
		f.expect("loaded", f.eval(sandbox, "import Up; print(Up.V)"), "checkout")
		f.expect("developed", fmt.Sprint(sandbox.DevelopedDirs), fmt.Sprint([]string{request.PackageDir, part, up}))
		f.expect("notes", fmt.Sprint(sandbox.Notes), "[the oldest versions: Dep 1.0.0]")

		f.must(f.prepareFromCache(request))
		other := request
		other.UpstreamDir = ""
		if f.prepareFromCache(other) == nil {
			f.Error("a request without the checkout got the same environment")
		}
		f.writeUpstream("")
		if sandbox.UpToDate() {
			f.Error("a change of the checkout's project went unnoticed")
		}
	})
}

func TestTheCheckoutIsUsedOrTheRunIsRed(t *testing.T) {
	onJulias(t, []string{"1.0", "1.10"}, func(f *fixture) {
		f.publish(release{"Up", "2.1.0", nil}, release{"Mid", "1.0.0", map[string]int{"Up": 2}}, release{"Dep", "1.0.0", nil}, release{"Own", "1.0.0", nil})
		up := f.writeUpstream(section("deps", "Dep"))
		// The package's own dependencies, which are resolved first, need neither Up nor Dep.
		sandbox := f.prepare(f.downstream(section("deps", "Own") + testTarget("Mid")))
		f.expect("through a dependency of the tests", fmt.Sprint(f.versions(sandbox), " ", slices.Contains(sandbox.DevelopedDirs, up)), "Dep 1.0.0, Mid 1.0.0, Own 1.0.0 true")
		if f.julia.AtLeast(1, 9) {
			f.expectUnresolved(f.downstream(section("weakdeps", "Up")), "Down does not depend on Up")
		} else {
			f.expectSkipped(f.downstream(section("deps", "Up")+"[compat]\nUp = \"2.1\"\n"), "Down needs Up 2.1, and this checkout is 2.0.0")
		}
	})
}

func TestOnlyAConflictWithTheCheckoutSkips(t *testing.T) {
	onJulias(t, []string{"1.10"}, func(f *fixture) {
		f.publish(releases...)
		f.publish(release{"Up", "1.0.0", nil}, release{"Mid", "1.0.0", map[string]int{"Up": 1}})
		f.writeUpstream(section("deps", "Dep") + "[compat]\nDep = \"2\"\n")
		rest := f.expectSkipped(f.downstream(section("deps", "Mid")), "No version of Mid fits both Down and this checkout of Up 2.0.0")
		f.expect("Pkg's message", fmt.Sprint(strings.HasPrefix(rest, "Unsatisfiable")), "true")
		f.expect("versions of Mid that were installed", f.installed("Mid"), "0")
		// No registry has that version either.
		f.expectSkipped(f.downstream(section("deps", "Up")+"[compat]\nUp = \"3\"\n"), "Down needs Up 3, and this checkout is 2.0.0")

		f.expectUnresolved(f.downstream(section("deps", "Old")), "Down does not depend on Up")
		f.expectUnresolved(f.downstream(section("deps", "Up")+testTarget("Unknown")+"[compat]\nUp = \"1\"\n"), "Unknown")
		f.writeUpstream(section("deps", "Unknown"))
		f.expectUnresolved(f.downstream(section("deps", "Up")), "Unknown")

		// Offline, Pkg reports a conflict if the version that would fit is not installed.
		f.prepare(f.request(f.writePackage("Other", section("deps", "Old"), "")))
		f.goOffline()
		f.writeUpstream(section("deps", "Dep") + "[compat]\nDep = \"2\"\n")
		f.expectUnresolved(f.downstream(section("deps", "Up")), "restricted to versions 2")
	})
}

func TestWhatIsRefusedOfADownstreamWithoutResolving(t *testing.T) {
	f := fixtureWithoutJulia(t, "1.10.4")
	f.expectUnresolved(f.downstream(""), "Up has no Project.toml")
	const bound = "[compat]\njulia = \"1.11\"\n"
	up := f.writeUpstream("")
	f.expectSkipped(f.downstream(section("deps", "Up")+bound), "Down needs Julia 1.11, and this is 1.10.4")
	f.writeUpstream(bound)
	request := f.downstream(section("deps", "Up"))
	f.expectSkipped(request, "This checkout of Up needs Julia 1.11, and this is 1.10.4")
	request.PackageDir = up
	f.expectUnresolved(request, "downstream of itself")
}

func TestAStandInGetsAVersionWithinAllBounds(t *testing.T) {
	for texts, want := range map[string]string{"1, 2": "2.0.0", "0.3;0.2, ~0.3.4": "0.3.4", "< 1": "0.0.0", "3;4": "2.0.0"} {
		var bounds []*projectfile.Bound
		for text := range strings.SplitSeq(texts, ";") {
			bound, err := projectfile.ParseBound(text)
			if err != nil {
				t.Fatal(err)
			}
			bounds = append(bounds, bound)
		}
		if got := versionWithin(bounds, "2.0.0"); got != want {
			t.Errorf("%s: got %s, want %s", texts, got, want)
		}
	}
}
