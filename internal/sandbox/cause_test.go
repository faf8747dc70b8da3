package sandbox

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

func TestPkgsErrorsOpenWithTheirCause(t *testing.T) {
	onJulias(t, []string{"1.10"}, func(f *fixture) {
		// Each link of the chain adds lines to the resolver's log.
		f.publish(releases[:2]...)
		needs := map[string]int{"Dep": 1}
		for i := range 6 {
			name := fmt.Sprint("Link", i)
			f.publish(release{name, "1.0.0", needs}, release{name, "2.0.0", needs})
			needs = map[string]int{name: 1}
		}
		dir := f.writePackage("P", section("deps", "Dep", "Link5")+"[compat]\nDep = \"2\"\n", "")
		reason := f.expectUnresolved(f.request(dir), "Unsatisfiable requirements", "no versions left")
		if strings.Count(reason, "\n") > 6 || strings.Count(f.output.String(), "\n") < causeLines {
			f.Errorf("want a short reason, and the whole log in the output:\n%s\n\n%s", reason, &f.output)
		}

		f.must(os.RemoveAll(f.repository("Dep")))
		f.writePackage("P", section("deps", "Dep"), "")
		reason = f.expectUnresolved(f.request(dir))
		if first, _, _ := strings.Cut(reason, "\n"); !strings.Contains(first, "failed to clone") || strings.Contains(reason, "Stacktrace") {
			f.Errorf("want the cause of a failed download, and no trace:\n%s", reason)
		}
	})
}

func TestTheErrorIsFoundInAScriptsOutput(t *testing.T) {
	for output, want := range map[string]string{
		"working... ERROR: LoadError: LoadError: no\nStacktrace:\n [1] f() at ./a.jl:1\nin expression starting at a.jl:2\n": "no\nin expression starting at a.jl:2",
		"ERROR: cc\nERROR: LoadError: failed: `echo ERROR: cc`\r\nStacktrace:\r\n [1] run\r\n   @ Base ./b.jl:5\r\n":        "failed: `echo ERROR: cc`",
		"ERROR: LoadError: Task\n    nested: no\n    Stacktrace:\n     [1] f()\n       @ Main a.jl:1\n":                     "Task\n    nested: no",
		"no error\n": "",
	} {
		if got, _ := splitAtError(output); got != want {
			t.Errorf("%q: got %q, want %q", output, got, want)
		}
	}
}
