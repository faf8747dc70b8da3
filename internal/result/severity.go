package result

import "cmp"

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

// Worse is the worse of two statuses.
func Worse(a, b Status) Status {
	if compareStatuses(a, b) >= 0 {
		return a
	}
	return b
}

func compareStatuses(a, b Status) int {
	return cmp.Or(cmp.Compare(a.Severity(), b.Severity()), cmp.Compare(a, b))
}
