package runner

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/jlci/jlci/internal/suite"
)

// longJob is the duration above which starting a job late could leave other workers idle at the end.
const longJob = 200 * time.Millisecond

// ByDuration orders jobs so that failures show early and the run ends soon: past failures, then long jobs
// with the longest first, then the rest with those that share setups together.
func ByDuration(jobs []*suite.Job, past func(id string) (duration time.Duration, failed bool)) []*suite.Job {
	type ranked struct {
		job      *suite.Job
		tier     int
		duration time.Duration
		group    int
	}
	groups := map[string]int{}
	ranking := make([]ranked, len(jobs))
	for i, job := range jobs {
		setups := strings.Join(slices.Sorted(slices.Values(job.Setups)), " ")
		if _, seen := groups[setups]; !seen {
			groups[setups] = len(groups)
		}
		ranking[i] = ranked{job: job, tier: 1, group: groups[setups]}
		duration, failed := past(job.ID)
		if failed {
			ranking[i].tier = 0
		}
		if duration >= longJob {
			ranking[i].duration = duration
		}
	}
	slices.SortStableFunc(ranking, func(a, b ranked) int {
		return cmp.Or(a.tier-b.tier, cmp.Compare(b.duration, a.duration), a.group-b.group)
	})
	ordered := make([]*suite.Job, len(jobs))
	for i, r := range ranking {
		ordered[i] = r.job
	}
	return ordered
}
