package sandbox

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/BurntSushi/toml"
	"github.com/Masterminds/semver/v3"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"github.com/jlci/jlci/internal/julia/install"
)

func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

// fixtureWithoutJulia has only a Julia version, to test what is decided before Julia is started.
func fixtureWithoutJulia(t *testing.T, version string) *fixture {
	return &fixture{T: t, root: t.TempDir(), cache: t.TempDir(), julia: &install.Julia{Version: semver.MustParse(version)}}
}

// seed is what the package in P starts its resolve from, as "name version" in order.
func (f *fixture) seed() string {
	f.Helper()
	b := &builder{Request: f.request(filepath.Join(f.root, "P")), inputs: inputs{}}
	l, err := b.findLayout()
	f.must(err)
	tests, err := b.target(l, "test", "test")
	f.must(err)
	seed, err := b.ownVersions(f.Context(), l, tests)
	f.must(err)
	f.must(b.addTargetManifest(seed, l, tests))
	listed := files{}
	for _, entry := range seed.reachable(uuidsOf(tests.Deps)) {
		listed[entry.name+" "+entry.Version] = ""
	}
	return strings.Join(keys(listed), ", ")
}

func TestWhichManifestsCount(t *testing.T) {
	for version, want := range map[string]string{
		"1.0.5":      "Dep 1.0.0, P 0.1.0",
		"1.10.7":     "Dep 1.0.0, Old 1.0.0, P 0.1.0",
		"1.10.8":     "Dep 1.10.0, Old 1.0.0, P 0.1.0",
		"1.11.0":     "Dep 1.0.0, Old 1.0.0, P 0.1.0, Tool 1.0.0",
		"1.14.0-DEV": "Dep 1.14.0, Old 1.0.0, P 0.1.0, Tool 1.0.0",
	} {
		for name, save := range map[string]func(string) string{
			"clean":        func(text string) string { return text },
			"from Windows": func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n\r\n") },
		} {
			f := fixtureWithoutJulia(t, version)
			for path, text := range (files{
				"P/Project.toml":             header("P", "0.1.0") + section("deps", "Dep") + testTarget("Test"),
				"P/Manifest.toml":            registeredEntry("Dep", "1.0.0", "a") + registeredEntry("Unused", "1.0.0", "a"),
				"P/Manifest-v1.10.toml":      registeredEntry("Dep", "1.10.0", "a"),
				"P/JuliaManifest-v1.14.toml": registeredEntry("Dep", "1.14.0", "a"),
				"P/test/Project.toml":        section("deps", "Old", "Tool"),
				"P/test/Manifest.toml": registeredEntry("Dep", "9.0.0", "a") + registeredEntry("Tool", "1.0.0", "a") +
					registeredEntry("Old", "1.0.0", "a") + "pinned = true\n",
			}) {
				f.write(files{path: save(text)})
			}
			f.expect(version+", "+name, f.seed(), want)
		}
	}
}

func TestAProjectAboveCountsOnlyIfItDevelopsThisFolder(t *testing.T) {
	for path, want := range map[string]string{"P": "Dep 1.0.0, P 0.1.0", "elsewhere/P": "P 0.1.0"} {
		f := fixtureWithoutJulia(t, "1.12.0")
		f.writePackage("P", section("deps", "Dep"), "")
		f.writePackage("elsewhere/P", "", "")
		f.write(files{
			"Project.toml":  "",
			"Manifest.toml": registeredEntry("Dep", "1.0.0", "a") + fmt.Sprintf("[[P]]\nuuid = %q\npath = %q\n", uuidOf("P"), path),
		})
		f.expect(path, f.seed(), want)
	}
}

func TestBadFilesAreNamed(t *testing.T) {
	for _, c := range []struct{ file, content, want string }{
		{"Project.toml", "[deps]\n", "no Project.toml with a name and a uuid"},
		{"Project.toml", header("P", "0.1.0") + "[targets]\ntest = [\"Tset\"]\n", "Project.toml: Tset is in the test target, but not in [extras]"},
		{"test/Project.toml", "[deps]\nTest =\n", "Project.toml:2: not valid TOML"},
		{"Manifest.toml", "\n<<<<<<< HEAD\n", "Manifest.toml: line 2"},
		{"Manifest.toml", "[[Dep]]\nversion = 1\n", "Manifest.toml: line 2"},
		{"Manifest.toml", strings.Repeat("\n", maxTOMLBytes+1), "the limit is 16777216"},
		{"LocalPreferences.toml", "[P\n", "LocalPreferences.toml: line"},
	} {
		f := fixtureWithoutJulia(t, "1.12.0")
		dir := f.writePackage("P", "", "")
		f.write(files{"P/" + c.file: c.content})
		f.expectUnresolved(f.request(dir), c.want)
	}
}

func TestDeepFilesAreRefusedBeforeJuliaStarts(t *testing.T) {
	key := strings.Repeat("a.", 8000) + "a"
	for _, name := range []string{
		"P/Manifest.toml", "P/test/Manifest.toml", "P/LocalPreferences.toml", "P/test/JuliaLocalPreferences.toml", "P/Artifacts.toml",
		"Near/JuliaArtifacts.toml", "Near/Project.toml", "environments/v1.12/Project.toml",
	} {
		for _, content := range []string{
			key + " = 1", "[" + key + "]", "[[" + key + "]]", "a = " + strings.Repeat("[", 8000), "a = " + strings.Repeat("{a=", 8000),
		} {
			f := fixtureWithoutJulia(t, "1.12.0")
			f.julia.Depots = []string{f.root}
			f.writePackage("Near", "", "")
			dir := f.writePackage("P", "", "")
			f.write(files{"P/test/Project.toml": section("deps", "Near") + "[sources]\nNear = {path = \"../../Near\"}\n", name: "\n" + content})
			f.expectUnresolved(f.request(dir), filepath.FromSlash(name)+": line 2: keys or brackets nest deeper than the limit of 32")
		}
	}
}

func TestTheTestsKeepTheirSyntaxVersion(t *testing.T) {
	f := fixtureWithoutJulia(t, "1.14.0-DEV")
	b := &builder{Request: f.request(f.writePackage("P", "", "")), inputs: inputs{}}
	f.write(files{"P/test/Project.toml": "[syntax]\njulia_version = \"1.13\"\n"})
	l, err := b.findLayout()
	f.must(err)
	tests, err := b.target(l, "test", "test")
	f.must(err)
	if project := tests.files("")["Project.toml"]; !strings.Contains(project, "[syntax]\n  julia_version = \"1.13\"") {
		t.Errorf("the sandbox's project is:\n%s", project)
	}
}

func TestAnUnwritableCacheIsNotAnUnresolvedError(t *testing.T) {
	f := fixtureWithoutJulia(t, "1.12.0")
	request := f.request(f.writePackage("P", "", ""))
	request.CacheDir = filepath.Join(f.root, "P", "Project.toml")
	_, err := Prepare(t.Context(), request)
	if failure := new(UnresolvedError); errors.As(err, &failure) || !strings.Contains(fmt.Sprint(err), "JLCI_CACHE_DIR") {
		t.Errorf("got %v", err)
	}
}

func TestPreferencesCanClearWhatTheyInherit(t *testing.T) {
	inherited := table{"P": table{"a": 1, "b": 2, "deep": table{"x": 1}}}
	got := mergePreferences(inherited, table{"P": table{"__clear__": []any{"a"}, "deep": table{"y": 2}}})
	want := table{"P": table{"__clear__": []any{"a"}, "b": 2, "deep": table{"x": 1, "y": 2}}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

// tomlValue generates the text of a value of any shape.
func tomlValue(depth int) *rapid.Generator[string] {
	plain := rapid.SampledFrom([]string{`"é\\ \"$x\"\n"`, `''`, "-7", "1.0", "1e300", "inf", "true", "[]", "{}", "2020-01-02", "2020-01-02T03:04:05"})
	if depth == 0 {
		return plain
	}
	return rapid.OneOf(plain, rapid.Custom(func(t *rapid.T) string {
		values := rapid.SliceOfN(tomlValue(depth-1), 1, 3).Draw(t, "values")
		if rapid.Bool().Draw(t, "list") {
			return "[" + strings.Join(values, ", ") + "]"
		}
		for i, value := range values {
			values[i] = []string{"k", `"a.b c"`, `"é"`}[i] + " = " + value
		}
		return "{" + strings.Join(values, ", ") + "}"
	}))
}

func TestPreferencesOfAnyShapeAreCopiedAsTheyAre(t *testing.T) {
	lists := cmpopts.AcyclicTransformer("list", func(value any) any {
		tables, ok := value.([]table)
		if !ok {
			return value
		}
		var list []any
		for _, item := range tables {
			list = append(list, item)
		}
		return list
	})
	differ := cmp.FilterValues(func(a, b any) bool { return fmt.Sprintf("%T", a) != fmt.Sprintf("%T", b) }, lists)
	rapid.Check(t, func(t *rapid.T) {
		var original, copied table
		if _, err := toml.Decode("[P]\nvalue = "+tomlValue(3).Draw(t, "value"), &original); err != nil {
			t.Fatal(err)
		}
		if _, err := toml.Decode(formatTOML(mergePreferences(table{}, original)), &copied); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(original, copied, differ); diff != "" {
			t.Fatal(diff)
		}
	})
}
