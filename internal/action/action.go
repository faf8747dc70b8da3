// Package action is the body of each GitHub Action: it fills in a command's options from the inputs, and
// writes the step's outputs, annotations and summary.
package action

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/jlci/jlci/internal/action/inputs"
	"github.com/jlci/jlci/internal/command"
	"github.com/jlci/jlci/internal/github/actions"
	"github.com/jlci/jlci/internal/github/caller"
	"github.com/jlci/jlci/internal/julia/install"
	"github.com/jlci/jlci/internal/result"
)

// inputsVariable is where an action's YAML puts its toJSON(inputs).
const inputsVariable = "JLCI_INPUTS"

// action is what the body of an action works with.
type action struct {
	// Host's environment holds neither the inputs nor the token. Users' text is written through step.Verbatim.
	*command.Host
	inputs inputs.Values
	// workflow has the reusable workflow's inputs, and is empty unless the step is one of that.
	workflow map[string]string
	// isDownstream says that its variant tests another package.
	isDownstream bool
	step         *actions.Step
	github       actions.Context
	// singleRun has a report judge one run by itself, though it may be one shard of many.
	singleRun bool
	// reportsOwnRun says that a report follows the run in this step. ownPatch is then the changes that both judge.
	reportsOwnRun bool
	ownPatch      *result.Patch
}

// Main runs the action that args name, and returns its exit code.
func Main(ctx context.Context, h *command.Host, args []string) int {
	h = h.IgnoringClosedPipes()
	step := actions.NewStep(h.Stdout, h.Getenv)
	// The error that ends an action belongs on the run's page, and may quote users' text.
	return command.ExitCode(ctx, run(ctx, h, step, strings.Join(args, " ")), step.Writer(actions.Error))
}

func run(ctx context.Context, h *command.Host, step *actions.Step, name string) error {
	if name, found := strings.CutPrefix(name, "prefix "); found {
		return printPrefix(h, name)
	}
	surface, body := actionNamed(name)
	if surface == nil {
		return fmt.Errorf("no action %q; expected build-matrix, run-testitems, precompile, report-ci-results or run-and-report", name)
	}
	github, contextErr := step.Context()
	sources := callerOf(github)
	own, workflow, parseErr := surface.ParseJSON(h.Getenv(inputsVariable))
	values, err := surface.Resolve(own, workflow, sources.Trigger)
	if err := cmp.Or(contextErr, parseErr, err); err != nil {
		// The reports that precompile's inputs name are another step's.
		if surface != inputs.Precompile {
			removeEarlierReports(ctx, surface, h.Getenv(inputsVariable))
		}
		return err
	}
	host := &command.Host{Console: h.Console, Env: withoutInputs(h.Env), Given: surface.Given(own, workflow, sources.Trigger, sources.IsWritten)}
	return body(ctx, &action{Host: host, inputs: values, workflow: workflow, step: step, github: github})
}

// callerOf is the workflow that the run started from.
func callerOf(github actions.Context) caller.Sources {
	return caller.Sources{
		Workflow: filepath.Join(github.Workspace, ".github", "workflows", github.WorkflowFile),
		Trigger:  inputs.TriggerOf(github.EventName, github.PullRequest != nil && github.PullRequest.Draft),
	}
}

func actionNamed(name string) (*inputs.Surface, func(context.Context, *action) error) {
	switch name {
	case inputs.BuildMatrix.Name:
		return inputs.BuildMatrix, buildMatrixAction
	case inputs.RunTestItems.Name:
		return inputs.RunTestItems, runTestItemsAction
	case inputs.Precompile.Name:
		return inputs.Precompile, precompileAction
	case inputs.ReportResults.Name:
		return inputs.ReportResults, reportResultsAction
	case inputs.Root.Name:
		return inputs.Root, runAndReportAction
	}
	return nil, nil
}

// withoutInputs also drops INPUT_ variables, which act sets in composite actions although GitHub does not.
func withoutInputs(env []string) []string {
	return slices.DeleteFunc(install.Unsetenv(env, inputsVariable), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		input, prefixed := strings.CutPrefix(name, "INPUT_")
		return prefixed && slices.ContainsFunc(inputs.Root.Inputs, func(declared inputs.Input) bool {
			return strings.EqualFold(strings.ReplaceAll(declared.Name, "-", "_"), strings.ReplaceAll(input, "-", "_"))
		})
	})
}
