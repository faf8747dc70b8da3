// Package option reads the declarations of options. An option is a field of a struct, and its tags give its flag,
// its input, its default, its check and its row in the docs. docs/adding-an-option.md lists the tags.
package option

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// Option is one declaration.
type Option struct {
	// Flag is the name without dashes. An Argument is given without it.
	Flag     string
	Argument bool
	// Placeholder stands for the value in the help. It is empty for a switch.
	Placeholder string
	Help        string
	Group       string
	Default     string
	Kind        Kind
	Repeatable  bool
	Negatable   bool
	Hidden      bool
	// TakesCommas says that one value may be several, with commas between them.
	TakesCommas bool
	// Rerun says that the command which runs failures again must repeat it.
	Rerun bool
	// Keys are its names in the settings file, the flag's first. They are nil for an option that cannot be set there.
	Keys []string
	// IsForWholeRun says that variants cannot differ in it.
	IsForWholeRun bool
	// Type is that of one value: boolean, integer, number, seconds or string.
	Type string
	// Input is nil for an option that no action takes.
	Input *Input

	// field is its place in the struct, for reflect.Value.FieldByIndex.
	field []int
	// isText has an error quote its value.
	isText bool
}

// Input is an option's form in the actions.
type Input struct {
	Name    string
	Help    string
	Default string
	Kind    Kind
	// InWorkflow says that the reusable workflow has it too, and PerTrigger that it has prefixed forms there.
	InWorkflow      bool
	PerTrigger      bool
	WorkflowDefault string
}

// Of lists the options of the struct T, with those of the structs that it embeds, in order.
// A wrong declaration is a bug, and panics.
func Of[T any]() []Option {
	options := declaredIn(reflect.TypeFor[T](), nil, "")
	// As with Go's fields, an outer input hides an embedded one of the same name.
	for i, inner := range options {
		if inner.Input != nil && slices.ContainsFunc(options, func(outer Option) bool {
			return outer.Input != nil && outer.Input.Name == inner.Input.Name && len(outer.field) < len(inner.field)
		}) {
			options[i].Input = nil
		}
	}
	return options
}

func declaredIn(structure reflect.Type, outer []int, group string) []Option {
	var options []Option
	for i := range structure.NumField() {
		field := structure.Field(i)
		if field.Tag.Get("kong") == "-" {
			continue
		}
		index, group := append(slices.Clone(outer), i), cmp.Or(field.Tag.Get("group"), group)
		if has(field, "embed") {
			options = append(options, declaredIn(field.Type, index, group)...)
			continue
		}
		option := Option{
			Flag: field.Tag.Get("name"), Argument: has(field, "arg"), Placeholder: field.Tag.Get("placeholder"),
			Help: field.Tag.Get("help"), Group: group, Default: field.Tag.Get("default"), Kind: kindOf(field),
			Repeatable: field.Type.Kind() == reflect.Slice, Negatable: has(field, "negatable"), Hidden: has(field, "hidden"),
			Rerun: has(field, "rerun"), IsForWholeRun: has(field, "whole-run"), field: index,
			isText: field.Type.Kind() == reflect.String || field.Type.Kind() == reflect.Slice,
		}
		if option.Flag == "" || option.Help == "" {
			panic(fmt.Sprintf("the option %s.%s needs the tags name and help", structure, field.Name))
		}
		option.TakesCommas = option.Repeatable && !has(field, "sep")
		option.Keys, option.Type = keysOf(field, option), typeOf(field)
		if has(field, "input") {
			option.Input = inputOf(field, option)
		}
		options = append(options, option)
	}
	return options
}

func keysOf(field reflect.StructField, option Option) []string {
	switch other := field.Tag.Get("setting"); {
	case option.Argument || other == "-":
		return nil
	case other != "":
		return []string{option.Flag, other}
	}
	return []string{option.Flag}
}

func typeOf(field reflect.StructField) string {
	switch reflect.Zero(field.Type).Interface().(type) {
	case bool:
		return "boolean"
	case int:
		return "integer"
	case float64:
		return "number"
	case Seconds:
		return "seconds"
	}
	return "string"
}

func has(field reflect.StructField, tag string) bool {
	_, found := field.Tag.Lookup(tag)
	return found
}

func kindOf(field reflect.StructField) Kind {
	if words := field.Tag.Get("enum"); words != "" {
		return OneOf(strings.Split(strings.TrimPrefix(words, ","), ",")...)
	}
	if name := field.Tag.Get("takes"); name != "" {
		return kindNamed(name)
	}
	switch reflect.Zero(field.Type).Interface().(type) {
	case bool:
		return Switch
	case int:
		return count
	case Seconds:
		return seconds
	case string, []string:
		return Text
	}
	panic(fmt.Sprintf("the option %s needs the tag takes", field.Name))
}

func kindNamed(name string) Kind {
	kind, known := namedKinds[name]
	if !known {
		panic(fmt.Sprintf("an option takes %q, which is not among namedKinds", name))
	}
	return kind
}

func inputOf(field reflect.StructField, option Option) *Input {
	input := &Input{
		Name: cmp.Or(field.Tag.Get("input"), option.Flag), Help: cmp.Or(field.Tag.Get("input-help"), option.Help),
		Default: option.Default, Kind: option.Kind,
		InWorkflow: has(field, "workflow"), PerTrigger: field.Tag.Get("workflow") == "per-trigger",
	}
	if value, given := field.Tag.Lookup("input-default"); given {
		input.Default = value
	} else if option.Kind.IsSwitch {
		input.Default = cmp.Or(input.Default, "false")
	}
	if most, err := strconv.Atoi(field.Tag.Get("input-max")); err == nil {
		input.Kind = Between(0, most)
	}
	if name := field.Tag.Get("input-takes"); name != "" {
		input.Kind = kindNamed(name)
	}
	input.WorkflowDefault = cmp.Or(field.Tag.Get("workflow-default"), input.Default)
	return input
}
