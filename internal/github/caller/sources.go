package caller

import (
	"maps"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/jlci/jlci/internal/action/inputs"
	"github.com/jlci/jlci/internal/matrix"
)

// Sources is where the matrix inputs were written, so that a warning can point at one.
type Sources struct {
	// Flags has the values of --with.
	Flags map[string]string
	// Workflow is the caller's file, if known. An empty Job stands for any of its jobs.
	Workflow, Job string
	Trigger       inputs.Trigger
}

// MatrixOptions are the options that the inputs' values stand for. given is from Surface.Given.
func (s Sources) MatrixOptions(values inputs.Values, given map[string]bool) matrix.Options {
	return matrix.Options{
		IsOn: values.Bool, AllowFailure: values.String("allow-failure"), Versions: values.String("versions"), Exclude: values.String("exclude"),
		Shards: values.Int("shards"), TimeoutMinutes: values.Int("timeout-minutes"), Labels: values.Labels(), Given: given,
		Locate: func(input string) matrix.Place { return s.locate(input, values.String(input)) },
	}
}

// IsWritten reports whether a job of the caller gives an input this value, or an expression.
func (s Sources) IsWritten(input, value string) bool {
	return s.locate(input, value) != matrix.Place{}
}

// locate finds the flag or line that gave an input its value. It is empty if none is found.
func (s Sources) locate(input, value string) matrix.Place {
	names := []string{s.Trigger.Prefix() + input, input}
	for _, name := range names {
		if strings.TrimSpace(s.Flags[name]) != "" {
			return matrix.Place{File: "--with " + name}
		}
	}
	var computed matrix.Place
	for _, with := range s.withBlocks() {
		switch node := firstSet(with, names); {
		case strings.EqualFold(strings.TrimSpace(node.Value), strings.TrimSpace(value)):
			return matrix.Place{File: s.Workflow, Line: node.Line}
		case strings.Contains(node.Value, "${{"):
			computed = matrix.Place{File: s.Workflow, Line: node.Line}
		}
	}
	return computed
}

// withBlocks lists the inputs of the jobs that call the workflow, and of the steps that use build-matrix.
func (s Sources) withBlocks() []map[string]yaml.Node {
	var blocks []map[string]yaml.Node
	jobs, _ := readWorkflowJobs(s.Workflow) // without the file, a warning only loses its place
	for _, id := range slices.Sorted(maps.Keys(jobs)) {
		if s.Job != "" && id != s.Job {
			continue
		}
		var steps []workflowUse
		if node := jobs[id].Rest["steps"]; node.Decode(&steps) != nil {
			continue
		}
		for _, use := range append(steps, jobs[id].workflowUse) {
			if use.names(ReusableWorkflow) || use.names("/actions/"+inputs.BuildMatrix.Name) {
				blocks = append(blocks, use.With)
			}
		}
	}
	return blocks
}

// firstSet gives the value of the first of names that is not empty in a with: block.
func firstSet(with map[string]yaml.Node, names []string) yaml.Node {
	for _, name := range names {
		for key, node := range with {
			if node.Alias != nil {
				node.Value = node.Alias.Value
			}
			if strings.EqualFold(key, name) && strings.TrimSpace(node.Value) != "" {
				return node
			}
		}
	}
	return yaml.Node{}
}
