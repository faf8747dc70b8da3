package cli

import (
	"bytes"
	"flag"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/jlci/jlci/internal/command"
	"github.com/jlci/jlci/internal/command/commandtest"
	"github.com/jlci/jlci/internal/format"
	"github.com/jlci/jlci/internal/testjulia"
)

var updateFormats = flag.Bool("update-formats", false, "rewrite the formats' golden files")

func replayed(t *testing.T, args ...string) (string, int) {
	t.Helper()
	var stdout bytes.Buffer
	code := Main(t.Context(), commandtest.Host(&stdout, io.Discard), append([]string{"replay"}, args...))
	return stdout.String(), code
}

func TestReplayGolden(t *testing.T) {
	for _, f := range format.All {
		got, code := replayed(t, versionOneLog, "--format", f.Name)
		if !format.Recognize([]byte(got)) {
			t.Errorf("a stale %s file would not be recognised", f.Name)
		}
		golden := "testdata/formats/" + f.Name + ".golden"
		if *updateFormats {
			testjulia.WriteFiles(t, ".", map[string]string{golden: got})
		}
		want, err := os.ReadFile(golden)
		if diff := cmp.Diff(string(want), got); err != nil || diff != "" || code != command.ExitFailed {
			t.Errorf("%s: exit %d, %v\n%s", f.Name, code, err, diff)
		}
	}
}

func TestReplayGivesTheLiveBytes(t *testing.T) {
	t.Parallel()
	checkout, out := t.TempDir(), t.TempDir()
	testjulia.WriteFiles(t, checkout, map[string]string{
		"Project.toml": "name = \"P\"\nuuid = \"0c5f4e1a-8d27-4b63-a9f0-7e3d1c2b5a48\"\n",
		"src/P.jl":     "module P\nf(x) = x + 1\ng(x) = x + 2\nend\n",
		"test/t.jl":    "@testitem \"a\" begin\nprintln(\"<é>\")\n@test P.f(1) == 3\nend\n",
	})
	args := []string{"run", checkout, "--julia-cmd", testjulia.Path(t, "1.10")}
	for _, f := range format.All {
		args = append(args, "--report", f.Name+"="+filepath.Join(out, f.Name))
	}
	var shown bytes.Buffer
	if code := Main(t.Context(), commandtest.Host(&shown, io.Discard, testjulia.Env(testjulia.SharedDepot(t))...), args); code != command.ExitFailed {
		t.Fatalf("exit %d\n%s", code, &shown)
	}
	moved := filepath.Join(t.TempDir(), "moved")
	if os.Rename(out, moved) != nil || os.RemoveAll(checkout) != nil {
		t.Fatal("cannot move the log and delete the checkout")
	}
	for _, f := range format.All {
		live, _ := os.ReadFile(filepath.Join(moved, f.Name))
		if got, code := replayed(t, filepath.Join(moved, "jsonl"), "--format", f.Name); got != string(live) || code != command.ExitFailed {
			t.Errorf("%s: exit %d\n%s", f.Name, code, cmp.Diff(string(live), got))
		}
		if f.Name == "lcov" && !strings.Contains(string(live), "SF:src/P.jl\nDA:2,1\nDA:3,0\n") {
			t.Errorf("f ran and g did not:\n%s", live)
		}
	}
}
