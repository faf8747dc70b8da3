package workflowtest

import (
	"encoding/base64"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jlci/jlci/internal/testjulia"
)

// runScript runs a script in dir as GitHub does. A test puts shell functions before it, to stand in for programs.
func runScript(t *testing.T, dir, script string, env ...string) (log string, passed bool) {
	bash := exec.CommandContext(t.Context(), "bash", "-eo", "pipefail", "-c", script)
	bash.Dir, bash.Env = dir, append(os.Environ(), env...)
	output, err := bash.CombinedOutput()
	return string(output), err == nil
}

func TestSystemPackagesReachAptAsNames(t *testing.T) {
	const standIns = `id() { echo "$USER_ID"; }; env() { printf '<%s>' "$@"; echo; }; sudo() { printf sudo; "$@"; }` + "\n"
	for user, sudo := range map[string]string{"0": "", "1001": "sudo"} {
		log, _ := runScript(t, t.TempDir(), standIns+stepNamed(t, "tests", "Install the system packages").Run,
			"USER_ID="+user, "PACKAGES=xvfb,, g++\r\n\tlibc6:i386\n-o /* $(id)\n")
		apt := sudo + "<DEBIAN_FRONTEND=noninteractive><apt-get><--yes>"
		wantEqual(t, "the commands", log, apt+"<update>\n"+apt+"<install><--><xvfb><g++><libc6:i386><-o></*><$(id)>\n")
	}
}

func TestSetupCommandStopsAtItsFirstFailure(t *testing.T) {
	for _, job := range []string{"tests", "docs"} {
		log, passed := runScript(t, t.TempDir(), stepNamed(t, job, "Run the setup command").Run, "JLCI_SETUP_COMMAND=echo 'a  b' # c\nfalse | cat\necho d")
		if passed || log != "a  b\n" {
			t.Errorf("%s: passed is %v after %q", job, passed, log)
		}
	}
}

func TestDocumenterGetsTheKeyInBase64(t *testing.T) {
	const standIn = `julia() { echo "${DOCUMENTER_KEY-unset}"; }` + "\n"
	raw := "-----BEGIN MADE-UP PRIVATE KEY-----\n" + strings.Repeat("abcd", 20) + "\n-----END MADE-UP PRIVATE KEY-----"
	encoded := base64.StdEncoding.EncodeToString([]byte(raw + "\n"))
	masked := "::add-mask::" + encoded + "\n" + encoded
	for key, want := range map[string]string{"": "unset", encoded: encoded, raw: masked, strings.ReplaceAll(raw, "\n", "\r\n"): masked} {
		log, _ := runScript(t, t.TempDir(), standIn+stepNamed(t, "docs-deploy", "Run docs/make.jl").Run, "PROJECT=.", "DOCUMENTER_KEY="+key)
		wantEqual(t, "the log", log, want+"\n")
	}
}

func TestDoctestsSayThatTheyNeedDocumenter(t *testing.T) {
	for _, c := range []struct {
		file, text string
		want       bool
	}{
		{"docs/Project.toml", "[deps]\r\nDocumenter = \"e30172f5\"\r\n", true},
		{"docs/JuliaProject.toml", "[deps]\n  \"Documenter\"=\"e30172f5\"\n", true},
		{"docs/Project.toml", "[deps]\nDocumenterTools = \"35a29f4d\"\n# Documenter = \"e30172f5\"\n", false},
		{"Project.toml", "[deps]\nDocumenter = \"e30172f5\"\n", false},
	} {
		dir := t.TempDir()
		testjulia.WriteFiles(t, dir, map[string]string{"-a b/" + c.file: c.text})
		log, passed := runScript(t, dir, stepNamed(t, "doctests", "Look for Documenter").Run, "PROJECT=-a b", "GITHUB_OUTPUT=outputs")
		if passed != c.want || strings.HasPrefix(log, "::error::The input doctests needs a docs/Project.toml") == c.want {
			t.Errorf("%+v: passed is %v after %q", c, passed, log)
		}
	}
}

func TestLinterSeesEveryLineButThoseOfTheSettings(t *testing.T) {
	script := stepNamed(t, "lint", "Hide the [jlci] table from the linter").Run
	for text, want := range map[string]string{
		"include = [\"jlci\"]\n# [jlci]\n[jlcix]\na = 1":                                  "",
		"exclude = []\n[jlci] # ours\nversions = [\n  \"1.11\",\n]\n[other]\nb = 2\n":     "exclude = []\n\n\n\n\n[other]\nb = 2\n",
		"\uFEFF[jlci]\nretries = 1":                                                       "\uFEFF\n",
		" [ 'jlci' . variants.a ]\nb = 1\n [other]\n[\"jlci\".env]\nC = \"d\"\n":          "\n\n [other]\n\n\n",
		"[jlci]\nfilter = '''\n[:a] == tags\n'''\nenv.A = \"\"\"\n[b]\n\"\"\"\n[other]\n": "\n\n\n\n\n\n\n[other]\n",
	} {
		if want == "" {
			want = text
		}
		for _, end := range []string{"\n", "\r\n"} {
			dir, text := t.TempDir(), strings.ReplaceAll(text, "\n", end)
			testjulia.WriteFiles(t, dir, map[string]string{"JuliaTestItems.toml": text, "lib/a b/juliatestitems.toml": text, "jlci.toml": text})
			if log, passed := runScript(t, dir, script); !passed {
				t.Fatal(log)
			}
			for _, name := range []string{"JuliaTestItems.toml", "lib/a b/juliatestitems.toml"} {
				wantEqual(t, name, readText(t, filepath.Join(dir, name)), strings.ReplaceAll(want, "\n", end))
			}
			wantEqual(t, "jlci.toml", readText(t, filepath.Join(dir, "jlci.toml")), text)
		}
	}
}
