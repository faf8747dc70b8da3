package inputs

import (
	"encoding/json"
	"flag"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/jlci/jlci/internal/julia/juliaup"
)

// TestMain fixes the property tests' seed, unless -rapid.seed gives another.
func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	m.Run()
}

type given = map[string]string

func TestPrecedence(t *testing.T) {
	for _, c := range []struct {
		name          string
		own, workflow given
		trigger       Trigger
		want          string
	}{
		{"default", nil, nil, Main, "1"},
		{"blank is not set", given{"shards": " \n", "main-shards": ""}, given{"shards": ""}, Main, "1"},
		{"workflow", given{"shards": ""}, given{"shards": "2"}, Main, "2"},
		{"workflow's prefix", nil, given{"shards": "2", "main-shards": "3"}, Main, "3"},
		{"own beats the workflow's prefix", given{"shards": "4"}, given{"main-shards": "3"}, Main, "4"},
		{"own prefix", given{"shards": "4", "manual-trigger-shards": "5"}, nil, Manual, "5"},
		{"a draft never takes pr-", nil, given{"shards": "2", "pr-shards": "3"}, DraftPR, "2"},
		{"a ready one never takes draft-pr-", nil, given{"draft-pr-shards": "3"}, PR, "1"},
		{"a schedule takes no prefix", nil, given{"main-shards": "3"}, NoTrigger, "1"},
	} {
		values, err := BuildMatrix.Resolve(c.own, c.workflow, c.trigger)
		if err != nil || values.String("shards") != c.want {
			t.Errorf("%s: got %q, %v; want %q", c.name, values["shards"], err, c.want)
		}
	}
}

func TestTriggerOf(t *testing.T) {
	for event, want := range map[string]Trigger{
		"push": Main, "pull_request": PR, "pull_request_target": PR, "workflow_dispatch": Manual, "schedule": NoTrigger, "merge_group": NoTrigger,
	} {
		if got := TriggerOf(event, false); got != want {
			t.Errorf("%s: got %q, want %q", event, got, want)
		}
	}
	if got := TriggerOf("pull_request", true); got != DraftPR {
		t.Errorf("a draft: got %q", got)
	}
}

func actionJSON(own given, workflow string) string {
	own["workflow-inputs"] = workflow
	text, _ := json.Marshal(own)
	return string(text)
}

func TestWorkflowInputsReachALeg(t *testing.T) {
	values, err := RunTestItems.ResolveJSON(actionJSON(given{"Check-Bounds": "AUTO"}, `{
		"coverage": true, "allow-empty": "False", "pr-testitem-timeout": 2400, "threads": null, "test-log-level": "Info",
		"allow-failure": "rc,nightly", "feature": "LintAndTest"}`), PR)
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range (given{
		"coverage": "true", "allow-empty": "false", "testitem-timeout": "2400", "threads": "", "test-log-level": "info",
		"check-bounds": "auto", "allow-failure": "false",
	}) {
		if got := values.String(name); got != want {
			t.Errorf("%s is %q, want %q", name, got, want)
		}
	}
}

func TestWrongWorkflowInputFailsTheMatrixWhateverItsTrigger(t *testing.T) {
	for _, c := range [][3]string{
		{"draft-pr-include-linux-x86", "no", `is "no"; it takes true or false`},
		{"shards", "0", "a whole number from 1 to 256"},
		{"pr-testitem-timeout", "20m", "seconds, or 0 or none"},
		{"activation-timeout", "-1", "seconds"},
		{"check-bounds", "off", "auto, yes or no"},
		{"threads", "0", "a count, auto"},
		{"memory-threshold", "80", "a fraction"},
		{"memory-threshold", "0", "a fraction above 0"},
		{"retries", "101", "from 0 to 100"},
		{"memory-threshold", "NaN", "a fraction"},
		{"pr-comment", "true", "never, on-failure or always"},
		{"scope", "lib/Foo", "letters, digits"},
		{"pr-env", "TOKEN=hunter2", "a JSON object"},
		{"env", `{"TOKEN": ["hunter2"]}`, "the value of TOKEN"},
		{"env", `{"A=B": "hunter2"}`, "cannot be the name"},
		{"env", `{"A": "hunter2\u0000"}`, "NUL"},
		{"runner-labels", `{"linux": "big"}`, `"linux" is not a platform; they are`},
		{"runner-labels", `{"linux-x64": null}`, "is empty"},
		{"pr-allow-failure", "[rc", "globs"},
		{"system-packages", "xvfb --reinstall", `"--reinstall" is not one`},
		{"system-packages", "xvfb,git-", `"git-" is not one`},
		{"system-packages", "./own.deb", "use setup-command"},
		{"system-packages", "xvfb\u00a0git", "names of apt packages"},
	} {
		workflow, _ := json.Marshal(given{c[0]: c[1]})
		_, err := BuildMatrix.ResolveJSON(actionJSON(given{}, string(workflow)), Main)
		if err == nil || !strings.Contains(err.Error(), "input "+c[0]+" ") || !strings.Contains(err.Error(), c[2]) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: %s: got %v; want the input's name and %q", c[0], c[1], err, c[2])
		}
	}
}

func TestNamesOfSystemPackages(t *testing.T) {
	if err := Workflow.Check(given{"system-packages": "g++, libstdc++6:i386\r\n\tpython3.12-venv 7zip,\n"}); err != nil {
		t.Error(err)
	}
}

func TestRefusedActionInputs(t *testing.T) {
	for text, want := range (given{
		`{"timeout": "5"}`:            `run-testitems has no input "timeout"; did you mean activation-timeout or testitem-timeout?`,
		`{"max_workers": "5"}`:        "did you mean max-workers?",
		`{"pr-filter": "true"}`:       "did you mean filter?",
		`{"zzz": "5"}`:                "it takes test-path, ",
		`{"shard": "3/2"}`:            "K/N",
		`{"shard": "2"}`:              "K/N",
		`{"workflow-inputs": "{cut"}`: "input workflow-inputs: expected a JSON object",
		`[]`:                          "the inputs of run-testitems",
	}) {
		if _, err := RunTestItems.ResolveJSON(text, Main); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v; want %q", text, err, want)
		}
	}
}

func TestDeclarationIsSound(t *testing.T) {
	for _, surface := range []*Surface{Workflow, BuildMatrix, RunTestItems, ReportResults, Root} {
		seen := map[string]bool{}
		for _, input := range surface.Inputs {
			if err := input.check(input.Name, input.Default); err != nil {
				t.Errorf("%s: the default: %v", surface.Name, err)
			}
			for _, name := range input.names() {
				if seen[name] {
					t.Errorf("%s declares %s twice", surface.Name, name)
				}
				seen[name] = true
			}
		}
	}
	for _, input := range Workflow.Inputs {
		read := slices.ContainsFunc([]*Surface{BuildMatrix, RunTestItems, ReportResults, {Inputs: yamlInputs}}, func(surface *Surface) bool {
			own, found := surface.Find(input.Name)
			return found && own.sharesWithWorkflow()
		})
		if !read {
			t.Errorf("nothing reads the workflow's %s", input.Name)
		}
	}
	for _, platform := range juliaup.Platforms {
		if _, found := Matrix.Find("include-" + platform.Name); !found {
			t.Errorf("no input switches %s", platform.Name)
		}
	}
}

func TestAnyFilterArrivesUnchanged(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		filter := "(" + rapid.String().Draw(t, "filter") + ")"
		trigger := rapid.SampledFrom(Triggers).Draw(t, "trigger")
		workflow, _ := json.Marshal(given{"filter": "false", trigger.Prefix() + "filter": filter})
		values, err := RunTestItems.ResolveJSON(actionJSON(given{}, string(workflow)), trigger)
		if err != nil || values.String("filter") != filter {
			t.Fatalf("got %q, %v", values["filter"], err)
		}
	})
}
