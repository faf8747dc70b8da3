package result

import (
	"cmp"
	"sort"
	"strings"
)

// Identity is the key that matches an item with itself on another leg or in another run:
// its id or, lacking one, its repository path and name.
func (item *Item) Identity(roots *Roots) string {
	if item.ID != "" {
		return item.ID
	}
	path, _ := roots.Relative(item.URI)
	return "\x00" + path + "\x00" + item.Name
}

// On is a merged item's outcome on a profile, or nil.
func (item *Item) On(profile string) *Outcome {
	at := sort.Search(len(item.Profiles), func(i int) bool { return item.Profiles[i].ProfileName >= profile })
	if at == len(item.Profiles) || item.Profiles[at].ProfileName != profile {
		return nil
	}
	return &item.Profiles[at]
}

// JobsRun counts, for each profile, the jobs that have an outcome there: their own, or that of a case which they reported.
func (r *Result) JobsRun() map[string]int {
	// Few jobs have cases, so only those are looked up.
	profilesOf := map[string]map[string]bool{}
	for i := range r.Items {
		if job := r.Items[i].Job; job != "" && profilesOf[job] == nil {
			profilesOf[job] = map[string]bool{}
		}
	}
	counts := map[string]int{}
	for i := range r.Items {
		item := &r.Items[i]
		counted := profilesOf[cmp.Or(item.Job, item.ID)]
		for k := range item.Profiles {
			profile := item.Profiles[k].ProfileName
			if counted[profile] {
				continue
			}
			counts[profile]++
			if counted != nil {
				counted[profile] = true
			}
		}
	}
	return counts
}

// SetSeparator joins the names of nested test sets, and a job's id to the name of its case.
const SetSeparator = " / "

// OuterName is the name of the test set around the named one, or "" for an outermost set.
func OuterName(name string) string {
	return name[:max(strings.LastIndex(name, SetSeparator), 0)]
}

// Script is the id of the script that a test set is part of, or that stands in for its sets. It is "" for an item.
func (item *Item) Script() string {
	if item.Kind != TestSet {
		return ""
	}
	return cmp.Or(item.Job, item.ID)
}

// EndedScript reports, of a case that a script reported, whether the script went no further.
func (o *Outcome) EndedScript() bool {
	if o.Status != Errored {
		return (o.Status == Timeout || o.Status == Crash) && (o.Circumstances == nil || o.Part != Split)
	}
	// Test counts an exception within a set, and goes on after that set. So one that was not counted was outside all sets.
	c := o.Tests()
	return c != nil && (c.Errored == 0 || int64(len(o.Messages)) > c.Failed+c.Errored)
}
