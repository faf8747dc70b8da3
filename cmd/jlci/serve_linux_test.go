package main

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/testjulia"
)

const notesPID = `write(joinpath(ENV["SCRATCH"], "pid"), string(getpid())); mv(joinpath(ENV["SCRATCH"], "pid"), joinpath(ENV["SCRATCH"], "julia.pid"); force=true)`

func TestServeGivesEachOutcome(t *testing.T) {
	t.Parallel()
	link := filepath.Join(t.TempDir(), "a link")
	if err := os.Symlink(newPackage(t, t.TempDir(), map[string]string{
		"Project.toml": project(t, "P") + testjulia.TestTarget, "src/P.jl": "module P\nf() = 1\ng() = error(\"broken\")\nend\n",
		"jlci.toml":        "[jlci]\nenv = {FROM_FILE = 'yes'}\nskip-tag = ['slow']\n",
		"test/runtests.jl": "using P, Test\n@testset \"saved\" begin\n@test P.f() == 1\nend\n",
		"test/t.jl": `@testmodule S begin const n = 1 end
@testsnippet N begin n = 1 end
@testitem "passes" tags=[:slow] setup=[S, N] begin
    println("é\r\n", ENV["FROM_FILE"])
    @test P.f() == S.n == n
end
@testitem "fails" begin
    @test P.f() == 2
end
@testitem "errors" begin P.g() end
@testitem "skipped" skip=true begin error() end
@testitem "skipped later" skip=(1 < 2) begin error() end
@testitem "flaky" retries=1 begin @test isfile(joinpath(ENV["SCRATCH"], "tried")); touch(joinpath(ENV["SCRATCH"], "tried")) end
@testitem "lacks a setup" setup=[Missing] begin end
@testitem "crashes" begin exit(3) end
@testitem "hangs" begin sleep(600) end
@testitem "unsaved" begin @test true end
@testitem 1 begin end
`,
	}), link); err != nil {
		t.Fatal(err)
	}
	e, file := prepareServer(t).openInEditor(link), result.FileURI(filepath.Join(link, "test", "t.jl"))
	e.contains(asJSON(e.found.DefinitionErrors), file, `"line":18`)
	e.contains(asJSON(e.item("passes")), `"codeColumn":51,"codeLine":3,"column":1`, `"optionTags":["slow"]`, `"testSetups":["S","N"]`)
	e.item("hangs")["unitTimeout"], e.item("unsaved")["code"] = 0.5, "\n\n@test 'a' == 'b'"
	r := e.beginIn(nil, "passes", "fails", "errors", "skipped", "skipped later", "flaky", "lacks a setup", "unsaved", "crashes", "hangs").ends(
		"passes passed", "fails failed", "errors errored", "skipped skipped", "skipped later skipped", "flaky passed", "lacks a setup errored",
		"unsaved failed", "crashes errored", "hangs errored")
	if passed := r.verdicts["passes"].Params; r.printed("passes") != "é\r\nyes\r\n" || passed.Duration <= 0 || passed.Perf["allocs"] == nil || !r.Fresh {
		t.Errorf("got %q and %+v", r.printed("passes"), passed)
	}
	r.says("fails", `"ExpectedOutput":"2","ActualOutput":"1","URI":"`+file+`","Line":8,"Column":1`)
	r.says("errors", "broken", `"label":"g()","line":3,"uri":"`+result.FileURI(filepath.Join(link, "src", "P.jl")))
	r.says("unsaved", `"Line":19`)
	r.says("crashes", "exit code 3")
	r.says("hangs", "Timed out after 0.5 s")
	if got := r.verdicts["skipped"].Params.Reason + ", " + r.verdicts["skipped later"].Params.Reason; got != "true, (1 < 2)" {
		t.Errorf("the reasons are %s", got)
	}

	e.item("runtests.jl")["code"] = "using P, Test\nprintln(\"loose\")\n@testset \"unsaved\" begin\n@test P.f() == 3\nend\n"
	r = e.beginIn(object{"checkBounds": "auto"}, "runtests.jl").ends("runtests.jl failed")
	if r.says("runtests.jl", "in the test set unsaved", `runtests.jl","Line":4`); strings.Count(r.printed("runtests.jl")+r.printed("@env"), "loose") != 1 {
		t.Errorf("the script printed %q, and its process %q", r.printed("runtests.jl"), r.printed("@env"))
	}
	e.shutDown()
}

func TestServeRunsSeveralEnvironments(t *testing.T) {
	t.Parallel()
	dir := newPackage(t, t.TempDir(), map[string]string{
		"src/P.jl": "module P\nf() = 1\ng() = 2\nend\n",
		"test/t.jl": `@testitem "shows" begin
    print(VERSION.minor, " ", Threads.nthreads(), " ", get(ENV, "SCRATCH", "none")[1:1], " ", Base.JLOptions().check_bounds, " ", Base.JLOptions().opt_level)
    printstyled("!"; color=:red)
    P.f()
end
@testitem "g" begin P.g() end`,
	})
	e := prepareServer(t).openInEditor(dir)
	r := e.begin([]object{
		e.environment(object{"mode": "Coverage"}),
		e.environment(object{
			"id": "other", "juliaCmd": testjulia.Path(t, "1.6"), "juliaNumThreads": "2", "juliaEnv": object{"SCRATCH": nil}, "checkBounds": "yes",
			"juliaArgs": []string{"-O1"}, "color": true,
		}),
		e.environment(object{"id": "missing", "juliaCmd": filepath.Join(dir, "no-julia")}),
		e.environment(object{"id": "refused", "juliaArgs": []string{"--no-such-flag"}}),
	}, "shows").ends("shows passed", "shows@other passed", "shows@missing errored", "shows@refused errored")
	if got := r.printed("shows") + ", " + r.printed("shows@other"); got != "10 1 / 0 2!, 6 2 n 1 1\x1b[31m!\x1b[39m" {
		t.Errorf("the items printed %q", got)
	}
	r.says("shows@missing", "no-julia", "juliaCmd")
	r.says("shows@refused", "no-such-flag")
	r.contains(asJSON(r.Coverage), `/src/P.jl","coverage":[null,1,0`)
	r = e.beginIn(object{"mode": "Coverage"}, "g").ends("g passed")
	r.contains(asJSON(r.Coverage), `/src/P.jl","coverage":[null,0,1`)
	e.shutDown()
}

func TestServeReusesAProcessUntilItCannot(t *testing.T) {
	t.Parallel()
	dir := newPackage(t, t.TempDir(), map[string]string{
		"src/P.jl": "module P\nconst BASE = 0\ninclude(\"f.jl\")\nend\n", "src/f.jl": "f() = 1\n",
		"test/t.jl": "@testmodule S begin const n = 1 end\n@testitem \"a\" setup=[S] begin\n" + notesPID + "\n@test P.f() + P.BASE == S.n\nend\n",
	})
	e := prepareServer(t).withRevise().openInEditor(dir)
	step := func(changes object, want string, processes int) *editorRun {
		t.Helper()
		r := e.beginIn(changes, "a").ends("a " + want)
		e.hasCreated(processes)
		return r
	}
	step(nil, "passed", 1)
	e.found.TestSetups[0]["code"] = "const n = 2"
	if step(nil, "failed", 1).Fresh {
		t.Error("a run in a kept process is said to be fresh")
	}
	testjulia.WriteFiles(t, dir, map[string]string{"src/f.jl": "f() = 2\n"})
	step(nil, "passed", 1)
	var statuses []string
	for _, m := range e.received {
		if m.Method == "testProcessStatusChanged" {
			statuses = append(statuses, m.Params.Status)
		}
	}
	if got := strings.Join(statuses, " "); got != "Launching Activating Running Idle Running Idle Revising Idle Running Idle" {
		t.Errorf("the statuses are %s", got)
	}

	testjulia.WriteFiles(t, dir, map[string]string{"src/P.jl": "module P\nconst BASE = 1\ninclude(\"f.jl\")\nend\n"})
	step(nil, "failed", 2)
	e.awaitEndOf(e.processes()[0])
	step(object{"envContentHash": "another"}, "failed", 3)
	e.awaitEndOf(e.processes()[1])

	pid, _ := strconv.Atoi(e.read("julia.pid"))
	if err := syscall.Kill(pid, syscall.SIGKILL); err != nil {
		t.Fatal(err)
	}
	e.awaitEndOf(e.processes()[2])
	step(object{"envContentHash": "another"}, "failed", 4)
	e.shutDown()
	e.leftNothing("julia")
}

// Each item prints what it sees, which must be what a new process would.
func TestServeRunsNoStaleCode(t *testing.T) {
	t.Parallel()
	dir := newPackage(t, t.TempDir(), map[string]string{
		"src/P.jl": `module P
include("f.jl")
include("../lib/g.jl")
include_dependency("../data/n.txt")
const N = read(joinpath(@__DIR__, "..", "data", "n.txt"), String)
end`,
		"src/f.jl": "f() = 1\n", "lib/g.jl": "g() = 1\n# @testitem\n", "data/n.txt": "1", "test/shared.jl": "const s = 1\n# @testitem\n",
		"test/t.jl": `@testmodule S begin include("shared.jl") end
@testitem "shows" setup=[S] begin print(P.f(), P.g(), P.N, S.s) end
@testitem "precompiles" begin write("../src/f.jl", "f() = 3\n"); Base.compilecache(Base.PkgId(P)) end
@testitem "edits" begin write("../src/f.jl", "f() = 4\n"); exit() end`,
	})
	e := prepareServer(t).withRevise().openInEditor(dir)
	shows := func(file, text, want string, processes int) {
		t.Helper()
		testjulia.WriteFiles(t, dir, map[string]string{file: text})
		if got := e.beginIn(nil, "shows").ends("shows passed").printed("shows"); got != want {
			t.Fatalf("after an edit of %s, the item shows %s, want %s", file, got, want)
		}
		e.hasCreated(processes)
	}
	shows("test/other.jl", "@testitem \"other\" begin end", "1111", 1)
	shows("test/other.jl", "@testitem \"another\" begin end", "1111", 1)
	shows("test/shared.jl", "const s = 2\n# @testitem\n", "1112", 1)
	shows("data/n.txt", "2", "1122", 2)
	shows("lib/g.jl", "g() = 2\n# @testitem\n", "1222", 3)
	shows("test/helper.jl", "", "1222", 4)

	// Revise would compare the file with a cache that already has the edit.
	e.beginIn(nil, "precompiles").ends("precompiles passed")
	shows("src/f.jl", "f() = 3\n", "3222", 5)

	// The second process of this run loads an edit, which is then undone.
	e.beginIn(nil, "edits", "shows").ends("edits errored", "shows passed")
	shows("src/f.jl", "f() = 3\n", "3222", 7)
	e.shutDown()
}

func TestServeCancelsTerminatesAndOverlaps(t *testing.T) {
	t.Parallel()
	dir := newPackage(t, t.TempDir(), map[string]string{
		"test/t.jl": "@testitem \"hangs\" begin\n" + notesPID + "\nprintln(\"stuck\")\nsleep(600)\nend\n@testitem \"quick\" begin end\n",
	})
	e := prepareServer(t).openInEditor(dir)
	cancel := func(r *editorRun) { fmt.Fprintln(e.requests, asJSON(object{"cancel": r.id})) }
	slow := e.beginIn(nil, "hangs", "quick")
	slow.awaitOutput("hangs")
	e.beginIn(nil, "quick").ends("quick passed")
	e.hasCreated(2)
	cancel(slow)
	slow.ends("hangs skipped", "quick skipped").leftNothing("julia")

	slow = e.beginIn(nil, "hangs", "quick")
	slow.awaitOutput("hangs")
	var answer any
	e.awaitResult(e.request("terminateTestProcess", object{"testProcessId": e.processes()[1]}), &answer)
	slow.ends("hangs errored", "quick passed").says("hangs", "terminated by the user")
	e.leftNothing("julia")

	testjulia.WriteFiles(t, dir, map[string]string{"start.jl": "println(\"starting\"); sleep(600)"})
	testjulia.WriteFiles(t, dir, map[string]string{"jlci.toml": "[jlci]\nworker-init = 'start.jl'\n"})
	slow = e.beginIn(nil, "quick")
	starting := e.await("the start", func(m rpcMessage) bool {
		return m.Method == "testProcessOutput" && strings.Contains(m.Params.Output, "starting")
	})
	e.request("terminateTestProcess", object{"testProcessId": starting.Params.ID})
	slow.ends("quick errored").says("quick", "terminated before it was ready")

	slow = e.beginIn(nil, "quick")
	cancel(slow)
	slow.ends("quick skipped")
	slow = e.beginIn(nil, "quick")
	fmt.Fprintln(e.requests, `{"method":"shutdown"}`)
	slow.ends("quick skipped").awaitExit()
}

func TestServeLeavesNoWorkerToAClientThatHasGone(t *testing.T) {
	t.Parallel()
	dir := newPackage(t, t.TempDir(), nil)
	uri := result.FileURI(dir)
	request := asJSON(object{"jsonrpc": "2.0", "id": 1, "method": "createTestRun", "params": object{
		"testRunId": "1", "maxProcessCount": 1, "testSetups": []object{},
		"testEnvironments": []object{{
			"id": "e", "juliaCmd": testjulia.Path(t, "1.10"), "juliaArgs": []string{}, "juliaEnv": object{}, "mode": "Normal", "packageName": "P", "packageUri": uri,
		}},
		"testItems": []object{{
			"id": "i", "uri": uri + "/src/P.jl", "label": "i", "packageName": "P", "packageUri": uri, "useDefaultUsings": false, "testSetups": []string{},
			"line": 1, "column": 1, "codeLine": 1, "codeColumn": 20, "code": notesPID + "\nwhile true; print(\"x\"^10_000); end",
		}},
		"workUnits": []object{{"testitemId": "i", "testEnvId": "e", "logLevel": "Info"}},
	}})
	for _, closes := range []string{"stdin", "stdout"} {
		r := prepareServer(t)
		r.cmd.Stdout = nil
		stdin, _ := r.cmd.StdinPipe()
		stdout, _ := r.cmd.StdoutPipe()
		r.start()
		fmt.Fprintf(stdin, "Content-Length: %d\r\n\r\n%s", len(request), request)
		r.waitUntilStuck()
		if closes == "stdout" {
			stdout.Close()
		} else {
			stdin.Close()
			rest, _ := io.ReadAll(stdout)
			r.contains(string(rest[max(0, len(rest)-1000):]), "testItemSkipped", `"status":"success"`)
		}
		if err := r.cmd.Wait(); err != nil {
			t.Errorf("after %s was closed: %v\n%s", closes, err, r.output.String())
		}
		r.leftNothing("julia")
	}
}

// withDebugAdapter gives the run a stand-in for DebugAdapter. For each piece of code it reads a line, and runs the code if that is "continue".
func (r *run) withDebugAdapter() string {
	depot := r.TempDir()
	const uuid = "17994d07-08fe-42cc-bc1b-7af499b1ea47"
	testjulia.WriteFiles(r, filepath.Join(depot, "environments", "v1.10"), map[string]string{
		"Project.toml":              fmt.Sprintf("[deps]\nDebugAdapter = %q\n", uuid),
		"Manifest.toml":             fmt.Sprintf("[[DebugAdapter]]\nuuid = %q\npath = \"DebugAdapter\"\n", uuid),
		"DebugAdapter/Project.toml": fmt.Sprintf("name = \"DebugAdapter\"\nuuid = %q\n", uuid),
		"DebugAdapter/src/DebugAdapter.jl": `__precompile__(false)
module DebugAdapter
const Sockets = Base.require(Base.PkgId(Base.UUID("6462fe0b-24de-5631-8697-dd941f90decc"), "Sockets"))
module DAPRPC send(endpoint, event, _) = println(endpoint, event) end
const terminated_notification_type, TerminatedEventArguments = "terminated", identity
struct DebugSession; endpoint; pieces; finished; end
DebugSession(connection) = DebugSession(connection, Channel(Inf), Channel(1))
debug_code(s, mod, code, file; notify_termination=true) = (put!(s.pieces, (mod, code, file)); take!(s.finished))
function Base.run(s::DebugSession)
    for piece in s.pieces
        readline(s.endpoint) == "continue" && include_string(piece...)
        put!(s.finished, true)
    end
end
Base.close(s::DebugSession) = close(s.pieces)
terminate(s) = close(s)
end`,
	})
	return testjulia.SharedDepot(r) + ":" + depot + ":"
}

func TestServeRunsItemsInTheDebugger(t *testing.T) {
	t.Parallel()
	dir := newPackage(t, t.TempDir(), map[string]string{"test/t.jl": `@testsnippet N begin n = 1 end
@testitem "passes" setup=[N] begin @test n == 1 end
@testitem "fails" begin
    @test 1 == 2
end
@testitem "throws" begin error("thrown") end
@testitem "is left" begin @test true end`})
	e := prepareServer(t).openInEditor(dir)
	e.beginIn(object{"mode": "Debug"}, "passes").ends("passes errored").says("passes", `Pkg.add(\"DebugAdapter\")`)

	r := e.beginIn(object{"mode": "Debug", "juliaEnv": object{"JULIA_DEPOT_PATH": e.withDebugAdapter()}}, "passes", "fails", "throws", "is left")
	var pipes []string
	for i, keys := range []string{"continue\ncontinue\n", "continue\n", "continue\n", "stop\n"} {
		launch := e.await("launchDebugger", func(m rpcMessage) bool {
			return m.Method == "launchDebugger" && !slices.Contains(pipes, m.Params.DebugPipeName)
		})
		pipes = append(pipes, launch.Params.DebugPipeName)
		debugger, err := net.Dial("unix", pipes[i])
		if err != nil || launch.Params.TestRunID != fmt.Sprint(r.id) {
			t.Fatal(err, launch)
		}
		defer debugger.Close()
		if fmt.Fprint(debugger, keys); i == 2 {
			said, _ := bufio.NewReader(debugger).ReadString('\n')
			e.contains(said, "terminated")
		}
	}
	r.ends("passes passed", "fails failed", "throws errored", "is left skipped").says("fails", `"Line":4`)
	e.shutDown()
	if _, err := os.Stat(filepath.Dir(pipes[0])); err == nil {
		t.Errorf("the folder of %s is left", pipes[0])
	}
}

func TestTheExampleClient(t *testing.T) {
	t.Parallel()
	dir := newPackage(t, t.TempDir(), map[string]string{
		"jlci.toml": fmt.Sprintf("[jlci]\njulia-cmd = %q\n", testjulia.Path(t, "1.10")),
		"test/t.jl": "@testitem \"gööd\" begin end\n@testitem \"bad\" begin\n@test false\nend\n",
	})
	r := prepareServer(t)
	client := exec.CommandContext(t.Context(), testjulia.Tool(t, "readers", "node"), filepath.Join("..", "..", "examples", "client", "client.mjs"), dir)
	client.Env = slices.Concat(r.cmd.Env, []string{"JLCI=" + r.cmd.Path})
	output, _ := client.CombinedOutput()
	if r.contains(string(output), "passed P@", "::gööd\n", "failed P@", "t.jl:3: Test Failed"); client.ProcessState.ExitCode() != 1 {
		t.Errorf("it ended with %v", client.ProcessState)
	}
}

func TestServeTakesVersionsFromTheEditorsProject(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	files := map[string]string{
		"P/Project.toml": project(t, "P") + fmt.Sprintf("[deps]\nD = %q\n", dUUID), "P/src/P.jl": "module P end\n",
		"P/Manifest.toml":    fmt.Sprintf("[[D]]\npath = \"../own\"\nuuid = %q\n", dUUID),
		"P/test/t.jl":        "@testitem \"a\" begin\nimport D\nprint(basename(pkgdir(D)))\nend\n",
		"app/Project.toml":   "[deps]\n",
		"app/Manifest.toml":  fmt.Sprintf("[[D]]\npath = \"../chosen\"\nuuid = %q\n[[P]]\npath = \"../P\"\ndeps = [\"D\"]\n%s", dUUID, strings.SplitN(project(t, "P"), "\n", 2)[1]),
		"other/Project.toml": "[deps]\n",
	}
	for _, dir := range []string{"own", "chosen"} {
		files[dir+"/Project.toml"], files[dir+"/src/D.jl"] = fmt.Sprintf("name = \"D\"\nuuid = %q\nversion = \"0.1.0\"\n", dUUID), "module D end\n"
	}
	testjulia.WriteFiles(t, root, files)
	e := prepareServer(t).openInEditor(filepath.Join(root, "P"))
	for active, want := range map[string]string{"app": "chosen", "other": "own"} {
		if got := e.beginIn(object{"projectUri": result.FileURI(filepath.Join(root, active))}, "a").ends("a passed").printed("a"); got != want {
			t.Errorf("the project %s gives the copy %q of D", active, got)
		}
	}
	e.shutDown()
}
