package testsets

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/worker/protocol"
)

const scriptFile = "/P/test/runtests.jl"

type wholeBuffer struct{ strings.Builder }

func (b *wholeBuffer) Take() string { return b.String() }

// fakeWorker sends a Tracker the messages that a worker would, and keeps the cases that stand.
type fakeWorker struct {
	*testing.T
	tracker *Tracker
	lastID  int
	open    []int
	cases   map[int]Case
	// order has the key of each case that has finished.
	order []int
}

func newFakeWorker(t *testing.T) *fakeWorker {
	w := &fakeWorker{T: t, cases: map[int]Case{}}
	w.tracker = New(Config{
		Script:    scriptFile,
		NewBuffer: func() Buffer { return &wholeBuffer{} },
		Finished: func(c Case) {
			if _, stands := w.cases[c.Key]; stands {
				t.Errorf("%s finished twice", c.Name)
			}
			w.cases[c.Key], w.order = c, append(w.order, c.Key)
		},
		Withdrawn: func(key int) {
			if _, stands := w.cases[key]; !stands {
				t.Errorf("case %d was withdrawn, but did not stand", key)
			}
			delete(w.cases, key)
			w.order = slices.DeleteFunc(w.order, func(other int) bool { return other == key })
		},
	})
	return w
}

// setKind is what the worker expects of a set as it starts.
type setKind struct{ ordinary, uncaught bool }

var (
	usual   = setKind{ordinary: true, uncaught: true}
	inTry   = setKind{ordinary: true}
	ownType = setKind{}
)

func (w *fakeWorker) nextID() int {
	w.lastID++
	return w.lastID
}

func (w *fakeWorker) start(name string, kind setKind) int {
	m := protocol.SetStarted{Set: w.nextID(), Name: name, File: scriptFile, Line: 1, IsOrdinary: kind.ordinary, IsUncaught: kind.uncaught}
	if len(w.open) > 0 {
		m.Parent = w.open[len(w.open)-1]
	}
	w.open = append(w.open, m.Set)
	w.tracker.Started(m)
	return m.Set
}

// fail sends a failure of the innermost set as it happens.
func (w *fakeWorker) fail(text string) {
	w.tracker.Failed(protocol.Failure{Set: w.open[len(w.open)-1], IsProvisional: true}, result.Message{Message: text})
}

// sendFailures comes before the message that has the counts.
func (w *fakeWorker) sendFailures(id int, counts protocol.Counts) {
	for index := range counts.Failed + counts.Errored {
		w.tracker.Failed(protocol.Failure{Set: id, IsError: index >= counts.Failed}, result.Message{Message: fmt.Sprint("failure in ", id)})
	}
}

func (w *fakeWorker) end(counts protocol.Counts) {
	id := w.open[len(w.open)-1]
	w.open = w.open[:len(w.open)-1]
	w.sendFailures(id, counts)
	if !w.tracker.Ended(protocol.SetEnded{Set: id, Counts: counts, IsComplete: true}) {
		w.Fatalf("the end of set %d was refused", id)
	}
}

func (w *fakeWorker) set(name string, kind setKind, counts protocol.Counts) int {
	id := w.start(name, kind)
	w.end(counts)
	return id
}

// confirm says that the script did not catch a failure.
func (w *fakeWorker) confirm(id int) {
	if !w.tracker.TestsFailed(protocol.TestsFailed{Set: id}) {
		w.Fatalf("the failure of set %d was refused", id)
	}
}

func (w *fakeWorker) totals() (sum result.TestCounts) {
	for _, c := range w.cases {
		sum.Add(c.Counts)
	}
	return sum
}

// hasCases checks those from the given position on.
func (w *fakeWorker) hasCases(from int, want ...string) {
	w.Helper()
	var got []string
	for _, key := range w.order[min(from, len(w.order)):] {
		c := w.cases[key]
		got = append(got, strings.TrimSpace(fmt.Sprint(c.Name, " ", c.Status, " ", c.Counts, " ", c.Output)))
	}
	if !slices.Equal(got, want) {
		w.Errorf("the cases are\n%.2000s", strings.Join(got, "\n"))
	}
}

var (
	onePass    = protocol.Counts{Passed: 1}
	oneFailure = protocol.Counts{Failed: 1}
	exitsWell  = Ending{Status: result.Passed}
)

func TestPassingSetsFoldPastTheLimit(t *testing.T) {
	w := newFakeWorker(t)
	outer := w.start("outer", usual)
	for range MaxCases + 2 {
		w.set("passes", usual, onePass)
	}
	w.start("middle", usual)
	w.start("folded", usual)
	w.tracker.Printed("its output")
	w.end(protocol.Counts{Passed: 3, Broken: 1})
	w.set("fails", usual, protocol.Counts{Passed: 1, Failed: 1})
	w.end(protocol.Counts{Errored: 1})
	w.end(onePass)
	w.confirm(outer)
	w.set("later", usual, protocol.Counts{Passed: 10})
	w.tracker.End(exitsWell)
	w.hasCases(MaxCases, "outer / middle / fails failed {1 1 0 0}", "outer / middle errored {3 0 1 1} its output", "runtests.jl passed {13 0 0 0}")
}

func TestAMillionSetsTakeLittleMemory(t *testing.T) {
	heap := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	before := heap()
	w := newFakeWorker(t)
	w.start("outer", usual)
	for range 1000 {
		w.start("middle", usual)
		for range 1000 {
			w.set("inner", usual, onePass)
		}
		w.end(protocol.Counts{})
	}
	if used := heap() - before; used > 30<<20 {
		t.Errorf("%d MB are in use", used>>20)
	}
	w.end(protocol.Counts{})
	w.tracker.End(exitsWell)
	if got := w.totals(); got != (result.TestCounts{Passed: 1e6}) || len(w.cases) != MaxCases+1 {
		t.Errorf("%d cases count %v", len(w.cases), got)
	}
}

func TestAnAbortReportsTheHeldSets(t *testing.T) {
	w := newFakeWorker(t)
	w.set("caught", inTry, oneFailure)
	w.start("outer", inTry)
	w.set("held", inTry, oneFailure)
	w.start("perhaps thrown away", ownType)
	w.set("inner", ownType, oneFailure)
	w.end(oneFailure)
	w.start("running", inTry)
	w.fail("before the abort")
	w.tracker.Printed("before, ")
	w.hasCases(0)
	summary := w.tracker.End(Ending{Status: result.Crash, Message: result.Message{Message: "aborted"}, Output: "after"})
	w.hasCases(0, "outer / held failed {0 1 0 0}", "outer / running crash {0 1 0 0} before, after", "caught failed {0 1 0 0}")
	if messages := w.cases[w.order[1]].Messages; len(messages) != 2 || messages[0].Message != "before the abort" || messages[1].URI != result.FileURI(scriptFile) {
		t.Errorf("the messages are %+v", messages)
	}
	if len(summary.Warnings) > 0 {
		t.Errorf("the warnings are %+v", summary.Warnings)
	}
}

func TestAFailureThatIsPendingCountsAfterAGoodExit(t *testing.T) {
	w := newFakeWorker(t)
	w.set("caught", inTry, oneFailure)
	w.start("outer", inTry)
	w.set("pending", inTry, oneFailure)
	summary := w.tracker.End(exitsWell)
	w.hasCases(0, "outer / pending failed {0 1 0 0}")
	if got := summary.Warnings; len(got) != 2 || got[0].Message != exitWarning || !strings.HasPrefix(got[1].Message, caughtWarning) {
		t.Errorf("the warnings are %+v", got)
	}
}

func TestAnInterruptionKeepsWhatHasHappened(t *testing.T) {
	w := newFakeWorker(t)
	w.confirm(w.set("first", usual, oneFailure))
	w.start("outer", usual)
	w.set("passes", usual, onePass)
	w.set("fails", usual, oneFailure)
	w.start("failing", usual)
	w.fail("so far")
	w.start("running", usual)
	summary := w.tracker.End(Ending{Status: result.Skipped, Output: "last words"})
	w.hasCases(0, "first failed {0 1 0 0}", "outer / passes passed {1 0 0 0}", "outer / fails failed {0 1 0 0}",
		"outer / failing / running skipped {0 0 0 0} last words", "outer / failing failed {0 1 0 0}")
	if len(summary.Warnings) > 0 || !summary.HasCases {
		t.Errorf("the summary is %+v", summary)
	}
}

func TestFailedTestsStayRedWhenTheirSetIsGone(t *testing.T) {
	w := newFakeWorker(t)
	outer := w.start("outer", usual)
	inner := w.set("inner", usual, oneFailure)
	w.confirm(outer)
	w.tracker.Dropped(protocol.SetDropped{Set: inner})
	w.end(onePass)
	w.tracker.End(exitsWell)
	w.hasCases(0, "outer passed {1 0 0 0}", "runtests.jl errored {0 0 0 0}")
}

func TestMessagesOutOfPlaceAreRefused(t *testing.T) {
	w := newFakeWorker(t)
	id := w.set("passes", usual, onePass)
	if w.tracker.Ended(protocol.SetEnded{Set: id}) || w.tracker.TestsFailed(protocol.TestsFailed{Set: id}) || w.tracker.Threw(protocol.ScriptThrew{Set: id + 1}) {
		t.Error("a message was taken")
	}
}

// From Julia 1.13 a task's set is inside the set that started the task.
func TestASetThatOutlivesItsOutermostSet(t *testing.T) {
	w := newFakeWorker(t)
	outer, late := w.start("outer", usual), w.start("late", usual)
	w.tracker.Ended(protocol.SetEnded{Set: outer, Counts: protocol.Counts{Passed: 1}, IsComplete: true})
	w.sendFailures(late, protocol.Counts{Failed: 1})
	w.tracker.Ended(protocol.SetEnded{Set: late, Counts: protocol.Counts{Passed: 2, Failed: 1}, IsComplete: true})
	summary := w.tracker.End(Ending{Status: result.Passed})
	if c := w.cases[w.order[1]]; c.Name != "outer / late" || c.Status != result.Passed || c.Counts.Passed != 2 || !strings.Contains(fmt.Sprint(summary.Warnings), taskWarning) {
		t.Errorf("%+v\n%+v", w.cases, summary)
	}
}
