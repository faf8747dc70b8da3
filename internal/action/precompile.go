package action

import (
	"cmp"
	"context"
	"strconv"

	"github.com/jlci/jlci/internal/command"
	"github.com/jlci/jlci/internal/github/actions"
	"github.com/jlci/jlci/internal/session"
)

// precompileAction is jlci precompile. It writes no report, since that would replace the one of the step that ran the tests.
func precompileAction(ctx context.Context, a *action) error {
	if err := cmp.Or(a.takeRunSettings(), a.takeSecrets()); err != nil {
		return err
	}
	if !a.inputs.Bool("compile-cache") {
		a.step.Log(actions.Notice, "Nothing to build, since compile-cache is false.")
		return a.step.SetOutputs(map[string]string{"built": "false"})
	}
	if a.inputs.String("coverage-lcov-path") != "" {
		a.inputs["coverage"] = "true"
	}
	for name := range runFiles {
		a.inputs[name] = ""
	}
	a.inputs["log-dir"] = ""

	built := false
	err := a.withRun(ctx, func(run *command.Run, h *command.Host) (err error) {
		run.Workers.Coverage, run.Coverage = run.MeasuresCoverage(), session.CoverageOptions{}
		a.Given["coverage"] = true
		built, err = (*command.Precompile)(run).Build(ctx, h)
		return err
	})
	if err != nil {
		return err
	}
	return a.step.SetOutputs(map[string]string{"built": strconv.FormatBool(built)})
}
