package cli

import (
	"context"
	"encoding/json"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/jlci/jlci/internal/action/inputs"
	"github.com/jlci/jlci/internal/ingest"
)

// removeReportsOf removes the earlier reports at the paths in a command line that could not be parsed.
// Any other word in it may name an input, which stays.
func removeReportsOf(ctx context.Context, args []string) {
	if len(args) == 0 || slices.Contains([]string{"list", "matrix", "init", "completion", "complete", "action"}, args[0]) {
		return
	}
	command := guessPaths(args)
	name := ""
	switch words := command.Paths; {
	case len(words) > 0 && slices.Contains([]string{"run", "replay", "report"}, words[0]):
		name, command.Paths = words[0], words[1:]
	case !strings.HasPrefix(args[0], "-") && !exists(args[0]):
		// Of the commands that may be misspelt here, report has the most inputs to lose.
		name = "report"
	}
	// As in `jlci report --results-json results.json`, the input may have been given as the first output.
	if outputs := command.outputPaths(); len(outputs) > 0 && !slices.ContainsFunc(command.Paths, exists) && outputs[0].isReadBy(name) {
		command.Paths = append(command.Paths, outputs[0].path)
	}
	// The refusal of an output can wait until the command line is right.
	if name == "report" {
		_ = command.prepareOutputs(ctx)
		return
	}
	var named []inputPath
	for _, path := range append(command.Paths, command.Baseline) {
		named = append(named, inputPath{path: path})
	}
	_ = command.documentFlags.prepareOutputs(named...)
}

// guessPaths finds the outputs and the baseline among args, and takes every other word but a flag for a path.
func guessPaths(args []string) *reportCommand {
	command := new(reportCommand)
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
		case !strings.HasPrefix(flag, "-"):
			command.Paths = append(command.Paths, args[i])
		case joined:
			command.Paths = append(command.Paths, value)
		}
	}
	return command
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// isReadBy reports whether the file at o is more likely an input of the command than its earlier output.
func (o outputPath) isReadBy(command string) bool {
	switch {
	case command == "replay":
		return o.format == "jsonl"
	case command != "report":
		return false
	case o.format == "results":
		earlier, err := ingest.ReadResults(o.path)
		return err == nil && !earlier.IsMerged()
	}
	return o.format == "junit" || o.format == "lcov"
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
