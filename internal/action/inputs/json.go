package inputs

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/jlci/jlci/internal/julia/juliaup"
	"github.com/jlci/jlci/internal/option"
)

// ResolveJSON is Resolve for an action's toJSON(inputs).
func (s *Surface) ResolveJSON(text string, trigger Trigger) (Values, error) {
	own, workflow, err := s.ParseJSON(text)
	if err != nil {
		return nil, err
	}
	return s.Resolve(own, workflow, trigger)
}

// ParseJSON reads an action's toJSON(inputs), which holds the workflow's under workflow-inputs.
func (s *Surface) ParseJSON(text string) (own, workflow map[string]string, err error) {
	own, err = parseInputs(text)
	if err != nil {
		return nil, nil, fmt.Errorf("the inputs of %s: %w", s.Name, err)
	}
	workflow, err = parseInputs(own[workflowInputs.Name])
	if err != nil {
		return nil, nil, fmt.Errorf("input %s: %w", workflowInputs.Name, err)
	}
	// A called workflow's inputs context can also hold its caller's dispatch inputs.
	maps.DeleteFunc(workflow, func(name, _ string) bool {
		_, declared := Workflow.Find(name)
		return !declared
	})
	return own, workflow, nil
}

// parseInputs folds the case of names, as GitHub does.
func parseInputs(text string) (map[string]string, error) {
	object, err := option.ParseScalars(text)
	given := map[string]string{}
	for name, value := range object {
		if value != nil {
			given[strings.ToLower(name)] = *value
		}
	}
	return given, err
}

func parseLabels(text string) (map[string]string, error) {
	object, err := option.ParseScalars(text)
	labels := map[string]string{}
	var platforms []string
	for _, platform := range juliaup.Platforms {
		platforms = append(platforms, platform.Name)
	}
	for _, platform := range slices.Sorted(maps.Keys(object)) {
		if !slices.Contains(platforms, platform) {
			return nil, fmt.Errorf("%q is not a platform; they are %s", platform, strings.Join(platforms, ", "))
		}
		if label := object[platform]; label == nil || !isSet(*label) {
			return nil, fmt.Errorf("the label of %s is empty", platform)
		}
		labels[platform] = *object[platform]
	}
	return labels, err
}
