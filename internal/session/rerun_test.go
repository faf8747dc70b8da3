package session

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/jlci/jlci/internal/julia/install"
	"github.com/jlci/jlci/internal/option"
	"github.com/jlci/jlci/internal/secret"
	"github.com/jlci/jlci/internal/selection"
	"github.com/jlci/jlci/internal/suite"
)

func plannerFor(body string, config Config) *planner {
	return &planner{
		Listing: &Listing{root: "/home/ci/work/P", Selected: &selection.Selection{Jobs: []*suite.Job{{Body: suite.Code{Text: body}}}}},
		session: &Session{config: config}, request: option.Defaults[Request](), unflagged: option.Defaults[Request](), masker: secret.FromEnv(config.Env),
		julias: []*install.Julia{{Path: "/opt/julia"}}, seed: 7,
	}
}

func TestRerunCommandKeepsEveryArgument(t *testing.T) {
	p := plannerFor("", Config{})
	p.request.Paths, p.request.Runtests, p.request.Workers.TestArgs = []string{"-odd", "a.jl:3"}, "always", []string{"--flag", "", "a b"}
	p.request.Running.Repeat, p.request.Workers.CompileCache = 9, false
	const want = `jlci run ./-odd a.jl:3 --failed --seed=7 --runtests=always --test-arg=--flag --test-arg= --test-arg='a b' --no-compile-cache --repeat=9`
	if got := p.command(p.withVariables(), "--failed"); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestRecordedFlagsHoldNoSecretAndNoPathOfTheRunner(t *testing.T) {
	temporary, err := filepath.Abs("/home/ci/tmp")
	if err != nil {
		t.Fatal(err)
	}
	p := plannerFor(`ENV["GROUP"]; get(ENV, "API_TOKEN", ""); haskey(ENV, "UNSET"); ENV["TMP"]; ENV["ODD"]`, Config{
		Env:    []string{"GROUP=Core", "API_TOKEN=hunter2hunter2", "UNREAD=1", "JULIA_NUM_THREADS=4", "TMP=" + temporary, "ODD=f00 ba7"},
		Reader: Reader{RunnerFolders: []Folder{{"RUNNER_TEMP", "/home/ci/tmp"}, {"UNSET", ""}}},
	})
	p.request.Julia.Commands, p.request.Julia.EnvJSON = []string{"/opt/julia"}, `{"GONE": null, "N": 1}`
	p.request.Julia.Env = []string{
		"DATA=/home/ci/work/P/data", "NEAR=/home/ci/work/P2", "OUT=/home/ci/tmp/out", "DB=postgres://me:pw@db", "DB_PASS=open sesame", "PASS=2",
		"HEADER=Bearer hunter2hunter2", "ID=a1b2c3d4e5f6a7b8c9", "LINES=a\nb",
		"MAX_TOKENS=5", "LATER=abcdefghijklmnopqr.Zx81kQ92mmPq71LLa0", "BLOB=/9jQ4AAQSkZJRg12ABAQ/AAAQ", "UUID=3f2b8c1e-5d4a-4b6f-9c7e-0a1b2c3d4e5f",
	}
	p.request.Workers.TestArgs = []string{"hunter2hunter2", "/home/ci/tmp/x", "https://bob:pw@db/x"}
	want := []string{
		"--env=DATA=${repository}/data", "--env=GROUP=Core", "--env=JULIA_NUM_THREADS=4", "--needs-env=LINES", "--env=MAX_TOKENS=5", "--env=N=1", "--env=NEAR=/home/ci/work/P2",
		"--needs-env=OUT", "--env=PASS=2", `--env-json={"GONE":null}`,
		"--needs-env=API_TOKEN", "--needs-env=BLOB", "--needs-env=DB", "--needs-env=DB_PASS", "--needs-env=HEADER", "--needs-env=ID",
		"--needs-env=LATER", "--needs-env=ODD", "--needs-env=UUID",
		"--test-arg=***", "--test-arg=RUNNER_TEMP/x", "--test-arg=https://***@db/x",
	}
	if diff := cmp.Diff(want, p.recordedFlags(p.withVariables(), 0)); diff != "" {
		t.Error(diff)
	}
}

func TestGivenOptionsOverruleRecordedOnes(t *testing.T) {
	request := option.Defaults[Request]()
	request.Workers.Threads, request.Julia.Env = "8", []string{"A=mine"}
	err := option.ApplyRerunFlags(&request, []string{"--threads=2", "--env=A=1", "--timeout=5", "--coverage", "--no-compile-cache", "--test-arg="})
	const want = "--env=A=1 --env=A=mine --threads=8 --test-arg= --coverage --no-compile-cache --timeout=5"
	unflagged := option.Defaults[Request]()
	if got := strings.Join(option.RerunFlags(&request, &unflagged), " "); err != nil || got != want {
		t.Errorf("got %s and %v", got, err)
	}
	if err := option.ApplyRerunFlags(&request, []string{"--log-dir=/x"}); err == nil {
		t.Error("a flag that no run records was taken")
	}
}

func TestShuffleKeepsTheOrderOfAPart(t *testing.T) {
	var jobs []*suite.Job
	for _, id := range strings.Split("abcdefghijklmnop", "") {
		jobs = append(jobs, &suite.Job{ID: id})
	}
	whole := shuffled(jobs, 1)
	if slices.Equal(whole, jobs) || slices.Equal(whole, shuffled(jobs, 2)) {
		t.Error("the seed does not decide the order")
	}
	if part := slices.DeleteFunc(whole, func(job *suite.Job) bool { return job.ID > "h" }); !slices.Equal(part, shuffled(jobs[:8], 1)) {
		t.Error("the selection changes the order")
	}
}

func TestRecordedFlagsLiftWhatTheRunDidWithout(t *testing.T) {
	p := plannerFor("", Config{})
	inFile := &p.unflagged
	inFile.Selection.SkipTag, inFile.Selection.Tag, inFile.Workers.Threads, inFile.Workers.Depwarn, inFile.Running.Seed = []string{"slow"}, []string{"a"}, "2", "error", "1"
	p.request.Selection.Tag, p.request.Workers.Depwarn = inFile.Selection.Tag, "error"
	if got := strings.Join(p.recordedFlags(p.withVariables(), 0), " "); got != "--threads= --skip-tag=" {
		t.Errorf("got %s", got)
	}
}
