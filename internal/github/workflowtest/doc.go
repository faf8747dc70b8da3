// Package workflowtest tests the repository's YAML: the reusable workflow and the actions.
// It reads them, runs actions/setup's script, and on Linux runs them whole under act.
package workflowtest

//go:generate go test -run TestTriggerConditionsAreCurrent -update
