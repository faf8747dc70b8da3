package migrate

import (
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/jlci/jlci/internal/action/inputs"
	"github.com/jlci/jlci/internal/matrix"
)

const (
	runtest        = "julia-actions/julia-runtest"
	setupJulia     = "julia-actions/setup-julia"
	installJuliaup = "julia-actions/install-juliaup"
)

// written is a value, and where it was written.
type written struct {
	text string
	at   matrix.Place
}

// oldLeg is one run of the package's tests, or of another's against it.
type oldLeg struct {
	job      *job
	contexts contexts
	// version is as setup-julia takes it. The cell has jlci's names, which are empty where it has none.
	version written
	cell
	runnerIsUnknown bool
	// cells are where it runs from now on: its own, unless defaults stand in.
	cells   []cell
	mayFail bool
	timeout int
	// settings has no default, and nothing that could not be evaluated. secrets has a secret's name for each variable that holds one.
	settings, secrets map[string]written
}

func (leg *oldLeg) isDownstream() bool { return leg.settings[downstreamKey].text != "" }

func (leg *oldLeg) isOldest() bool { return leg.settings[resolveKey].text != "" && !leg.isDownstream() }

func (leg *oldLeg) isUsual() bool { return !leg.isOldest() && !leg.isDownstream() }

// mayRun is true unless a condition is known to fail.
func (leg *oldLeg) mayRun(use *usage) bool {
	isTrue, known := leg.contexts.condition(use.If)
	return isTrue || !known
}

// steps are those of the job that may run in this leg.
func (leg *oldLeg) steps() []*step {
	return where(leg.job.Steps, func(s *step) bool { return leg.mayRun(&s.usage) })
}

func (leg *oldLeg) stepUsing(names ...string) *step {
	return (&job{Steps: leg.steps()}).stepUsing(names...)
}

// legsOf gives a job's legs that test the package.
func (m *migration) legsOf(j *job) []*oldLeg {
	all, ok := combinations(contexts{}.valueOf(j.Strategy.Matrix))
	if !ok {
		m.note(j.at(j.Strategy.Matrix.Line), "The matrix is computed, or is not one that GitHub takes. Choose its legs with the include- inputs, versions and exclude.")
		all = []combination{nil}
	}
	var legs []*oldLeg
	for _, row := range all {
		for _, test := range j.Steps {
			c := contexts{"matrix": row}
			if row == nil {
				c["matrix"] = unknown{}
			}
			if !j.isTestStep(test) {
				continue
			}
			if leg := m.legOf(j, test, c); leg != nil {
				legs = append(legs, leg)
			}
		}
	}
	return legs
}

func (m *migration) legOf(j *job, test *step, c contexts) *oldLeg {
	runsOn := c.valueOf(j.RunsOn)
	r := readRunner(runsOn)
	if r.os != "" {
		c["runner"] = r.context()
	}
	leg := &oldLeg{job: j, contexts: c, runnerIsUnknown: isUnknown(runsOn), settings: map[string]written{}, secrets: map[string]written{}}
	if !leg.mayRun(&j.usage) || !leg.mayRun(&test.usage) || !m.readDownstream(leg, test) && !m.testsPackage(leg, test) {
		return nil
	}
	for _, use := range []*usage{&j.usage, &test.usage} {
		if _, known := c.condition(use.If); !known {
			m.note(j.at(use.If.Line), "The condition is left out, so the tests run on every trigger. Put it on the new job if you need it.")
		}
		mayFail, known := c.textOf(use.ContinueOnError)
		if !known {
			m.note(j.at(use.ContinueOnError.Line), "continue-on-error could not be evaluated. List the legs that may fail in allow-failure.")
		}
		leg.mayFail = leg.mayFail || strings.EqualFold(mayFail, "true")
	}
	version, arch := leg.readSetup()
	leg.version, leg.cell = version, cell{m.juliaOf(version), m.platformOf(r, j.at(j.RunsOn.Line), arch)}
	leg.mayFail = leg.mayFail || j.nightlyMayFail && version.text == "nightly"
	m.readTimeout(leg, test)
	m.readDowngrade(leg)
	m.readInputs(leg, test)
	m.readEnv(leg, test)
	if !test.uses(runtest) {
		m.readTestCall(leg, test)
	}
	return leg
}

// projectOf is the folder that a step gives julia-runtest.
func (leg *oldLeg) projectOf(test *step) (folder string, known bool) {
	project, known := leg.contexts.textOf(test.With.input("project"))
	return inputs.ProjectFolder(strings.TrimPrefix(strings.Trim(strings.TrimSpace(project), `"'`), "@")), known
}

func (m *migration) testsPackage(leg *oldLeg, test *step) bool {
	j, node := leg.job, test.With.input("project")
	folder, known := leg.projectOf(test)
	if !test.uses(runtest) || folder != m.projectPath && slices.ContainsFunc(j.Steps, isOtherCheckout) {
		m.keep(j, "tests another package in a way that was not understood")
		return false
	}
	if !known {
		m.others[j] = true
		m.note(j.at(node.Line), "project could not be evaluated, so this step was not read. If it tests this package, carry its settings over by hand.")
	} else if folder != m.projectPath {
		m.others[j] = true
		m.note(j.at(test.line), "This step tests the package in %s. Before you remove it, run jlci init on that folder.", quote(folder))
	}
	return known && folder == m.projectPath
}

// readSetup finds the version and architecture of the Julia that the job installs.
func (leg *oldLeg) readSetup() (version, arch written) {
	j, c := leg.job, leg.contexts
	version = written{"1", j.at(j.line)}
	read := func(node yaml.Node, value *written) {
		if text, known := c.textOf(node); !known {
			*value = written{"?", j.at(node.Line)}
		} else if text = strings.TrimSpace(text); text != "" {
			*value = written{strings.ToLower(text), j.at(node.Line)}
		}
	}
	for _, s := range leg.steps() {
		switch {
		case s.uses(setupJulia):
			read(s.With.input("version"), &version)
			read(s.With.input("arch"), &arch)
			if all, _ := c.textOf(s.With.input("include-all-prereleases")); all == "true" && latest.MatchString(version.text) {
				version.text = "pre"
			}
		case s.uses(installJuliaup):
			read(s.With.input("channel"), &version)
			if channel, suffix, found := strings.Cut(version.text, "~"); found {
				version.text, arch = channel, written{suffix, version.at}
			}
		}
	}
	return version, arch
}
