package cli

import (
	"encoding/json"
	"flag"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/jlci/jlci/internal/command"
	"github.com/jlci/jlci/internal/command/commandtest"
)

const settingsFile = `exclude = ["test/manual"]

[jlci]
workers = 3
timeout = 90
split = true
skip-tags = ["slow", "net"]
min-coverage = 80
junit-xml = "out/junit.xml"
env = {GROUP = "core", API_TOKEN = "hunter2hunter2"}

[jlci.variants.threaded]
threads = 4
timeout = "none"
env.GROUP = "parallel"
test-args = ["a b"]
legs = "*~x64:ubuntu-*"
`

// inPackage makes the working folder a package in a repository of its own.
func inPackage(t *testing.T, files map[string]string) commandtest.Folder {
	f := commandtest.NewFolder(t, files)
	f.Put("Project.toml", commandtest.ProjectWithBound("1.6"))
	f.Put(".git/HEAD", "")
	t.Chdir(f.Dir)
	return f
}

func jlciHere(t *testing.T, line string) (stdout, stderr string, code int) {
	var out, errs strings.Builder
	code = Main(t.Context(), commandtest.Host(&out, &errs), strings.Fields(line))
	return out.String(), errs.String(), code
}

// configOf has the value and the origin of each key that jlci config shows.
func configOf(t *testing.T, flags string) map[string]string {
	t.Helper()
	stdout, stderr, code := jlciHere(t, "config "+flags)
	if code != 0 {
		t.Fatalf("config %s: exit %d\n%s", flags, code, stderr)
	}
	rows := map[string]string{}
	for _, row := range regexp.MustCompile(`(?m)^(\S+)  +(.+?)  +(.+)$`).FindAllStringSubmatch(stdout, -1) {
		rows[row[1]] = row[2] + " from " + strings.TrimPrefix(row[3], "JuliaTestItems.toml:")
	}
	return rows
}

func TestAFlagWinsThenTheFileThenTheDefault(t *testing.T) {
	inPackage(t, map[string]string{"JuliaTestItems.toml": settingsFile, "test/a.jl": ""})
	for flags, want := range map[string]map[string]string{
		"": {
			"max-workers": "3 from 4", "timeout": "90 from 5", "split": "true from 6", "skip-tag": `["slow", "net"] from 7`, "retries": "0 from default",
			"env.GROUP": `"core" from 10`, "env.API_TOKEN": "*** from 10", "min-coverage": "0 from default; the file's 80 does not apply to this run",
		},
		"--variant threaded": {
			"max-workers": "3 from 4", "threads": `"4" from 13`, "timeout": "0 from 14", "env.GROUP": `"parallel" from 15`, "test-arg": `["a b"] from 16`,
			"legs": `["*~x64:ubuntu-*"] from 17`,
		},
		// A flag wins even where it gives the default.
		"--variant threaded --max-workers=0 --split=false --env GROUP=x -- y": {
			"max-workers": "0 from command line", "split": "false from command line", "env.GROUP": `"x" from command line`, "test-arg": `["y"] from command line`,
		},
		"--variant plain,threaded":     {"min-coverage": "80 from 8"},
		"--tag slow":                   {"skip-tag": `["net"] from 7`},
		"--failed":                     {"skip-tag": `[] from default; the file's ["slow", "net"] does not apply to this run`},
		"test/a.jl:1":                  {"skip-tag": `[] from default; the file's ["slow", "net"] does not apply to this run`, "timeout": "90 from 5"},
		"--stream":                     {"max-workers": "0 from default; the file's 3 does not apply to this run"},
		"--downstream Other --env A=1": {"env.GROUP": ""},
		"--downstream Other":           {"timeout": "90 from 5", "split": "false from default; the file's true does not apply to this run"},
	} {
		got := configOf(t, flags)
		for key, value := range want {
			if got[key] != value {
				t.Errorf("%q: %s is %s, want %s", flags, key, got[key], value)
			}
		}
	}
}

func TestSettingsAsEditorsSaveThem(t *testing.T) {
	f := inPackage(t, map[string]string{"JuliaTestItems.toml": settingsFile})
	want := configOf(t, "--variant threaded")
	f.Put("JuliaTestItems.toml", "\uFEFF"+strings.ReplaceAll(strings.TrimSpace(settingsFile), "\n", " \r\n"))
	if diff := cmp.Diff(want, configOf(t, "--variant threaded")); diff != "" {
		t.Error(diff)
	}
}

func TestSettingsApplyFromAnyFolderBelowThem(t *testing.T) {
	f := inPackage(t, map[string]string{"JLCI.toml": "[jlci]\nworker-init = 'test/init.jl'\n", "test/init.jl": ""})
	t.Chdir(f.At("test"))
	if got := configOf(t, "")["worker-init"]; !regexp.MustCompile(`^".+test[/\\]+init\.jl" from .*JLCI\.toml:2$`).MatchString(got) {
		t.Errorf("worker-init is %s", got)
	}
}

func TestOutsideGitSettingsStopAtThePackage(t *testing.T) {
	f := commandtest.NewFolder(t, map[string]string{
		"jlci.toml": "[jlci]\nretries = 1\n", "P/Project.toml": commandtest.ProjectWithBound("1"), "P/test/a.jl": "",
	})
	t.Chdir(f.At("P/test"))
	outer := configOf(t, "")["retries"]
	f.Put("P/jlci.toml", "[jlci]\nretries = 2\n")
	if own := configOf(t, "")["retries"]; outer != "0 from default" || !strings.HasPrefix(own, "2 from ") {
		t.Errorf("retries is %s, and with the package's own file %s", outer, own)
	}
}

func TestWrongSettingsNameTheirLine(t *testing.T) {
	f := inPackage(t, nil)
	for text, want := range map[string]string{
		"[jlci]\n\nwokers = 2":                                  `:3: unknown key "wokers"; did you mean workers?`,
		"[jlci.variants.a]\ntest_args = []":                     `:2: unknown key "test_args"; did you mean test-args?`,
		"[jlci]\ntimeout = 'soon'":                              `:2: timeout is "soon"; expected seconds`,
		"[jlci]\nworkers = -1":                                  `:2: workers is -1; expected a whole number`,
		"[jlci]\nworkers = 1\nmax-workers = 2":                  `:2: workers and max-workers are the same setting`,
		"[jlci]\nsplit = 'yes'":                                 `:2: split is "yes"; expected true or false`,
		"[jlci]\nversions = [1.10]":                             `:2: versions has a number with a point, and TOML reads 1.10 as 1.1; put it in quotes`,
		"[jlci]\nversions = ['newest']":                         `:2: versions: "newest" is not a version`,
		"[jlci]\nexclude = ['test/manual']":                     `:2: under [jlci], exclude drops legs`,
		"[jlci]\nenv = 'A=1'":                                   `:2: env is "A=1"; expected a table`,
		"[jlci]\nname = '('":                                    `:2: name: error parsing regexp`,
		"[jlci]\nshard = '1/2'":                                 `:2: shard is for one run`,
		"[jlci]\nrunner-labels = {linux-x64 = 'big'}":           `:2: runner-labels cannot be a setting: only the workflow chooses platforms, runners and secrets`,
		"[jlci.variants.a]\ninclude-linux-aarch64=true":         `:2: include-linux-aarch64 cannot be a setting`,
		"[jlci.variants.a]\nmin-coverage = 50":                  `:2: min-coverage applies to all variants together`,
		"[jlci.variants.a]\ndownstream = '../None'":             `:2: downstream: there is no package in the folder "../None"`,
		"[jlci.variants.'a b']":                                 `:1: "a b" cannot be a variant's name`,
		"[jlci.variants.Plain]":                                 `:1: the name Plain stands for no variant`,
		"[jlci.variants.a]\n[jlci.variants.A]":                  `:2: the name A differs from another variant's only in letter case`,
		"[jlci.variants.a]\nGROUP = 'x'":                        `:2: unknown key "GROUP"; a variable goes in env`,
		"[jlci.variants.julia1.6]":                              `:1: unknown table "6"; if the variant's name has a dot`,
		"[jlci.core]":                                           `:1: unknown table "core"; a variant is [jlci.variants.core]`,
		"[jlci.variant.a]":                                      `:1: unknown key "variant"; did you mean variants?`,
		"[jlci]\nprefix = 'xvfb-run'":                           `:2: unknown key "prefix"; jlci config lists the settings`,
		"[jlci]\n[variants.a]":                                  `:2: unknown key "variants"; settings go under [jlci]`,
		"[JLCI]\nworkers = 1":                                   `:1: unknown key "JLCI"; settings go under [jlci], in lower case`,
		"[jlci]\nworkers 2":                                     `:2: not valid TOML`,
		"[jlci]\nstream = true\n[jlci.variants.a]\nworkers = 2": ` [a]: --stream shows one worker's output`,
	} {
		f.Put("JuliaTestItems.toml", text+"\n")
		for _, line := range []string{"config", "list", "matrix --offline", "run", "repl", "bisect"} {
			if _, stderr, code := jlciHere(t, line); code != command.ExitUsage || line != "repl" && !strings.HasPrefix(stderr, "jlci: JuliaTestItems.toml"+want) {
				t.Errorf("%s with %q: exit %d with %q, want %q", line, text, code, stderr, want)
			}
		}
	}
}

func TestAnUnknownVariantListsTheKnownOnes(t *testing.T) {
	f := inPackage(t, nil)
	for text, want := range map[string]string{
		"":                                     "since there is no JuliaTestItems.toml with a [jlci] table here",
		"[jlci]":                               "JuliaTestItems.toml has none",
		"[jlci.variants.b]\n[jlci.variants.a]": "JuliaTestItems.toml has b, a\n",
	} {
		f.Put("JuliaTestItems.toml", text)
		if _, stderr, code := jlciHere(t, "run --variant c"); code != command.ExitUsage || !strings.Contains(stderr, `there is no variant "c"`) || !strings.Contains(stderr, want) {
			t.Errorf("%q: exit %d with %q", text, code, stderr)
		}
	}
}

func TestListFollowsTheSettings(t *testing.T) {
	inPackage(t, map[string]string{
		"JuliaTestItems.toml": "[jlci]\nskip-tags = 'gpu,slow'\n[jlci.variants.slow]\ntags = 'slow'\n",
		"test/a.jl":           "@testitem \"quick\" begin end\n@testitem \"long\" tags=[:slow] begin end\n",
		"lib/Q/Project.toml":  "name = \"Q\"\nuuid = \"22345678-0000-0000-0000-000000000000\"\n", "lib/Q/jlci.toml": "[jlci]\nname = 'none'\n",
		"lib/Q/test/q.jl": `@testitem "inner" begin end`,
	})
	const warning = " (these settings do not apply to a run from above their folder; to use them, run jlci on Q's folder)"
	for line, want := range map[string]string{
		"": "inner quick" + warning, "test": "quick", "test --variant slow": "long", "test --tag slow": "long", "test/a.jl:2": "long", "lib/Q": "",
	} {
		list, stderr, _ := listJSON(t, line)
		var got []string
		for _, item := range list.Items {
			got = append(got, item.Name)
		}
		for _, warning := range list.Warnings {
			got = append(got, "("+warning.Message+")")
		}
		if got := strings.Join(got, " "); got != want || list.Items == nil {
			t.Errorf("%q: got %q, want %q\n%s", line, got, want, stderr)
		}
	}
}

func TestSchemaIsCurrent(t *testing.T) {
	const path = "../../schema/JuliaTestItems.schema.json"
	stdout, _, _ := jlciHere(t, "config --schema")
	if flag.Lookup("update").Value.String() == "true" {
		if err := os.WriteFile(path, []byte(stdout), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	if published, err := os.ReadFile(path); err != nil || string(published) != stdout {
		t.Errorf("%s is out of date (%v); run go generate ./...", path, err)
	}
	var schema struct{ Definitions map[string]struct{ Type any } }
	if err := json.Unmarshal([]byte(stdout), &schema); err != nil || schema.Definitions["workers"].Type != "integer" || schema.Definitions["shard"].Type != nil {
		t.Errorf("%v, or the wrong keys in\n%s", err, stdout)
	}
}
