package cli

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/jlci/jlci/internal/inputs"
)

// removeReportsOf removes the earlier reports at the paths in a command line that could not be parsed.
// Any other word in it may name an input, which stays.
func removeReportsOf(ctx context.Context, args []string) {
	if len(args) == 0 || slices.Contains([]string{"list", "matrix", "init", "completion", "complete", "action"}, args[0]) {
		return
	}
	var command reportCommand
	for i := 0; i < len(args); i++ {
		if args[i] == "--" {
			command.Paths = append(command.Paths, args[i+1:]...)
			break
		}
		flag, value, joined := strings.Cut(args[i], "=")
		prefix, isOutput := map[string]string{"--report": "", "--results-json": "results=", "--junit-xml": "junit=", "--coverage-lcov": "lcov="}[flag]
		if !joined && (isOutput || flag == "--baseline") && i+1 < len(args) && !strings.HasPrefix(args[i+1], "--") {
			i++
			value = args[i]
		}
		switch {
		case isOutput:
			command.Report = append(command.Report, prefix+value)
		case flag == "--baseline":
			command.Baseline = value
		default:
			command.Paths = append(command.Paths, args[i], value)
		}
	}
	// The refusal of an output can wait until the command line is right.
	if args[0] == "report" {
		command.Paths = command.Paths[1:]
		_ = command.prepareOutputs(ctx)
		return
	}
	var named []inputPath
	for _, path := range append(command.Paths, command.Baseline) {
		named = append(named, inputPath{path: path})
	}
	_ = command.documentFlags.prepareOutputs(named...)
}

// removeActionReports is removeReportsOf for an action whose inputs, in JSON, were refused.
func removeActionReports(ctx context.Context, surface *inputs.Surface, text string) {
	given := stringsOf(text)
	for name, value := range stringsOf(given["workflow-inputs"]) {
		if _, declared := surface.Find(name); declared && given[name] == "" {
			given[name] = value
		}
	}
	args := []string{"run"}
	flags := map[string]string{
		"results-path": "--results-json=", "junit-path": "--junit-xml=", "coverage-lcov-path": "--coverage-lcov=",
		"summary-json-path": "--report=json=", "baseline": "--baseline=",
	}
	if surface == inputs.ReportResults {
		args[0], flags["results-path"] = "report", ""
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if flag, known := flags[name]; known || strings.HasSuffix(name, "-path") {
			args = append(args, flag+given[name])
		}
	}
	removeReportsOf(ctx, args)
}

// stringsOf gives the strings in a JSON object, and none for any other text.
func stringsOf(text string) map[string]string {
	var object map[string]any
	_ = json.Unmarshal([]byte(text), &object)
	values := map[string]string{}
	for name, value := range object {
		if value, isString := value.(string); isString {
			values[strings.ToLower(name)] = strings.TrimSpace(value)
		}
	}
	return values
}
