package report

import (
	"slices"
	"strings"

	"github.com/jlci/jlci/internal/result"
)

// A test set is known only by running, so one that is absent from a leg may be gone, or may not have been reached.

type scriptOnLeg struct {
	script string
	leg    int
}

// scriptRun is how far one script got on one leg.
type scriptRun struct {
	cases int
	// failed says that some case did. That ends its top-level statement, which may be a loop over further sets.
	failed bool
	// cut says that the script, or a set in it, did not run to its end.
	cut bool
	// parents has the path of each set that has a case under it.
	parents map[string]bool
}

func (v *view) findScriptRuns() {
	v.scripts = map[scriptOnLeg]*scriptRun{}
	for i := range v.result.Items {
		item := &v.result.Items[i]
		if item.Script() == "" {
			continue
		}
		for k := range item.Profiles {
			outcome := &item.Profiles[k]
			key := scriptOnLeg{item.Script(), v.index[outcome.ProfileName]}
			run := v.scripts[key]
			if run == nil {
				run = &scriptRun{parents: map[string]bool{}}
				v.scripts[key] = run
			}
			run.cases++
			run.failed = run.failed || outcome.Status.Failing()
			run.cut = run.cut || v.stoppedShort(item, outcome)
			for path := result.OuterName(item.Name); path != "" && !run.parents[path]; path = result.OuterName(path) {
				run.parents[path] = true
			}
		}
	}
}

// stoppedShort reports whether a test set, or a script that is listed itself, was left before its end.
func (v *view) stoppedShort(item *result.Item, outcome *result.Outcome) bool {
	if item.Job == "" {
		return outcome.Status != result.Passed
	}
	return outcome.EndedScript() ||
		outcome.Status == result.Errored && slices.ContainsFunc(outcome.Messages, func(m result.Message) bool { return !v.parser.parse(m.Message).assertion })
}

// wasCut reports whether item is a test set of a script that left something out on the leg.
func (v *view) wasCut(item *result.Item, leg int) bool {
	run := v.scripts[scriptOnLeg{item.Script(), leg}]
	return run != nil && run.cut
}

// isFolded reports whether item is a test set of a script that had too many to list on the leg.
func (v *view) isFolded(item *result.Item, leg int) bool {
	run := v.scripts[scriptOnLeg{item.Script(), leg}]
	return run != nil && run.cases >= result.MaxScriptCases
}

// mayHaveMissed reports whether item is a test set that the leg could lack although its script has it.
func (v *view) mayHaveMissed(item *result.Item, leg int) bool {
	run := v.scripts[scriptOnLeg{item.Script(), leg}]
	if run == nil {
		return false
	}
	outermost, _, _ := strings.Cut(item.Name, result.SetSeparator)
	return run.cut || v.isFolded(item, leg) || run.failed && !run.parents[outermost]
}

// isStandIn reports whether a case has no tests of its own, and is listed only for how a script went: the script itself, an
// exception outside all sets, or one in a set that only holds other sets. So it is no news that other lacks it on otherLeg.
func (v *view) isStandIn(item *result.Item, outcome *result.Outcome, other *view, otherLeg int) bool {
	run := other.scripts[scriptOnLeg{item.Script(), otherLeg}]
	if run == nil || item.Job == "" {
		return run != nil
	}
	// Test counts an exception in a set as one test.
	tests := outcome.Tests()
	if !v.stoppedShort(item, outcome) || tests != nil && tests.Total() > min(tests.Errored, 1) {
		return false
	}
	return run.parents[item.Name] || strings.HasSuffix(result.URIPath(item.URI), "/"+item.Name)
}

// ranFewerTests reports whether a case is known to have run fewer tests than it did another time.
func ranFewerTests(outcome, other *result.Outcome) bool {
	tests, others := outcome.Tests(), other.Tests()
	return tests != nil && others != nil && tests.Total() < others.Total()
}
