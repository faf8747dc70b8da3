package cli

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/jlci/jlci/internal/action/inputs"
	"github.com/jlci/jlci/internal/command"
	"github.com/jlci/jlci/internal/command/commandtest"
	"github.com/jlci/jlci/internal/julia/juliaup"
	"github.com/jlci/jlci/internal/julia/juliaup/juliauptest"
	"github.com/jlci/jlci/internal/matrix"
	"github.com/jlci/jlci/internal/paths"
	"github.com/jlci/jlci/internal/testjulia"
)

// matrixSite is a package's folder with a stand-in for juliaup's server.
type matrixSite struct {
	t   *testing.T
	dir string
	env []string
}

func newMatrixSite(t *testing.T, bound string) *matrixSite {
	t.Parallel()
	dir, err := paths.Real(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	site := &matrixSite{t: t, dir: dir}
	site.serve(juliauptest.Default())
	site.write("Project.toml", commandtest.ProjectWithBound(bound))
	return site
}

func (s *matrixSite) serve(handler http.Handler) {
	server := httptest.NewServer(handler)
	s.t.Cleanup(server.Close)
	s.env = []string{"JULIAUP_SERVER=" + server.URL}
}

func (s *matrixSite) write(name, content string) string {
	testjulia.WriteFiles(s.t, s.dir, map[string]string{name: content})
	return filepath.Join(s.dir, name)
}

func (s *matrixSite) jlci(args ...string) (stdout, stderr string, code int) {
	var out, errs strings.Builder
	code = Main(s.t.Context(), commandtest.Host(&out, &errs, s.env...), args)
	return out.String(), errs.String(), code
}

// channels runs jlci matrix, and gives each leg's channel, with ? after one that may fail.
func (s *matrixSite) channels(args ...string) (channels, stderr string) {
	s.t.Helper()
	stdout, stderr, code := s.jlci(append([]string{"matrix", s.dir, "--format", "json"}, args...)...)
	var legs []matrix.Row
	if err := json.Unmarshal([]byte(stdout), &legs); err != nil || code != command.ExitPassed || legs == nil {
		s.t.Fatalf("%q: exit %d, %v\n%s%s", args, code, err, stdout, stderr)
	}
	var names []string
	for _, leg := range legs {
		if leg.AllowFailure {
			leg.Version += "?"
		}
		names = append(names, leg.Version)
	}
	return strings.Join(slices.Compact(names), " "), stderr
}

func (s *matrixSite) wantRefusal(want string, args ...string) {
	s.t.Helper()
	if stdout, stderr, code := s.jlci(args...); code != command.ExitUsage || stdout != "" || !strings.Contains(stderr, want) {
		s.t.Errorf("%q: exit %d, want %q\n%s%s", args, code, want, stdout, stderr)
	}
}

func TestMatrixTable(t *testing.T) {
	site := newMatrixSite(t, "1.6")
	stdout, stderr, code := site.jlci("matrix", site.dir, "--with", "include-rc-versions=true", "--with", "include-windows-x64=false",
		"--with", "include-windows-x86=false", "--with", "include-linux-x86=false", "--with", "include-macos-x64=False")
	const want = `Project.toml has julia = "1.6". Versions are from juliaup's database 1.0.7.
7 legs.

LEG                              WHY
Julia 1.6.7~x64:ubuntu-latest    smallest compatible minor; runs on ubuntu-24.04
Julia 1.10.12~x64:ubuntu-latest  lts
Julia 1.10.12~aarch64:macos-26   lts
Julia 1.12.7~x64:ubuntu-latest   release
Julia 1.12.7~aarch64:macos-26    release
Julia rc~x64:ubuntu-latest       rc (1.13.0-rc3); may fail
Julia rc~aarch64:macos-26        rc (1.13.0-rc3); may fail

LEFT OUT                WHY
1.6.7 on macos-aarch64  juliaup has no such build
1.0, 1.1, 1.4           outside the bound
1.7.3, 1.9.4, 1.11.9    include-all-compatible-minor-versions is off
beta (1.13.0-rc3)       include-beta-versions is off
alpha (1.13.0-rc3)      include-alpha-versions is off
nightly (1.14.0-DEV)    include-nightly-versions is off
linux-x86               include-linux-x86 is off
linux-aarch64           include-linux-aarch64 is off
windows-x64             include-windows-x64 is off
windows-x86             include-windows-x86 is off
macos-x64               include-macos-x64 is off
`
	if diff := cmp.Diff(want, strings.TrimPrefix(stdout, site.dir+string(filepath.Separator))); diff != "" || stderr != "" || code != command.ExitPassed {
		t.Errorf("exit %d\n%s%s", code, diff, stderr)
	}
}

func TestEveryMatrixSwitchHasAnEffect(t *testing.T) {
	site := newMatrixSite(t, "1.6")
	usual, _, _ := site.jlci("matrix", site.dir, "--format=json")
	for _, option := range inputs.Matrix.Inputs {
		if strings.HasPrefix(option.Name, "include-") {
			flipped := map[string]string{"true": "false", "false": "true"}[option.Default]
			if got, stderr, code := site.jlci("matrix", site.dir, "--format=json", "--with", option.Name+"="+flipped); got == usual || code != command.ExitPassed {
				t.Errorf("%s=%s changes nothing; exit %d %s", option.Name, flipped, code, stderr)
			}
		}
	}
}

func TestMatrixSourcesOfVersions(t *testing.T) {
	site := newMatrixSite(t, "1.10")
	builtin, err := juliaup.Builtin()
	if err != nil {
		t.Fatal(err)
	}
	onlyRelease := []string{"--with=include-lts-versions=false", "--with=include-smallest-compatible-minor-versions=false"}
	future := juliauptest.Releases{Versions: []string{"1.10.12", "1.99.0"}, Channels: map[string]string{"release": "1.99.0", "lts": "1.10.12"}}
	site.serve(future)
	if got, stderr := site.channels(onlyRelease...); got != "1.99.0" || stderr != "" {
		t.Errorf("live: %s %s", got, stderr)
	}
	if got, stderr := site.channels(append(onlyRelease, "--offline")...); got != builtin.Channels["release"].String() || stderr != "" {
		t.Errorf("offline: %s %s", got, stderr)
	}
	site.serve(http.NotFoundHandler())
	if got, stderr := site.channels(append(onlyRelease, "--version-db", future.Folder(t))...); got != "1.99.0" || stderr != "" {
		t.Errorf("folder: %s %s", got, stderr)
	}
	got, stderr := site.channels(onlyRelease...)
	if got != builtin.Channels["release"].String() || !strings.Contains(stderr, "404") || !strings.Contains(stderr, "built-in table of "+builtin.Date) {
		t.Errorf("outage: %s %s", got, stderr)
	}
	site.write("Project.toml", commandtest.ProjectWithBound("1.99"))
	site.wantRefusal("built-in table of "+builtin.Date, "matrix", site.dir)
}

const callerWithPrefixes = `jobs:
  other: {runs-on: ubuntu-latest, steps: [{run: "true"}]}
  ci:
    uses: someone/jlci/.github/workflows/juliaci.yml@v1
    with:
      filter: ${{ vars.FILTER }}
      Include-RC-Versions: &on true
      draft-pr-include-lts-versions: false
      draft-pr-include-rc-versions: "false"
      pr-include-nightly-versions: *on
      pr-allow-failure: nightly
      main-include-rc-versions: ""
      main-allow-failure: 1.10
      manual-trigger-include-lts-versions: ${{ inputs.lts }}
`

func TestMatrixFromAWorkflow(t *testing.T) {
	site := newMatrixSite(t, "1.6")
	for _, saved := range []string{callerWithPrefixes, "\ufeff" + strings.ReplaceAll(callerWithPrefixes, "\n", "\r\n")} {
		workflow := site.write("ci.yml", saved)
		for _, c := range []struct{ args, want, warning string }{
			{"", "1.6.7 1.10.12 1.12.7 rc?", ""},
			{"--trigger draft-pr", "1.6.7 1.12.7", ""},
			{"--trigger pr", "1.6.7 1.10.12 1.12.7 rc nightly?", ""},
			{"--trigger pr --with allow-failure=1.10,rc", "1.6.7 1.10.12? 1.12.7 rc? nightly", ""},
			{"--trigger main", "1.6.7 1.10.12 1.12.7 rc", `put it in quotes: "1.10"`},
			{"--trigger manual-trigger", "1.6.7 1.10.12 1.12.7 rc?", "manual-trigger-include-lts-versions is an expression"},
			{"--trigger manual-trigger --with include-lts-versions=false", "1.6.7 1.12.7 rc?", ""},
		} {
			got, stderr := site.channels(append(strings.Fields(c.args), "--workflow", workflow)...)
			if got != c.want || !strings.Contains(stderr, c.warning) || c.warning == "" && stderr != "" {
				t.Errorf("%s: got %q\n%s", c.args, got, stderr)
			}
		}
	}
}

func TestMatrixFromAWorkflowWithTwoCalls(t *testing.T) {
	site := newMatrixSite(t, "1.6")
	site.write("lib/B/Project.toml", commandtest.ProjectWithBound("1.12"))
	workflow := site.write("ci.yml", `jobs:
  a: {uses: ./.github/workflows/juliaci.yml}
  b: {uses: o/jlci/.github/workflows/juliaci.yml@v1, with: {project-path: lib/B}}`)
	site.wantRefusal("--job: a, b", "matrix", site.dir, "--workflow", workflow)
	if got, _ := site.channels("--workflow", workflow, "--job", "b"); got != "1.12.7" {
		t.Errorf("got %s", got)
	}
}

func TestMatrixRefusals(t *testing.T) {
	site := newMatrixSite(t, "1.6")
	for args, want := range map[string]string{
		"--with shards":                    "expected NAME=VALUE",
		"--with include-rc=true":           `no input "include-rc"`,
		"--with pr-include-linux-x86=nope": `pr-include-linux-x86 is "nope"; it takes true or false`,
		"--with shards=16":                 "272 legs",
		"--with project-path=absent":       "absent: no Project.toml",
		"--trigger push":                   "draft-pr",
		"--job ci":                         "--job needs --workflow",
		"--offline --version-db .":         "can't be used together",
		"--version-db absent":              "versiondb-x86_64-unknown-linux-gnu.json",
	} {
		site.wantRefusal(want, append([]string{"matrix", site.dir}, strings.Fields(args)...)...)
	}
	const job = "jobs:\n  ci:\n    uses: o/jlci/.github/workflows/juliaci.yml@v1\n"
	for text, want := range map[string]string{
		"jobs: [":                                      "ci.yml is not a workflow",
		"jobs: {}":                                     "ci.yml: no job has uses:",
		job + "    With:\n      shards: 2":             `has no key "With"`,
		job + "    with:\n      shard: 2":              `ci.yml:5: juliaci.yml has no input "shard"`,
		job + "    with:\n      check-bounds: off":     `ci.yml:5: input check-bounds is "off"`,
		job + "    with:\n      allow-failure: [a, b]": "ci.yml:5: input allow-failure is a YAML list",
	} {
		site.wantRefusal(want, "matrix", site.dir, "--workflow", site.write("ci.yml", text))
	}
	site.wantRefusal(`Project.toml:4: julia = "1.6-1.9"`, "matrix", site.write("Project.toml", commandtest.ProjectWithBound("1.6-1.9")))
}
