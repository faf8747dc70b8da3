package runner

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/jlci/jlci/internal/event"
	"github.com/jlci/jlci/internal/part"
	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/worker"
)

// How the cases that a job reports become events. A job is retried whole, and only its last attempt's cases count:
// a job has not passed just because each case passed in some attempt, unless it is split. So cases are held back while a retry is possible.

// taskCases is what a task's job has reported.
type taskCases struct {
	current attemptCases
	// earlier has the failures, in earlier attempts, of the cases that have not been emitted, by id.
	earlier map[string][]result.Attempt
	// jobFailed says that an earlier attempt failed outside its cases.
	jobFailed bool
}

// attemptCases are the cases of one attempt.
type attemptCases struct {
	// byKey has those that were withdrawn too, since one that finishes again keeps its id.
	byKey map[int]*finishedCase
	held  []*finishedCase
	// count and counts leave out those that were withdrawn.
	count  int
	counts result.TestCounts
	// failing counts the cases of each failing status.
	failing map[result.Status]int
	// numbers has the last number that each name was given.
	numbers map[string]int
}

type finishedCase struct {
	event.Item
	result.Attempt
	key    int
	counts result.TestCounts
	// earlier are its failures in earlier attempts, once it has been emitted.
	earlier []result.Attempt
}

// failure is the worst status among the cases that failed, or "".
func (a *attemptCases) failure() (worst result.Status) {
	for status, count := range a.failing {
		if count > 0 && (worst == "" || status.Severity() > worst.Severity()) {
			worst = status
		}
	}
	return worst
}

// tally adds a case to the sums or, with a sign of -1, takes it out.
func (a *attemptCases) tally(c *finishedCase, sign int) {
	a.count += sign
	n := int64(sign)
	a.counts.Add(result.TestCounts{Passed: n * c.counts.Passed, Failed: n * c.counts.Failed, Errored: n * c.counts.Errored, Broken: n * c.counts.Broken})
	if c.Status.Failing() {
		a.failing[c.Status] += sign
	}
}

func (a *attemptCases) add(key int, c *finishedCase) {
	if a.byKey == nil {
		a.byKey, a.failing = map[int]*finishedCase{}, map[result.Status]int{}
	}
	c.key, a.byKey[key], a.held = key, c, append(a.held, c)
	a.tally(c, 1)
}

// keep takes over the cases of the last attempt that have these keys, with their ids.
func (a *attemptCases) keep(job string, last attemptCases, keys map[int]bool) {
	a.numbers = map[string]int{}
	for _, c := range last.held {
		if keys[c.key] {
			a.add(c.key, c)
			a.numbers[strings.TrimPrefix(c.ID, job+result.SetSeparator)] = 1
		}
	}
}

// onCaseFinished makes the case's id from label.
func (d *dispatcher) onCaseFinished(t *task, c worker.Case, label string) {
	current := &t.cases.current
	if t.Choice != nil && !t.hasMatched() {
		t.part.Matched = t.Choice.Takes(part.Known{Name: c.Name, File: c.File, Line: c.Line})
	}
	finished := &finishedCase{
		Attempt: d.attemptBy(t, worker.Reply{Status: c.Status, Messages: c.Messages, Output: c.Output, Duration: c.Duration}), counts: c.Counts,
	}
	if withdrawn := current.byKey[c.Key]; withdrawn != nil {
		finished.Item = withdrawn.Item
	} else {
		finished.Item = event.Item{
			ID: d.caseIDs.next(t, d.clean(label, maxLabelBytes)), Name: d.clean(c.Name, maxLabelBytes),
			URI: result.FileURI(cmp.Or(c.File, t.Job.File)), Line: c.Line, Tags: t.Job.Tags, Kind: t.Job.Kind(),
		}
	}
	current.add(c.Key, finished)
	if !d.hasRetries(t) && d.plan.Repeat == 0 {
		d.emitHeldCases(t)
	}
}

func (d *dispatcher) onCaseWithdrawn(t *task, key int) {
	current := &t.cases.current
	c := current.byKey[key]
	current.tally(c, -1)
	if at := slices.Index(current.held, c); at >= 0 {
		current.held = slices.Delete(current.held, at, at+1)
		return
	}
	if len(c.earlier) > 0 {
		t.cases.earlier[c.ID] = c.earlier
	}
	d.emit(event.Event{Type: event.CaseWithdrawn, Item: t.Job.ID, Profile: t.Profile, Case: &c.Item})
}

func (d *dispatcher) emitHeldCases(t *task) {
	for _, c := range t.cases.current.held {
		c.earlier = t.cases.earlier[c.ID]
		delete(t.cases.earlier, c.ID)
		outcome := outcomeOf(t.Profile, c.earlier, c.Attempt, len(c.earlier)+1)
		outcome.Counts = &c.counts
		d.emit(event.Event{
			Type: event.CaseFinished, Item: t.Job.ID, Profile: t.Profile, Case: &c.Item, Outcome: outcome, OutputFile: d.longOutputs.save(c.Attempt, ""),
		})
	}
	t.cases.current.held = nil
}

// recordFailure keeps the failing cases of an attempt that will be retried, and returns the attempt with their failures added.
func (c *taskCases) recordFailure(job result.Attempt) result.Attempt {
	c.jobFailed = c.jobFailed || job.Status.Failing()
	var messages []result.Message
	for _, held := range c.current.held {
		if !held.Status.Failing() {
			continue
		}
		if c.earlier == nil {
			c.earlier = map[string][]result.Attempt{}
		}
		c.earlier[held.ID] = append(c.earlier[held.ID], held.Attempt)
		for _, message := range held.Messages {
			message.TestSet = &held.Name
			messages = append(messages, message)
		}
	}
	job.Status, job.Messages = worse(job.Status, c.current.failure()), slices.Concat(messages, job.Messages)
	return job
}

// carryEarlierFailures reports whether cases were emitted, and every failure of an earlier attempt is among theirs.
// If not, the job has to be listed, as flaky.
func (c *taskCases) carryEarlierFailures() bool {
	return c.current.count > 0 && !c.jobFailed && len(c.earlier) == 0
}

// worse is the more severe of a status and a failure, which may be "".
func worse(status, failure result.Status) result.Status {
	if failure != "" && failure.Severity() > status.Severity() {
		return failure
	}
	return status
}

// caseIDs gives each case an id that no job, and no other job's case, has.
type caseIDs struct {
	tasks []Task
	// owners has the id of the job that a case's id belongs to, and "" for a job's own id.
	owners map[string]string
}

// next is the job's id and the case's name. A name that the attempt has used before gets #2, #3 and so on.
func (ids *caseIDs) next(t *task, name string) string {
	if ids.owners == nil {
		ids.owners = map[string]string{}
		for _, planned := range ids.tasks {
			ids.owners[planned.Job.ID] = ""
		}
	}
	current := &t.cases.current
	if current.numbers == nil {
		current.numbers = map[string]int{}
	}
	for {
		current.numbers[name]++
		numbered := name
		if number := current.numbers[name]; number > 1 {
			numbered += "#" + strconv.Itoa(number)
			// A case may itself be called that.
			if current.numbers[numbered]++; current.numbers[numbered] > 1 {
				continue
			}
		}
		id := t.Job.ID + " / " + numbered
		if owner, taken := ids.owners[id]; !taken || owner == t.Job.ID {
			ids.owners[id] = t.Job.ID
			return id
		}
	}
}
