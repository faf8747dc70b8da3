// Package inputs lists the inputs of jlci's actions and reusable workflow, and works out their values. An input that has
// a flag too comes from the option's declaration; the others are declared here.
// The input blocks of the YAML files and the tables in the docs are generated from it.
package inputs

//go:generate go test -run TestGeneratedPartsAreCurrent -update

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/jlci/jlci/internal/option"
)

// Input is one input of a surface, without its trigger-prefixed forms.
type Input struct {
	Name    string
	Default string
	Help    string
	Kind    option.Kind
	// PerTrigger inputs also have a form for each trigger, such as pr-filter.
	PerTrigger bool
	// ignoresWorkflow is set where a workflow input of the same name would mean something else.
	ignoresWorkflow bool
	// setting is the key of the settings file that stands in for it, where it is not given.
	setting string
	// aliasOf is the input for which this one is another name.
	aliasOf string
}

// IsBoolean reports whether the workflow declares it so. GitHub refuses a string, even "false", for such an input.
func (in Input) IsBoolean() bool {
	return in.Kind.IsSwitch && in.Default != ""
}

func (in Input) normalize(value string) string {
	value = strings.TrimSpace(value)
	if in.Kind.AnyCase {
		return strings.ToLower(value)
	}
	return value
}

// check judges the value of one of the input's names.
func (in Input) check(name, value string) error {
	if !isSet(value) {
		return nil
	}
	if in.Kind.Accepts != nil && !in.Kind.Accepts(in.normalize(value)) {
		return fmt.Errorf("input %s is %q; it takes %s", name, value, in.Kind.Takes)
	}
	if in.Kind.Parse != nil {
		if err := in.Kind.Parse(value); err != nil {
			return fmt.Errorf("input %s takes %s: %w", name, in.Kind.Takes, err)
		}
	}
	return nil
}

// Output is one output of an action.
type Output struct {
	Name string
	Help string
	// From is the step output that it comes from, when jlci does not set it.
	From string
}

// Surface is something that takes inputs: an action, the workflow or a command.
type Surface struct {
	Name    string
	Inputs  []Input
	Outputs []Output
}

// Find returns the input of this name, which may have a trigger's prefix.
func (s *Surface) Find(name string) (Input, bool) {
	for _, input := range s.Inputs {
		if slices.Contains(input.names(), name) {
			return input, true
		}
	}
	return Input{}, false
}

// names lists the input's own name, then its prefixed forms.
func (in Input) names() []string {
	names := []string{in.Name}
	if in.PerTrigger {
		for _, trigger := range Triggers {
			names = append(names, trigger.Prefix()+in.Name)
		}
	}
	return names
}

// sharesWithWorkflow reports whether an action's input can take its value from workflow-inputs.
func (in Input) sharesWithWorkflow() bool {
	_, declared := Workflow.Find(in.Name)
	return declared && !in.ignoresWorkflow
}

// Check refuses an unknown input and a wrong value, also for triggers other than the current one.
func (s *Surface) Check(given map[string]string) error {
	for _, name := range slices.Sorted(maps.Keys(given)) {
		input, known := s.Find(name)
		if !known {
			return s.unknownInput(name)
		}
		if err := input.check(name, given[name]); err != nil {
			return err
		}
	}
	return nil
}

func (s *Surface) unknownInput(name string) error {
	var plain, similar []string
	typed := strings.ReplaceAll(strings.ToLower(name), "_", "-")
	for _, input := range s.Inputs {
		plain = append(plain, input.Name)
		declared := strings.ReplaceAll(input.Name, "_", "-")
		if len(typed) > 3 && (strings.Contains(declared, typed) || strings.Contains(typed, declared)) {
			similar = append(similar, input.Name)
		}
	}
	if len(similar) > 0 {
		return fmt.Errorf("%s has no input %q; did you mean %s?", s.Name, name, strings.Join(similar, " or "))
	}
	return fmt.Errorf("%s has no input %q; it takes %s", s.Name, name, strings.Join(plain, ", "))
}

// Resolve checks the surface's own inputs and the workflow's (which may be nil), and gives every input a value:
// the first that is not empty of its own prefixed input, its own plain one, the same two of the workflow, and its default.
func (s *Surface) Resolve(own, workflow map[string]string, trigger Trigger) (Values, error) {
	if err := s.Check(own); err != nil {
		return nil, err
	}
	var ofWorkflow Values
	if s != Workflow {
		var err error
		if ofWorkflow, err = Workflow.Resolve(workflow, nil, trigger); err != nil {
			return nil, err
		}
	}
	values := Values{}
	for _, input := range s.Inputs {
		values[input.Name] = input.Default
		if value, _ := input.chosen(own, workflow, trigger); isSet(value) {
			values[input.Name] = input.normalize(value)
		}
	}
	if err := s.applyAliases(values); err != nil {
		return nil, err
	}
	measureForMinimums(values, ofWorkflow)
	return values, nil
}

// chosen is the value that was given for the input, if any. isSure is false for one that may be a default that GitHub filled in.
func (in Input) chosen(own, workflow map[string]string, trigger Trigger) (value string, isSure bool) {
	prefixed := trigger.Prefix() + in.Name
	candidates := []string{own[prefixed], own[in.Name]}
	if in.sharesWithWorkflow() {
		candidates = append(candidates, workflow[prefixed], workflow[in.Name])
	}
	at := slices.IndexFunc(candidates, isSet)
	if at < 0 {
		return "", false
	}
	declared, _ := Workflow.Find(in.Name)
	return candidates[at], at < 2 || !declared.IsBoolean() || in.normalize(candidates[at]) != declared.Default
}

// Given has the keys of the settings file whose inputs were given. A switch of the workflow always has a value,
// so isWritten is asked whether the caller has written one that equals its default.
func (s *Surface) Given(own, workflow map[string]string, trigger Trigger, isWritten func(input, value string) bool) map[string]bool {
	given := map[string]bool{}
	for _, input := range s.Inputs {
		value, isSure := input.chosen(own, workflow, trigger)
		if input.setting != "" && (isSure || value != "" && isWritten != nil && isWritten(input.Name, value)) {
			given[input.setting] = true
		}
	}
	if ofWorkflow, _ := Workflow.Resolve(workflow, nil, trigger); hasMinimum(ofWorkflow) {
		given["coverage"] = true
	}
	return given
}

func isSet(value string) bool {
	return strings.TrimSpace(value) != ""
}

// Values holds the checked value of each input of a surface, under its plain name.
type Values map[string]string

// String is an input's value. Asking for one that the surface does not declare is a bug, and panics.
func (v Values) String(name string) string {
	value, declared := v[name]
	if !declared {
		panic("undeclared input " + name)
	}
	return value
}

// Bool is the value of a switch.
func (v Values) Bool(name string) bool {
	return v.String(name) == "true"
}

// Int is the value of a whole-number input, or 0 if it has none.
func (v Values) Int(name string) int {
	number, _ := strconv.Atoi(v.String(name))
	return number
}

// Labels is the value of runner-labels, from platform to label.
func (v Values) Labels() map[string]string {
	labels, _ := parseLabels(v.String("runner-labels"))
	return labels
}
