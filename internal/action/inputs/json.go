package inputs

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/jlci/jlci/internal/julia/juliaup"
)

// ResolveJSON is Resolve for an action's toJSON(inputs), which holds the workflow's under workflow-inputs.
func (s *Surface) ResolveJSON(text string, trigger Trigger) (Values, error) {
	own, err := parseInputs(text)
	if err != nil {
		return nil, fmt.Errorf("the inputs of %s: %w", s.Name, err)
	}
	workflow, err := parseInputs(own[workflowInputs.Name])
	if err != nil {
		return nil, fmt.Errorf("input %s: %w", workflowInputs.Name, err)
	}
	// A called workflow's inputs context can also hold its caller's dispatch inputs.
	maps.DeleteFunc(workflow, func(name, _ string) bool {
		_, declared := Workflow.Find(name)
		return !declared
	})
	return s.Resolve(own, workflow, trigger)
}

// parseInputs folds the case of names, as GitHub does.
func parseInputs(text string) (map[string]string, error) {
	object, err := parseScalars(text)
	given := map[string]string{}
	for name, value := range object {
		if value != nil {
			given[strings.ToLower(name)] = *value
		}
	}
	return given, err
}

// ParseEnv reads a JSON object of environment variables; nil removes one.
// Its errors quote no value, since one may be a secret.
func ParseEnv(text string) (map[string]*string, error) {
	variables, err := parseScalars(text)
	for name, value := range variables {
		if name == "" || strings.ContainsAny(name, "=\x00") {
			return nil, fmt.Errorf("%q cannot be the name of a variable", name)
		}
		if value != nil && strings.Contains(*value, "\x00") {
			return nil, fmt.Errorf("the value of %s cannot hold a NUL character", name)
		}
	}
	return variables, err
}

func parseLabels(text string) (map[string]string, error) {
	object, err := parseScalars(text)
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

// parseScalars reads a flat JSON object, or nothing. Numbers and booleans keep their spelling, and null is nil.
func parseScalars(text string) (map[string]*string, error) {
	values := map[string]*string{}
	if !isSet(text) {
		return values, nil
	}
	var object map[string]json.RawMessage
	if json.Unmarshal([]byte(text), &object) != nil {
		return nil, errors.New(`expected a JSON object such as {"NAME": "value"}`)
	}
	for _, name := range slices.Sorted(maps.Keys(object)) {
		raw := object[name]
		var value *string
		if json.Unmarshal(raw, &value) != nil {
			if raw[0] == '{' || raw[0] == '[' {
				return nil, fmt.Errorf("the value of %s must be a string, number, boolean or null", name)
			}
			spelling := string(raw)
			value = &spelling
		}
		values[name] = value
	}
	return values, nil
}
