package history

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/jlci/jlci/internal/event"
	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/suite"
)

// Case is the last outcome of a case that a job reported, such as a test set.
type Case struct {
	// ID is what follows the job's id and result.SetSeparator in the case's own.
	ID string `json:"id"`
	// Duration and Failed are as in Entry.
	Duration time.Duration `json:"ns"`
	Failed   bool          `json:"failed,omitempty"`
	// FailedOutsideSets marks an exception or an end of the process at the script's top level.
	FailedOutsideSets bool `json:"failed_outside_sets,omitempty"`
	// Name is empty if ID is the same.
	Name string `json:"name,omitempty"`
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
}

// FullName is the case's name.
func (c Case) FullName() string {
	return cmp.Or(c.Name, c.ID)
}

// Cases are those of the job, in the order in which they finished. Damaged ones are no history.
func (e Entry) Cases() []Case {
	var cases []Case
	if json.Unmarshal(e.EncodedCases, &cases) != nil {
		return nil
	}
	return cases
}

// jobCases is what one job has reported in this run.
type jobCases struct {
	reports []caseReport
	// whole says that the job ran to its end on some profile, and so reported every case that it now has.
	whole bool
	// mayLack has the event's MayLack for each profile on which only a part ran.
	mayLack []func(name string, hasCase bool) bool
}

type caseReport struct {
	*event.Item
	profile string
	outcome *result.Outcome
}

func newCase(id string, item *event.Item) Case {
	c := Case{ID: id, File: filepath.FromSlash(result.URIPath(item.URI)), Line: item.Line}
	if item.Name != id {
		c.Name = item.Name
	}
	return c
}

func (j *jobCases) withdraw(e event.Event) {
	// It is usually among the latest.
	for i, report := range slices.Backward(j.reports) {
		if report.ID == e.Case.ID && report.profile == e.Profile {
			j.reports = slices.Delete(j.reports, i, i+1)
			return
		}
	}
}

func (j *jobCases) finish(e event.Event) {
	endedEarly := slices.ContainsFunc(j.reports, func(report caseReport) bool { return report.profile == e.Profile && report.outcome.EndedScript() })
	j.whole = j.whole || !endedEarly && (e.SumOfCases || e.Outcome.Status == result.Passed)
}

// encode gives this run's cases. Earlier ones that it lacks are kept only if the job may not have reached them,
// so that names with random values do not pile up.
func (j *jobCases) encode(job string, earlier Entry) json.RawMessage {
	cases, index := make([]Case, 0, len(j.reports)), make(map[string]int, len(j.reports))
	prefix := job + result.SetSeparator
	for _, report := range j.reports {
		id := strings.TrimPrefix(report.ID, prefix)
		at, seen := index[id]
		if !seen {
			at, index[id], cases = len(cases), len(cases), append(cases, newCase(id, report.Item))
		}
		// A set that crashes ends the script too, but it can run alone.
		outcome := report.outcome
		cases[at].FailedOutsideSets = cases[at].FailedOutsideSets || outcome.Status == result.Errored && outcome.EndedScript() ||
			report.Name == suite.ScriptName && outcome.Status.Severity() > result.Errored.Severity()
		cases[at].Duration = max(cases[at].Duration, durationOfAttempt(report.outcome))
		cases[at].Failed = cases[at].Failed || report.outcome.Status.Failing()
	}
	for _, c := range earlier.Cases() {
		at, hasCase := index[c.ID]
		mayLack := slices.ContainsFunc(j.mayLack, func(mayLack func(string, bool) bool) bool { return mayLack(c.FullName(), hasCase) })
		// Any set that was left out may have caused a failure outside the sets.
		mayLack = mayLack || c.FailedOutsideSets && j.mayLack != nil
		switch {
		case !hasCase && (mayLack || !j.whole):
			cases = append(cases, c)
		// Of several sets with this name, another may have had the id.
		case mayLack:
			cases[at].Failed, cases[at].FailedOutsideSets = cases[at].Failed || c.Failed, cases[at].FailedOutsideSets || c.FailedOutsideSets
		}
	}
	if len(cases) == 0 {
		return nil
	}
	encoded, _ := json.Marshal(cases[:min(len(cases), maxCases)]) // Strings and numbers always encode.
	return encoded
}
