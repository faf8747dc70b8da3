package cli

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/jlci/jlci/internal/action/inputs"
	"github.com/jlci/jlci/internal/textfile"
)

const (
	reusableWorkflow = "/.github/workflows/juliaci.yml"
	maxWorkflowSize  = 1 << 20
)

// workflowCall is a job that calls the reusable workflow.
type workflowCall struct {
	with     map[string]string
	computed []string // the inputs that are empty in with because they hold ${{ }}
}

// readWorkflowCall reads the job named jobID, which may be empty if only one job calls the reusable workflow.
func readWorkflowCall(path, jobID string) (*workflowCall, error) {
	calls, err := findWorkflowCalls(path)
	if err != nil {
		return nil, err
	}
	ids := slices.Sorted(maps.Keys(calls))
	if len(ids) == 0 {
		return nil, fmt.Errorf("%s: no job has uses: OWNER/jlci%s@REF", path, reusableWorkflow)
	}
	if len(ids) == 1 && jobID == "" {
		jobID = ids[0]
	}
	with, found := calls[jobID]
	if !found {
		return nil, fmt.Errorf("%s: choose a job that calls jlci with --job: %s", path, strings.Join(ids, ", "))
	}
	call := &workflowCall{with: map[string]string{}}
	for _, name := range slices.Sorted(maps.Keys(with)) {
		if err := call.add(strings.ToLower(name), with[name]); err != nil {
			return nil, fmt.Errorf("%s:%d: %w", path, with[name].Line, err)
		}
	}
	return call, nil
}

// workflowUse is a job that calls a workflow, or a step that uses an action.
type workflowUse struct {
	Uses string
	With map[string]yaml.Node
}

// names reports whether what is used ends in suffix, whatever its repository and ref.
func (u workflowUse) names(suffix string) bool {
	path, _, _ := strings.Cut(u.Uses, "@")
	return strings.HasSuffix(path, suffix)
}

type workflowJob struct {
	workflowUse `yaml:",inline"`
	Rest        map[string]yaml.Node `yaml:",inline"`
}

func readWorkflowJobs(path string) (map[string]workflowJob, error) {
	text, err := textfile.Read(path, maxWorkflowSize)
	if err != nil {
		return nil, err
	}
	var workflow struct{ Jobs map[string]workflowJob }
	if err := yaml.Unmarshal(text, &workflow); err != nil {
		return nil, fmt.Errorf("%s is not a workflow: %w (indent with plain spaces, and quote a value that starts with * or !)", path, err)
	}
	return workflow.Jobs, nil
}

// findWorkflowCalls gives the with: block of each job that calls the reusable workflow.
func findWorkflowCalls(path string) (map[string]map[string]yaml.Node, error) {
	jobs, err := readWorkflowJobs(path)
	if err != nil {
		return nil, err
	}
	calls := map[string]map[string]yaml.Node{}
	for id, job := range jobs {
		if !job.names(reusableWorkflow) {
			continue
		}
		// A slip in with: itself would otherwise show the default matrix for a workflow that GitHub refuses.
		for key, node := range job.Rest {
			if !slices.Contains([]string{"name", "needs", "if", "permissions", "secrets", "strategy", "concurrency"}, key) {
				return nil, fmt.Errorf("%s:%d: a job that calls a workflow has no key %q; inputs go in its with: block", path, node.Line, key)
			}
		}
		calls[id] = job.With
	}
	return calls, nil
}

// add takes a value as GitHub passes it on: a number loses its spelling, so that an unquoted 1.10 is 1.1.
func (c *workflowCall) add(name string, node yaml.Node) error {
	var value any
	if err := node.Decode(&value); err != nil {
		return err
	}
	text := fmt.Sprint(value)
	switch value.(type) {
	case nil:
		text = ""
	case []any, map[string]any, map[any]any:
		return fmt.Errorf("input %s is a YAML list or mapping; it takes one value, so put it in quotes", name)
	}
	if strings.Contains(text, "${{") {
		c.computed = append(c.computed, name)
		text = ""
	}
	c.with[name] = text
	return inputs.Workflow.Check(map[string]string{name: text})
}
