package inputs

import (
	"slices"
	"strconv"
)

// minimums are the inputs that the workflow's report judges, once for all legs and shards.
var minimums = []string{"min-coverage", "min-patch-coverage"}

// withoutWorkflowMinimums keeps a leg from judging the workflow's minimums on its own part of the coverage.
func withoutWorkflowMinimums(inputs []Input) []Input {
	inputs = slices.Clone(inputs)
	for i := range inputs {
		inputs[i].ignoresWorkflow = inputs[i].ignoresWorkflow || slices.Contains(minimums, inputs[i].Name)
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
	return slices.ContainsFunc(minimums, func(name string) bool {
		minimum, _ := strconv.ParseFloat(workflow[name], 64)
		return minimum > 0
	})
}
