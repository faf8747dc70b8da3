// Package testsets turns what a script's worker says of its test sets into cases.
//
// A failure in a script does not always fail it: the script may catch it, or throw its set away. So a case is reported
// as it ends only if the worker expects it to count. Any other is held until that is known, and one that was reported
// in error is withdrawn.
package testsets

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/worker/protocol"
)

const (
	// MaxCases is how many cases a script may have before its passing sets fold into their parents.
	MaxCases = result.MaxScriptCases
	// maxRemembered bounds the sets that are kept after folding, in case the worker names them again.
	maxRemembered  = 3 * MaxCases
	maxLostInTasks = 100
)

// Case is a test set with tests of its own, or a file's tests outside any set. It leaves out the sets inside it.
type Case struct {
	// Key tells it from the script's other cases.
	Key      int
	Name     string
	File     string
	Line     int
	Status   result.Status
	Counts   result.TestCounts
	Messages []result.Message
	Output   string
	Duration time.Duration
	// Group is what SetGroup gave its set or the nearest around that, or else 0.
	Group int
}

// Buffer keeps a bounded part of any amount of output.
type Buffer interface {
	io.Writer
	Take() string
}

// Config says where a Tracker's cases go.
type Config struct {
	// Script is the path of the script.
	Script    string
	Finished  func(Case)
	Withdrawn func(key int)
	NewBuffer func() Buffer
}

// Tracker follows one run of a script. Its methods take the worker's messages in order.
type Tracker struct {
	Config
	// sets has them by id, until their outermost set has ended.
	sets map[int]*set
	// open are the sets that have not run to their end, in the order of their starts.
	open []*set
	// failing are the trees that have ended with a failure, in order.
	failing []*tree
	// pendingFailures has the failures that came before the message of their set.
	pendingFailures map[int][]result.Message
	// lostInTasks are failed tests in tasks that have no set. They belong to the set that then waits for the task.
	lostInTasks []result.Message
	// files has the unreported tests outside sets.
	files []*set
	// outside has the output that belongs to no case.
	outside set
	// reported and reportedFailing count the cases that stand.
	reported, reportedFailing int
	lastKey                   int
	// testsFailed and threw say what the script has ended a statement with.
	testsFailed, threw bool
}

// tree is an outermost set with all that are inside it, or one failure outside any set.
type tree struct {
	id      int
	members []*set
	// held have ended, and wait to be reported.
	held []*set
	// throws says that its failures become an exception, and confirmed that they are known to fail the script.
	throws, confirmed bool
	inTask            bool
}

type state int

const (
	running state = iota
	// cutShort is a set that was running when the process began to exit.
	cutShort
	held
	reported
	// gone is a set that was folded into another, or that Test does not count.
	gone
)

type set struct {
	Case
	id     int
	parent *set
	tree   *tree
	state  state
	// isLoose marks a failure outside any set, which joins its file's case.
	isLoose bool
	// wasInterrupted marks the set that was running then. It is a case even without tests, to say where the script was.
	wasInterrupted     bool
	ordinary, uncaught bool
	// provisional are its failures so far, which stand if it never ends.
	provisional       []result.Message
	provisionalCounts result.TestCounts
	// folded has the tests of the sets that were folded into it.
	folded  result.TestCounts
	started time.Time
	output  Buffer
}

// New makes a Tracker.
func New(config Config) *Tracker {
	return &Tracker{Config: config, sets: map[int]*set{}, pendingFailures: map[int][]result.Message{}}
}

// Running is the name of the latest set that is running, if there is one.
func (t *Tracker) Running() (name string, ok bool) {
	if len(t.open) == 0 {
		return "", false
	}
	return t.open[len(t.open)-1].Name, true
}

// Name is that of the set with this id, or "".
func (t *Tracker) Name(id int) string {
	if s := t.sets[id]; s != nil {
		return s.Name
	}
	return ""
}

// SetGroup marks the cases of a set that has just started. Their tests never fold into those of another group.
func (t *Tracker) SetGroup(id, group int) {
	if s := t.sets[id]; s != nil && group != 0 {
		s.Group = group
	}
}

// Printed takes output from before the next message.
func (t *Tracker) Printed(output string) {
	if len(t.open) == 0 {
		t.addOutput(&t.outside, output)
	} else {
		t.addOutput(t.open[len(t.open)-1], output)
	}
}

func (t *Tracker) addOutput(s *set, output string) {
	if output == "" {
		return
	}
	if s.output == nil {
		s.output = t.NewBuffer()
	}
	_, _ = io.WriteString(s.output, output)
}

func (s *set) takeOutput() string {
	if s.output != nil {
		s.Output, s.output = s.Output+s.output.Take(), nil
	}
	return s.Output
}

// Place is where the set with this id is, or else the script's first line.
func (t *Tracker) Place(id int) (file string, line int) {
	if s := t.sets[id]; s != nil {
		return s.File, s.Line
	}
	return t.Script, 1
}

// Failed takes a failure, and the message made of it.
func (t *Tracker) Failed(failure protocol.Failure, message result.Message) {
	s := t.sets[failure.Set]
	switch {
	case !failure.IsProvisional || s == nil:
		t.pendingFailures[failure.Set] = append(t.pendingFailures[failure.Set], message)
	case failure.IsError:
		s.provisional, s.provisionalCounts.Errored = append(s.provisional, message), s.provisionalCounts.Errored+1
	default:
		s.provisional, s.provisionalCounts.Failed = append(s.provisional, message), s.provisionalCounts.Failed+1
	}
}

// Started takes the start of a set.
func (t *Tracker) Started(m protocol.SetStarted) {
	s := t.add(m.Set, t.sets[m.Parent], m.Name, m.File, m.Line)
	s.ordinary, s.uncaught, s.started = m.IsOrdinary, m.IsUncaught, time.Now()
	if s.parent == nil {
		s.tree.throws, s.tree.inTask = m.IsOrdinary, m.IsInTask
		s.Group = t.runningGroup()
	}
	t.open = append(t.open, s)
}

// runningGroup is that of the script's own task.
func (t *Tracker) runningGroup() int {
	for _, s := range slices.Backward(t.open) {
		if !s.tree.inTask {
			return s.Group
		}
	}
	return 0
}

func (t *Tracker) add(id int, parent *set, name, file string, line int) *set {
	t.lastKey++
	s := &set{Case: Case{Key: t.lastKey, Name: cmp.Or(name, "test set"), File: file, Line: line}, id: id, parent: parent}
	if parent == nil {
		s.tree = &tree{id: id}
	} else {
		s.tree, s.Name, s.Group = parent.tree, parent.Name+" / "+s.Name, parent.Group
	}
	switch {
	case file != "":
	case parent != nil:
		s.File, s.Line = parent.File, parent.Line
	default:
		s.File, s.Line = t.Script, 1
	}
	t.sets[id], s.tree.members = s, append(s.tree.members, s)
	return s
}

// Ended takes the end of a set. It returns false if that set is not running.
func (t *Tracker) Ended(m protocol.SetEnded) bool {
	s := t.sets[m.Set]
	if s == nil || s.state != running {
		return false
	}
	t.setResults(s, m.Counts)
	s.addElapsed(time.Duration(m.Elapsed))
	if !m.IsComplete {
		s.state = cutShort
		return true
	}
	t.open = slices.DeleteFunc(t.open, func(other *set) bool { return other == s })
	switch {
	case s.parent == nil:
		t.hold(s)
		t.endTree(s.tree, s.uncaught)
	case s.ordinary && (s.uncaught || !s.Status.Failing()):
		t.report(s)
	default:
		t.hold(s)
	}
	return true
}

// addElapsed counts time that the set's parent has in its own elapsed time too.
func (s *set) addElapsed(elapsed time.Duration) {
	s.Duration += elapsed
	if s.parent != nil {
		s.parent.Duration -= elapsed
	}
}

// setResults gives s its final tests, with the failures that came just before them.
func (t *Tracker) setResults(s *set, counts protocol.Counts) {
	s.Counts, s.Messages, s.provisional = result.TestCounts(counts), t.pendingFailures[s.id], nil
	delete(t.pendingFailures, s.id)
	unsent := s.Counts.Failed + s.Counts.Errored - int64(len(s.Messages))
	switch {
	case unsent > 0 && len(s.Messages) == 0:
		s.Messages = []result.Message{s.message(fmt.Sprintf("This test set counted %d failed and %d errored tests, and kept nothing more of them", s.Counts.Failed, s.Counts.Errored))}
	case unsent > 0:
		s.Messages = append(s.Messages, s.message(fmt.Sprintf("… and %d more failures, not shown", unsent)))
	}
	s.setStatus()
}

func (s *set) setStatus() {
	switch {
	case s.Counts.Failed > 0 && s.Counts.Errored == 0:
		s.Status = result.Failed
	case len(s.Messages) > 0:
		s.Status = result.Errored
	default:
		s.Status = result.Passed
	}
}

func (s *set) message(text string) result.Message {
	return result.Message{Message: text, URI: result.FileURI(s.File), Line: s.Line, Column: 1}
}

// Found takes a set that ran unseen, or whose results have changed.
func (t *Tracker) Found(m protocol.SetFound) {
	s := t.sets[m.Set]
	if s == nil {
		parent := t.sets[m.Parent]
		// The parent was folded and forgotten.
		if parent == nil && len(t.open) > 0 {
			parent = t.open[len(t.open)-1]
		}
		s = t.add(m.Set, parent, m.Name, m.File, m.Line)
		s.addElapsed(time.Duration(m.Elapsed))
	}
	t.withdraw(s)
	t.setResults(s, m.Counts)
	if s.state != held {
		t.hold(s)
	}
}

// Dropped takes a set that Test does not count.
func (t *Tracker) Dropped(m protocol.SetDropped) {
	if s := t.sets[m.Set]; s != nil {
		t.withdraw(s)
		s.state, t.open = gone, slices.DeleteFunc(t.open, func(other *set) bool { return other == s })
	}
}

func (t *Tracker) hold(s *set) {
	s.state, s.tree.held = held, append(s.tree.held, s)
}

func (t *Tracker) withdraw(s *set) {
	if s.state == reported {
		t.countCase(s, -1)
		t.Withdrawn(s.Key)
	}
}

func (t *Tracker) countCase(s *set, change int) {
	t.reported += change
	if s.Status.Failing() {
		t.reportedFailing += change
	}
}
