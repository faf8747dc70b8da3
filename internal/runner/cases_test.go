package runner

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/jlci/jlci/internal/event"
	"github.com/jlci/jlci/internal/pool"
	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/suite"
	"github.com/jlci/jlci/internal/worker"
)

// scriptedEnvironment is its own worker. Each attempt is words: NAME=STATUS for a case, NAME=withdrawn, and last the job's own status.
type scriptedEnvironment struct {
	*fakeEnvironment
	*fakeWorker
	attempts []string
}

func (e *scriptedEnvironment) Start(context.Context, string, bool) pool.Startup {
	e.living.Add(1)
	return pool.Startup{Worker: e}
}

func (e *scriptedEnvironment) Run(_ context.Context, job *suite.Job, _ int64, _ worker.Limits, listener worker.Listener) worker.Reply {
	if job.Script == nil {
		return worker.Reply{Status: result.Passed}
	}
	words := strings.Fields(e.attempts[0])
	e.attempts = e.attempts[1:]
	keys, withdrawn := map[string]int{}, map[string]bool{}
	for i, word := range words[:len(words)-1] {
		name, status, _ := strings.Cut(word, "=")
		if status == "withdrawn" {
			withdrawn[name] = true
			listener.CaseWithdrawn(keys[name])
			continue
		}
		if !withdrawn[name] {
			keys[name] = i
		}
		listener.CaseFinished(worker.Case{Key: keys[name], Name: name, Status: result.Status(status)})
	}
	return worker.Reply{Status: result.Status(words[len(words)-1])}
}

func TestWhatIsReportedOfAJobWithCases(t *testing.T) {
	for name, c := range map[string]struct{ attempts, want string }{
		"no case":                  {"passed", "J passed"},
		"cases stand for it":       {"a=passed b=failed passed", "J / a passed, J / b failed"},
		"it fails itself":          {"a=passed errored", "J / a passed, J errored"},
		"names repeat":             {"a=passed a=failed a#2=passed passed", "J / a passed, J / a#2 failed, J / a#2#2 passed"},
		"a job has the id":         {"taken=passed passed", "J / taken#2 passed"},
		"a retry passes":           {"a=passed b=failed passed; a=passed b=passed passed", "J / a passed, J / b flaky"},
		"each passes once":         {"a=passed b=failed passed; a=failed b=passed passed", "J / a failed, J / b flaky"},
		"a crash, then a pass":     {"a=passed crash; a=passed passed", "J / a passed, J flaky"},
		"the failure vanishes":     {"a=failed passed; b=passed passed", "J / b passed, J flaky"},
		"it stops after a failure": {"a=failed skipped", "J / a failed"},
		"one is withdrawn":         {"a=failed b=passed a=withdrawn passed", "J / b passed"},
		"all are withdrawn":        {"a=failed a=withdrawn passed", "J passed"},
		"one finishes again":       {"a=failed a=withdrawn a=passed passed", "J / a passed"},
		"a held one is withdrawn":  {"a=failed a=withdrawn a=passed passed; a=failed passed", "J / a passed"},
	} {
		fake := &fakeEnvironment{world: newWorld(t, 0)}
		environment := &scriptedEnvironment{fake, &fakeWorker{environment: fake}, strings.Split(c.attempts, ";")}
		plan := &Plan{Options: Options{MaxWorkers: 1, Retries: len(environment.attempts) - 1}, Run: event.Run{Profiles: []result.Leg{{}}}}
		for _, job := range []*suite.Job{{ID: "J", Script: &suite.Script{}}, {ID: "J / taken"}} {
			job.Package = &suite.Package{}
			plan.Run.Items = append(plan.Run.Items, event.Item{ID: job.ID, ReportsCases: job.Script != nil})
			plan.Tasks = append(plan.Tasks, Task{Job: job, Environment: environment})
		}
		var run event.Collector
		if err := Run(t.Context(), plan, pool.New(1), &run); err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		var got []string
		for _, item := range run.Result().Items {
			status := item.Profiles[0].Status
			if item.Profiles[0].Flaky {
				status = "flaky"
			}
			got = append(got, fmt.Sprint(item.ID, " ", status))
		}
		if want := c.want + ", J / taken passed"; strings.Join(got, ", ") != want {
			t.Errorf("%s: got %q, want %s", name, got, want)
		}
	}
}
