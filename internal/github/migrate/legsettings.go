package migrate

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/jlci/jlci/internal/action/inputs"
)

// The inputs and variables that a leg's test step has.

var variableName = regexp.MustCompile(`^[\w.-]+$`)

func (m *migration) readInputs(leg *oldLeg, test *step) {
	for _, key := range slices.Sorted(maps.Keys(test.With)) {
		name, at := strings.ToLower(key), leg.job.at(test.With[key].Line)
		text, known := leg.contexts.textOf(test.With[key])
		switch _, carried := runtestDefaults[name]; {
		case name == "project":
		case !carried:
			m.note(at, "julia-runtest has no input %s, so it is left out.", quote(key))
		case !known:
			m.note(at, "%s could not be evaluated. Set it in the new workflow, which takes the same input.", name)
		default:
			if err := inputs.Workflow.Check(map[string]string{name: text}); err != nil {
				m.note(at, "It is left out, because %v.", err)
			} else {
				leg.setInput(name, written{text, at})
			}
		}
	}
}

// setInput leaves out a value that changes nothing, so that it does not tell legs apart.
func (leg *oldLeg) setInput(name string, value written) {
	if value.text = strings.TrimSpace(value.text); name != "test_args" && name != "prefix" {
		value.text = strings.ToLower(value.text)
	}
	if len(wordsOf(value.text)) > 0 && value.text != runtestDefaults[name] {
		leg.settings[name] = value
	}
}

func (m *migration) readEnv(leg *oldLeg, test *step) {
	nodes := values{}
	for _, block := range []values{leg.job.workflow.Env, leg.job.Env, test.Env} {
		maps.Copy(nodes, block)
	}
	for _, name := range slices.Sorted(maps.Keys(nodes)) {
		node := nodes[name]
		at := leg.job.at(node.Line)
		switch text, known := leg.contexts.textOf(node); {
		case known && variableName.MatchString(name):
			leg.settings[variablePrefix+name] = written{text, at}
			if _, own := test.Env[name]; !own && variablePrefix+name != threadsKey && !groupLike.MatchString(name) {
				m.note(at, "The variable %s reaches the tests, but no longer julia-buildpkg. If the build needs it, add it to $GITHUB_ENV in the input setup-command.", name)
			}
		case secretIn(node) != "" && shellName.MatchString(name):
			leg.secrets[name] = written{secretIn(node), at}
		case anySecret.MatchString(cmp.Or(node.Alias, &node).Value):
			m.note(at, "The variable %s holds a secret, but not a plain one. If the tests need it, add it to the secret test_env.", quote(name))
		default:
			m.note(at, "The variable %s could not be evaluated. If the tests need it, add it to the input env.", quote(name))
		}
	}
}
