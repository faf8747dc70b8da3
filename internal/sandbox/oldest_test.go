package sandbox

import (
	"fmt"
	"strings"
	"testing"
)

func TestOldestVersions(t *testing.T) {
	onJulias(t, []string{"1.6", "1.12"}, func(f *fixture) {
		one, two := map[string]int{"A": 1}, map[string]int{"A": 2}
		f.publish(release{"A", "0.9.0", nil}, release{"A", "1.0.0", nil})
		f.yank("A")
		f.publish(release{"A", "1.1.0", nil})
		f.needJulia2("A")
		f.publish(release{"A", "1.2.0", nil})
		newest := f.publish(release{"A", "2.0.0", nil})
		// The versions of B that fit the oldest A have a gap between them.
		f.publish(release{"B", "1.0.0", two}, release{"B", "1.1.0", two}, release{"B", "1.2.0", one}, release{"B", "1.3.0", two}, release{"B", "1.4.0", one})
		for _, name := range []string{"Indirect", "Weak", "Tool_jll"} {
			build := map[bool]string{true: "+0"}[name == "Tool_jll"]
			f.publish(release{name, "1.0.0" + build, nil}, release{name, "1.1.0" + build, nil})
		}
		f.publish(release{"Free", "1.0.0", nil}, release{"Free", "1.1.0", map[string]int{"Indirect": 1, "Weak": 1}}, release{"Pinned", "1.0.0", nil})
		pinned := f.publish(release{"Pinned", "1.1.0", nil})
		f.write(files{
			"P/Manifest.toml":     registeredEntry("A", "2.0.0", newest) + registeredEntry("Pinned", "1.1.0", pinned) + "pinned = true\n",
			"P/test/Project.toml": section("deps", "Tool_jll") + "[compat]\nTool_jll = \"1\"\n",
		})
		dir := f.writePackage("P", section("deps", "A", "B", "Free", "Pinned", "Dates")+section("weakdeps", "Weak", "Absent")+section("extras", "Weak", "Absent")+
			"[compat]\nA = \"1, 2\"\nB = \"1\"\nPinned = \"1\"\nWeak = \"1\"\nDates = \"<0.0.1, 1\"\n", "")
		f.publish(release{"Absent", "1.0.0", nil})
		request := f.request(dir)
		request.Oldest, request.ForceLatestCompatible, request.NoReresolve = true, true, true

		check := f.expectUntouched()
		sandbox := f.prepare(request)
		check()
		const note = "[the oldest versions: A 1.2.0, B 1.2.0 (1.0.0 does not fit), Tool_jll 1.0.0+0, Weak 1.0.0; " +
			"not lowered, for lack of a [compat] entry: Free]"
		f.expect("notes", fmt.Sprint(sandbox.Notes), note)
		f.expect("versions", f.versions(sandbox), "A 1.2.0, B 1.2.0, Free 1.1.0, Indirect 1.1.0, Pinned 1.1.0, Tool_jll 1.0.0+0, Weak 1.0.0")
		f.expect("versions of A and B that were installed", f.installed("A")+f.installed("B"), "11")
		f.must(f.prepareFromCache(request))
		f.expect("notes from the cache", fmt.Sprint(f.prepare(request).Notes), note)
		f.expectStale(dir)

		if f.julia.AtLeast(1, 12) {
			return
		}
		f.goOffline()
		request = f.request(f.writePackage("Q", section("deps", "A")+"[compat]\nA = \"0.9, 1\"\n", ""))
		request.Oldest = true
		f.expect("offline", fmt.Sprint(f.prepare(request).Notes),
			"[the oldest installed versions, since Pkg is offline: A 1.2.0 (0.9.0 is not installed or does not fit)]")
	})
}

func TestOldestNamesTheJuliaThatItNeeds(t *testing.T) {
	f := fixtureWithoutJulia(t, "1.5.4")
	request := f.request(f.writePackage("P", "", ""))
	request.Oldest = true
	f.expectUnresolved(request, "needs Julia 1.6")
}

func TestTheNoteOnOldestVersionsSaysWhatWasNotLowered(t *testing.T) {
	bounded, free, weak := declared{"A", "a", []string{"1"}, true}, declared{"B", "b", nil, true}, declared{"C", "c", nil, false}
	for want, got := range map[string]string{
		"no dependency has a bound to lower":                                               describeOldest([]declared{weak}, nil, false),
		"no dependency has a bound to lower; not lowered, for lack of a [compat] entry: B": describeOldest([]declared{free}, nil, false),
		"not lowered, since Pkg found no fit within [compat]: A":                           describeOldest([]declared{bounded}, nil, false),
		// Nothing is lower, so being offline made no difference.
		"the oldest versions: A 1.0.0": describeOldest([]declared{bounded}, map[string]lowered{"a": {Version: "1.0.0"}}, true),
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestWhichBoundsAreLowered(t *testing.T) {
	f := fixtureWithoutJulia(t, "1.12.0")
	f.write(files{"P/test/Project.toml": section("deps", "A", "E", "F") + "[compat]\nA = \"1.2\"\nE = \"2\"\n"})
	dir := f.writePackage("P", section("deps", "A")+section("weakdeps", "W")+section("extras", "E", "F")+
		"[compat]\nA = \"1\"\nE = \"1\"\nF = \"3\"\nW = \"4\"\n", "")
	b := &builder{Request: f.request(dir), inputs: inputs{}}
	l, err := b.findLayout()
	f.must(err)
	tests, err := b.target(l, "test", "test")
	f.must(err)
	var got []string
	for _, p := range b.declaredPackages(l.pkg, tests) {
		got = append(got, fmt.Sprintf("%s %v %v", p.Name, p.Bounds, p.Direct))
	}
	f.expect("bounds", strings.Join(got, ", "), "A [1 1.2] true, E [2] true, F [3] true, P [] true, W [4] false")
}
