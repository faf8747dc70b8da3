package workflowtest

import (
	"os"
	"path/filepath"
	"testing"

	"gopkg.in/yaml.v3"
)

const (
	repository   = "../../.."
	workflowFile = ".github/workflows/juliaci.yml"
)

var actionFiles = []string{
	"action.yml", "actions/setup/action.yml", "actions/build-matrix/action.yml",
	"actions/run-testitems/action.yml", "actions/precompile/action.yml", "actions/report-ci-results/action.yml",
}

type step struct {
	ID, Name, If, Uses, Run, Shell string
	With, Env                      map[string]string
	ContinueOnError                string `yaml:"continue-on-error"`
	Timeout                        any    `yaml:"timeout-minutes"`
}

type job struct {
	Name, If        string
	Needs           any
	Timeout         any    `yaml:"timeout-minutes"`
	RunsOn          string `yaml:"runs-on"`
	ContinueOnError string `yaml:"continue-on-error"`
	Permissions     any
	Outputs, Env    map[string]string
	Strategy        struct {
		FailFast *bool `yaml:"fail-fast"`
	}
	Steps []step
}

type declaredInput struct{ Type, Default string }

type workflow struct {
	On struct {
		Call struct {
			Inputs  map[string]declaredInput
			Secrets map[string]struct{ Required bool }
		} `yaml:"workflow_call"`
	}
	Permissions any
	Concurrency struct {
		Group  string
		Cancel bool `yaml:"cancel-in-progress"`
	}
	Jobs map[string]job
}

type action struct {
	Inputs  map[string]declaredInput
	Outputs map[string]struct{ Value string }
	Runs    struct{ Steps []step }
}

type thirdPartyAction struct {
	Inputs, Required, Outputs []string
	Run                       string
}

func readText(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// load reads a YAML file, named from the top of the repository.
func load[T any](t *testing.T, name string) T {
	t.Helper()
	var value T
	if err := yaml.Unmarshal([]byte(readText(t, filepath.Join(repository, name))), &value); err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	return value
}

// stepNamed finds a step of one of the workflow's jobs by its name, or by what it uses.
func stepNamed(t *testing.T, job, name string) step {
	t.Helper()
	for _, step := range load[workflow](t, workflowFile).Jobs[job].Steps {
		if step.Name == name || step.Uses == name {
			return step
		}
	}
	t.Fatalf("%s has no step %q", job, name)
	return step{}
}

func thirdParty(t *testing.T) map[string]thirdPartyAction {
	return load[map[string]thirdPartyAction](t, "internal/github/workflowtest/testdata/third-party.yml")
}
