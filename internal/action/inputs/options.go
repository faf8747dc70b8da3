package inputs

import (
	"slices"

	"github.com/jlci/jlci/internal/command"
	"github.com/jlci/jlci/internal/option"
)

// The inputs that come from the declarations of options.

var (
	runOptions    = option.Of[command.Run]()
	reportOptions = option.Of[command.Report]()
)

// inputsOf gives an action's inputs for options.
func inputsOf(options []option.Option) []Input {
	var inputs []Input
	for _, o := range options {
		if in := o.Input; in != nil {
			inputs = append(inputs, Input{Name: in.Name, Default: in.Default, Help: in.Help, Kind: in.Kind, ignoresWorkflow: !in.InWorkflow, setting: settingOf(o)})
		}
	}
	return inputs
}

// workflowInputsOf gives the reusable workflow's inputs for options.
func workflowInputsOf(options []option.Option) []Input {
	var inputs []Input
	for _, o := range options {
		if in := o.Input; in != nil && in.InWorkflow {
			inputs = append(inputs, Input{Name: in.Name, Default: in.WorkflowDefault, Help: in.Help, Kind: in.Kind, PerTrigger: in.PerTrigger, setting: settingOf(o)})
		}
	}
	return inputs
}

// settingOf is "" for an option that is not a run's, or that the file cannot set.
func settingOf(o option.Option) string {
	if slices.ContainsFunc(runOptions, func(other option.Option) bool { return other.Flag == o.Flag && other.Keys != nil }) {
		return o.Flag
	}
	return ""
}

// Fill is a T whose options have the values of their inputs, and otherwise their defaults.
func Fill[T any](values Values) (T, error) {
	options := option.Defaults[T]()
	for _, o := range option.Of[T]() {
		if o.Input == nil || values.String(o.Input.Name) == "" {
			continue
		}
		given := []string{values.String(o.Input.Name)}
		if split := o.Input.Kind.Split; split != nil {
			given = split(given[0])
		}
		for _, value := range given {
			if err := o.Set(&options, value); err != nil {
				return options, err
			}
		}
	}
	return options, nil
}
