package migrate

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

// Triggers are the events that tests run for, beside a manual run.
type Triggers struct {
	// Push and PullRequest have the lists of patterns under keys such as branches. They are nil if the event starts no run.
	Push, PullRequest map[string][]string
	Crons             []string
	MergeGroup        bool
}

// events has the settings of each event under on:, which may also be one name or a list of them.
func (w *workflow) events() values {
	events := values{}
	if w.On.Kind == yaml.MappingNode {
		_ = w.On.Decode(&events)
	}
	for _, name := range stringsOf(w.On) {
		events[name] = yaml.Node{Line: w.On.Line}
	}
	return events
}

func (w *workflow) testsChanges() bool {
	events := w.events()
	_, push := events["push"]
	_, pullRequest := events["pull_request"]
	return push || pullRequest
}

// stringsOf reads one string or a list of them.
func stringsOf(node yaml.Node) []string {
	var one string
	if node.Decode(&one) == nil && one != "" {
		return []string{one}
	}
	var list []string
	_ = node.Decode(&list)
	return list
}

// carryTriggers takes those of the workflow with the most legs of the usual tests.
func (m *migration) carryTriggers(jobs []*job) {
	legs := map[*workflow]int{}
	for _, leg := range where(m.legs, (*oldLeg).isUsual) {
		legs[leg.job.workflow]++
	}
	main := slices.MaxFunc(jobs, func(a, b *job) int { return legs[a.workflow] - legs[b.workflow] }).workflow
	triggers := m.triggersOf(main)
	if reflect.DeepEqual(triggers, &Triggers{}) {
		m.note(main.at(main.On.Line), "None of these triggers could be carried over, so the new workflow has jlci's usual ones. Check its on: block.")
		return
	}
	m.Triggers = triggers
	for _, j := range jobs {
		if w := j.workflow; !reflect.DeepEqual(m.triggersOf(w), triggers) {
			m.note(w.at(w.On.Line), "These triggers differ from those of %s, which the new workflow has. Check its on: block.", main.file)
		}
	}
}

// addTags has a tag's push start a run, which builds the docs of that release. A filter on branches alone leaves tags out.
func (t *Triggers) addTags() {
	if t != nil && (t.Push["branches"] != nil || t.Push["branches-ignore"] != nil) && t.Push["tags"] == nil && t.Push["tags-ignore"] == nil {
		t.Push["tags"] = []string{"*"}
	}
}

func (m *migration) triggersOf(w *workflow) *Triggers {
	triggers, events := &Triggers{}, w.events()
	for _, name := range slices.Sorted(maps.Keys(events)) {
		switch node := events[name]; name {
		case "push":
			triggers.Push = m.filtersOf(w, node, "branches", "tags", "paths")
		case "pull_request":
			triggers.PullRequest = m.filtersOf(w, node, "branches", "paths")
		case "merge_group":
			triggers.MergeGroup = true
		case "schedule":
			var entries []values
			_ = node.Decode(&entries)
			for _, entry := range entries {
				triggers.Crons = append(triggers.Crons, m.filtersIn(w, entry, "cron")["cron"]...)
			}
		case "workflow_dispatch":
			var settings values
			if _ = node.Decode(&settings); settings["inputs"].Line != 0 {
				m.note(w.at(node.Line), "The inputs of a manual run are left out. Add those that you need to the new workflow.")
			}
		case "workflow_call":
			m.note(w.at(node.Line), "Other workflows can call this one, and they were not read. Point them at jlci's workflow, or remove the calls.")
		default:
			m.note(w.at(node.Line), "jlci runs no tests for the event %s. To test on it, %s.", quote(name), useTheAction)
		}
	}
	return triggers
}

func (m *migration) filtersOf(w *workflow, event yaml.Node, keys ...string) map[string][]string {
	var settings values
	_ = event.Decode(&settings)
	// jlci's own types are GitHub's default ones and those that change a draft.
	if !slices.ContainsFunc(stringsOf(settings["types"]), func(name string) bool { return !slices.Contains(PullRequestTypes, name) }) {
		delete(settings, "types")
	}
	return m.filtersIn(w, settings, keys...)
}

// PullRequestTypes are the activities that the new workflow runs for.
var PullRequestTypes = []string{"opened", "synchronize", "reopened", "ready_for_review", "converted_to_draft"}

func (m *migration) filtersIn(w *workflow, settings values, keys ...string) map[string][]string {
	filters := map[string][]string{}
	for key, node := range settings {
		patterns := stringsOf(node)
		if slices.Contains(keys, strings.TrimSuffix(key, "-ignore")) && len(patterns) > 0 && !strings.Contains(strings.Join(patterns, " "), "${{") {
			filters[key] = patterns
		} else {
			m.note(w.at(node.Line), "The trigger's setting %s is left out. Add it to the new workflow if you need it.", quote(key))
		}
	}
	return filters
}
