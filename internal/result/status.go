package result

// Status is how an item ended.
type Status string

// The statuses of the results file.
const (
	Passed  Status = "passed"
	Failed  Status = "failed"
	Errored Status = "errored"
	Skipped Status = "skipped"
	Timeout Status = "timeout"
	Crash   Status = "crash"
)

// Failing reports whether s fails a run. A status that jlci does not know does.
func (s Status) Failing() bool {
	return s != Passed && s != Skipped
}
