package main

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/testjulia"
)

// These tests run jlci as a process, on real Julia. The test binary stands in for it.
func TestMain(m *testing.M) {
	if scratch := os.Getenv("JLCI_TEST_SCRATCH"); scratch != "" {
		code := runFrontEnd(os.Args[1:])
		if status, err := os.ReadFile("/proc/self/status"); err == nil {
			_ = os.WriteFile(filepath.Join(scratch, "status"), status, 0o666)
		}
		os.Exit(code)
	}
	os.Exit(m.Run())
}

// run is one `jlci run` with its results.
type run struct {
	*testing.T
	cmd     *exec.Cmd
	scratch string
	output  bytes.Buffer
	results result.Result
}

// prepare makes a run on one worker in source order, unless flags say otherwise.
func prepare(t *testing.T, version, path string, flags ...string) *run {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	r := &run{T: t, scratch: t.TempDir()}
	args := []string{"run", path, "--max-workers=1", "--schedule=contiguous", "--env=SCRATCH=" + r.scratch, "--results-json=" + r.file("results.json")}
	if version != "" {
		args = append(args, "--julia-cmd="+testjulia.Path(t, version))
	}
	r.cmd = exec.CommandContext(t.Context(), self, append(args, flags...)...)
	r.cmd.Env = append(testjulia.Env(testjulia.SharedDepot(t)), "JLCI_TEST_SCRATCH="+r.scratch)
	r.cmd.Stdout, r.cmd.Stderr = &r.output, &r.output
	return r
}

func (r *run) file(name string) string {
	return filepath.Join(r.scratch, name)
}

func (r *run) start() *run {
	r.Helper()
	if err := r.cmd.Start(); err != nil {
		r.Fatal(err)
	}
	return r
}

// exits waits for the run to end with code, and reads its results. Only a run that was refused or killed may have none.
func (r *run) exits(code int) *run {
	r.Helper()
	if r.cmd.Process == nil {
		r.start()
	}
	_ = r.cmd.Wait()
	if got := r.cmd.ProcessState.ExitCode(); got != code {
		r.Fatalf("exit code %d, want %d\n%.5000s", got, code, r.output.String())
	}
	content, err := os.ReadFile(r.file("results.json"))
	if os.IsNotExist(err) && (code == 2 || code == -1) {
		return r
	}
	if err := cmp.Or(err, json.Unmarshal(content, &r.results)); err != nil {
		r.Fatal(err)
	}
	return r
}

// item is the outcome of the item called name, which must have the status want.
func (r *run) item(name string, want result.Status) result.Outcome {
	r.Helper()
	for _, item := range r.results.Items {
		if item.Name == name && len(item.Profiles) == 1 {
			if outcome := item.Profiles[0]; outcome.Status != want {
				r.Errorf("%q is %s, want %s: %s", name, outcome.Status, want, asJSON(outcome))
			}
			return item.Profiles[0]
		}
	}
	r.Fatalf("no single result for %q\n%.5000s", name, r.output.String())
	return result.Outcome{}
}

func (r *run) contains(text string, parts ...string) {
	r.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			r.Errorf("%q is not in:\n%.3000s", part, text)
		}
	}
}

func (r *run) lacks(text, part string) {
	r.Helper()
	if strings.Contains(text, part) {
		r.Errorf("%q is in:\n%.3000s", part, text)
	}
}

func (r *run) read(name string) string {
	r.Helper()
	content, err := os.ReadFile(r.file(name))
	if err != nil {
		r.Fatal(err)
	}
	return string(content)
}

func asJSON(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}

func text(optional *string) string {
	if optional == nil {
		return ""
	}
	return *optional
}

func messagesOf(outcome result.Outcome) string {
	var texts []string
	for _, message := range outcome.Messages {
		texts = append(texts, message.Message)
	}
	return strings.Join(texts, "\n")
}

// fault is a file of the package Faults.
func fault(name string) string {
	return filepath.Join("testdata", "Faults", "test", name+".jl")
}

// newPackage writes a package called P, with files added to or replacing the least that it needs.
func newPackage(t *testing.T, dir string, files map[string]string) string {
	t.Helper()
	testjulia.WriteFiles(t, dir, map[string]string{"Project.toml": project(t, "P"), "src/P.jl": "module P end\n"})
	testjulia.WriteFiles(t, dir, files)
	return dir
}

// project is a Project.toml whose UUID is the test's own, so that parallel tests share no precompile cache.
func project(t *testing.T, name string) string {
	digest := sha256.Sum256([]byte(t.Name() + name))
	return fmt.Sprintf("name = %q\nuuid = \"2c9e5a74-3d86-4b2f-8c5b-%x\"\nversion = \"0.1.0\"\n", name, digest[:6])
}
