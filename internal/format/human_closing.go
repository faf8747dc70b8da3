package format

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/jlci/jlci/internal/event"
	"github.com/jlci/jlci/internal/result"
)

// maxRecapLines keeps the counts and the list of failures on one screen.
const maxRecapLines = 20

func (h *human) closing(end event.Event) {
	document := h.collector.Document()
	r, verdict := document.Result, document.Verdict
	h.gap()
	h.recap(r)
	h.gap()
	if len(r.Legs) > 1 && len(r.Items) > 0 {
		for _, leg := range r.Legs {
			h.line(oneLine(leg.Name) + ": " + strings.Join(h.counts(r, leg), ", ") + testsOn(r, leg))
		}
	}
	h.compileCache(end.CompileCache)
	h.coverage(verdict)
	h.earlyEnds(r)
	for _, problem := range runLevelProblems(verdict) {
		text := problem.Message
		if len(r.Legs) > 1 {
			text = problem.String()
		}
		if problem.Tolerated {
			h.diagnostic(yellow, "warning", result.Diagnostic{Message: text})
		} else {
			h.diagnostic(red, "error", result.Diagnostic{Message: text})
		}
	}
	word := h.options.paint(green, "PASSED")
	if verdict.Failed {
		word = h.options.paint(red, "FAILED")
	} else if len(verdict.Problems) > 0 {
		word = h.options.paint(yellow, "ALLOWED TO FAIL")
	}
	if end.Fresh != nil && !*end.Fresh {
		word += " provisionally"
	}
	counts := h.counts(r, r.Legs...)
	if len(r.DefinitionErrors) > 0 {
		counts = append(counts, h.options.paint(red, result.Plural(len(r.DefinitionErrors), "definition error")))
	}
	if len(r.Warnings) > 0 {
		counts = append(counts, h.options.paint(yellow, result.Plural(len(r.Warnings), "warning")))
	}
	h.line(fmt.Sprintf("%s in %s: %s%s%s", word, shortDuration(document.Duration), strings.Join(counts, ", "), testsOn(r, r.Legs...), h.partNote(r)))
	if verdict.Counts.Failed+verdict.Counts.AllowedFailures > 0 && h.run.Rerun != "" {
		h.rerun(r)
	}
}

// partNote keeps the verdict on some of a script's sets from being taken for one on all.
func (h *human) partNote(r *result.Result) string {
	switch scripts := r.PartlyRun(); len(scripts) {
	case 0:
		return ""
	case 1:
		return " · " + h.options.paint(yellow, "only a part of "+place(h.roots, scripts[0], 0))
	default:
		return " · " + h.options.paint(yellow, "only a part of "+result.Plural(len(scripts), "script"))
	}
}

// recap repeats what may have scrolled off the screen: failures first, then flaky items, then why items were skipped.
func (h *human) recap(r *result.Result) {
	var failures, flaky, unfinished []string
	skips := map[string]result.Kinds{}
	for _, definition := range r.DefinitionErrors {
		failures = append(failures, fmt.Sprintf("%s  %s", h.options.paint(red, "   ERROR"), firstLine(describeDiagnostic(h.roots, definition))))
	}
	for _, item := range r.Items {
		for _, outcome := range item.Profiles {
			entry := func(s style, label string) string {
				t := task{item.ID, outcome.ProfileName}
				line := fmt.Sprintf("%s  %s  %s", h.options.paint(s, fmt.Sprintf("%8s", label)), h.title(t), h.options.paint(faint, h.itemPlace(t)))
				if attempts := describeAttempts(&outcome); attempts != "" {
					line += "  (" + attempts + ")"
				}
				return line
			}
			switch {
			case outcome.Status.Failing():
				failures = append(failures, entry(red, strings.ToUpper(oneLine(string(outcome.Status)))))
			case outcome.Status == result.Skipped && item.Job != "":
				unfinished = append(unfinished, entry(yellow, "skipped")+"  ("+skipReason(&outcome)+")")
			case outcome.Status == result.Skipped:
				kinds := skips[skipReason(&outcome)]
				kinds.Add(item.Kind)
				skips[skipReason(&outcome)] = kinds
			case outcome.Flaky:
				flaky = append(flaky, entry(yellow, "flaky"))
			}
		}
	}
	lines := slices.Concat(failures, flaky, unfinished)
	for _, reason := range slices.Sorted(maps.Keys(skips)) {
		skipped := skips[reason].Describe(result.Plural, "item", "script")
		lines = append(lines, strings.TrimSuffix(fmt.Sprintf("%s  %s: %s", h.options.paint(yellow, " skipped"), skipped, reason), ": "))
	}
	for _, line := range lines[:min(len(lines), maxRecapLines)] {
		h.line(line)
	}
	if len(lines) > maxRecapLines {
		h.line(h.options.paint(faint, fmt.Sprintf("          … and %d more", len(lines)-maxRecapLines)))
	}
}

// counts describes the statuses of the items on legs. Each result is in one count.
func (h *human) counts(r *result.Result, legs ...result.Leg) []string {
	byStatus, flaky := map[result.Status]int{}, 0
	for _, item := range r.Items {
		for _, outcome := range item.Profiles {
			if !slices.ContainsFunc(legs, func(leg result.Leg) bool { return leg.Name == outcome.ProfileName }) {
				continue
			}
			byStatus[outcome.Status]++
			if outcome.Flaky && outcome.Status == result.Passed {
				flaky++
			}
		}
	}
	counts := []string{fmt.Sprintf("%d passed", byStatus[result.Passed]-flaky)}
	if flaky > 0 {
		counts = append(counts, h.options.paint(yellow, fmt.Sprintf("%d flaky", flaky)))
	}
	order := []result.Status{result.Failed, result.Errored, result.Timeout, result.Crash, result.Skipped}
	order = append(order, slices.DeleteFunc(slices.Sorted(maps.Keys(byStatus)), result.Status.Known)...)
	for _, status := range order {
		word := strings.NewReplacer("timeout", "timed out", "crash", "crashed").Replace(oneLine(string(status)))
		if byStatus[status] > 0 {
			counts = append(counts, h.options.paint(statusStyle(status), fmt.Sprintf("%d %s", byStatus[status], word)))
		}
	}
	return counts
}

// testsOn ends a line of counts with the tests behind them. Like those counts, it adds up the legs.
func testsOn(r *result.Result, legs ...result.Leg) string {
	var total result.TestTotal
	for i := range r.Items {
		for k := range r.Items[i].Profiles {
			outcome := &r.Items[i].Profiles[k]
			if slices.ContainsFunc(legs, func(leg result.Leg) bool { return leg.Name == outcome.ProfileName }) {
				total.Include(outcome.Tests())
			}
		}
	}
	return strings.TrimSuffix(" · "+total.Describe(decimal), " · ")
}

// earlyEnds says which scripts did not run to their end, since the counts do not show what is missing.
func (h *human) earlyEnds(r *result.Result) {
	for i := range r.Items {
		item := &r.Items[i]
		for k := range item.Profiles {
			if outcome := &item.Profiles[k]; item.Job != "" && outcome.EndedScript() {
				script := place(h.roots, item.JobURI, 0)
				if len(r.Legs) > 1 {
					script += " [" + oneLine(outcome.ProfileName) + "]"
				}
				h.line(h.options.paint(yellow, script+" ended early, so any later test sets did not run."))
			}
		}
	}
}

func (h *human) compileCache(cache *event.CompileCache) {
	if cache == nil {
		return
	}
	text := "Compile cache: reused " + result.Plural(cache.Reused, "method")
	if cache.Outdated > 0 {
		text += fmt.Sprintf(", dropped %d after a change", cache.Outdated)
	}
	text += fmt.Sprintf(", compiled %d", cache.Compiled)
	if cache.Emptied {
		text += "; now emptied, since it could change the outcome of a test"
	}
	h.line(h.options.paint(faint, text))
}
