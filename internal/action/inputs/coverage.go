package inputs

import (
	"slices"
	"strconv"

	"github.com/jlci/jlci/internal/session"
)

// withoutWorkflowMinimums keeps a leg from judging the workflow's minimums on its own part of the coverage.
func withoutWorkflowMinimums(inputs []Input) []Input {
	inputs = slices.Clone(inputs)
	for i := range inputs {
		inputs[i].ignoresWorkflow = inputs[i].ignoresWorkflow || slices.Contains(session.Minimums, inputs[i].Name)
	}
	return inputs
}

// measureForMinimums turns a leg's coverage on if the workflow has a minimum for it.
func measureForMinimums(leg, workflow Values) {
	if _, measures := leg["coverage"]; measures && hasMinimum(workflow) {
		leg["coverage"] = "true"
	}
}

func hasMinimum(workflow Values) bool {
	return slices.ContainsFunc(session.Minimums, func(name string) bool {
		minimum, _ := strconv.ParseFloat(workflow[name], 64)
		return minimum > 0
	})
}
