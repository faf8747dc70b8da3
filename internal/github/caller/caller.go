// Package caller reads the workflow of a package that uses jlci: which inputs it gives, and where.
package caller

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/jlci/jlci/internal/action/inputs"
	"github.com/jlci/jlci/internal/textfile"
)

// ReusableWorkflow is the path of jlci's workflow in its repository.
const ReusableWorkflow = "/.github/workflows/juliaci.yml"

// MaxWorkflowSize is the size in bytes above which a workflow file is refused.
const MaxWorkflowSize = 1 << 20

// Call is a job that calls the reusable workflow.
type Call struct {
	With     map[string]string
	Computed []string // the inputs that are empty in With because they hold ${{ }}
}

// ReadCall reads the job named jobID, which may be empty if only one job calls the reusable workflow.
func ReadCall(path, jobID string) (*Call, error) {
	calls, err := FindCalls(path)
	if err != nil {
		return nil, err
	}
	ids := slices.Sorted(maps.Keys(calls))
	if len(ids) == 0 {
		return nil, fmt.Errorf("%s: no job has uses: OWNER/jlci%s@REF", path, ReusableWorkflow)
	}
	if len(ids) == 1 && jobID == "" {
		jobID = ids[0]
	}
	with, found := calls[jobID]
	if !found {
		return nil, fmt.Errorf("%s: choose a job that calls jlci with --job: %s", path, strings.Join(ids, ", "))
	}
	call := &Call{With: map[string]string{}}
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
	text, err := textfile.Read(path, MaxWorkflowSize)
	if err != nil {
		return nil, err
	}
	var workflow struct{ Jobs map[string]workflowJob }
	if err := yaml.Unmarshal(text, &workflow); err != nil {
		return nil, fmt.Errorf("%s is not a workflow: %w (indent with plain spaces, and quote a value that starts with * or !)", path, err)
	}
	return workflow.Jobs, nil
}

// FindCalls gives the with: block of each job that calls the reusable workflow.
func FindCalls(path string) (map[string]map[string]yaml.Node, error) {
	jobs, err := readWorkflowJobs(path)
	if err != nil {
		return nil, err
	}
	calls := map[string]map[string]yaml.Node{}
	for id, job := range jobs {
		if !job.names(ReusableWorkflow) {
			continue
		}
		// A typo in with: itself would otherwise show the default matrix for a workflow that GitHub refuses.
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
func (c *Call) add(name string, node yaml.Node) error {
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
		c.Computed = append(c.Computed, name)
		text = ""
	}
	c.With[name] = text
	return inputs.Workflow.Check(map[string]string{name: text})
}
