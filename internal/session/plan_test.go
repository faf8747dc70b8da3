package session

import (
	"strings"
	"testing"
	"time"

	"github.com/jlci/jlci/internal/history"
	"github.com/jlci/jlci/internal/option"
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

func TestRerunCommandKeepsEveryArgument(t *testing.T) {
	p := planner{request: option.Defaults[Request]()}
	p.request.Path, p.request.Runtests, p.request.Workers.TestArgs = "-odd", "always", []string{"--flag", "", "a b"}
	const want = `jlci run ./-odd --failed --runtests=always --test-arg=--flag --test-arg= '--test-arg=a b'`
	if got := p.rerunCommand(); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
