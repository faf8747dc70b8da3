package ingest

import (
	"regexp"
	"slices"
	"strconv"

	"github.com/jlci/jlci/internal/result"
)

// Node's test runner writes a test that has subtests just as it writes a describe: as a <testsuite>, with no
// outcome. It counts the test but not the describe, and only the totals in its closing comments say how many tests there were.

var nodeTotal = regexp.MustCompile(`^ (suites|pass|fail|cancelled) (\d+) $`)

// parent is a <testsuite>, which may stand for a test.
type parent struct {
	Case
	hasFailure bool
}

// nodeParentCases makes cases of the tests that root's totals count and that cases lack. It gives none for another tool's file.
func nodeParentCases(root *element, cases []Case, parents []parent) []Case {
	totals := map[string]int{}
	for _, comment := range root.comments {
		if match := nodeTotal.FindStringSubmatch(comment); match != nil {
			totals[match[1]], _ = strconv.Atoi(match[2])
		}
	}
	if _, isNode := totals["suites"]; !isNode {
		return nil
	}
	passed, failed := totals["pass"], totals["fail"]+totals["cancelled"]
	for _, c := range cases {
		if c.Outcome.Status == result.Passed {
			passed--
		} else if c.failing() {
			failed--
		}
	}
	var tests, withoutFailure []Case
	for _, p := range parents {
		if !p.hasFailure {
			withoutFailure = append(withoutFailure, p.Case)
		} else if failed > 0 {
			tests = append(tests, p.withStatus(result.Failed, "A subtest failed."))
			failed--
		}
	}
	// The remaining tests can be named only if all of them had the same status. Otherwise any name would be a guess.
	add := func(count int, status result.Status, message string) {
		ended := withoutFailure
		if count != len(withoutFailure) {
			nameless := Case{Name: "a test with subtests", ID: "::a test with subtests", Outcome: result.Outcome{Attempts: 1}}
			ended = slices.Repeat([]Case{nameless}, min(max(count, 0), len(withoutFailure)+1))
		}
		for _, c := range ended {
			tests = append(tests, c.withStatus(status, message))
		}
	}
	add(failed, result.Errored, "Node counts a failure of a test whose subtests passed, and its JUnit file does not say how.")
	if failed == len(withoutFailure) {
		withoutFailure = nil
	}
	add(min(passed, len(withoutFailure)), result.Passed, "")
	return tests
}
