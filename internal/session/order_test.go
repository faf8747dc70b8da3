package session

import (
	"strings"
	"testing"
	"time"

	"github.com/jlci/jlci/internal/history"
	"github.com/jlci/jlci/internal/suite"
)

func TestAScriptWithoutHistoryStartsFirst(t *testing.T) {
	jobs := []*suite.Job{{ID: "new"}, {ID: "long"}, {ID: "script", Script: &suite.Script{}}}
	for want, past := range map[string]history.History{
		"script new long": nil,
		"script long new": {"long": {Duration: time.Hour}},
		"long script new": {"long": {Duration: time.Hour}, "script": {Duration: time.Minute}},
		"new script long": {"new": {Failed: true}},
	} {
		var order []string
		for _, job := range byDuration(jobs, past) {
			order = append(order, job.ID)
		}
		if got := strings.Join(order, " "); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
