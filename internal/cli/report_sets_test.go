package cli

import (
	"fmt"
	"strings"
	"testing"

	"github.com/jlci/jlci/internal/command/commandtest"
)

// scriptLog is the event log of a script in a monorepo. One set passes, one fails, and one is withdrawn.
func scriptLog() string {
	const job = `"item":"P@0c5f4e1a/test/runtests.jl::runtests.jl","profile":"Default"`
	set := func(kind, name, outcome string) string {
		return fmt.Sprintf(`{"type":%q,%s,"case":{"id":"P@0c5f4e1a/test/runtests.jl::runtests.jl / %s","name":%[3]q,`+
			`"uri":"file:///repo/lib/P/test/sub/a.jl","line":3,"kind":"testset"}%s}`, kind, job, name, outcome)
	}
	const failed = `,"outcome":{"status":"failed","counts":{"passed":2,"failed":1},` +
		`"messages":[{"message":"wrong","uri":"file:///repo/lib/P/test/sub/a.jl","line":4}]}`
	return strings.Join([]string{
		`{"type":"run_started","version":1,"run":{"found":1,"profiles":[{"name":"Default","root":"/repo"}],"items":[` +
			`{"id":"P@0c5f4e1a/test/runtests.jl::runtests.jl","name":"runtests.jl","uri":"file:///repo/lib/P/test/runtests.jl","kind":"testset","reports_cases":true}]}}`,
		set("case_finished", "all / right", `,"outcome":{"status":"passed","counts":{"passed":5,"broken":1}}`),
		set("case_finished", "discarded", failed), set("case_finished", "all / wrong", failed), set("case_withdrawn", "discarded", ""),
		`{"type":"item_finished",` + job + `,"sum_of_cases":true,"outcome":{"status":"failed","counts":{"passed":7,"failed":1,"broken":1}}}`,
		`{"type":"run_finished","complete":true}`,
	}, "\n")
}

func TestSetsSurviveEveryFileThatAReportReads(t *testing.T) {
	f := newFolder(t, map[string]string{"run.jsonl": scriptLog()})
	terminal, _ := f.exits(1, "replay @run.jsonl --results-json @r/run.json --junit-xml @r/run.xml")
	commandtest.WantMentions(t, terminal, ": 1 passed, 1 failed · 9 tests (1 failed, 1 broken)\n")
	f.exits(1, "report @r --results-json @merged.json --junit-xml @merged.xml")
	for _, input := range []string{"r", "r/run.json", "r/run.xml", "merged.json", "merged.xml"} {
		summary, _ := f.exits(1, "report @"+input+" --baseline @merged.json")
		commandtest.WantMentions(t, summary, "## ❌ 1 failed, 1 passed · 9 tests (1 failed, 1 broken)\n", "1 also failing on the baseline",
			"Reproduce: `jlci run lib/P/test/runtests.jl --name '^all / wrong$'`", "No test set was added", "<b>2 test sets</b>")
	}
}

func TestBadCountsInJUnitAreUnknown(t *testing.T) {
	for _, bad := range [][2]string{{"-3", "0"}, {"3", "-1"}, {"3", "4"}, {"1e99", "0"}, {"9223372036854775807", "0"}, {"", "0"}} {
		f := newFolder(t, map[string]string{"a.xml": fmt.Sprintf(`<testsuite name="test/a.jl"><testcase classname="test/a.jl" name="a" `+
			`id="P@0c5f4e1a/test/a.jl::a" assertions=%q><properties><property name="kind" value="item"/>`+
			`<property name="assertions_broken" value=%q/></properties></testcase></testsuite>`, bad[0], bad[1])})
		summary, _ := f.exits(0, "report @a.xml")
		commandtest.WantMentions(t, summary, "## ✅ 1 passed\n")
	}
}
