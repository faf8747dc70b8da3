package migrate

import (
	"regexp"
	"slices"
	"strings"
)

// The steps that build the docs or run their doctests.

const docsSetup = `(?:using|import) Pkg|Pkg\.develop\((?:(?:Pkg\.)?PackageSpec\()?;? ?path ?= ?(?:pwd\(\)|"\.")\)+|Pkg\.instantiate\(\)|` +
	`julia|--(?:project|color)=\S+|-e|[\s;'\\]`

var (
	routineDocs    = regexp.MustCompile(`include\("docs/make\.jl"\)|docs/make\.jl|` + docsSetup)
	routineDoctest = regexp.MustCompile(`(?:using|import) [\w:, ]+|(?:Documenter\.)?doctest\(\w+\)|` +
		`(?:Documenter\.)?DocMeta\.setdocmeta!\(\w+, *:DocTestSetup, *:\(using \w+\)[;,] *recursive *= *true\)|` + docsSetup)
)

// isRoutineDocsScript recognizes a script that only prepares the docs' environment or runs docs/make.jl.
func isRoutineDocsScript(script string) bool {
	return script != "" && routineDocs.ReplaceAllString(script, "") == ""
}

// runsDoctests recognizes a script that only loads the package and calls doctest.
func runsDoctests(s *step) bool {
	return strings.Contains(s.Run, "doctest(") && routineDoctest.ReplaceAllString(s.Run, "") == ""
}

func buildsDocs(j *job) bool {
	return j.stepUsing(docDeploy) != nil || j.runs("docs/make.jl")
}

// carryDoctests takes over the doctest steps of replaced jobs. It gives those of the others that do nothing else.
func (m *migration) carryDoctests(replaced, others []*job) (alsoReplaced []*job) {
	for _, j := range others {
		doesMore := slices.ContainsFunc(j.Steps, func(s *step) bool { return !runsDoctests(s) && !isRoutine(s) })
		if slices.ContainsFunc(j.Steps, runsDoctests) && !doesMore && !buildsDocs(j) && j.stepUsing(runtest) == nil {
			alsoReplaced = append(alsoReplaced, j)
		}
	}
	for _, j := range slices.Concat(replaced, alsoReplaced) {
		for _, s := range where(j.Steps, runsDoctests) {
			m.setSwitch("doctests", true)
			m.carried[s] = true
		}
	}
	return alsoReplaced
}

func (m *migration) noteDocs(j *job) {
	const advice = "If the docs need it, move it into docs/make.jl, or keep this job and set docs: false."
	m.noteSteps(j, advice)
	blocks := []values{j.workflow.Env, j.Env}
	for _, s := range j.Steps {
		if s.uses(docDeploy) || s.Run != "" {
			blocks = append(blocks, s.Env)
		}
	}
	for _, block := range blocks {
		for name, node := range block {
			if name != "GITHUB_TOKEN" && name != "DOCUMENTER_KEY" {
				m.note(j.at(node.Line), "The docs do not get the variable %s. %s", quote(name), advice)
			}
		}
	}
}
