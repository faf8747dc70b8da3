package cli

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/jlci/jlci/internal/action/inputs"
	"github.com/jlci/jlci/internal/github/actions"
	"github.com/jlci/jlci/internal/julia/install"
)

// inputsVariable is where an action's YAML puts its toJSON(inputs).
const inputsVariable = "JLCI_INPUTS"

type actionCommand struct {
	Name string `arg:"" enum:"build-matrix,run-testitems,report-ci-results,run-and-report" help:"Which action: ${enum}."`
}

// action is what the body of an action works with.
type action struct {
	// host's environment holds neither the inputs nor the token. Users' text is written through step.Verbatim.
	*host
	inputs inputs.Values
	step   *actions.Step
	github actions.Context
	// singleRun has a report judge one run by itself, though it may be one shard of many.
	singleRun bool
}

func (c *actionCommand) Run(ctx context.Context, h *host) error {
	step := actions.NewStep(h.stdout, h.getenv)
	inner := &host{stdout: h.stdout, stderr: h.stderr, env: withoutInputs(h.env)}
	// The error that ends an action belongs on the run's page, and may quote users' text.
	h.stderr = step.Writer(actions.Error)

	github, contextErr := step.Context()
	surface, body := actionNamed(c.Name)
	trigger := inputs.TriggerOf(github.EventName, github.PullRequest != nil && github.PullRequest.Draft)
	values, err := surface.ResolveJSON(h.getenv(inputsVariable), trigger)
	if err := cmp.Or(contextErr, err); err != nil {
		removeActionReports(ctx, surface, h.getenv(inputsVariable))
		return err
	}
	return body(ctx, &action{host: inner, inputs: values, step: step, github: github})
}

func actionNamed(name string) (*inputs.Surface, func(context.Context, *action) error) {
	switch name {
	case inputs.BuildMatrix.Name:
		return inputs.BuildMatrix, buildMatrixAction
	case inputs.RunTestItems.Name:
		return inputs.RunTestItems, runTestItemsAction
	case inputs.ReportResults.Name:
		return inputs.ReportResults, reportResultsAction
	}
	return inputs.Root, runAndReportAction
}

// withoutInputs also drops INPUT_ variables, which act sets in composite actions although GitHub does not.
func withoutInputs(env []string) []string {
	return slices.DeleteFunc(install.Unsetenv(env, inputsVariable), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		input, prefixed := strings.CutPrefix(name, "INPUT_")
		return prefixed && slices.ContainsFunc(inputs.Root.Options, func(option inputs.Option) bool {
			return strings.EqualFold(strings.ReplaceAll(option.Name, "-", "_"), strings.ReplaceAll(input, "-", "_"))
		})
	})
}
