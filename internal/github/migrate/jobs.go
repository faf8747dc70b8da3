package migrate

import (
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/jlci/jlci/internal/github/caller"
)

// Which jobs the new workflow replaces.

// readTestJobs fills in the legs, and gives the jobs that they are from.
func (m *migration) readTestJobs(jobs []*job) []*job {
	var candidates, replaced []*job
	for _, j := range jobs {
		called, _, _ := strings.Cut(j.Uses, "@")
		switch {
		case j.stepUsing(runtest) != nil && changesDependencies(j):
			m.keep(j, "tests other versions of the dependencies, or another package")
		case j.stepUsing(runtest) != nil:
			candidates = append(candidates, j)
		case j.runs("Pkg.test(") || j.runs("runtests.jl"):
			m.keep(j, "runs tests from a script, which was not read")
		case !strings.HasSuffix(called, caller.ReusableWorkflow) && regexp.MustCompile(`(?i)test|\bci\b`).MatchString(path.Base(called)):
			m.keep(j, "calls the workflow "+quote(called)+", which was not read")
		}
	}
	someTestChanges := slices.ContainsFunc(candidates, func(j *job) bool { return j.workflow.testsChanges() })
	for _, j := range candidates {
		if someTestChanges && !j.workflow.testsChanges() {
			m.keep(j, "runs for neither pushes nor pull requests")
		} else if legs := m.legsOf(j); len(legs) > 0 {
			m.legs, replaced = append(m.legs, legs...), append(replaced, j)
			m.noteSteps(j, "If the tests need it, do its work in a Julia script and name that in github_job_prep_script, or "+useTheAction+".")
			m.noteTimeout(j)
		}
	}
	return replaced
}

func changesDependencies(j *job) bool {
	return j.stepUsing("julia-actions/julia-downgrade-compat", "cjdoris/julia-downgrade-compat-action") != nil ||
		j.stepUsing(runtest).With.input("project").Value != "" &&
			slices.ContainsFunc(j.Steps, func(s *step) bool { return s.uses(checkout) && s.With.input("repository").Value != "" })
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
		if !slices.Contains(tests, jobs[docs]) {
			m.noteDocs(jobs[docs])
		}
	} else if _, err := os.Stat(filepath.Join(root, m.projectPath, "docs", "make.jl")); err == nil {
		m.set("docs", "false")
	}
	for _, j := range tests {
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

func buildsDocs(j *job) bool {
	return j.stepUsing(docDeploy) != nil || j.runs("docs/make.jl")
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
