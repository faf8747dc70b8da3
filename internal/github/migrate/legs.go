package migrate

import (
	"cmp"
	"maps"
	"regexp"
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

// oldLeg is one run of julia-runtest on the package.
type oldLeg struct {
	job *job
	// version is as setup-julia takes it, and platform is empty if jlci has no such one.
	version  written
	platform string
	mayFail  bool
	// inputs are julia-runtest's. Neither these nor env have what could not be evaluated.
	inputs, env map[string]written
}

// legsOf gives a job's legs that test the package.
func (m *migration) legsOf(j *job) []*oldLeg {
	all, ok := combinations(contexts{}.valueOf(j.Strategy.Matrix))
	if !ok {
		m.note(j.at(j.Strategy.Matrix.Line), "The matrix is computed, or is not one that GitHub takes. Choose its versions and platforms with the include- inputs.")
		all = []combination{nil}
	}
	var legs []*oldLeg
	for _, row := range all {
		for _, test := range j.Steps {
			c := contexts{"matrix": row}
			if row == nil {
				c["matrix"] = unknown{}
			}
			if !test.uses(runtest) {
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
	r := readRunner(c.valueOf(j.RunsOn))
	if r.os != "" {
		c["runner"] = r.context()
	}
	if holds, known := c.holds(test.If); known && !holds {
		return nil
	}
	if holds, known := c.holds(j.If); known && !holds {
		return nil
	}
	if !m.testsPackage(j, test, c) {
		return nil
	}
	leg := &oldLeg{job: j, inputs: map[string]written{}, env: map[string]written{}}
	for _, use := range []*usage{&j.usage, &test.usage} {
		if _, known := c.holds(use.If); !known {
			m.note(j.at(use.If.Line), "The condition is left out, so the tests run on every trigger. Put it on the new job if you need it.")
		}
		mayFail, known := c.textOf(use.ContinueOnError)
		if !known {
			m.note(j.at(use.ContinueOnError.Line), "continue-on-error could not be evaluated. List the legs that may fail in allow-failure.")
		}
		leg.mayFail = leg.mayFail || strings.EqualFold(mayFail, "true")
	}
	version, arch := m.readSetup(j, c)
	leg.version, leg.platform = version, m.platformOf(r, j.at(j.RunsOn.Line), arch)
	leg.mayFail = leg.mayFail || j.nightlyMayFail && version.text == "nightly"
	m.readInputs(leg, test, c)
	m.readEnv(leg, test, c)
	return leg
}

func (m *migration) testsPackage(j *job, test *step, c contexts) bool {
	node := test.With.input("project")
	project, known := c.textOf(node)
	folder := inputs.ProjectFolder(strings.TrimPrefix(strings.Trim(strings.TrimSpace(project), `"'`), "@"))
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
func (m *migration) readSetup(j *job, c contexts) (version, arch written) {
	version = written{"1", j.at(j.line)}
	read := func(node yaml.Node, value *written) {
		if text, known := c.textOf(node); !known {
			*value = written{"?", j.at(node.Line)}
		} else if text = strings.TrimSpace(text); text != "" {
			*value = written{strings.ToLower(text), j.at(node.Line)}
		}
	}
	for _, s := range j.Steps {
		if holds, known := c.holds(s.If); known && !holds {
			continue
		}
		switch {
		case s.uses(setupJulia):
			read(s.With.input("version"), &version)
			read(s.With.input("arch"), &arch)
			if all, _ := c.textOf(s.With.input("include-all-prereleases")); all == "true" && isLatest(version.text) {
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

func (m *migration) readInputs(leg *oldLeg, test *step, c contexts) {
	for _, key := range slices.Sorted(maps.Keys(test.With)) {
		name, at := strings.ToLower(key), leg.job.at(test.With[key].Line)
		text, known := c.textOf(test.With[key])
		text = strings.TrimSpace(text)
		switch _, carried := runtestDefaults[name]; {
		case name == "project":
		case !carried:
			m.note(at, "julia-runtest has no input %s, so it is left out.", quote(key))
		case !known:
			m.note(at, "%s could not be evaluated. Set it in the new workflow, which takes the same input.", name)
		case text != "":
			if err := inputs.Workflow.Check(map[string]string{name: text}); err != nil {
				m.note(at, "It is left out, because %v.", err)
			} else {
				leg.inputs[name] = written{text, at}
			}
		}
	}
}

func (m *migration) readEnv(leg *oldLeg, test *step, c contexts) {
	nodes := values{}
	for _, block := range []values{leg.job.workflow.Env, leg.job.Env, test.Env} {
		maps.Copy(nodes, block)
	}
	secret := regexp.MustCompile(`(?i)\bsecrets\b|\bgithub\.token\b`)
	for _, name := range slices.Sorted(maps.Keys(nodes)) {
		node := nodes[name]
		at := leg.job.at(node.Line)
		switch text, known := c.textOf(node); {
		case known && regexp.MustCompile(`^[\w.-]+$`).MatchString(name):
			leg.env[name] = written{text, at}
			if _, own := test.Env[name]; !own && name != "JULIA_NUM_THREADS" {
				m.testsOnly[name] = true
			}
		case secret.MatchString(cmp.Or(node.Alias, &node).Value):
			m.note(at, "The variable %s holds a secret, which GitHub does not let an input hold. If the tests need it, %s.", quote(name), useTheAction)
		default:
			m.note(at, "The variable %s could not be evaluated. If the tests need it, add it to the input env.", quote(name))
		}
	}
}
