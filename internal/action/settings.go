package action

import (
	"cmp"
	"slices"

	"github.com/jlci/jlci/internal/action/inputs"
	"github.com/jlci/jlci/internal/command"
	"github.com/jlci/jlci/internal/option"
	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/session"
)

// The session applies the settings file to a run. An action reads a few of the same values itself, from its inputs,
// so it fills those in first.

var (
	readByAction = []string{"allow-empty", "compile-cache", "coverage", "filter", "runtests", "seed", "split"}
	// reportFlags come from the inputs alone, since the later steps look for what those name.
	reportFlags = []string{"compact", "coverage-lcov", "debug", "format", "junit-xml", "log-dir", "progress", "results-json"}
	// choosingInputs are those of the workflow that are about the package's own tests.
	choosingInputs = map[string]string{"filter": "filter", "runtests": "runtests", "split": "split", "test_args": "test-arg"}
)

// variant is "" for the run without one.
func (a *action) variant() string {
	if name := a.inputs.String("variant"); name != result.PlainVariant {
		return name
	}
	return ""
}

func (a *action) takeRunSettings() error {
	for _, flag := range reportFlags {
		a.Given[flag] = true
	}
	found, findErr := a.FindSettings((&session.Query{Paths: []string{a.inputs.String("test-path")}}).SearchedPaths()...)
	// A workflow that passes on only a leg's name must not report the plain suite under it.
	if named := result.NamedLeg(a.inputs.String("profile-name")).Variant; slices.Contains(found.File.VariantNames(), named) {
		a.inputs["variant"] = cmp.Or(a.inputs.String("variant"), named)
	}
	if found.File.IsDownstream(a.variant()) && len(a.workflow) > 0 {
		for input, flag := range choosingInputs {
			a.inputs[input] = ""
			delete(a.Given, flag)
		}
	}
	run, err := runOf(a.inputs, a.github)
	if err := cmp.Or(findErr, err); err != nil {
		return err
	}
	// The pull request stands in for a base.
	run.Settings = found.With("base")
	if _, err := run.VariantNames(); err != nil {
		return err
	}
	settled, origins := run.Settled(a.variant())
	run.Request, a.isDownstream = settled, settled.Downstream != ""
	wanted := readByAction
	// The workflow's report judges the minimums, once for all legs.
	if len(a.workflow) == 0 {
		wanted = slices.Concat(wanted, session.Minimums)
	}
	for _, o := range option.Of[command.Run]() {
		if _, isSet := origins[o.Flag]; isSet && slices.Contains(wanted, o.Flag) {
			a.inputs[o.Input.Name] = cmp.Or(o.Values(run)...)
		}
	}
	if texts, isSet := found.File.Lookup(a.variant(), "allow-failure"); isSet && !a.Given["allow-failure"] {
		a.inputs["allow-failure"] = texts[0]
	}
	// Whichever step judges a minimum needs the coverage.
	for _, name := range session.Minimums {
		if texts, isSet := found.File.Lookup("", name); isSet && !a.Given[name] && texts[0] != "0" {
			a.inputs["coverage"], a.Given["coverage"] = "true", true
		}
		a.Given[name] = a.Given[name] || len(a.workflow) > 0 || a.inputs[name] != "" || run.Selection.Shard != ""
	}
	return nil
}

// takeReportSettings passes over a wrong file, which has failed the matrix job or the legs.
func (a *action) takeReportSettings() {
	if a.reportsOwnRun {
		return
	}
	found, _ := a.FindSettings(inputs.PackageFolder(a.workflow["project"], a.workflow["project-path"]))
	for _, name := range append([]string{"allow-empty"}, session.Minimums...) {
		if texts, isSet := found.File.Lookup("", name); isSet && !a.Given[name] {
			a.inputs[name] = texts[0]
		}
	}
}
