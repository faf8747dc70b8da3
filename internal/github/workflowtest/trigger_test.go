package workflowtest

import (
	"path/filepath"
	"testing"

	"github.com/jlci/jlci/internal/regiontest"
)

// The events on which the tests and the checks beside them run, as two lines of an expression.
// A job's condition cannot read env, and a YAML anchor cannot stand for a part of a string, so each job gets a copy.
const (
	automaticEvents = `contains(fromJSON('["push", "pull_request", "schedule", "merge_group"]'), github.event_name) ||`
	manualRun       = `github.event_name == 'workflow_dispatch' && (github.event.inputs.feature || 'LintAndTest') == 'LintAndTest'`
)

func TestTriggerConditionsAreCurrent(t *testing.T) {
	regions := map[string][]string{"when matrix runs": {"if: >-", "  " + automaticEvents, "  " + manualRun}}
	for _, job := range []string{"lint", "format"} {
		regions["when "+job+" runs"] = []string{"if: >-", "  inputs." + job + " && (" + automaticEvents, "  " + manualRun + ")"}
	}
	regiontest.Check(t, filepath.Join(repository, workflowFile), regions)
}
