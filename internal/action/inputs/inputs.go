// Package inputs declares the inputs of jlci's actions and reusable workflow, and works out their values.
// The input blocks of the YAML files and the tables in the docs are generated from it.
package inputs

//go:generate go test -run TestGeneratedPartsAreCurrent -update

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Option is one input, without its trigger-prefixed forms.
type Option struct {
	Name    string
	Default string
	Help    string
	Kind    Kind
	// PerTrigger options also have a form for each trigger, such as pr-filter.
	PerTrigger bool
	// unshared options ignore the workflow input of the same name, which means something else.
	unshared bool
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
	Options []Option
	Outputs []Output
}

// Find returns the option that an input sets; name may have a trigger's prefix.
func (s *Surface) Find(name string) (Option, bool) {
	for _, option := range s.Options {
		if slices.Contains(option.names(), name) {
			return option, true
		}
	}
	return Option{}, false
}

// names lists the option's own name, then its prefixed forms.
func (o Option) names() []string {
	names := []string{o.Name}
	if o.PerTrigger {
		for _, trigger := range Triggers {
			names = append(names, trigger.Prefix()+o.Name)
		}
	}
	return names
}

// sharesWithWorkflow reports whether an action's option can take its value from workflow-inputs.
func (o Option) sharesWithWorkflow() bool {
	_, declared := Workflow.Find(o.Name)
	return declared && !o.unshared
}

// Check refuses an unknown input and a wrong value, also for triggers other than the current one.
func (s *Surface) Check(given map[string]string) error {
	for _, name := range slices.Sorted(maps.Keys(given)) {
		option, known := s.Find(name)
		if !known {
			return s.unknownInput(name)
		}
		if err := option.Kind.check(name, given[name]); err != nil {
			return err
		}
	}
	return nil
}

func (s *Surface) unknownInput(name string) error {
	var plain, similar []string
	typed := strings.ReplaceAll(strings.ToLower(name), "_", "-")
	for _, option := range s.Options {
		plain = append(plain, option.Name)
		declared := strings.ReplaceAll(option.Name, "_", "-")
		if len(typed) > 3 && (strings.Contains(declared, typed) || strings.Contains(typed, declared)) {
			similar = append(similar, option.Name)
		}
	}
	if len(similar) > 0 {
		return fmt.Errorf("%s has no input %q; did you mean %s?", s.Name, name, strings.Join(similar, " or "))
	}
	return fmt.Errorf("%s has no input %q; it takes %s", s.Name, name, strings.Join(plain, ", "))
}

// Resolve checks the surface's own inputs and the workflow's (which may be nil), and gives every option a value:
// the first that is not empty of its own prefixed input, its own plain one, the same two of the workflow, and its default.
func (s *Surface) Resolve(own, workflow map[string]string, trigger Trigger) (Values, error) {
	if err := s.Check(own); err != nil {
		return nil, err
	}
	if err := Workflow.Check(workflow); err != nil {
		return nil, err
	}
	values := Values{}
	for _, option := range s.Options {
		prefixed := trigger.Prefix() + option.Name
		candidates := []string{own[prefixed], own[option.Name]}
		if option.sharesWithWorkflow() {
			candidates = append(candidates, workflow[prefixed], workflow[option.Name])
		}
		values[option.Name] = option.Default
		if i := slices.IndexFunc(candidates, isSet); i >= 0 {
			values[option.Name] = option.Kind.normalize(candidates[i])
		}
	}
	return values, nil
}

func isSet(value string) bool {
	return strings.TrimSpace(value) != ""
}

// Values holds the checked value of each option of a surface, under its plain name.
type Values map[string]string

// String is an option's value. Asking for one that the surface does not declare is a bug, and panics.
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

// Int is the value of a whole-number option, or 0 if it has none.
func (v Values) Int(name string) int {
	number, _ := strconv.Atoi(v.String(name))
	return number
}

// Labels is the value of runner-labels, from platform to label.
func (v Values) Labels() map[string]string {
	labels, _ := parseLabels(v.String("runner-labels"))
	return labels
}
