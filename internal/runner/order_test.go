package runner

import (
	"strings"
	"testing"
	"time"

	"github.com/jlci/jlci/internal/suite"
)

func TestByDuration(t *testing.T) {
	items := []*suite.Job{
		{ID: "plain"}, {ID: "ab", Setups: []string{"A", "B"}}, {ID: "long"}, {ID: "quick"},
		{ID: "failed"}, {ID: "longest"}, {ID: "ba", Setups: []string{"B", "A"}}, {ID: "new"},
	}
	durations := map[string]time.Duration{"long": time.Second, "longest": time.Minute, "quick": 50 * time.Millisecond}
	var got []string
	for _, item := range ByDuration(items, func(id string) (time.Duration, bool) { return durations[id], id == "failed" }) {
		got = append(got, item.ID)
	}
	if order := strings.Join(got, " "); order != "failed longest long plain quick new ab ba" {
		t.Error(order)
	}
}
