package cli

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/jlci/jlci/internal/command"
	"github.com/jlci/jlci/internal/command/commandtest"
	"github.com/jlci/jlci/internal/event"
	"github.com/jlci/jlci/internal/history"
	"github.com/jlci/jlci/internal/paths"
	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/testjulia"
)

// listFixture is a package to list, with a cache of its own.
type listFixture struct {
	t          *testing.T
	dir, cache string
}

func newListFixture(t *testing.T, files map[string]string) listFixture {
	t.Helper()
	dir, err := paths.Real(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	testjulia.WriteFiles(t, dir, map[string]string{".git": "", "Project.toml": "name = \"P\"\nuuid = \"12345678-0000-0000-0000-000000000000\"\n"})
	testjulia.WriteFiles(t, dir, files)
	return listFixture{t, dir, t.TempDir()}
}

func (f listFixture) list(path string, args ...string) (code int, stdout, stderr string) {
	var out, errs strings.Builder
	env := append(testjulia.Env(f.cache), "JLCI_CACHE_DIR="+f.cache)
	code = Main(f.t.Context(), commandtest.Host(&out, &errs, env...), append([]string{"list", filepath.Join(f.dir, path)}, args...))
	return code, out.String(), errs.String()
}

// expect checks the exit code, the names selected, and a part of what else was said.
func (f listFixture) expect(code int, names, message string, args ...string) {
	f.t.Helper()
	gotCode, stdout, stderr := f.list(".", append(args, "--format=json")...)
	var list listing
	if err := json.Unmarshal([]byte(stdout), &list); err != nil && gotCode != command.ExitUsage {
		f.t.Fatal(err)
	}
	var got []string
	for _, item := range list.Items {
		got = append(got, item.Name)
	}
	for _, warning := range list.Warnings {
		stderr += warning.Message
	}
	if gotCode != code || strings.Join(got, " ") != names || !strings.Contains(stderr, message) || message == "" && stderr != "" {
		f.t.Errorf("%q: exit %d, items %v, said %q; want %d, [%s], %q", args, gotCode, got, stderr, code, names, message)
	}
}

const itemsToSelect = `
@testitem "read" tags=[:fast, :io] begin end
@testitem "reread" tags=[:fast] begin end
@testitem "write" tags=[:io] begin end
@testitem "other" begin end
`

func TestListFormats(t *testing.T) {
	t.Parallel()
	f := newListFixture(t, map[string]string{
		"src/P.jl":  `@testitem "é <b>" begin end`,
		"test/t.jl": "@testitem \"a\\nb\\e\" tags=[:x, :y] setup=[S] begin end\n @testitem \"c\"\n@testitme \"d\" begin end",
	})
	code, stdout, stderr := f.list(".")
	const table = `FILE         NAME        TAGS
src/P.jl:1   é <b>
test/t.jl:1  "a\nb\x1b"  x, y
test/t.jl:3:1: warning: @testitme is not run; did you mean @testitem?
test/t.jl:2:2: error: @testitem "c" has no body; expected @testitem "name" begin ... end, with ` + "`begin`" + ` on the same line
Test items: found 2, selected 2.
`
	if diff := cmp.Diff(table, stdout+stderr); diff != "" || code != command.ExitFailed {
		t.Errorf("exit %d\n%s", code, diff)
	}

	_, stdout, _ = f.list("test", "--format", "json", "--compact")
	for _, part := range []string{
		`{"items":[{"id":"P@12345678/test/t.jl::a\nb\u001b","name":"a\nb\u001b","file":"t.jl","line":1,"tags":["x","y"],"setup":["S"],"package":"P","kind":"item"}],`,
		`"definition_errors":[{"file":"t.jl","line":2,"column":2,"message":"@testitem`,
		`"warnings":[{"file":"t.jl","line":3,"column":1,"message":"@testitme`,
	} {
		if !strings.Contains(stdout, part) {
			t.Errorf("%s lacks %s", stdout, part)
		}
	}

	code, stdout, stderr = f.list("src/P.jl", "--format", "json", "--compact")
	const clean = `{"items":[{"id":"P@12345678/src/P.jl::é <b>","name":"é <b>","file":"P.jl","line":1,"tags":[],"setup":[],"package":"P","kind":"item"}],"definition_errors":[],"warnings":[]}`
	if diff := cmp.Diff(clean+"\n", stdout+stderr); diff != "" || code != command.ExitPassed {
		t.Errorf("exit %d\n%s", code, diff)
	}
}

func TestSelectors(t *testing.T) {
	t.Parallel()
	f := newListFixture(t, map[string]string{
		"test/t.jl": itemsToSelect,
		"cut.json":  `{"testitems": [`,
		"timings.json": `{"definition_errors": [], "process_outputs": {}, "testitems": [
			{"id": "P@12345678/test/t.jl::write", "name": "write", "uri": "", "profiles": [{"profile_name": "A", "status": "passed", "duration": 900}]},
			{"id": "P@12345678/test/t.jl::read", "name": "read", "uri": "", "profiles": [{"profile_name": "A", "status": "passed", "duration": 5}]},
			{"id": "P@12345678/test/t.jl::other", "name": "other", "uri": "", "profiles": [{"profile_name": "A", "status": "failed", "duration": 5}]}]}`,
	})
	f.expect(0, "read reread write other", "")
	f.expect(0, "read reread", "", "--name", "re.d")
	f.expect(0, "read", "", "--name", "^r", "--name", "^.{1,4}$")
	f.expect(0, "read", "", "--tag", "fast", "--tag", ":io")
	f.expect(0, "other", "", "--skip-tag", "fast,io")
	f.expect(0, "write", "", "--tag", "io", "--skip-tag", "fast")
	f.expect(1, "", "found 4, selected 0", "--name", "nothing")
	f.expect(0, "", "found 4, selected 0", "--name", "nothing", "--allow-empty")
	f.expect(1, "", `no item has the tag "fats"`, "--tag", "fats")
	f.expect(2, "", `--name: error parsing regexp`, "--name", "(")

	f.expect(0, "reread other", "", "--shard", "1/2")
	f.expect(0, "read write", "", "--shard", "2/2")
	f.expect(0, "write", "", "--shard", "1/2", "--timings", filepath.Join(f.dir, "timings.json"))
	f.expect(0, "", "selected 0", "--shard", "5/5")
	f.expect(1, "", "selected 0", "--shard", "1/2", "--name", "nothing")
	for _, bad := range []string{"0/2", "3/2", "2", "a/b", "1/2/3", "1/0", "1/99999999"} {
		f.expect(2, "", "expected K/N", "--shard", bad)
	}
	f.expect(2, "", "cut.json", "--shard", "1/2", "--timings", filepath.Join(f.dir, "cut.json"))
	f.expect(2, "", "needs --shard", "--timings", filepath.Join(f.dir, "timings.json"))
}

func TestSelectFailed(t *testing.T) {
	t.Parallel()
	f := newListFixture(t, map[string]string{"test/t.jl": itemsToSelect})
	finish := func(status result.Status) {
		recorder := history.NewRecorder(f.cache, f.dir)
		_ = recorder.Report(event.Event{Type: event.ItemFinished, Time: time.Now(), Item: "P@12345678/test/t.jl::write", Outcome: &result.Outcome{Status: status}})
		recorder.Close()
	}
	f.expect(1, "", "no earlier run", "--failed")
	finish(result.Crash)
	f.expect(0, "write", "", "--failed")
	finish(result.Passed)
	f.expect(1, "", "none of these items failed", "--failed")
}

func TestSelectByFilter(t *testing.T) {
	t.Parallel()
	f := newListFixture(t, map[string]string{"test/t.jl": itemsToSelect, "test/runtests.jl": "@run_package_tests filter=ti->:fast in ti.tags"})
	julia := "--julia-cmd=" + testjulia.Path(t, "1.10")
	f.expect(0, "read reread write other", "this filter is not applied", "--filter", " ")
	f.expect(0, "reread", "", julia, "--filter", ":fast in tags && isabspath(filename)", "--skip-tag", "io")
	f.expect(1, "", "found 4, selected 0", julia, "--filter", "false")
	f.expect(2, "", "jlci: the filter `name` gave a value of type String", julia, "--filter", "name")
	f.expect(2, "", "no-such-julia", "--julia-cmd=no-such-julia", "--filter", "true")
}

func TestListScript(t *testing.T) {
	t.Parallel()
	f := newListFixture(t, map[string]string{"test/runtests.jl": "@test true"})
	_, stdout, stderr := f.list(".")
	if diff := cmp.Diff("FILE                NAME         TAGS\ntest/runtests.jl:1  runtests.jl\nTest scripts: found 1, selected 1.\n", stdout+stderr); diff != "" {
		t.Error(diff)
	}
	const script = `{"id":"P@12345678/test/runtests.jl::runtests.jl","name":"runtests.jl","file":"test/runtests.jl","line":1,"tags":[],"setup":[],"package":"P","kind":"testset"}`
	if _, stdout, _ = f.list(".", "--format=json", "--compact"); !strings.Contains(stdout, script) {
		t.Errorf("%s lacks %s", stdout, script)
	}
	f.expect(1, "", "--runtests never", "--runtests", "never")
	f.expect(2, "", "must be one of", "--runtests", "yes")

	testjulia.WriteFiles(t, f.dir, map[string]string{
		"test/t.jl": itemsToSelect,
		"timings.json": `{"definition_errors": [], "process_outputs": {}, "testitems": [
			{"id": "P@12345678/test/t.jl::write", "name": "write", "uri": "", "profiles": [{"profile_name": "A", "status": "passed", "duration": 500}]},
			{"id": "P@12345678/test/t.jl::read", "name": "read", "uri": "", "profiles": [{"profile_name": "A", "status": "passed", "duration": 5}]},
			{"id": "a", "job": "P@12345678/test/runtests.jl::runtests.jl", "name": "a", "uri": "", "profiles": [{"profile_name": "A", "status": "passed", "duration": 300}]},
			{"id": "b", "job": "P@12345678/test/runtests.jl::runtests.jl", "name": "b", "uri": "", "profiles": [{"profile_name": "A", "status": "passed", "duration": 300}]}]}`,
	})
	f.expect(0, "runtests.jl", "", "--name", "^runtests.jl$")
	f.expect(0, "read reread", "", "--tag", "fast")
	f.expect(0, "runtests.jl other", "", "--skip-tag", "fast,io")
	f.expect(1, "", "Test items and scripts: found 5, selected 0.\nno test set is selected", "--name", "a set")
	f.expect(0, "runtests.jl", "", "--shard", "1/4", "--timings", filepath.Join(f.dir, "timings.json"))
}
