package action

import (
	"encoding/json"
	"io"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/jlci/jlci/internal/command/commandtest"
	"github.com/jlci/jlci/internal/paths"
	"github.com/jlci/jlci/internal/testjulia"
)

func TestEachFileAndFolderComesFromItsLastAttempt(t *testing.T) {
	dir := t.TempDir()
	testjulia.WriteFiles(t, filepath.Join(dir, "attempts"), map[string]string{
		"must-pass/1/once.json": "1", "must-pass/1/once/1.log": "1",
		"must-pass/1/again.json": "1", "must-pass/1/again/stale.log": "1", "must-pass/10/again.json": "10", "must-pass/10/again/1.log": "10",
		"must-pass/2/again.json":     "2",
		"must-pass/1/only-logs.json": "1", "must-pass/2/only-logs/1.log": "2",
		"must-pass/1/shard-1.json": "1", "must-pass/1/shard-2.json": "1", "must-pass/3/shard-2.json": "3",
		"must-pass/11/again.json": "not yet", "must-pass/other/again.json": "no attempt", "must-pass/1/.hidden": "no leg",
		"may-fail/1/again.json": "1", "may-fail/2/again.json": "2",
	})
	// The report's verdict on these files is of no interest here.
	inputs, _ := json.Marshal(map[string]string{
		"results-path": filepath.Join(dir, "legs", "must-pass"), "allowed-failure-results-path": filepath.Join(dir, "legs", "may-fail"), "baseline": "none",
	})
	env := []string{inputsVariable + "=" + string(inputs), "RUNNER_TEMP=" + dir, "GITHUB_RUN_ATTEMPT=10"}
	Main(t.Context(), commandtest.Host(io.Discard, io.Discard, env...), []string{"report-ci-results"})
	if paths.Exists(filepath.Join(dir, "legs")) {
		t.Error("files were moved though no attempts were given")
	}
	env = append(env, attemptsVariable+"="+filepath.Join(dir, "attempts"))
	Main(t.Context(), commandtest.Host(io.Discard, io.Discard, env...), []string{"report-ci-results"})
	if diff := cmp.Diff(map[string]string{
		"must-pass/once.json": "1", "must-pass/once/1.log": "1", "must-pass/again.json": "10", "must-pass/again/1.log": "10",
		"must-pass/only-logs.json": "1", "must-pass/only-logs/1.log": "2", "must-pass/shard-1.json": "1", "must-pass/shard-2.json": "3",
		"may-fail/again.json": "2",
	}, commandtest.FilesUnder(t, filepath.Join(dir, "legs"))); diff != "" {
		t.Error(diff)
	}
}

func TestNoAttemptLeavesAnEmptyFolder(t *testing.T) {
	dir := t.TempDir()
	to := filepath.Join(dir, "must-pass")
	if err := moveLastAttempts(filepath.Join(dir, "absent"), to, 2); err != nil || len(commandtest.FilesUnder(t, to)) > 0 {
		t.Error(err)
	}
}
