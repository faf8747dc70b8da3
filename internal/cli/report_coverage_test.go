package cli

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/jlci/jlci/internal/command/commandtest"
	"github.com/jlci/jlci/internal/git/gittest"
	"github.com/jlci/jlci/internal/result"
)

func TestReportMinimums(t *testing.T) {
	repository := gittest.New(t, map[string]string{"lib/src/a.jl": "1\n2\n", "src/top.jl": "1\n"})
	repository.Write(map[string]string{"lib/src/a.jl": "1\n2\n3\n4\n"})
	t.Chdir(filepath.Join(repository.Dir, "lib"))
	files := map[string]string{
		"leg.json":     commandtest.LegResults(t, "Default", result.Passed),
		"one.info":     "SF:lib/src/a.jl\nDA:1,1\nDA:2,1\nDA:3,0\nDA:4,0\nend_of_record\n",
		"two.info":     "SF:lib/src/a.jl\nDA:3,1\nend_of_record\n",
		"top.info":     "SF:src/top.jl\nDA:1,1\nend_of_record\nSF:src/generated.jl\nDA:1,1\nend_of_record\n",
		"foreign.info": "SF:src/a.jl\nDA:3,0\nend_of_record\n",
	}
	for _, c := range []struct {
		args string
		code int
		says string
	}{
		{"DIR/one.info --min-coverage=75", 1, "coverage is 50.0% (2 of 4 lines), below the minimum of 75%"},
		{"DIR/one.info DIR/two.info --min-coverage=75", 0, "|`lib/src/a.jl`|75.0%|1|4|"},
		{"DIR/one.info DIR/two.info --base=HEAD --min-patch-coverage=50", 0, "<b>Changed lines 50.0%</b>, 1 of 2 lines since `HEAD`"},
		{"DIR/one.info --base=HEAD --min-patch-coverage=50", 1, "❌ Coverage check failed, 1 passed"},
		{"DIR/one.info --base=HEAD --min-patch-coverage=50 --format=junit", 1, `<testsuite name="Coverage minimums" tests="1" failures="0" errors="1"`},
		{"DIR/foreign.info --base=HEAD --format=json", 0, "notice: the coverage of changed lines is not known: none of the measured files, such as src/a.jl,"},
		{"DIR/foreign.info --base=HEAD --min-patch-coverage=1", 1, "cannot be checked"},
		{"DIR/top.info DIR/foreign.info --base=HEAD --min-patch-coverage=1", 1, "which is not in this repository and may mean"},
		{"DIR/top.info --base=HEAD --min-patch-coverage=1", 0, "No line of measured code changed"},
		{"--min-coverage=1", 1, "there is no coverage data"},
		{"--min-patch-coverage=1", 2, "needs --base"},
		{"--min-coverage=101", 2, "--min-coverage 101: expected a percentage from 1 to 100"},
		{"--min-coverage=0.8", 2, "expected a percentage"},
		{"--min-coverage=NaN", 2, "expected a percentage"},
		{"--base=mian", 2, "--base mian: there is no such commit"},
	} {
		if code, output, _ := runReport(t, files, append([]string{"DIR/leg.json"}, strings.Fields(c.args)...)...); code != c.code || !strings.Contains(output, c.says) {
			t.Errorf("%s: exit code %d, want %d with %q:\n%s", c.args, code, c.code, c.says, output)
		}
	}
}

func TestTheJUnitOfAFailedMinimumIsKnownAsItsResultsTwin(t *testing.T) {
	files := map[string]string{"leg.json": commandtest.LegResults(t, "Default", result.Passed)}
	_, _, dir := runReport(t, files, "DIR/leg.json", "--min-coverage=1", "--junit-xml=DIR/leg.xml")
	commandtest.WantMentions(t, commandtest.FilesUnder(t, dir)["leg.xml"], "cannot be checked")
	if code, output, _ := runReport(t, nil, dir); code != 0 {
		t.Errorf("exit code %d:\n%s", code, output)
	}
}
