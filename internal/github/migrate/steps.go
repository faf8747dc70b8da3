package migrate

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

const (
	codecov         = "codecov/codecov-action"
	checkout        = "actions/checkout"
	processCoverage = "julia-actions/julia-processcoverage"
	docDeploy       = "julia-actions/julia-docdeploy"
)

var (
	// routineSteps are those whose work the reusable workflow does too.
	routineSteps   = []string{setupJulia, installJuliaup, "actions/cache", "julia-actions/cache", runtest, processCoverage, docDeploy}
	codecovSteps   = []string{codecov, "julia-actions/julia-uploadcodecov"}
	coverallsSteps = []string{"coverallsapp/github-action", "julia-actions/julia-uploadcoveralls"}
)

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
		case s.uses(checkout):
			m.noteInputs(j, s, "submodules", "lfs", "repository", "ref", "path")
		case s.uses("julia-actions/julia-buildpkg"):
			m.noteInputs(j, s, "localregistry", "git_cli")
		case s.uses(docDeploy):
			m.noteInputs(j, s, "prefix")
		case s.uses(coverallsSteps...):
			m.note(j.at(s.line), "jlci does not upload to Coveralls. Set coverage-lcov-path: lcov.info, and upload that file from the artifact jlci-reports in a later job.")
		case s.uses(routineSteps...) || s.uses(codecovSteps...) || isRoutineDocsScript(s.Run):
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

// isRoutineDocsScript recognizes a script that only prepares the docs' environment or runs docs/make.jl.
func isRoutineDocsScript(script string) bool {
	routine := regexp.MustCompile(`(?:using|import) Pkg|Pkg\.develop\((?:(?:Pkg\.)?PackageSpec\()?;? ?path ?= ?(?:pwd\(\)|"\.")\)+|Pkg\.instantiate\(\)|` +
		`docs/make\.jl|julia|--(?:project|color)=\S+|-e|[\s;'\\]`)
	return script != "" && routine.ReplaceAllString(script, "") == ""
}

func (m *migration) noteTimeout(j *job) {
	if line := cmp.Or(j.TimeoutMinutes.Line, j.stepUsing(runtest).TimeoutMinutes.Line); line != 0 {
		m.note(j.at(line), "jlci limits each test set and test item, not the job. The input testitem-timeout is 1200 seconds by default.")
	}
}

// carryCoverage measures coverage only if some step read it, since the reusable workflow also sends it to Codecov.
func (m *migration) carryCoverage(jobs []*job) {
	var upload, reader *job
	for _, j := range slices.Backward(jobs) {
		if j.stepUsing(codecovSteps...) != nil {
			upload = j
		} else if j.stepUsing(append(coverallsSteps, processCoverage)...) != nil {
			reader = j
		}
	}
	switch {
	case upload != nil:
		s := upload.stepUsing(codecovSteps...)
		for _, token := range []yaml.Node{s.With.input("token"), s.Env["CODECOV_TOKEN"]} {
			if match := regexp.MustCompile(`^\$\{\{\s*secrets\.([A-Za-z_]\w*)\s*\}\}$`).FindStringSubmatch(token.Value); match != nil {
				m.CodecovSecret = match[1]
			} else if token.Value != "" {
				m.note(upload.at(token.Line), "Codecov's token is not a plain secret. Store it as the secret CODECOV_TOKEN.")
			}
		}
		if node := s.With.input("use_oidc"); !node.IsZero() {
			m.note(upload.at(node.Line), "jlci uploads to Codecov with a token, not with OIDC. Store one as the secret CODECOV_TOKEN.")
		}
	case reader == nil:
		m.set("coverage", "false")
	case m.With["coverage"] != "false":
		m.note(reader.at(reader.line), "This job does not upload to Codecov, and jlci will. coverage: false turns off both the upload and the measuring.")
	}
}
