package migrate

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

const (
	checkout  = "actions/checkout"
	buildpkg  = "julia-actions/julia-buildpkg"
	docDeploy = "julia-actions/julia-docdeploy"
)

// routineSteps are those whose work the reusable workflow does too.
var routineSteps = slices.Concat(codecovSteps, coverallsSteps,
	[]string{checkout, setupJulia, installJuliaup, "actions/cache", "julia-actions/cache", buildpkg, runtest, processCoverage, docDeploy})

func isRoutine(s *step) bool {
	return s.uses(routineSteps...) || isRoutineDocsScript(s.Run)
}

// noteSteps lists what a replaced job does that the reusable workflow does not, with advice for a step that is unknown.
func (m *migration) noteSteps(j *job, advice string) {
	for what, node := range map[string]yaml.Node{"container": j.Container, "services": j.Services} {
		if !node.IsZero() {
			m.note(j.at(node.Line), "The reusable workflow has no %s. To keep that, %s.", what, useTheAction)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(j.With)) {
		m.note(j.at(j.With[name].Line), "The input %s is left out. Check whether the tests need it.", quote(name))
	}
	for _, s := range j.Steps {
		switch {
		case m.carried[s]:
		case s.uses(checkout):
			m.noteInputs(j, s, "submodules", "lfs", "repository", "ref", "path")
		case s.uses(buildpkg):
			m.noteInputs(j, s, "localregistry", "git_cli")
		case s.uses(docDeploy):
			m.noteInputs(j, s, "prefix")
		case isRoutine(s):
		default:
			script := strings.Join(strings.Fields(s.Run), " ")
			m.note(j.at(s.line), "The step %s is left out. %s", quote(cmp.Or(s.Name, s.Uses, script)), advice)
		}
	}
}

func (m *migration) noteInputs(j *job, s *step, names ...string) {
	for _, name := range names {
		if node := s.With.input(name); !node.IsZero() && node.Value != "false" {
			m.note(j.at(node.Line), "The reusable workflow cannot set %s for this action. To keep it, %s.", name, useTheAction)
		}
	}
}
