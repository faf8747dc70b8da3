package worker

import (
	"io"
	"time"

	"github.com/jlci/jlci/internal/result"
)

// Listener follows a job while it runs. Either field may be nil.
type Listener struct {
	// Output receives what the job prints, as it comes.
	Output io.Writer
	// CaseFinished is called, before Run returns, for each case of a job that reports cases.
	CaseFinished func(Case)
}

// Case is a finished part of a job. Its messages and output are not repeated in the job's Reply.
type Case struct {
	Name     string
	File     string
	Line     int
	Status   result.Status
	Messages []result.Message
	Output   string
	Duration time.Duration
}
