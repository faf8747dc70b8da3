package action

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jlci/jlci/internal/action/inputs"
	"github.com/jlci/jlci/internal/command"
	"github.com/jlci/jlci/internal/command/commandtest"
	"github.com/jlci/jlci/internal/github/actions"
	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/testjulia"
)

func TestAnInputThatIsGivenWinsOverTheFile(t *testing.T) {
	dir := writeLegPackage(t, "")
	testjulia.WriteFiles(t, dir, map[string]string{
		"lib/Leg/jlci.toml":        "[jlci]\ndepwarn = 'error'\ntimeout = 5\nsplit = true\nshuffle = true\nmin-coverage = 80\ncheck-bounds = 'auto'\n",
		".github/workflows/ci.yml": commandtest.CallerWith("shuffle: false"),
	})
	github := actions.Context{Workspace: dir, WorkflowFile: "ci.yml"}
	// GitHub gives every switch of the workflow a value.
	switches := `"split": false, "shuffle": false, "coverage": true`
	for given, want := range map[string]string{
		``:                                 "error 5 auto split:true shuffle:true minimum:80 coverage:true",
		`"depwarn": "yes", "split": false`: "yes 5 auto split:false shuffle:true minimum:80 coverage:true",
		`"check_bounds": "yes", "min-coverage": 0`: "error 5 yes split:true shuffle:true minimum:0 coverage:false",
		`"shard": "1/2"`: "error 5 auto split:true shuffle:true minimum:0 coverage:true",
		fmt.Sprintf(`"workflow-inputs": %q`, "{"+switches+"}"):               "error 5 auto split:true shuffle:false minimum:0 coverage:true",
		fmt.Sprintf(`"workflow-inputs": %q`, `{"testitem-timeout": "1200"}`): "error 1200 auto split:true shuffle:true minimum:0 coverage:true",
	} {
		own, workflow, _ := inputs.RunTestItems.ParseJSON("{" + given + "}")
		own["test-path"] = filepath.Join(dir, "lib", "Leg")
		a := &action{Host: commandtest.Host(io.Discard, io.Discard), workflow: workflow, github: github}
		a.inputs, _ = inputs.RunTestItems.Resolve(own, workflow, inputs.NoTrigger)
		a.Given = inputs.RunTestItems.Given(own, workflow, inputs.NoTrigger, callerOf(github).IsWritten)
		if err := a.takeRunSettings(); err != nil {
			t.Fatal(err)
		}
		run, _ := runOf(a.inputs, github)
		run.Settings, _ = a.FindSettings(run.Paths...)
		r, _ := run.Settled("")
		got := fmt.Sprintf("%s %v %s split:%v shuffle:%v minimum:%v coverage:%v",
			r.Workers.Depwarn, r.Running.Timeout, r.Workers.CheckBounds, r.Selection.Split, r.Order.Shuffle, r.Coverage.Minimum, r.MeasuresCoverage())
		if got != want {
			t.Errorf("with {%s}: got %s, want %s", given, got, want)
		}
	}
}

func TestADownstreamLegLeavesOutTheWorkflowsSelection(t *testing.T) {
	dir := writeLegPackage(t, "")
	testjulia.WriteFiles(t, dir, map[string]string{"lib/Leg/jlci.toml": "[jlci.variants.down]\ndownstream = 'Other'\ntest-args = 'theirs'\n"})
	workflow := map[string]string{"runtests": "never", "filter": ":ours in tags", "test_args": "ours"}
	own := map[string]string{"test-path": filepath.Join(dir, "lib", "Leg"), "variant": "down"}
	a := &action{Host: commandtest.Host(io.Discard, io.Discard), workflow: workflow}
	a.inputs, _ = inputs.RunTestItems.Resolve(own, workflow, inputs.NoTrigger)
	a.Given = inputs.RunTestItems.Given(own, workflow, inputs.NoTrigger, nil)
	err := a.takeRunSettings()
	run, _ := runOf(a.inputs, actions.Context{})
	run.Settings, _ = a.FindSettings(run.Paths...)
	if r, _ := run.Settled("down"); err != nil || fmt.Sprintf("%s %q %s", r.Runtests, r.Selection.Filter, r.Workers.TestArgs) != `auto "" [theirs]` {
		t.Errorf("%v, with %+v", err, r)
	}
}

func TestTheReportJudgesTheFilesMinimum(t *testing.T) {
	dir := t.TempDir()
	testjulia.WriteFiles(t, dir, map[string]string{
		"lib/Foo/jlci.toml": "[jlci]\nmin-coverage = 80\n", "results/leg.json": commandtest.LegResults(t, "Default", result.Passed),
		"results/lcov.info": "SF:lib/Foo/src/Foo.jl\nDA:1,1\nDA:2,0\nend_of_record\n",
	})
	for minimum, want := range map[string]int{"": command.ExitFailed, "50": command.ExitPassed} {
		workflow, _ := json.Marshal(map[string]string{"project-path": filepath.Join(dir, "lib", "Foo"), "min-coverage": minimum, "baseline": "none"})
		step := runActionWith(t, nil, "report-ci-results", dir, map[string]string{"results-path": filepath.Join(dir, "results"), "workflow-inputs": string(workflow)})
		if step.code != want || strings.Contains(step.summary, "80%") != (want != 0) {
			t.Errorf("with the input %q: exit %d\n%s", minimum, step.code, step.summary)
		}
	}
}

func TestSecretsAsTheyAreTyped(t *testing.T) {
	for text, want := range map[string]string{
		"":                                     `{}`,
		"\uFEFFA=1=2\r\n\r\n# no\r\nB = 'x y'": `{"A":"1=2","B":"x y"}`,
		"export A=\"q\"\nUNSET=\n":             `{"A":"q","UNSET":""}`,
		` {"KEY": "two\nlines"}`:               `{"KEY":"two\nlines"}`,
		"A=1\nhunter2":                         "line 2 is not NAME=VALUE; for a value of several lines, give a JSON object",
		`{"hunter2": []}`:                      `expected a JSON object such as {"NAME": "value"}`,
	} {
		secrets, err := parseSecrets(text)
		got, _ := json.Marshal(secrets)
		if err != nil {
			got = []byte(err.Error())
		}
		if string(got) != want {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}

func TestSecretsReachTheTestsAndNoReport(t *testing.T) {
	julia := testjulia.Path(t, "1.10")
	t.Parallel()
	dir := writeLegPackage(t, `@testitem "a" begin println(ENV["DB"], " ", ENV["FROM_FILE"], haskey(ENV, "JLCI_TEST_ENV")); @test ENV["DB"] == "" end`)
	testjulia.WriteFiles(t, dir, map[string]string{"lib/Leg/jlci.toml": "[jlci]\njunit-xml = 'junit.xml'\nmin-coverage = 99\n[jlci.variants.db]\nenv.DB = 'other'\nenv.FROM_FILE = '$DB ${{ secrets.X }}'\nallow-failure = true\n"})
	step := runActionWith(t, append(testjulia.Env(testjulia.SharedDepot(t)), secretsVariable+"=DB=sesame"), "run-and-report", dir, map[string]string{
		"test-path": filepath.Join(dir, "lib/Leg"), "julia-cmd": julia, "profile-name": "Julia 1.10~x64:ubuntu-latest [db]", "results-path": filepath.Join(dir, "results.json"),
	})
	results, _ := os.ReadFile(filepath.Join(dir, "results.json"))
	log, isMasked := strings.CutPrefix(step.log, "::add-mask::sesame\n")
	if all := log + step.summary + string(results); step.code != 0 || !isMasked || strings.Contains(all, "sesame") {
		t.Errorf("exit %d with\n%s", step.code, all)
	}
	commandtest.WantMentions(t, step.summary, "*** $DB ${{ secrets.X }}false", "--variant=db --needs-env=DB", "min-coverage in the settings is not checked")
	if _, err := os.Stat(filepath.Join(dir, "lib/Leg/junit.xml")); err == nil {
		t.Error("the file chose where a report goes")
	}

	a := &action{Host: commandtest.Host(io.Discard, io.Discard, secretsVariable+"=DB=sesame"), step: actions.NewStep(io.Discard, os.Getenv), isDownstream: true}
	if err := a.takeSecrets(); err != nil || len(a.Env) > 0 {
		t.Errorf("a downstream package's tests get %q; %v", a.Env, err)
	}
}
