package cli

import (
	"bytes"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/jlci/jlci/internal/command"
	"github.com/jlci/jlci/internal/command/commandtest"
	"github.com/jlci/jlci/internal/testjulia"
)

// Each Julia phrases its exceptions and prints its expressions in its own way.
func TestRealFailuresOfEveryJuliaAreReportedOnce(t *testing.T) {
	t.Parallel()
	env, results := testjulia.Env(testjulia.SharedDepot(t)), t.TempDir()
	jlci := func(args ...string) string {
		var stdout, stderr bytes.Buffer
		if code := Main(t.Context(), commandtest.Host(&stdout, &stderr, env...), args); code != command.ExitFailed {
			t.Errorf("jlci %v: exit code %d\n%s%s", args, code, &stdout, &stderr)
		}
		return stdout.String()
	}
	var legs sync.WaitGroup
	for _, version := range testjulia.Versions {
		julia := testjulia.Path(t, version)
		legs.Add(1)
		go func() {
			defer legs.Done()
			jlci("run", filepath.Join("testdata", "every-failure"), "--julia-cmd", julia, "--max-workers", "1", "--schedule", "contiguous",
				"--profile-name", "Julia "+version, "--results-json", filepath.Join(results, version+".json"))
		}()
	}
	legs.Wait()

	summary := jlci("report", results)
	var got []string
	for _, entry := range regexp.MustCompile("#### ❌ (.*)\n\n(.*) at `.*?(\\w+\\.jl:\\d+)` · \\*\\*(.*)\\*\\*").FindAllStringSubmatch(summary, -1) {
		got = append(got, strings.TrimSuffix(strings.Join(entry[1:], ", "), ", every leg"))
	}
	want := []string{
		"needs setup and 1 other item, Errored, items.jl:70",
		"unequal, Failed, items.jl:6",
		"differs by version, Failed, items.jl:10",
		"two on one line, Failed, items.jl:14",
		"two on one line, Failed, items.jl:14",
		"closure › inner, Failed, items.jl:19",
		"wrong exception, Failed, items.jl:24",
		"unexpected pass, Failed, items.jl:28",
		"not a boolean, Failed, items.jl:32",
		"no warning, Failed, items.jl:36",
		"throws in a test, Errored, items.jl:40",
		"throws, Errored, EveryFailure.jl:4",
		"undefined, Errored, items.jl:48",
		"no method, Errored, items.jl:53",
		"out of bounds, Errored, items.jl:57",
		"standard errors, Errored, items.jl:61",
		"standard errors, Errored, items.jl:62",
		"standard errors, Errored, items.jl:63",
		"standard errors, Errored, items.jl:64",
		"standard errors, Errored, items.jl:65",
		"standard errors, Errored, items.jl:66",
		"crashes, Crashed, items.jl:79",
		"hangs, Timed out, items.jl:83",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got)\n%s\n%s", diff, summary)
	}
	for _, value := range []string{"0    (on Julia 1.0)", "6    (on Julia 1.6)", "10    (on Julia 1.10)", "12    (on Julia 1.12)"} {
		if !strings.Contains(summary, "Actual: "+value) {
			t.Errorf("the value %q is not shown with its leg", value)
		}
	}
}
