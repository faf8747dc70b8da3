package action

import (
	"io"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/jlci/jlci/internal/action/inputs"
	"github.com/jlci/jlci/internal/command"
	"github.com/jlci/jlci/internal/command/commandtest"
	"github.com/jlci/jlci/internal/github/actions"
	"github.com/jlci/jlci/internal/testjulia"
)

func TestJuliaRuntestsInputsReachTheRun(t *testing.T) {
	run := legRun(t, map[string]string{"test_args": `a "b c"`, "allow_reresolve": "false", "force_latest_compatible_version": "true"}, actions.Context{})
	if w := run.Workers; !slices.Equal(w.TestArgs, []string{"a", "b c"}) || !w.NoReresolve || !w.ForceLatestCompatible {
		t.Errorf("got %+v", w)
	}
}

// The oldest Julia is the one that might lack a flag. A later one would first precompile its libraries for these.
func TestJuliasFlagsAreSetAndRepeatedInTheRerunCommand(t *testing.T) {
	t.Parallel()
	dir := writeLegPackage(t, `@testitem "flags" begin
    o = Base.JLOptions()
    error("flags ", o.depwarn, o.can_inline, o.use_compiled_modules, o.check_bounds)
end`)
	testjulia.WriteFiles(t, dir, map[string]string{
		"lib/Leg/test/runtests.jl": `o = Base.JLOptions(); error("script ", o.depwarn, o.can_inline, o.use_compiled_modules, o.check_bounds, ARGS...)`,
	})
	step := runLegStep(t, "run-testitems", dir, map[string]string{
		"test_args": "--help", "project": filepath.Join(dir, "lib/Leg"), "julia-cmd": testjulia.Path(t, "1.0"),
		"depwarn": "error", "inline": "no", "compiled_modules": "no", "check_bounds": "no", "allow_reresolve": "false",
	})
	for _, want := range []string{
		"flags 2002", "script 2002--help", "--check-bounds=no --depwarn=error --inline=no --compiled-modules=no", "--test-arg=--help", "--no-reresolve",
	} {
		if step.code != command.ExitFailed || !strings.Contains(step.log, want) {
			t.Errorf("exit %d without %q:\n%s", step.code, want, step.log)
		}
	}
}

func TestProjectNamesOnePackage(t *testing.T) {
	t.Parallel()
	dir := writeLegPackage(t, `@testitem "outer" begin end
@testitem "unwanted" begin error() end`)
	testjulia.WriteFiles(t, dir, map[string]string{
		"lib/Leg/Inner/Project.toml":     "name = \"Inner\"\nuuid = \"1b7e9d14-63c2-4a5f-b8d1-7f2e4c6a9035\"\n",
		"lib/Leg/Inner/src/Inner.jl":     "module Inner end\n",
		"lib/Leg/Inner/test/t.jl":        `@testitem "inner" begin error() end`,
		"lib/Leg/Inner/test/runtests.jl": "error()",
		"lib/Leg/test/runtests.jl":       "using Test\n@testset \"plain\" begin @test true end\n",
		"lib/Leg/test/Project.toml":      "[deps]\nTest = \"8dfed614-e22c-5e08-85e1-65c5234f0b40\"\n",
		"lib/Leg/docs/Project.toml":      "",
	})
	leg := filepath.Join(dir, "lib/Leg")
	for _, c := range []struct {
		path, project, want string
		code                int
	}{
		{leg, "@.", "2 passed", command.ExitPassed},
		{"", filepath.Join(leg, "docs"), "is not a package", command.ExitUsage},
		{"", filepath.Join(leg, "src"), "no Project.toml", command.ExitUsage},
	} {
		step := runLegStep(t, "run-testitems", dir, map[string]string{
			"test-path": c.path, "project": c.project, "julia-cmd": testjulia.Path(t, "1.10"), "filter": `name in ("outer", "runtests.jl") || name == "inner" # both packages'`,
		})
		if step.code != c.code || !strings.Contains(step.log, c.want) {
			t.Errorf("%+v: exit %d\n%s", c, step.code, step.log)
		}
	}
}

func TestProjectLeavesOutAScriptThatOnlyRuntestsAlwaysFinds(t *testing.T) {
	dir := writeLegPackage(t, `@testitem "outer" begin end`)
	testjulia.WriteFiles(t, dir, map[string]string{
		"lib/Leg/Inner/Project.toml":     "name = \"Inner\"\nuuid = \"1b7e9d14-63c2-4a5f-b8d1-7f2e4c6a9035\"\n",
		"lib/Leg/Inner/test/runtests.jl": "@run_package_tests",
	})
	for runtests, want := range map[string]string{"auto": "", "always": `package_name == "Leg"`} {
		run := legRun(t, map[string]string{"project": filepath.Join(dir, "lib/Leg"), "runtests": runtests}, actions.Context{})
		a := &action{Host: commandtest.Host(io.Discard, io.Discard), inputs: inputs.Values{"project": run.Paths[0]}}
		a.Given = map[string]bool{}
		if err := a.selectProject(t.Context(), run); err != nil || run.Selection.Filter != want {
			t.Errorf("%s: got the filter %q and %v, want %q", runtests, run.Selection.Filter, err, want)
		}
	}
}

func TestPrefixIsPrintedOnlyIfTheInputsAreRight(t *testing.T) {
	for retries, want := range map[string]string{"1": "xvfb-run\x00-s\x00a b\x00", "many": ""} {
		step := runActionWith(t, nil, "prefix run-testitems", t.TempDir(), map[string]string{
			"retries": retries, "workflow-inputs": `{"prefix": "xvfb-run -s 'a b'"}`,
		})
		if step.code != command.ExitPassed || step.log != want {
			t.Errorf("exit %d with %q, want %q", step.code, step.log, want)
		}
	}
}
