package action

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/jlci/jlci/internal/action/inputs"
	"github.com/jlci/jlci/internal/command"
)

// removeEarlierReports is for an action whose inputs, in JSON, were refused. Any other path in them may name an input, which stays.
func removeEarlierReports(ctx context.Context, surface *inputs.Surface, text string) {
	given := stringsOf(text)
	for name, value := range stringsOf(given["workflow-inputs"]) {
		if _, declared := surface.Find(name); declared && given[name] == "" {
			given[name] = value
		}
	}
	refused := command.Refused{Command: "run", Baseline: given["baseline"]}
	formats := maps.Clone(runFiles)
	formats["summary-json-path"] = "json"
	if surface == inputs.ReportResults {
		refused.Command = "report"
		delete(formats, "results-path")
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if format, isOutput := formats[name]; isOutput {
			refused.Reports = append(refused.Reports, format+"="+given[name])
		} else if strings.HasSuffix(name, "-path") {
			refused.Paths = append(refused.Paths, given[name])
		}
	}
	refused.RemoveEarlierReports(ctx)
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
