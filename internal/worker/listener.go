package worker

import (
	"io"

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
}

// Case is a finished part of a script. Its messages and output are not repeated in the job's Reply.
type Case = testsets.Case
