package merge

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/jlci/jlci/internal/ingest"
	"github.com/jlci/jlci/internal/testjulia"
)

const (
	resultsSample = `{"definition_errors": [], "process_outputs": {},
"testitems": [{"name": "é", "uri": "file:///r/test/a.jl", "id": "P@01234567/test/a.jl::é", "profiles": [{"profile_name": "Linux", "status": "failed"}]}],
"coverage": [{"uri": "file:///r/src/P.jl", "coverage": [null, 3, 0, null]}], "legs": [{"name": "Linux", "root": "/r", "complete": true}]}`
	junitSample = `<testsuites><testsuite name="test/a.jl">
<testcase classname="test/a.jl" name="é" id="P@01234567/test/a.jl::é"><failure message="no"/></testcase></testsuite></testsuites>`
	lcovSample = "TN:\nSF:src/P.jl\nDA:2,3\nDA:3,0\nLF:2\nLH:1\nend_of_record"
)

// reconciled writes the files, reads them back and reconciles them.
func reconciled(t *testing.T, contents map[string]string, expected ...ExpectedProfile) map[string]File {
	t.Helper()
	dir := t.TempDir()
	testjulia.WriteFiles(t, dir, contents)
	found, err := ingest.Read(t.Context(), ingest.Request{Results: []string{dir}, NamedFrom: []string{dir}})
	if err != nil {
		t.Fatal(err)
	}
	files, err := Reconcile(found.Files, Options{Expected: expected})
	if err != nil {
		t.Fatal(err)
	}
	byPath := map[string]File{}
	for _, file := range files {
		byPath[file.Path] = file
	}
	return byPath
}

func equal(t *testing.T, what string, want, got any) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func TestManyUnusedFilesShareANotice(t *testing.T) {
	many := map[string]string{}
	for i := range 50 {
		many[fmt.Sprintf("%02d.txt", i)] = "text"
	}
	if files := reconciled(t, many); len(files) != maxNotices+1 || files["05.txt and 44 more"].Notice == "" {
		t.Errorf("got %v", files)
	}
}

func TestCasesThatShareANameAreCountedApart(t *testing.T) {
	file := reconciled(t, map[string]string{"junit.xml": `<testsuites>
		<testcase name="a" file="/w/x.js"/><testcase name="a" file="/w/y.js"/><testcase name="a" file="/w/lib/y.js"/>
		<testsuite name="test/a.jl"><testsuite name="set"><testcase name="b"/><testcase name="b"/></testsuite></testsuite></testsuites>`})["junit.xml"]
	equal(t, "items", 5, len(Files([]File{file}, Options{}).Result.Items))
}

func TestJUnitBelongsToItsLegOrItsFolder(t *testing.T) {
	const foreign = `<testsuite><testcase name="a"/></testsuite>`
	files := reconciled(t, map[string]string{
		"beside/leg.json": resultsSample, "beside/junit.xml": foreign, "alone/deep/junit.xml": foreign, "1.10-x64-macos/junit.xml": foreign,
		"own/junit.xml": `<testsuite><testcase name="a"><properties><property name="profile" value="Mine"/></properties></testcase></testsuite>`,
	}, ExpectedProfile{Name: "Julia 1.10~x64:macos"})
	for path, want := range map[string]string{
		"beside/junit.xml": "Linux", "alone/deep/junit.xml": "alone/deep", "1.10-x64-macos/junit.xml": "Julia 1.10~x64:macos", "own/junit.xml": "Mine",
	} {
		equal(t, path, want, files[path].Result.Items[0].Profiles[0].ProfileName)
	}
}

func TestOnlyWhatDuplicatesAResultsFileIsDropped(t *testing.T) {
	onProfile := func(name string) string {
		return strings.Replace(junitSample, "<failure", `<properties><property name="profile" value="`+name+`"/></properties><failure`, 1)
	}
	green := strings.Replace(resultsSample, `"failed"`, `"passed"`, 1)
	const cutOff = `<testsuite name="Incomplete results"><testcase name="Linux"><error/></testcase></testsuite>`
	for _, c := range []struct {
		what, results, path, content string
		duplicates                   bool
	}{
		{"JUnit beside its results", resultsSample, "leg/junit.xml", junitSample, true},
		{"JUnit that names the profile", resultsSample, "junit/a.xml", onProfile("Linux"), true},
		{"JUnit of another folder", resultsSample, "other/junit.xml", junitSample, false},
		{"JUnit of another profile", resultsSample, "leg/junit.xml", onProfile("Windows"), false},
		{"JUnit that is worse", green, "leg/junit.xml", junitSample, false},
		{"JUnit with one more case", resultsSample, "leg/junit.xml", junitSample + `<testsuite><testcase name="b"/></testsuite>`, false},
		{"JUnit of a run that was cut off", strings.Replace(resultsSample, "true", "false", 1), "leg/junit.xml", junitSample + cutOff, true},
		{"JUnit that alone says so", resultsSample, "leg/junit.xml", junitSample + cutOff, false},
		{"JUnit that alone has a definition error", resultsSample, "leg/junit.xml", strings.Replace(cutOff, "Incomplete results", "Definition errors", 1), false},
		{"LCOV of the same hits", resultsSample, "leg/lcov.info", lcovSample, true},
		{"LCOV of other hits", resultsSample, "leg/lcov.info", strings.Replace(lcovSample, "3,0", "3,1", 1), false},
		{"LCOV of another file", resultsSample, "leg/lcov.info", strings.Replace(lcovSample, "src/", "ext/", 1), false},
		{"empty LCOV", resultsSample, "leg/lcov.info", "", false},
	} {
		file := reconciled(t, map[string]string{"leg/results.json": c.results, c.path: c.content})[c.path]
		if dropped := file.Result == nil && file.Err == nil; dropped != c.duplicates || (file.Remark == "repeats leg/results.json") != c.duplicates {
			t.Errorf("%s: %+v", c.what, file)
		}
	}
}

func TestLCOVOfSeveralLegsIsNotAddedToTheirResults(t *testing.T) {
	other, sum := strings.ReplaceAll(resultsSample, "Linux", "Windows"), strings.Replace(lcovSample, "2,3", "2,6", 1)
	for path, files := range map[string]map[string]string{
		"out/lcov.info": {"a/r.json": resultsSample, "b/r.json": other},
		"a/lcov.info":   {"a/1.json": resultsSample, "a/2.json": other, "b/r.json": strings.ReplaceAll(resultsSample, "Linux", "macOS")},
	} {
		files[path] = sum
		equal(t, path, "repeats the sum of the results files", reconciled(t, files)[path].Remark)
	}
}
