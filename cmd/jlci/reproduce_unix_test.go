//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/testjulia"
)

// terminal is a shell in a checkout, with jlci and julia on its PATH.
type terminal struct {
	*testing.T
	dir string
	env []string
}

func newTerminal(t *testing.T, files map[string]string) *terminal {
	t.Helper()
	self, err := os.Executable()
	bin := t.TempDir()
	if err != nil || os.Symlink(self, filepath.Join(bin, "jlci")) != nil {
		t.Fatal("jlci cannot be put on the PATH", err)
	}
	files[".git/HEAD"] = ""
	path := strings.Join([]string{bin, filepath.Dir(testjulia.Path(t, "1.10")), os.Getenv("PATH")}, ":")
	env := append(testjulia.Env(testjulia.SharedDepot(t)), "JLCI_TEST_SCRATCH="+bin, "PATH="+path, "CI=true", "GITHUB_ACTIONS=")
	return &terminal{t, newPackage(t, t.TempDir(), files), env}
}

// enter runs a command line, which must end with code, and gives what it printed.
func (s *terminal) enter(line string, code int) string {
	s.Helper()
	cmd := exec.CommandContext(s.Context(), "sh", "-c", line)
	cmd.Dir, cmd.Env = s.dir, s.env
	output, _ := cmd.CombinedOutput()
	if got := cmd.ProcessState.ExitCode(); got != code {
		s.Fatalf("%s\nexit code %d, want %d\n%s", line, got, code, output)
	}
	return string(output)
}

// redRun is enter for a run that must fail.
func (s *terminal) redRun(line string) *run {
	s.Helper()
	r := &run{T: s.T, scratch: s.TempDir()}
	r.output.WriteString(s.enter(line+" --results-json "+r.file("results.json"), 1))
	if err := json.Unmarshal([]byte(r.read("results.json")), &r.results); err != nil {
		s.Fatal(err)
	}
	return r
}

func (s *terminal) find(pattern, text string) string {
	s.Helper()
	match := regexp.MustCompile(pattern).FindStringSubmatch(text)
	if match == nil {
		s.Fatalf("%s is not in:\n%s", pattern, text)
	}
	return match[1]
}

// The one failure needs all of these at once, and its message has the random number.
func TestThePrintedCommandsShowTheFailureAgain(t *testing.T) {
	t.Parallel()
	files := map[string]string{
		"data/it's here.txt": "",
		"test/a.jl":          `@testitem "it's \$dirty" begin Core.eval(Main, :(dirty = true)) end`,
		"test/b.jl": `@testitem "victim" begin
    needs = (flag = Base.JLOptions().depwarn == 2, threads = Threads.nthreads() == 3, argument = ARGS == ["a 'b' \\"],
        variable = get(ENV, "MODE", "") == "\$x y", inherited = haskey(ENV, "GROUP"), file = isfile(get(ENV, "DATA", "")),
        secret = haskey(ENV, "MY_TOKEN"), earlier = isdefined(Main, :dirty))
    all(needs) && error("drew ", rand(UInt64))
end`,
	}
	s := newTerminal(t, files)
	s.env = append(s.env, "MY_TOKEN=hunter2hunter2")
	const line = `GROUP=Core jlci --max-workers 1 --schedule contiguous --depwarn error --threads 3 --test-arg "a 'b' \\" ` +
		`--env 'MODE=$x y' --env "DATA=$PWD/data/it's here.txt"`
	same := func(first, again *run) {
		t.Helper()
		if a, b := messagesOf(first.item("victim", result.Errored)), messagesOf(again.item("victim", result.Errored)); a != b || len(again.results.Items) != 1 {
			t.Errorf("first %q, and then %q among %d items", a, b, len(again.results.Items))
		}
	}

	local := s.redRun(line)
	same(local, s.redRun(s.find(`again with: (.*)`, local.output.String())))

	inCI := s.redRun("GITHUB_ACTIONS=true " + line + " --report markdown=summary.md")
	command := s.find("Reproduce: `(.*)`", s.enter("cat summary.md", 0))
	inCI.contains(inCI.output.String(), "again with: "+command+"\n")
	inCI.contains(command, "--juliaup-channel 1.10", "--needs-env=MY_TOKEN")
	inCI.lacks(command+inCI.read("results.json"), "hunter2")
	inCI.lacks(command, s.dir)
	moved := filepath.Join(t.TempDir(), "another checkout")
	if err := os.Rename(s.dir, moved); err != nil {
		t.Fatal(err)
	}
	s.dir = moved
	same(inCI, s.redRun(command))
}

func TestASeedFixesEachStream(t *testing.T) {
	t.Parallel()
	const draw = `println(rand(UInt64), " ", Data.x, " ", fetch(Threads.@spawn rand(UInt64)))`
	s := newTerminal(t, map[string]string{
		"test/runtests.jl": `print(rand(UInt64)); exit(1)`,
		"test/a.jl": `@testmodule Data begin x = rand(UInt64) end
@testitem "one" setup=[Data] begin ` + draw + ` end
@testitem "two" setup=[Data] begin ` + draw + ` end
@testitem "retried" setup=[Data] retries=1 begin ` + draw + `; @test false end`,
	})
	outputs := func(r *run, names ...string) (all []string) {
		for _, item := range r.results.Items {
			if slices.Contains(names, item.Name) {
				all = append(all, text(item.Profiles[0].Output))
			}
		}
		return all
	}
	first := s.redRun("jlci --max-workers 1")
	seed, retried := *first.item("one", result.Passed).Seed, first.item("retried", result.Failed)
	drawn := append(outputs(first, "one", "two", "retried", "runtests.jl"), text(retried.EarlierAttempts[0].Output))
	if len(slices.Compact(slices.Sorted(slices.Values(drawn)))) != 5 || *retried.Seed == seed || *retried.EarlierAttempts[0].Seed != seed {
		t.Errorf("the streams or the seeds repeat: %q, %s", drawn, asJSON(retried))
	}
	part := s.redRun(fmt.Sprint("jlci test/a.jl:3 test/runtests.jl --shuffle --max-workers 2 --seed ", seed))
	if want, got := outputs(first, "two", "runtests.jl"), outputs(part, "one", "two", "runtests.jl"); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	again := s.redRun(fmt.Sprint("jlci test/a.jl::retried --seed ", *retried.Seed)).item("retried", result.Failed)
	if got := text(again.EarlierAttempts[0].Output); got != text(retried.Output) {
		t.Errorf("got %q, want %q", got, text(retried.Output))
	}
}

func TestRepeatCountsTheFailures(t *testing.T) {
	t.Parallel()
	s := newTerminal(t, map[string]string{
		"test/a.jl": `@testitem "rare" retries=5 begin
    failed = rand() < 0.1
    open(io -> print(io, Int(failed)), "draws", "a")
    @test !failed
end
@testitem "steady" begin @test true end`,
		"test/b.jl":         `@testitem "third time" begin @test (Main.eval(:(n = @isdefined(n) ? n + 1 : 1))) < 3 end`,
		"test/Project.toml": "[deps]\nTest = \"8dfed614-e22c-5e08-85e1-65c5234f0b40\"\n",
		"test/runtests.jl": `using Test
@testset "second time" begin @test !isfile("ran") end
@testset "always" begin @test touch("ran") == "ran" end
isfile("threw") || (touch("threw"); error("once"))`,
	})
	r := s.redRun("jlci test/a.jl --repeat 60 --seed 1 --max-workers 1 --report markdown=summary.md")
	draws, rare := s.enter("cat test/draws; rm test/draws", 0), r.item("rare", result.Failed)
	counted := fmt.Sprintf("failed %d of 60", strings.Count(draws, "1"))
	r.contains(r.output.String(), fmt.Sprint(counted, ", first with --seed ", *rare.Seed), "passed 60 of 60")
	r.contains(s.enter("cat summary.md", 0), counted)
	s.enter("jlci test/a.jl:1 --repeat 60 --seed 1 --failfast", 1)
	if got := s.enter("cat test/draws", 0); len(draws) != 60 || got != draws[:strings.Index(draws, "1")+1] {
		t.Errorf("--failfast drew %s of %s", got, draws)
	}
	s.enter("jlci test/b.jl --repeat 3 --report markdown=summary.md", 1)
	s.redRun(s.find("Reproduce: `(.*)`", s.enter("cat summary.md", 0))).item("third time", result.Failed)
	script := s.redRun("jlci test/runtests.jl --repeat 2")
	script.contains(script.item("second time", result.Failed).Repeats.String()+script.item("always", result.Passed).Repeats.String(), "failed 1 of 2passed 2 of 2")
	script.contains(script.item("runtests.jl", result.Errored).Repeats.String(), "failed 1 of 2")
}

func TestBisectFindsTheOneAmong64(t *testing.T) {
	t.Parallel()
	var items strings.Builder
	for i := 1; i < 64; i++ {
		fmt.Fprintf(&items, "@testitem \"item %d\" begin %[1]d == 41 && Core.eval(Main, :(dirty = ENV[\"MODE\"])) end\n", i)
	}
	s := newTerminal(t, map[string]string{
		"test/a.jl": items.String(),
		"test/b.jl": `@testitem "victim" begin open(io -> print(io, "."), "runs", "a"); @test !isdefined(Main, :dirty) end`,
		"test/c.jl": `@testitem "broken" begin @test false end`,
	})
	r := s.redRun("jlci --max-workers 1 --schedule contiguous --env MODE=x")
	if after := r.item("victim", result.Failed).RanAfter; len(after) != 63 || len(r.results.ProcessOrders) != 1 || !strings.HasSuffix(after[40], "::item 41") {
		t.Errorf("it ran after %q", after)
	}
	// A pass of the item alone must not lose the failure.
	s.enter("jlci test/b.jl", 0)
	s.redRun("jlci test/b.jl:1 --same-order --env MODE=x").item("victim", result.Failed)
	s.enter("rm test/runs", 0)
	found := s.enter("jlci bisect", 0)
	r.contains(found, "\"victim\" fails after 1 item (9 runs):\n  test/a.jl:41  \"item 41\"\n")
	if runs := s.enter("cat test/runs", 0); len(runs) != 9 {
		t.Errorf("it ran %d times", len(runs))
	}
	s.redRun(s.find(`Reproduce: (.*)`, found)).item("victim", result.Failed)

	r.contains(s.enter("jlci bisect --name broken "+r.file("results.json"), 0), `"broken" fails alone`)
	testjulia.WriteFiles(t, s.dir, map[string]string{"test/c.jl": `@testitem "broken" begin @test true end`})
	r.contains(s.enter("jlci bisect test/c.jl:1 "+r.file("results.json"), 1), `"broken" did not fail`)
	r.contains(s.enter("jlci bisect test/a.jl "+r.file("results.json"), 2), "no item that failed")
}
