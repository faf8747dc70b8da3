package migrate

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

// runtestDefaults has julia-runtest's inputs, but for project. Its annotate is off only because it works on Julia 1.8
// alone, so leaving it out says nothing against annotations.
var runtestDefaults = map[string]string{
	"check_bounds": "yes", "coverage": "true", "depwarn": "yes", "force_latest_compatible_version": "auto", "inline": "yes",
	"prefix": "", "annotate": "true", "compiled_modules": "yes", "allow_reresolve": "true", "test_args": "",
}

// carryInputs takes only what every leg has: a leg without depwarn: error or a prefix is one that would fail with it.
func (m *migration) carryInputs() {
	measured := m.anyLeg(func(leg *oldLeg) bool { return !strings.EqualFold(leg.inputs["coverage"].text, "false") })
	for _, name := range slices.Sorted(maps.Keys(runtestDefaults)) {
		if name == "coverage" && measured {
			continue
		}
		value, found := m.commonValue(name, len(m.legs), func(leg *oldLeg) (written, bool) {
			value, found := leg.inputs[name]
			return value, found && !strings.EqualFold(value.text, runtestDefaults[name])
		})
		if found {
			m.set(name, value)
		}
	}
}

func (m *migration) carryEnv() {
	names, env := map[string]written{}, map[string]string{}
	for _, leg := range m.legs {
		maps.Copy(names, leg.env)
	}
	for _, name := range slices.Sorted(maps.Keys(names)) {
		value, found := m.commonValue("The variable "+name, len(m.legs)/2+1, func(leg *oldLeg) (written, bool) {
			value, found := leg.env[name]
			return value, found
		})
		if found {
			env[name] = value
		}
		if found && m.testsOnly[name] {
			m.note(names[name].at, "The variable %s reaches the tests, but no longer julia-buildpkg. If the build needs it, %s.", name, useTheAction)
		}
	}
	if len(env) > 0 {
		text, _ := json.Marshal(env)
		m.set("env", string(text))
	}
}

// commonValue is the value that most legs have, if enough do, since jlci gives all legs the same. It notes any others.
func (m *migration) commonValue(name string, enough int, valueIn func(*oldLeg) (written, bool)) (common string, found bool) {
	counts := map[string]int{}
	var distinct []written
	for _, leg := range m.legs {
		if value, has := valueIn(leg); has {
			if counts[value.text]++; counts[value.text] == 1 {
				distinct = append(distinct, value)
			}
		}
	}
	if len(distinct) == 0 {
		return "", false
	}
	most := slices.MaxFunc(distinct, func(a, b written) int { return cmp.Compare(counts[a.text], counts[b.text]) })
	if counts[most.text] == len(m.legs) {
		return most.text, true
	}
	var listed []string
	for _, value := range distinct {
		listed = append(listed, quote(value.text))
	}
	found = counts[most.text] >= enough
	outcome := "No leg has it now"
	if found {
		outcome = "Every leg has " + quote(most.text) + " now"
	}
	m.note(most.at, "%s is %s on only some legs. %s. For another value, copy the new job and give the copy its own scope.", name, strings.Join(listed, " or "), outcome)
	return most.text, found
}
