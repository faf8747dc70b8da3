package ingest

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/testjulia"
)

const (
	resultsSample = `{
"definition_errors": [],
"testitems": [{"name": "é", "uri": "file:///r/test/a.jl", "id": "P@01234567/test/a.jl::é", "new_key": {"a": [1]},
  "profiles": [{"profile_name": "Linux", "status": "failed", "duration": 1.5e0, "output": null, "messages": [{"message": "a\n\u00e9"}]}]}],
"process_outputs": {},
"coverage": [{"uri": "file:///r/src/P.jl", "coverage": [null, 3, 0, null]}],
"legs": [{"name": "Linux", "root": "/r", "complete": true, "run_attempt": 1}]
}`
	junitSample = `<?xml version="1.0" encoding="UTF-8"?>
<!-- made by a tool -->
<testsuites><testsuite name="test/a.jl">
<testcase classname="test/a.jl" name="é" id="P@01234567/test/a.jl::é"><failure message="a &lt; b"><![CDATA[one
two]]></failure></testcase>
</testsuite></testsuites>`
	lcovSample  = "TN:\nSF:src/P.jl\nDA:2,3\nDA:3,0\nLF:2\nLH:1\nend_of_record"
	sarifSample = `{"version": "2.1.0",
"runs": [{"results": [{"level": "error", "message": {"text": "é"}}]}]}`
)

var samples = map[string]string{"a.json": resultsSample, "a.xml": junitSample, "a.info": lcovSample, "a.sarif": sarifSample}

func folderOf(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	testjulia.WriteFiles(t, dir, files)
	return dir
}

// readIn searches dir, or what request says, and gives the files by their path from dir.
func readIn(t *testing.T, dir string, request Request) map[string]File {
	t.Helper()
	if request.NamedFrom = []string{dir}; request.Results == nil {
		request.Results = []string{dir}
	}
	found, err := Read(t.Context(), request)
	if err != nil {
		t.Fatal(err)
	}
	files := map[string]File{}
	for _, file := range found.Files {
		if _, twice := files[file.Path]; twice {
			t.Errorf("%s was read twice", file.Path)
		}
		files[file.Path] = file
	}
	return files
}

func readOne(t *testing.T, name, content string) File {
	t.Helper()
	return readIn(t, folderOf(t, map[string]string{name: content}), Request{})[name]
}

func equal(t *testing.T, what string, want, got any) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmp.AllowUnexported(Case{})); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func TestFilesAsToolsSaveThemReadTheSame(t *testing.T) {
	for name, sample := range samples {
		clean := readOne(t, name, sample)
		if clean.Err != nil || clean.Result == nil && clean.Cases == nil && clean.Lint == nil {
			t.Fatalf("%s: %+v", name, clean)
		}
		utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.Replace(sample, "UTF-8", "UTF-16", 1))
		for form, content := range map[string]string{
			"BOM": "\uFEFF" + sample, "CRLF": strings.ReplaceAll(sample, "\n", "\r\n"), "UTF-16": utf16, "blank lines": "\n\n" + sample + "\n \n",
		} {
			got := readOne(t, strings.ToUpper(name), content)
			want := clean
			want.Path, want.Size, want.SHA256 = strings.ToUpper(name), int64(len(content)), fmt.Sprintf("%x", sha256.Sum256([]byte(content)))
			want.Modified = got.Modified
			equal(t, name+" with "+form, want, got)
		}
	}
}

func TestContentTellsAFileWhateverItsName(t *testing.T) {
	equal(t, "results", KindResults, readOne(t, "leg.txt", resultsSample).Kind)
	equal(t, "JUnit", KindJUnit, readOne(t, "report", junitSample).Kind)
	equal(t, "LCOV", KindLCOV, readOne(t, "coverage.dat", lcovSample).Kind)
	equal(t, "SARIF", KindSARIF, readOne(t, "lint.sarif.json", sarifSample).Kind)
}

func TestACutAtAnyByteIsDamage(t *testing.T) {
	cuts := map[string]string{}
	for name, sample := range samples {
		for length := range len(sample) {
			cuts[fmt.Sprint(length, name)] = sample[:length]
		}
	}
	files := readIn(t, folderOf(t, cuts), Request{})
	for name := range cuts {
		if err := fmt.Sprint(files[name].Err); !strings.Contains(err, "cut short") && err != "it is empty" {
			t.Errorf("%s, %q: %+v", name, cuts[name], files[name])
		}
	}
}

func TestDamageIsNamedWithItsCause(t *testing.T) {
	for _, c := range []struct{ name, content, cause string }{
		{"a.json", "<html>Bad gateway</html>", "not valid JSON: line 1"},
		{"a.json", resultsSample + "\n" + resultsSample, "not valid JSON: line 9"},
		{"a.json", `{"testitems": [` + "\n" + `{"profiles": 3}]}`, `line 2: "testitems.profiles" holds a JSON number where an array belongs`},
		{"a.json", `{"testitems": null}`, `no list of "testitems"`},
		{"a.json", `{"definition_errors": []}`, `no list of "testitems"`},
		{"a.json", `{"type":"run_started"}` + "\n" + `{"type":"run_finished"}`, "jlci replay"},
		{"a.json", strings.Repeat("[", 1e6), "max depth"},
		{"a.json", strings.Repeat("\x00", 99), "not valid JSON"},
		{"a.xml", strings.Repeat("\x00", 99), "not valid XML"},
		{"a.xml", "<testsuite>\n<testcase></testsuite>", "not valid XML: line 2"},
		{"a.xml", strings.Repeat("<testsuite>", 1e5), "deeper than the limit of 100"},
		{"a.xml", `<!DOCTYPE a [<!ENTITY e "x">]><testsuite name="&e;"/>`, "invalid character entity"},
		{"a.info", strings.Repeat("\x00", 99), "cut short"},
		{"lcov.info", "<html>Bad gateway</html>", "not valid LCOV"},
		{"a.info", "SF:a\nDA:1,x\nend_of_record\n", `line 2: expected DA:LINE,HITS, found "DA:1,x"`},
		{"a.info", "SF:a\nSF:b\nend_of_record\n", "line 2: SF comes before"},
		{"a.info", "DA:1,1\nend_of_record\n", "before any SF"},
		{"a.info", "SF:a\nDA:2000000000,1\nend_of_record\n", "limit of 20000000 lines"},
		{"a.sarif", `{"version": "2.1.0"}`, `no list of "runs"`},
	} {
		if err := readOne(t, c.name, c.content).Err; err == nil || !strings.Contains(err.Error(), c.cause) {
			t.Errorf("%.60q: got %v, want %q", c.content, err, c.cause)
		}
	}
}

func TestAFilePastTheLimitIsRefusedUnread(t *testing.T) {
	dir := folderOf(t, map[string]string{"a.json": resultsSample})
	if err := os.Truncate(filepath.Join(dir, "a.json"), maxFileSize+1); err != nil {
		t.Fatal(err)
	}
	file := readIn(t, dir, Request{})["a.json"]
	equal(t, "cause and digest", "it is larger than the limit of 1024 MiB ", fmt.Sprint(file.Err, " ", file.SHA256))
}

func TestOtherFilesGetANotice(t *testing.T) {
	for name, content := range map[string]string{
		"package.json": `{"name": "x", "coverage": true, "runs": 3}`, "list.json": "[1]", "README.md": "# Results", ".gitkeep": "",
		"cobertura.xml": "<?xml version='1.0'?><!DOCTYPE coverage><coverage/>", "events.jsonl": "{}\n{}\n", "build.info": "Version: 3\n",
	} {
		if file := readOne(t, name, content); file.Notice == "" || file.Err != nil || file.Result != nil {
			t.Errorf("%s: %+v", name, file)
		}
	}
}

func TestEachFileIsReadOnceInTheRoleOfItsNearestPath(t *testing.T) {
	dir := folderOf(t, map[string]string{
		"all/a/b/c/leg.json": resultsSample, "all/allowed/leg.json": resultsSample, "all/merged.json": resultsSample,
		"all/a/1.log": "one", "all/a/2.log": "two", "all/.git/x.json": "",
		"lint.sarif": sarifSample, "elsewhere.json": resultsSample, "tsconfig.json": "// comment", "lint.json": sarifSample[:9],
	})
	at := func(path string) string { return filepath.Join(dir, path) }
	if err := os.Symlink(at("all"), at("all/a/loop")); err != nil {
		t.Log("no links here:", err)
	}
	got := map[string]string{}
	for path, file := range readIn(t, dir, Request{
		Results: []string{at("all"), at("all/a"), at("absent")}, AllowedFailures: at("all/allowed"), Lint: dir, Exclude: []string{at("all/merged.json"), ""},
	}) {
		got[path] = fmt.Sprintf("%s may fail: %t, notice: %t, %v", file.Kind, file.AllowFailure, file.Notice != "", file.Err)
	}
	equal(t, "files", map[string]string{
		"all/a/b/c/leg.json":   "results may fail: false, notice: false, <nil>",
		"all/allowed/leg.json": "results may fail: true, notice: false, <nil>",
		"all/a/*.log":          "logs may fail: false, notice: false, <nil>",
		"lint.sarif":           "SARIF may fail: false, notice: false, <nil>",
		"lint.json":            "results may fail: false, notice: false, " + errJSONCut.Error(),
		"all/merged.json":      " may fail: false, notice: true, <nil>",
		"elsewhere.json":       " may fail: false, notice: true, <nil>",
		"tsconfig.json":        " may fail: false, notice: true, <nil>",
	}, got)
	if readIn(t, dir, Request{Results: []string{at("all")}, AllowedFailures: at("all")})["all/merged.json"].AllowFailure {
		t.Error("a folder given in both roles may fail")
	}
}

func TestOlderResultsAreRead(t *testing.T) {
	dir := folderOf(t, map[string]string{"old": `{"definition_errors": [], "process_outputs": {}, "testitems": [{"name": "a", "uri": "file:///a.jl",
		"profiles": [{"profile_name": "P", "status": "passed", "duration": null, "messages": null, "output": null}]}]}`})
	old, err := ReadResults(filepath.Join(dir, "old"))
	if err != nil || old.Items[0].Profiles[0].Status != "passed" {
		t.Errorf("got %+v, %v", old, err)
	}
}

func TestLCOV(t *testing.T) {
	got := map[string]string{}
	for _, file := range readOne(t, "lcov.info", `# comment
TN:one
SF:.\src\a.jl
FN:1,f
BRDA:1,0,0,-
DA:0,1
DA:1,3000000000,checksum
DA:3,0
DA:4,9223372036854775807
end_of_record
SF:D:\a\P\P\src\b c.jl
DA:1,1.5e3
DA:2,-1
end_of_record
TN:two
SF:src/a.jl
DA:1,1
DA:4,1
end_of_record
`).Result.Coverage {
		for _, hits := range file.Coverage {
			if hits == nil {
				got[file.URI] += " -"
			} else {
				got[file.URI] += fmt.Sprint(" ", *hits)
			}
		}
	}
	equal(t, "hits", map[string]string{"src/a.jl": " 3000000001 - 0 9223372036854775807", "file:///D:/a/P/P/src/b%20c.jl": " 1500 0"}, got)
}

func TestSARIF(t *testing.T) {
	at := func(file string) string {
		return `"locations": [{"physicalLocation": {"artifactLocation": ` + file + `, "region": {"startLine": 3, "startColumn": 2}}}]`
	}
	findings, err := parseSARIF([]byte(`{"runs": [{
		"tool": {"driver": {"name": "lint", "rules": [{"id": "R", "defaultConfiguration": {"level": "error"}, "messageStrings": {"m": {"text": "unused {0}"}}}]}},
		"invocations": [{"executionSuccessful": false}, {}],
		"originalUriBaseIds": {"SRC": {"uri": "src/", "uriBaseId": "ROOT"}, "ROOT": {"uri": "file:///other/"}, "LIB": {"uri": "file:///w/lib/"}},
		"artifacts": [{"location": {"uri": "listed.jl"}}],
		"results": [
			{"ruleId": "R", "message": {"text": "by the rule's level"}, `+at(`{"uri": "a%20b.jl", "uriBaseId": "SRC"}`)+`},
			{"ruleIndex": 0, "level": "note", "message": {"id": "m", "arguments": ["x"]}, `+at(`{"index": 0}`)+`},
			{"message": {"text": "by default"}, `+at(`{"uri": "c.jl", "uriBaseId": "LIB"}`)+`},
			{"level": "error", "message": {"text": "disputed"}, "suppressions": [{"status": "rejected"}], `+at(`{"uri": "file:///w/d.jl"}`)+`},
			{"ruleId": "R", "suppressions": [{"kind": "inSource"}]},
			{"ruleId": "R", "kind": "pass"},
			{"ruleId": "R", "baselineState": "absent"}
		]}]}`), "/w")
	if err != nil {
		t.Fatal(err)
	}
	equal(t, "findings", []result.Finding{
		{Level: result.LevelError, Message: "lint did not run to its end"},
		{Level: result.LevelError, Rule: "R", Message: "by the rule's level", URI: "src/a b.jl", Line: 3, Column: 2},
		{Level: result.LevelNotice, Rule: "R", Message: "unused x", URI: "listed.jl", Line: 3, Column: 2},
		{Level: result.LevelWarning, Message: "by default", URI: "lib/c.jl", Line: 3, Column: 2},
		{Level: result.LevelError, Message: "disputed", URI: "d.jl", Line: 3, Column: 2},
	}, findings)
}

func FuzzParse(f *testing.F) {
	for _, sample := range samples {
		f.Add(sample)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if strings.TrimSpace(text) == "" {
			return
		}
		for _, kind := range []Kind{KindResults, KindJUnit, KindLCOV, KindSARIF} {
			file := &source{File: File{Kind: kind}}
			if file.parse([]byte(text), "/w") != nil {
				continue
			}
			if file.Kind == KindJUnit {
				file.Result = JUnitResult(file.Cases, "Default")
			}
			if file.Result == nil && file.Kind != KindSARIF {
				t.Errorf("as %s it gives neither a result nor an error", kind)
			}
		}
	})
}

func TestASARIFRuleOfAnExtensionGivesItsLevel(t *testing.T) {
	file := readOne(t, "a.sarif", `{"version": "2.1.0", "runs": [{
		"tool": {"driver": {"rules": [{"id": "mild"}]}, "extensions": [{"rules": [{"id": "grave", "defaultConfiguration": {"level": "error"}}]}]},
		"results": [{"ruleId": "grave"}, {"rule": {"id": "grave"}}, {"ruleIndex": 0, "rule": {"toolComponent": {"index": 0}}}, {"rule": {"index": 0}}]}]}`)
	grave := result.Finding{Level: result.LevelError, Rule: "grave"}
	equal(t, "findings", []result.Finding{grave, grave, grave, {Level: result.LevelWarning, Rule: "mild"}}, file.Lint)
}
