package migrate

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

// The settings that go into the workflow's inputs, because every leg has them.

// The keys of a leg's settings are julia-runtest's inputs, these, and each variable's name after variablePrefix.
const (
	downstreamKey  = "downstream"
	resolveKey     = "resolve"
	juliaArgsKey   = "julia-arg"
	variablePrefix = "env."
)

const forceLatest = "force_latest_compatible_version"

// runtestDefaults has julia-runtest's inputs, but for project. Its annotate is off only because it works on Julia 1.8
// alone, so leaving it out says nothing against annotations.
var runtestDefaults = map[string]string{
	"check_bounds": "yes", "coverage": "true", "depwarn": "yes", forceLatest: "auto", "inline": "yes",
	"prefix": "", "annotate": "true", "compiled_modules": "yes", "allow_reresolve": "true", "test_args": "",
}

// carryInputs leaves with the legs only what a variant can set.
func (m *migration) carryInputs() {
	for _, name := range slices.Sorted(maps.Keys(runtestDefaults)) {
		if value, isShared := m.takeShared(name); isShared {
			m.set(name, value)
		}
		for _, leg := range m.legs {
			value, has := leg.settings[name]
			if has && (name == "prefix" || name == "annotate" || name == forceLatest && value.text == "false") {
				m.note(value.at, "%s is %s on only some legs, and a variant cannot set that. No leg has it now. The input of that name gives it to all.", name, quote(value.text))
				delete(leg.settings, name)
			}
			// The report merges the coverage of all legs, so they all measure it if one did.
			if name == "coverage" {
				delete(leg.settings, name)
			}
		}
	}
}

func (m *migration) carryEnv() {
	env := map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(m.legs[0].settings)) {
		if name, isVariable := strings.CutPrefix(key, variablePrefix); isVariable {
			if value, isShared := m.takeShared(key); isShared {
				env[name] = value
			}
		}
	}
	if len(env) > 0 {
		text, _ := json.Marshal(env)
		m.set("env", string(text))
	}
}

// takeShared removes a setting from the legs, if all have it with one value.
func (m *migration) takeShared(key string) (value string, isShared bool) {
	value = m.legs[0].settings[key].text
	if m.anyLeg(func(leg *oldLeg) bool { own, has := leg.settings[key]; return !has || own.text != value }) {
		return "", false
	}
	for _, leg := range m.legs {
		delete(leg.settings, key)
	}
	return value, true
}
