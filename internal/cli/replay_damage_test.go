package cli

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jlci/jlci/internal/command"
	"github.com/jlci/jlci/internal/command/commandtest"
	"github.com/jlci/jlci/internal/testjulia"
)

const greenLog = `{"type":"run_started","time":"2026-01-02T03:04:05Z","version":1,"run":{"id":"r","root":"/repo","found":1,` +
	`"profiles":[{"name":"Default","root":"/repo","allow_failure":false}],"items":[{"id":"é","name":"é","uri":"file:///repo/t.jl","line":1}]}}
{"type":"item_started","time":"2026-01-02T03:04:06Z","item":"é","profile":"Default","attempt":1,"process":"1"}
{"type":"item_finished","time":"2026-01-02T03:04:07Z","item":"é","profile":"Default","outcome":{"status":"passed","attempts":1}}
{"type":"run_finished","time":"2026-01-02T03:04:08Z","complete":true}
`

// replayText replays log as the file dir/log.
func replayText(t *testing.T, dir, log string, args ...string) (stdout, stderr string, code int) {
	t.Helper()
	path := filepath.Join(dir, "log")
	if err := os.WriteFile(path, []byte(log), 0o666); err != nil {
		t.Fatal(err)
	}
	var out, complaints bytes.Buffer
	code = Main(t.Context(), commandtest.Host(&out, &complaints), append([]string{"replay", path}, args...))
	return out.String(), complaints.String(), code
}

func TestALogCutAtAnyByteIsNeverGreen(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	for _, log := range []string{greenLog, strings.Replace(greenLog, `"allow_failure":false`, `"allow_failure":true`, 1)} {
		// The last newline is no part of an event, and editors drop it.
		for cut := range len(log) - 1 {
			stdout, stderr, code := replayText(t, dir, log[:cut], "--format=json", "--compact")
			want := command.ExitFailed
			if cut < strings.Index(log, "\n") {
				want = command.ExitUsage
			}
			if code != want || !strings.Contains(stderr, "cut short") || strings.HasPrefix(stdout, `{"status":"passed"`) {
				t.Fatalf("cut at %d: exit %d, want %d\n%s%s", cut, code, want, stdout, stderr)
			}
		}
	}
}

func TestALogAsPeopleSaveItReplaysTheSame(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	want, _, _ := replayText(t, dir, greenLog, "--format=results")
	for name, log := range map[string]string{
		"as written":      greenLog,
		"BOM and CRLF":    "\ufeff" + strings.ReplaceAll(greenLog, "\n", "\r\n"),
		"blank lines":     "\n" + strings.ReplaceAll(greenLog, "\n", "\n \n"),
		"no last newline": strings.TrimSpace(greenLog),
		"unknown keys":    strings.ReplaceAll(greenLog, `"time"`, `"new":[1],"time"`),
		"an unknown type": strings.Replace(greenLog, "\n", "\n"+`{"type":"new","time":"2026-01-02T03:04:05Z","item":{}}`+"\n", 1),
	} {
		if got, stderr, code := replayText(t, dir, log, "--format=results"); got != want || code != command.ExitPassed {
			t.Errorf("%s: exit %d\n%s%s", name, code, got, stderr)
		}
	}
}

func TestARefusedLogNamesTheCauseAndChangesNoFile(t *testing.T) {
	t.Parallel()
	dir, lines := t.TempDir(), strings.SplitAfter(greenLog, "\n")
	for cause, log := range map[string]string{
		"format version 2, and this jlci reads up to version 1": `{"type":"run_started","version":2,"run":"another shape"}` + "\n",
		"line 1: not an event log":                              `{"testitems": []}`,
		"line 2: not an event":                                  lines[0] + lines[1][:20] + "\n" + lines[2] + lines[3],
		"line 3: a damaged item_finished event":                 strings.Replace(greenLog, `"attempts":1`, `"attempts":"one"`, 1),
		"line 4: item_finished for \"é\", which has already":    lines[0] + lines[1] + lines[2] + lines[2] + lines[3],
		"line 5: run_started follows run_finished":              greenLog + greenLog,
	} {
		testjulia.WriteFiles(t, dir, map[string]string{"kept.xml": "kept"})
		_, stderr, code := replayText(t, dir, log, "--junit-xml", filepath.Join(dir, "kept.xml"))
		if kept, _ := os.ReadFile(filepath.Join(dir, "kept.xml")); code != command.ExitUsage || !strings.Contains(stderr, cause) || string(kept) != "kept" {
			t.Errorf("%s: exit %d, %q\n%s", cause, code, kept, stderr)
		}
	}
}

func TestAnUnwritableReportStopsNoOther(t *testing.T) {
	t.Parallel()
	for _, unwritable := range []string{"jsonl", "tap", "results"} {
		dir := t.TempDir()
		_, stderr, code := replayText(t, dir, greenLog, "--report", unwritable+"="+filepath.Join(dir, "log", "below a file"),
			"--junit-xml", filepath.Join(dir, "new", "junit.xml"), "--report", "teamcity="+filepath.Join(dir, "new", "teamcity"))
		written, _ := os.ReadDir(filepath.Join(dir, "new"))
		if code != command.ExitUsage || !strings.Contains(stderr, "cannot write "+unwritable+" to ") || len(written) != 2 {
			t.Errorf("%s: exit %d, wrote %v\n%s", unwritable, code, written, stderr)
		}
	}
}

func TestReportPathsThatCollideAreRefused(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	for cause, args := range map[string][]string{
		"give each its own file":    {"--results-json", filepath.Join(dir, "out"), "--junit-xml", dir + "/./out"},
		"give one of them a file":   {"--format=tap", "--report=junit=-"},
		"is the log being replayed": {"--results-json", filepath.Join(dir, "log")},
	} {
		if _, stderr, code := replayText(t, dir, greenLog, args...); code != command.ExitUsage || !strings.Contains(stderr, cause) {
			t.Errorf("%v: exit %d\n%s", args, code, stderr)
		}
	}
}
