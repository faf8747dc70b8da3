package action

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/jlci/jlci/internal/command"
	"github.com/jlci/jlci/internal/output"
	"github.com/jlci/jlci/internal/paths"
	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/textfile"
)

// runFiles are the inputs that name a file for the run to write, with its format. Each is also an output.
var runFiles = map[string]string{"results-path": "results", "junit-path": "junit", "coverage-lcov-path": "lcov"}

// prepareRunFiles removes an earlier step's files, which must not be mistaken for this run's. It fails, and forgets the path,
// where one would replace an input or a source.
func (a *action) prepareRunFiles() error {
	// Only the root action has a baseline, and only run-testitems has timings.
	read := []output.Input{{What: "the file being tested", Path: a.inputs.String("test-path")}, command.TimingsInput(a.inputs["timings-path"])}
	if baseline := a.inputs["baseline"]; namesPath(baseline) {
		read = append(read, output.Input{What: "the baseline", Path: baseline, Searched: true})
	}
	var refusal error
	for _, name := range slices.Sorted(maps.Keys(runFiles)) {
		options := output.Options{Report: []string{runFiles[name] + "=" + a.inputs.String(name)}}
		for _, file := range options.Files() {
			if err := file.Prepare(read, output.File.Remove); err != nil {
				refusal, a.inputs[name] = cmp.Or(refusal, fmt.Errorf("input %s: %w", name, err)), ""
			}
		}
	}
	return refusal
}

func (a *action) ensureResultsPath() error {
	if a.inputs.String("results-path") != "" {
		return nil
	}
	folder, err := os.MkdirTemp(a.github.TempDir, "jlci-")
	if err == nil {
		a.inputs["results-path"] = filepath.Join(folder, "results.json")
	}
	return err
}

// writeUnstartedResults records a leg that ran nothing, so that the report can say why.
func (a *action) writeUnstartedResults(cause error) error {
	if err := a.ensureResultsPath(); err != nil {
		return err
	}
	leg := result.NamedLeg(result.WithVariant(a.inputs.String("profile-name"), a.variant()))
	leg.Root, leg.AllowFailure, leg.RunAttempt, leg.Complete = a.github.Workspace, a.inputs.Bool("allow-failure"), a.github.RunAttempt, false
	text, err := json.Marshal(result.Result{
		DefinitionErrors: []result.Diagnostic{{Message: "The run could not start: " + cause.Error()}},
		Items:            []result.Item{},
		ProcessOutputs:   map[string]string{},
		Legs:             []result.Leg{leg},
	})
	if err != nil {
		return err
	}
	return textfile.WriteBytes(output.Resolve(a.inputs.String("results-path")), text)
}

func (a *action) setRunOutputs() error {
	outputs := map[string]string{}
	for name := range runFiles {
		outputs[name] = ""
		if path := a.inputs.String(name); paths.IsRegularFile(path) {
			outputs[name] = path
		}
	}
	return a.step.SetOutputs(outputs)
}
