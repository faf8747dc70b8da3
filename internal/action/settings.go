package action

import (
	"cmp"
	"slices"

	"github.com/jlci/jlci/internal/action/inputs"
	"github.com/jlci/jlci/internal/command"
	"github.com/jlci/jlci/internal/option"
	"github.com/jlci/jlci/internal/result"
)

// The session applies the settings file to a run. An action reads a few of the same values itself, from its inputs,
// so it fills those in first.

var (
	minimums     = []string{"min-coverage", "min-patch-coverage"}
	readByAction = []string{"allow-empty", "compile-cache", "coverage", "filter", "runtests", "seed", "split"}
)

// variant is "" for the run without one.
func (a *action) variant() string {
	if name := a.inputs.String("variant"); name != result.PlainVariant {
		return name
	}
	return ""
}

func (a *action) takeRunSettings() error {
	run, err := runOf(a.inputs, a.github)
	if err != nil {
		return err
	}
	found, err := a.FindSettings(run.SearchedPaths()...)
	// The pull request stands in for a base.
	run.Settings = found.With("base")
	if _, unknown := run.VariantNames(); err != nil || unknown != nil {
		return cmp.Or(err, unknown)
	}
	settled, origins := run.Settled(a.variant())
	run.Request, a.isDownstream = settled, settled.Downstream != ""
	wanted := readByAction
	// The workflow's report judges the minimums, once for all legs.
	if len(a.workflow) == 0 {
		wanted = slices.Concat(wanted, minimums)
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
	for _, name := range minimums {
		if texts, isSet := found.File.Lookup("", name); isSet && !a.Given[name] && texts[0] != "0" {
			a.inputs["coverage"], a.Given["coverage"] = "true", true
		}
		a.Given[name] = true
	}
	return nil
}

// takeReportSettings passes over a wrong file, which has failed the matrix job or the legs.
func (a *action) takeReportSettings() {
	if a.reportsOwnRun {
		return
	}
	folder := a.workflow["project"]
	if folder == "" || folder == inputs.NearestProject {
		folder = a.workflow["project-path"]
	}
	found, _ := a.FindSettings(inputs.ProjectFolder(folder))
	for _, name := range append([]string{"allow-empty"}, minimums...) {
		if texts, isSet := found.File.Lookup("", name); isSet && !a.Given[name] {
			a.inputs[name] = texts[0]
		}
	}
}
