package selection

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/suite"
)

// ShardNumber is shard Index, counted from 1, of Count.
type ShardNumber struct {
	Index, Count int
}

// Timings are jobs' durations by id, in whole milliseconds: sums of them are the same on every processor.
type Timings map[string]int64

// longestTiming, about a month, keeps sums from overflowing.
const longestTiming = math.MaxInt32

// TimingsOf takes for each job the median over the profiles on which it ran, per attempt.
// A job that reported cases took as long as they did together. earlier may be nil.
func TimingsOf(earlier *result.Result) Timings {
	if earlier == nil {
		return nil
	}
	type task struct{ job, profile string }
	samples, ofCases := map[string][]int64{}, map[task]float64{}
	for _, item := range earlier.Items {
		for _, outcome := range item.Profiles {
			if outcome.Duration == nil || outcome.Status == result.Skipped {
				continue
			}
			milliseconds := *outcome.Duration / float64(max(outcome.Attempts, 1))
			if item.Job == "" {
				samples[item.ID] = append(samples[item.ID], wholeTiming(milliseconds))
			} else {
				ofCases[task{item.Job, outcome.ProfileName}] += milliseconds
			}
		}
	}
	for t, milliseconds := range ofCases {
		samples[t.job] = append(samples[t.job], wholeTiming(milliseconds))
	}
	timings := make(Timings, len(samples))
	for id, durations := range samples {
		timings[id] = median(durations)
	}
	return timings
}

// caseTimes is TimingsOf for the cases of a script, by what follows the job's id in theirs.
func caseTimes(earlier *result.Result, job *suite.Job) map[string]time.Duration {
	if earlier == nil {
		return nil
	}
	cases := &result.Result{}
	for _, item := range earlier.Items {
		if item.Job == job.ID {
			item.ID, item.Job = strings.TrimPrefix(item.ID, job.ID+result.SetSeparator), ""
			cases.Items = append(cases.Items, item)
		}
	}
	times := map[string]time.Duration{}
	for id, milliseconds := range TimingsOf(cases) {
		times[id] = time.Duration(milliseconds) * time.Millisecond
	}
	return times
}

func wholeTiming(milliseconds float64) int64 {
	return int64(max(min(milliseconds, longestTiming), 1))
}

func median(values []int64) int64 {
	slices.Sort(values)
	return values[len(values)/2]
}

// Shard returns the jobs of one part, in their order. The split depends only on the jobs' ids
// and the timings: longest first, each job goes to the part that has the least so far. The jobs in split are in every part.
func Shard(jobs []*suite.Job, split []*suite.Job, part ShardNumber, timings Timings) ([]*suite.Job, *result.Shard) {
	weights := weigh(slices.DeleteFunc(slices.Clone(jobs), func(job *suite.Job) bool { return slices.Contains(split, job) }), timings)
	ids := slices.Sorted(maps.Keys(weights))
	longestFirst := slices.Clone(ids)
	slices.SortStableFunc(longestFirst, func(a, b string) int { return cmp.Compare(weights[b], weights[a]) })
	loads, partOf := make([]int64, part.Count), make(map[string]int, len(ids))
	for _, id := range longestFirst {
		lightest := slices.Index(loads, slices.Min(loads))
		loads[lightest] += weights[id]
		partOf[id] = lightest + 1
	}
	digest := sha256.New()
	fmt.Fprintf(digest, "%d\n", part.Count)
	for _, id := range ids {
		fmt.Fprintf(digest, "%d %d %s\n", partOf[id], len(id), id)
	}
	var splitIDs []string
	for _, job := range split {
		partOf[job.ID], splitIDs = part.Index, append(splitIDs, job.ID)
		fmt.Fprintf(digest, "all %d %s\n", len(job.ID), job.ID)
	}
	kept := slices.DeleteFunc(slices.Clone(jobs), func(job *suite.Job) bool { return partOf[job.ID] != part.Index })
	return kept, &result.Shard{Index: part.Index, Count: part.Count, SelectionDigest: fmt.Sprintf("%x", digest.Sum(nil)), Selected: len(jobs), Split: splitIDs}
}

// weigh gives a job with no timing the median of the others'.
func weigh(jobs []*suite.Job, timings Timings) map[string]int64 {
	var known []int64
	for _, job := range jobs {
		if timing, ok := timings[job.ID]; ok {
			known = append(known, timing)
		}
	}
	typical := int64(1)
	if len(known) > 0 {
		typical = median(known)
	}
	weights := make(map[string]int64, len(jobs))
	for _, job := range jobs {
		weights[job.ID] = cmp.Or(timings[job.ID], typical)
	}
	return weights
}
