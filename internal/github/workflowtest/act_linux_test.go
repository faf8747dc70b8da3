package workflowtest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gopkg.in/yaml.v3"

	"github.com/jlci/jlci/internal/julia/juliaup/juliauptest"
	"github.com/jlci/jlci/internal/testjulia"
)

// scenario is one event in a package's repository.
type scenario struct {
	event   string
	payload map[string]any
	// jobs is the body of the caller's `jobs:`, which names this repository jlci/jlci@test.
	jobs  string
	files map[string]string
	// secrets has the repository's secrets, beside CODECOV_TOKEN.
	secrets map[string]string
	// change makes the checkout the merge of a pull request that writes these files.
	change map[string]string
	// earlier makes this the run's second attempt, and holds the files of the first one's artifacts.
	earlier map[string]string
}

// record is a line of act's --json.
type record struct {
	Job, JobID, JobResult string
	Command, Arg, Content string
	KVPairs               map[string]string
	Msg                   string
}

// actRun is what came of a scenario.
type actRun struct {
	t       *testing.T
	passed  bool
	records []record
	world   string
}

func runAct(t *testing.T, s scenario) *actRun {
	t.Helper()
	act := testjulia.Tool(t, "act", "act")
	if errNoNamespace != nil {
		t.Fatalf("act runs only in a network namespace with nothing but loopback: %v", errNoNamespace)
	}
	world := t.TempDir()
	juliaup := httptest.NewServer(juliauptest.Releases{
		Versions: []string{"1.10.4", "1.12.5", "1.13.0-rc1"},
		Channels: map[string]string{"lts": "1.10.4", "release": "1.12.5", "rc": "1.13.0-rc1"},
	})
	defer juliaup.Close()
	// This is how GitHub answers a token that lacks a permission, such as a fork's.
	github := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		testjulia.WriteFiles(t, world, map[string]string{"api-was-called": ""})
		http.Error(w, `{"message": "Resource not accessible by integration"}`, http.StatusForbidden)
	}))
	defer github.Close()

	payload, _ := json.Marshal(s.payload)
	testjulia.WriteFiles(t, world, map[string]string{"event.json": string(payload), "calls/.keep": ""})
	args := []string{
		s.event, "--json", "--eventpath", filepath.Join(world, "event.json"), "--workflows", ".github/workflows/ci.yml",
		"-P", "ubuntu-latest=-self-hosted", "-P", "ubuntu-24.04=-self-hosted",
		"--container-daemon-socket", "-", "--action-offline-mode", "--no-cache-server",
		"-s", "GITHUB_TOKEN=the-job-token", "-s", "CODECOV_TOKEN=the-codecov-token",
		"--env", "GITHUB_API_URL=" + github.URL,
		"--local-repository", "jlci/jlci@test=" + copyRepository(t, "jlci/jlci/$1@test"),
	}
	for name, value := range s.secrets {
		args = append(args, "-s", name+"="+value)
	}
	if s.earlier != nil {
		testjulia.WriteFiles(t, filepath.Join(world, "artifacts"), s.earlier)
		args = append(args, "--env", "GITHUB_RUN_ATTEMPT=2")
	}
	command := exec.CommandContext(t.Context(), act, append(args, writeStandIns(t, world)...)...)
	command.Dir = writeCaller(t, s)
	command.Env = append(append(testjulia.Env(testjulia.SharedDepot(t)), offlineGo(t)...),
		"HOME="+world, "XDG_CACHE_HOME="+world, "XDG_CONFIG_HOME="+world, "ACT_DISABLE_VERSION_CHECK=1",
		"WORLD="+world, "JULIAUP_SERVER="+juliaup.URL, "PATH="+writePatientBash(t)+":"+os.Getenv("PATH"),
		"JULIA_1_10="+testjulia.Path(t, "1.10"), "JULIA_1_12="+testjulia.Path(t, "1.12"))
	output, err := command.CombinedOutput()

	run := &actRun{t: t, passed: err == nil, world: world}
	for line := range strings.Lines(string(output)) {
		var r record
		if json.Unmarshal([]byte(line), &r) != nil {
			r.Msg = line
		}
		run.records = append(run.records, r)
	}
	t.Cleanup(func() {
		if t.Failed() {
			t.Log("act's log:\n" + run.log())
		}
	})
	return run
}

// writePatientBash gives a folder with a bash that waits after a failure. act drops what it has not yet read of a step that fails.
func writePatientBash(t *testing.T) string {
	bash, err := exec.LookPath("bash")
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	script := "#!/bin/sh\n'" + bash + `' "$@" || { status=$?; sleep 0.3; exit $status; }` + "\n"
	if err := os.WriteFile(filepath.Join(dir, "bash"), []byte(script), 0o700); err != nil {
		t.Fatal(err)
	}
	return dir
}

func writeCaller(t *testing.T, s scenario) string {
	dir := t.TempDir()
	testjulia.WriteFiles(t, dir, s.files)
	testjulia.WriteFiles(t, dir, map[string]string{".github/workflows/ci.yml": "name: CI\non: " + s.event + "\njobs:\n" + s.jobs})
	git(t, dir, "init", "-b", "main")
	git(t, dir, "remote", "add", "origin", "https://github.com/someone/Pair2.jl")
	git(t, dir, "add", ".")
	git(t, dir, "commit", "-m", "Start")
	if s.change != nil {
		git(t, dir, "switch", "--create", "topic")
		testjulia.WriteFiles(t, dir, s.change)
		git(t, dir, "commit", "--all", "-m", "Change")
		git(t, dir, "switch", "main")
		git(t, dir, "merge", "--no-ff", "--no-edit", "topic")
	}
	return dir
}

// writeStandIns makes a composite action of each entry in third-party.yml, and returns the flags that map them.
func writeStandIns(t *testing.T, world string) []string {
	var flags []string
	for uses, standIn := range thirdParty(t) {
		name, ref, _ := strings.Cut(uses, "@")
		inputs, outputs := map[string]any{}, map[string]any{}
		env := map[string]string{"CALL": "${{ toJSON(inputs) }}"}
		for _, input := range standIn.Inputs {
			inputs[input] = map[string]string{"default": ""}
			env["in_"+strings.ReplaceAll(input, "-", "_")] = "${{ inputs." + input + " }}"
		}
		for _, output := range standIn.Outputs {
			outputs[output] = map[string]string{"value": "${{ steps.stand-in.outputs." + output + " }}"}
		}
		script := fmt.Sprintf(`echo "$CALL" >"$(mktemp "$WORLD/calls/%s.XXXXXX")"`+"\n%s", path.Base(name), standIn.Run)
		text, _ := yaml.Marshal(map[string]any{"name": name, "inputs": inputs, "outputs": outputs, "runs": map[string]any{
			"using": "composite", "steps": []any{map[string]any{"id": "stand-in", "name": "stand-in", "shell": "bash", "env": env, "run": script}},
		}})
		testjulia.WriteFiles(t, world, map[string]string{"stand-ins/" + name + "/action.yml": string(text)})
		repo := path.Join(strings.Split(name, "/")[:2]...)
		flags = append(flags, "--local-repository", repo+"@"+ref+"="+filepath.Join(world, "stand-ins", repo))
	}
	return flags
}

// offlineGo lets a job with another HOME build jlci from this machine's caches, as a dependency update's jobs do.
func offlineGo(t *testing.T) []string {
	t.Helper()
	output, err := exec.CommandContext(t.Context(), "go", "env", "GOMODCACHE", "GOCACHE").Output()
	if err != nil {
		t.Fatal(err)
	}
	modules, builds, _ := strings.Cut(strings.TrimSpace(string(output)), "\n")
	return []string{"GOPROXY=off", "GOMODCACHE=" + modules, "GOCACHE=" + builds}
}

var actChatter = regexp.MustCompile(`^LocalRepositoryCache|⭐|✅  Success|::set-output::`)

func (r *actRun) log() string {
	var text strings.Builder
	for _, record := range r.records {
		if !actChatter.MatchString(record.Msg) {
			fmt.Fprintf(&text, "[%s] %s\n", strings.TrimSpace(record.Job), strings.TrimSpace(record.Msg))
		}
	}
	return text.String()
}

// wantJobs checks the run's verdict, and each job that ran as "<id> <result>".
func (r *actRun) wantJobs(passed bool, want ...string) {
	r.t.Helper()
	var got []string
	for _, record := range r.records {
		if record.JobResult == "success" || record.JobResult == "failure" {
			got = append(got, record.JobID+" "+record.JobResult)
		}
	}
	slices.Sort(got)
	slices.Sort(want)
	if r.passed != passed || !slices.Equal(got, want) {
		r.t.Fatalf("passed is %v with the jobs %q; want %v with %q", r.passed, got, passed, want)
	}
}

// failedLegs may be too many: once a job of a matrix has failed, act says so of those that end later.
func (r *actRun) failedLegs() (count int) {
	for _, record := range r.records {
		if record.JobID == "tests" && record.JobResult == "failure" {
			count++
		}
	}
	return count
}

// commands gives the text of each workflow command, or each summary, from the jobs whose name holds job.
func (r *actRun) commands(job, command string) []string {
	var texts []string
	for _, record := range r.records {
		if record.Command == command && strings.Contains(record.Job, job) {
			texts = append(texts, cmp.Or(record.Content, record.Arg))
		}
	}
	return texts
}

func (r *actRun) summary(job string) string {
	// act repeats a summary for each composite action around its step.
	return strings.Join(slices.Compact(r.commands(job, "summary")), "\n")
}

// calls gives the inputs of each call of a stand-in, named by the last part of its path.
func (r *actRun) calls(name string) []map[string]string {
	files, _ := filepath.Glob(filepath.Join(r.world, "calls", name+".*"))
	calls := make([]map[string]string, len(files))
	for i, file := range files {
		if err := json.Unmarshal([]byte(readText(r.t, file)), &calls[i]); err != nil {
			r.t.Fatal(err)
		}
		maps.DeleteFunc(calls[i], func(_, value string) bool { return value == "" })
	}
	return calls
}

// files lists what matches a pattern in the folder that the jobs share.
func (r *actRun) files(pattern string) []string {
	names, _ := fs.Glob(os.DirFS(r.world), pattern)
	return names
}

func (r *actRun) file(name string) string {
	return readText(r.t, filepath.Join(r.world, name))
}

// artifacts gives the text of every file that was uploaded.
func (r *actRun) artifacts() map[string]string {
	texts := map[string]string{}
	err := fs.WalkDir(os.DirFS(r.world), "artifacts", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			texts[name] = r.file(name)
		}
		return err
	})
	if err != nil {
		r.t.Fatal(err)
	}
	return texts
}

func wantMatches(t *testing.T, what, text string, patterns ...string) {
	t.Helper()
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).MatchString(text) {
			t.Errorf("%s does not match %q:\n%s", what, pattern, text)
		}
	}
}
