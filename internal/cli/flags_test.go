package cli

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/jlci/jlci/internal/command"
	"github.com/jlci/jlci/internal/option"
	"github.com/jlci/jlci/internal/regiontest"
)

func TestFlagTablesAreCurrent(t *testing.T) {
	run := option.Of[command.Run]()
	regions := map[string][]string{
		"list":   flagTable(beyond(option.Of[listCommand](), run)),
		"repl":   flagTable(beyond(option.Of[replCommand](), run)),
		"replay": flagTable(beyond(option.Of[replayCommand](), run)),
		"report": flagTable(option.Of[command.Report]()),
	}
	for _, o := range run {
		inGroup := slices.DeleteFunc(slices.Clone(run), func(other option.Option) bool { return other.Group != o.Group })
		regions[strings.TrimSpace("run "+o.Group)] = flagTable(inGroup)
	}
	regiontest.Check(t, "../../docs/reference/flags.md", regions)
}

func TestSettingsListsAreCurrent(t *testing.T) {
	var keys, wholeRun, flags []string
	for _, o := range option.Of[command.Run]() {
		switch key := "`" + strings.Join(o.Keys, "` or `") + "`"; {
		case o.Argument || o.Hidden:
		case o.Keys == nil:
			flags = append(flags, "`--"+o.Flag+"`")
		case o.IsForWholeRun:
			wholeRun = append(wholeRun, key)
		default:
			keys = append(keys, key)
		}
	}
	regiontest.Check(t, "../../docs/reference/settings.md", map[string][]string{"keys": {
		"| Where | Keys |", "|---|---|", "| `[jlci]` or a variant | " + strings.Join(keys, ", ") + " |",
		"| `[jlci]` only | " + strings.Join(wholeRun, ", ") + " |", "| Flags only, since they are about one run | " + strings.Join(flags, ", ") + " |",
	}})
}

// beyond leaves out the options that are declared once for both commands.
func beyond(options, known []option.Option) []option.Option {
	return slices.DeleteFunc(options, func(o option.Option) bool {
		return slices.ContainsFunc(known, func(other option.Option) bool { return other.Flag == o.Flag && other.Help == o.Help })
	})
}

func flagTable(options []option.Option) []string {
	lines := []string{"| Flag | Takes | Default | Input | Meaning |", "|---|---|---|---|---|"}
	for _, o := range options {
		if o.Hidden {
			continue
		}
		usage, takes, input := "--"+o.Flag, o.Kind.Takes, ""
		switch {
		case o.Argument:
			usage = strings.ToUpper(o.Flag)
		case o.Negatable:
			usage, takes = "--[no-]"+o.Flag, ""
		case o.Kind.IsSwitch:
			takes = ""
		case o.Placeholder != "" && !strings.Contains(o.Placeholder, "|"):
			usage += " " + o.Placeholder
		}
		if o.Repeatable {
			takes += "; repeatable"
		}
		if o.Input != nil {
			input = o.Input.Name
		}
		lines = append(lines, fmt.Sprintf("| `%s` | %s | %s | %s | %s |", usage, takes, asCode(o.Default), asCode(input), regiontest.Markdown(o.Help)))
	}
	return lines
}

func asCode(text string) string {
	if text == "" {
		return ""
	}
	return "`" + text + "`"
}
