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

// Severity orders statuses from passed up to crash. A status that jlci does not know is worst.
func (s Status) Severity() int {
	switch s {
	case Passed:
		return 0
	case Skipped:
		return 1
	case Failed:
		return 2
	case Errored:
		return 3
	case Timeout:
		return 4
	case Crash:
		return 5
	}
	return 6
}

// Known reports whether s is one of the statuses of the results file.
func (s Status) Known() bool {
	return s.Severity() <= Crash.Severity()
}
