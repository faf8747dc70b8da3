package merge

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"

	"github.com/jlci/jlci/internal/result"
)

// onePerProfile sorts an item's outcomes by profile, and merges those of the same profile.
func onePerProfile(outcomes []result.Outcome) []result.Outcome {
	ascending := true
	for i := 1; i < len(outcomes) && ascending; i++ {
		ascending = outcomes[i-1].ProfileName < outcomes[i].ProfileName
	}
	if ascending {
		return outcomes
	}
	slices.SortFunc(outcomes, func(a, b result.Outcome) int { return cmp.Compare(a.ProfileName, b.ProfileName) })
	distinct := outcomes[:0]
	for start := 0; start < len(outcomes); {
		end := start + 1
		for end < len(outcomes) && outcomes[end].ProfileName == outcomes[start].ProfileName {
			end++
		}
		distinct = append(distinct, worstOutcome(outcomes[start:end]))
		start = end
	}
	return distinct
}

// worstOutcome is the worst of an item's results on one profile. It keeps the messages of every one that
// failed, so that no failure is hidden behind another.
func worstOutcome(outcomes []result.Outcome) result.Outcome {
	if len(outcomes) == 1 {
		return outcomes[0]
	}
	worst := slices.MaxFunc(outcomes, compareOutcomes)
	var messages []result.Message
	for _, outcome := range outcomes {
		if outcome.Status == worst.Status || outcome.Status.Failing() {
			messages = append(messages, outcome.Messages...)
		}
	}
	slices.SortFunc(messages, compareMessages)
	worst.Messages = slices.CompactFunc(messages, func(a, b result.Message) bool { return compareMessages(a, b) == 0 })
	return worst
}

// compareOutcomes is a total order over everything but the messages, so that a tie never depends on file order.
func compareOutcomes(a, b result.Outcome) int {
	order := cmp.Or(cmp.Compare(a.Status.Severity(), b.Status.Severity()), cmp.Compare(a.Status, b.Status),
		compareBools(a.Flaky, b.Flaky), cmp.Compare(a.Attempts, b.Attempts),
		comparePointers(a.Duration, b.Duration), comparePointers(a.Output, b.Output))
	if order != 0 {
		return order
	}
	a.Messages, b.Messages = nil, nil
	return compareEncoded(a, b)
}

func compareMessages(a, b result.Message) int {
	if order := cmp.Or(cmp.Compare(a.Line, b.Line), cmp.Compare(a.Message, b.Message), cmp.Compare(a.URI, b.URI)); order != 0 {
		return order
	}
	return compareEncoded(a, b)
}

func comparePointers[T cmp.Ordered](a, b *T) int {
	if a == nil || b == nil {
		return compareBools(a != nil, b != nil)
	}
	return cmp.Compare(*a, *b)
}

// compareEncoded breaks a rare tie by comparing every field, including any that is added later.
func compareEncoded[T any](a, b T) int {
	left, _ := json.Marshal(a)
	right, _ := json.Marshal(b)
	return bytes.Compare(left, right)
}
