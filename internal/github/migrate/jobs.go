package migrate

import (
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/jlci/jlci/internal/github/caller"
	"github.com/jlci/jlci/internal/julia/project"
	"github.com/jlci/jlci/internal/paths"
)

// Which jobs the new workflow replaces.

// readTestJobs fills in the legs, and gives the jobs that they are from.
func (m *migration) readTestJobs(jobs []*job) []*job {
	var candidates []*job
	for _, j := range jobs {
		called, _, _ := strings.Cut(j.Uses, "@")
		switch {
		case slices.ContainsFunc(j.Steps, j.isTestStep):
			candidates = append(candidates, j)
		case j.runs("Pkg.test(") || j.runs("runtests.jl"):
			m.keep(j, "runs tests from a script, which was not read")
		case !strings.HasSuffix(called, caller.ReusableWorkflow) && regexp.MustCompile(`(?i)test|\bci\b|downstream|downgrade`).MatchString(path.Base(called)):
			m.keep(j, "calls the workflow "+quote(called)+", which was not read")
		}
	}
	someTestChanges := slices.ContainsFunc(candidates, func(j *job) bool { return j.workflow.testsChanges() })
	for _, j := range candidates {
		if someTestChanges && !j.workflow.testsChanges() {
			m.keep(j, "runs for neither pushes nor pull requests")
		} else {
			m.legs = append(m.legs, m.legsOf(j)...)
		}
	}
	hasLegs := func(j *job) bool { return m.anyLeg(func(leg *oldLeg) bool { return leg.job == j }) }
	read := where(candidates, hasLegs)
	m.placeLegs()
	for _, j := range without(read, where(read, hasLegs)) {
		m.keep(j, "has no Julia and platform that jlci can test")
	}
	return where(read, hasLegs)
}

func (m *migration) keep(j *job, why string) {
	m.others[j] = true
	m.note(j.at(j.line), "The job %s %s. Keep it, or carry its settings over by hand.", quote(j.id), why)
}

// carrySideJobs turns on only the side jobs that take over from a replaced file, so that none runs twice and no new
// check turns the run red. It gives the jobs that they replace.
func (m *migration) carrySideJobs(root string, jobs, tests []*job) (replaced []*job) {
	inReplacedFile := func(j *job) bool {
		return slices.ContainsFunc(tests, func(test *job) bool { return test.workflow == j.workflow })
	}
	docs := slices.IndexFunc(jobs, func(j *job) bool {
		return inReplacedFile(j) && !m.others[j] && m.projectPath == "." && buildsDocs(j)
	})
	if docs >= 0 {
		replaced = append(replaced, jobs[docs])
		m.Triggers.addTags()
	} else if paths.Exists(filepath.Join(root, m.projectPath, "docs", "make.jl")) {
		m.set("docs", "false")
	}
	// The doctests job takes Documenter from the docs' environment.
	if m.projectPath == "." && project.File(filepath.Join(root, "docs")) != "" {
		done := slices.Concat(tests, replaced)
		replaced = append(replaced, m.carryDoctests(done, where(without(jobs, done), inReplacedFile))...)
	}
	for _, j := range without(replaced, tests) {
		m.noteDocs(j)
	}
	for _, j := range tests {
		m.noteSteps(j, "If the tests need it, do its work in the input setup-command, or "+useTheAction+".")
		if docs < 0 && buildsDocs(j) {
			m.note(j.at(j.line), "The job %s also builds the docs, which the new workflow does not. Keep those steps in a job of their own.", quote(j.id))
		}
	}
	m.set("lint", "false")
	for _, j := range jobs {
		if j.stepUsing("julia-vscode/julia-format") != nil {
			m.set("format", "false")
		}
		if j.stepUsing("JuliaRegistries/TagBot") != nil || strings.Contains(strings.ToLower(j.Uses), "/tagbot.y") {
			m.set("tagbot", "false")
		}
	}
	return replaced
}

// noteRemainingJobs names the jobs that would be lost with a replaced file.
func (m *migration) noteRemainingJobs(jobs []*job) {
	for _, j := range jobs {
		replaced := m.Replaced[j.workflow.file]
		if len(replaced) == 0 || slices.Contains(replaced, j.id) {
			continue
		}
		if slices.ContainsFunc(stringsOf(j.Needs), func(id string) bool { return slices.Contains(replaced, id) }) {
			m.note(j.at(j.line), "The job %s needs one that is replaced. To keep it, move it to the new workflow, with needs: julia-ci.", quote(j.id))
		} else if !m.others[j] {
			m.note(j.at(j.line), "The job %s is not one that jlci replaces. Keep it.", quote(j.id))
		}
	}
}
