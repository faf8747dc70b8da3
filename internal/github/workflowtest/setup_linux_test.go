package workflowtest

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jlci/jlci/internal/testjulia"
)

// setupJob is a runner that has downloaded a repository of our layout, whose program prints "from source".
type setupJob struct {
	t            *testing.T
	root, commit string
	// assets are those of the release v1.2.3.
	assets map[string]string
	env    []string
}

// newSetupJob unpacks a git archive where the runner would. The commit is tagged if tag is not empty.
func newSetupJob(t *testing.T, tag string) *setupJob {
	source, job := t.TempDir(), &setupJob{t: t, root: t.TempDir(), assets: map[string]string{}}
	testjulia.WriteFiles(t, source, map[string]string{
		"go.mod": "module example\n\ngo 1.24.0\n", "go.sum": "", "internal/x.txt": "",
		"cmd/jlci/main.go": "package main\n\nfunc main() { println(\"from source\") }\n",
	})
	if err := os.CopyFS(filepath.Join(source, "actions/setup"), os.DirFS(filepath.Join(repository, "actions/setup"))); err != nil {
		t.Fatal(err)
	}
	git(t, source, "init")
	git(t, source, "add", ".")
	git(t, source, "commit", "-m", "Earlier")
	git(t, source, "tag", "v1.0.0")
	git(t, source, "commit", "--allow-empty", "-m", "This")
	if tag != "" {
		git(t, source, "tag", "v1")
		git(t, source, "tag", "-m", "Candidate", tag+"-rc.1")
		git(t, source, "tag", tag)
	}
	job.commit = git(t, source, "rev-parse", "HEAD")
	git(t, source, "archive", "--prefix=_actions/owner/jlci/v1/", "-o", filepath.Join(job.root, "action.tar"), "HEAD")
	job.shell("tar -xf action.tar && mkdir temp")

	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if name, ok := strings.CutPrefix(r.URL.Path, "/owner/jlci/releases/download/v1.2.3/"); ok {
			http.Redirect(w, r, "/storage/"+name, http.StatusFound)
		} else if content, ok := job.assets[strings.TrimPrefix(r.URL.Path, "/storage/")]; ok {
			fmt.Fprint(w, content)
		} else {
			http.NotFound(w, r)
		}
	}))
	t.Cleanup(server.Close)
	job.env = []string{
		"RUNNER_OS=Linux", "RUNNER_ARCH=X64", "RUNNER_TEMP=" + job.root + "/temp", "RUNNER_TOOL_CACHE=" + job.root + "/tools",
		"GITHUB_ACTION_PATH=" + job.root + "/_actions/owner/jlci/v1/actions/setup", "GITHUB_SERVER_URL=" + server.URL,
		"GITHUB_OUTPUT=" + job.root + "/output", "GITHUB_PATH=" + job.root + "/path", "GITHUB_ENV=" + job.root + "/env", "no_proxy=*",
	}
	return job
}

func (j *setupJob) shell(script string) string {
	j.t.Helper()
	command := exec.Command("bash", "-ec", script)
	command.Dir, command.Env = j.root, append(os.Environ(), j.env...)
	output, err := command.CombinedOutput()
	if err != nil {
		j.t.Fatalf("%s: %v\n%s", script, err, output)
	}
	return string(output)
}

// step runs a step of the action, and gives its outputs, with what it printed as "log".
func (j *setupJob) step(name string) map[string]string {
	j.t.Helper()
	outputs := map[string]string{"log": j.shell(`: >output; bash "$GITHUB_ACTION_PATH/setup.sh" ` + name)}
	for line := range strings.Lines(readText(j.t, filepath.Join(j.root, "output"))) {
		key, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "=")
		outputs[key] = value
	}
	return outputs
}

func (j *setupJob) publish() {
	archive := j.shell(`printf '#!/bin/sh\necho from the release\n' >jlci; chmod +x jlci; tar -cz jlci`)
	maps.Copy(j.assets, map[string]string{
		"jlci-linux-amd64.tar.gz": archive, "commit.txt": j.commit + "\n",
		"checksums.txt": fmt.Sprintf("%064d  jlci-linux-arm64.tar.gz\n%x  jlci-linux-amd64.tar.gz\n", 0, sha256.Sum256([]byte(archive))),
	})
}

// hideGo puts a Go that is too old at the front of PATH, and returns the real one.
func (j *setupJob) hideGo() string {
	hidden := strings.TrimSpace(j.shell(`command -v go; mkdir old; printf '#!/bin/sh\necho go1.9.7\n' >old/go; chmod +x old/go`))
	j.env = append(j.env, "PATH="+j.root+"/old:"+os.Getenv("PATH"))
	return hidden
}

func TestSetupTakesTheReleaseAndThenKeepsItForTheJob(t *testing.T) {
	t.Parallel()
	job := newSetupJob(t, "v1.2.3")
	job.publish()
	for range 2 {
		found := job.step("find")
		wantEqual(t, "found, the log and the program", []string{found["found"], found["log"], job.shell(found["path"])}, []string{"true", "", "from the release\n"})
		clear(job.assets)
	}
}

func TestSetupRefusesADoubtfulRelease(t *testing.T) {
	t.Parallel()
	for warning, spoil := range map[string]func(assets map[string]string){
		"does not match its checksum": func(assets map[string]string) { assets["jlci-linux-amd64.tar.gz"] += "\x00" },
		"from another commit":         func(assets map[string]string) { assets["commit.txt"] = strings.Repeat("0", 40) },
		"could not be downloaded":     func(assets map[string]string) { delete(assets, "checksums.txt") },
	} {
		job := newSetupJob(t, "v1.2.3")
		job.publish()
		spoil(job.assets)
		found := job.step("find")
		wantMatches(t, "the log", found["log"], "::warning::.*"+warning)
		if _, err := os.Stat(found["path"]); err == nil || found["found"] != "" {
			t.Errorf("%s: the release was used", warning)
		}
	}
}

func TestSetupBuildsAnUntaggedCommitUnlessTheCacheHadIt(t *testing.T) {
	t.Parallel()
	job := newSetupJob(t, "")
	job.publish()
	job.env = append(job.env, "GOOS=plan9", "GOFLAGS=-mod=nonsense")
	found := job.step("find")
	wantEqual(t, "found and the log", found["found"]+found["log"], "")
	wantEqual(t, "built", job.step("build")["built"], "true")
	wantEqual(t, "the program", job.shell(found["path"]), "from source\n")
	wantEqual(t, "the step after the cache restored it", job.step("build"), map[string]string{"log": ""})

	job.shell(`echo changed >_actions/owner/jlci/v1/internal/x.txt`)
	if other := job.step("find"); other["cache-key"] == found["cache-key"] || other["found"] != "" {
		t.Errorf("other sources got the same build: %v", other)
	}
}

func TestSetupFindsGoInTheToolCache(t *testing.T) {
	t.Parallel()
	job := newSetupJob(t, "")
	job.shell(`mkdir -p tools/go/1.24.0/x64/bin; ln -s "` + job.hideGo() + `" tools/go/1.24.0/x64/bin/go`)
	wantEqual(t, "built", job.step("build")["built"], "true")
	job.shell("test ! -e path")
}

func TestSetupGoDoesNotDisplaceTheJobsOwn(t *testing.T) {
	t.Parallel()
	job := newSetupJob(t, "")
	newGo := filepath.Dir(job.hideGo())
	build := job.step("build")
	wantEqual(t, "needs-go and built", build["needs-go"]+build["built"], "1.24")

	afterSetupGo := newGo + ":" + build["earlier-path"]
	job.env = append(job.env, "PATH="+afterSetupGo, "EARLIER_PATH="+build["earlier-path"], "EARLIER_GOTOOLCHAIN=auto")
	wantEqual(t, "built", job.step("build-after-setup-go")["built"], "true")
	wantEqual(t, "the next step's Go and settings", job.shell(`PATH=$(cat path):$PATH; go; cat env`), "go1.9.7\nGOTOOLCHAIN=auto\n")
}
