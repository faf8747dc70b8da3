package history

import (
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/jlci/jlci/internal/event"
	"github.com/jlci/jlci/internal/result"
)

// Case is the last outcome of a case that a job reported, such as a test set.
type Case struct {
	// ID is what follows the job's id and result.SetSeparator in the case's own.
	ID string `json:"id"`
	// Duration and Failed are as in Entry.
	Duration time.Duration `json:"ns"`
	Failed   bool          `json:"failed,omitempty"`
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
}

type caseReport struct {
	id, profile string
	outcome     *result.Outcome
}

func (j *jobCases) withdraw(e event.Event) {
	// It is usually among the latest.
	for i, report := range slices.Backward(j.reports) {
		if report.id == e.Case.ID && report.profile == e.Profile {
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
		id := strings.TrimPrefix(report.id, prefix)
		at, seen := index[id]
		if !seen {
			at, index[id], cases = len(cases), len(cases), append(cases, Case{ID: id})
		}
		cases[at].Duration = max(cases[at].Duration, durationOfAttempt(report.outcome))
		cases[at].Failed = cases[at].Failed || report.outcome.Status.Failing()
	}
	if !j.whole {
		cases = append(cases, slices.DeleteFunc(earlier.Cases(), func(c Case) bool { _, seen := index[c.ID]; return seen })...)
	}
	if len(cases) == 0 {
		return nil
	}
	encoded, _ := json.Marshal(cases[:min(len(cases), maxCases)]) // Strings and numbers always encode.
	return encoded
}
