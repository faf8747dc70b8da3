package worker

import (
	"errors"
	"io"

	"github.com/jlci/jlci/internal/worker/protocol"
	"github.com/jlci/jlci/internal/worker/testsets"
)

// Listener follows a job while it runs. Only a script calls its functions, and it needs them all.
type Listener struct {
	// Output, if not nil, receives what the job prints, as it comes.
	Output io.Writer
	// SetRunning is given the name of the test set that is running whenever that changes, or "".
	SetRunning   func(name string)
	CaseFinished func(Case)
	// CaseWithdrawn takes back the case with this Key, whose results the script has discarded or changed. It may finish again.
	CaseWithdrawn func(key int)
	// Guide is nil unless only a part of the script is to run.
	Guide Guide
}

// Guide decides which of a script's test sets one process runs. The process waits for its answers.
type Guide interface {
	Included(protocol.FileIncluded)
	// Expands reports whether the set could run. parent is the name of the running set, or "".
	Expands(set protocol.SetExpands, parent string) bool
	// Reaches also gives the Group of the set's cases, or 0 to leave that as it is.
	Reaches(set protocol.SetReached, name string) (answer protocol.Answer, group int)
	Ended(protocol.SetEnded)
	// IsSplit says that other processes go on if this one ends early.
	IsSplit() bool
}

// ErrNotNeeded is the cause with which to cancel a script's process whose work the others have done.
var ErrNotNeeded = errors.New("the process is not needed")

// Case is a finished part of a script. Its messages and output are not repeated in the job's Reply.
type Case = testsets.Case
