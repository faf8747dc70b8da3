package event

import (
	"fmt"

	"github.com/jlci/jlci/internal/result"
)

// reportedCases are the cases that a run's jobs have reported.
type reportedCases struct {
	byID map[string]*reportedCase
	// byJob has, for a job's index, its cases in the order in which they first came.
	byJob map[int][]*reportedCase
}

type reportedCase struct {
	*Item
	job int
	// outcomes has an entry for each profile, which is nil where the case was not reported.
	outcomes []*result.Outcome
}

func (c *Collector) addCase(job, profile int, e Event) error {
	if !c.run.Items[job].ReportsCases {
		return fmt.Errorf("%s for %q, which does not report cases", e.Type, e.Item)
	}
	if c.cases.byID == nil {
		c.cases = reportedCases{byID: map[string]*reportedCase{}, byJob: map[int][]*reportedCase{}}
	}
	reported := c.cases.byID[e.Case.ID]
	if reported == nil {
		reported = &reportedCase{Item: e.Case, job: job, outcomes: make([]*result.Outcome, len(c.profiles))}
		c.cases.byID[e.Case.ID], c.cases.byJob[job] = reported, append(c.cases.byJob[job], reported)
	}
	if _, isJob := c.jobs[e.Case.ID]; isJob || reported.job != job || reported.outcomes[profile] != nil {
		return fmt.Errorf("two cases have the id %q", e.Case.ID)
	}
	reported.outcomes[profile] = e.Outcome
	return nil
}

func (c *Collector) withdrawCase(job, profile int, s *slot, e Event) error {
	reported := c.cases.byID[e.Case.ID]
	if reported == nil || reported.job != job || reported.outcomes[profile] == nil {
		return fmt.Errorf("%s for %q, which has not finished", e.Type, e.Case.ID)
	}
	s.countCase(reported.outcomes[profile], -1)
	reported.outcomes[profile] = nil
	return nil
}

func (s *slot) countCase(outcome *result.Outcome, change int) {
	s.cases += change
	if outcome.Status.Failing() {
		s.failingCases += change
	}
}

// of gives the cases of the job with this index.
func (r reportedCases) of(index int, job *Item, profiles []result.Leg) []result.Item {
	items := make([]result.Item, 0, len(r.byJob[index]))
	for _, reported := range r.byJob[index] {
		var outcomes []result.Outcome
		for i, outcome := range reported.outcomes {
			if outcome != nil {
				outcomes = append(outcomes, slot{outcome: outcome}.result(profiles[i].Name))
			}
		}
		if outcomes == nil {
			continue
		}
		item := reported.withOutcomes(outcomes)
		item.Job, item.JobURI = job.ID, job.URI
		items = append(items, item)
	}
	return items
}
