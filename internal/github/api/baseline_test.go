package api

import (
	"archive/zip"
	"bytes"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/jlci/jlci/internal/github/api/apitest"
)

const artifactName = "merged"

// push is a run on main whose results file contains its id.
func push(t *testing.T, id int64, conclusion string) apitest.Run {
	return apitest.Run{ID: id, Workflow: 1, Branch: "main", Event: "push", Conclusion: conclusion, Artifacts: []apitest.Artifact{
		{ID: id * 1000, Name: artifactName, Zip: apitest.Zip(t, map[string]string{ResultsFile: fmt.Sprint(id)})},
	}}
}

func content(t *testing.T, run *Run) string {
	t.Helper()
	if run == nil {
		return "none"
	}
	text, err := os.ReadFile(run.ResultsPath)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func wantHistory(t *testing.T, client *Client, current int64, green, newest string) {
	t.Helper()
	history, err := client.BranchHistory(t.Context(), current, "main", artifactName, t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	if g, n := content(t, history.Green), content(t, history.Newest); g != green || n != newest {
		t.Errorf("before run %d: green %s and newest %s, want %s and %s", current, g, n, green, newest)
	}
}

func TestHistoryTakesEarlierFinishedPushesThatHaveResults(t *testing.T) {
	server, client := connect(t)
	for i, conclusion := range []string{"success", "success", "success", "success", "success", "success", "success", "failure", "failure", "cancelled", "", "", "success"} {
		server.Runs = append(server.Runs, push(t, int64(i+1), conclusion))
	}
	server.Runs[2].Artifacts[0].Expired = true
	server.Runs[3].Artifacts[0].Name = "another scope"
	server.Runs[4].Event = "pull_request"
	server.Runs[5].Branch = "feature"
	server.Runs[6].Workflow = 2
	wantHistory(t, client, 12, "2", "9")
	wantHistory(t, client, 2, "1", "1")
	wantHistory(t, client, 1, "none", "none")
}

func TestRunIsGreenOnceOnlyItsCompileCacheIsLeft(t *testing.T) {
	server, client := connect(t)
	passed, precompile := apitest.Job{Name: "ci / report", Conclusion: "success"}, apitest.Job{Name: "ci / precompile Julia 1.12.5~x64:ubuntu-latest"}
	for _, c := range []struct {
		conclusion string
		jobs       []apitest.Job
		want       string
	}{
		{"", []apitest.Job{passed, precompile}, "2"},
		{"cancelled", append(make([]apitest.Job, 150), passed, precompile), "2"},
		{"cancelled", []apitest.Job{{Name: "ci / report", Conclusion: "cancelled"}, precompile}, "1"},
		{"", []apitest.Job{passed, precompile, {Name: "other / report"}}, "1"},
		{"cancelled", []apitest.Job{passed}, "1"},
		{"", []apitest.Job{precompile}, "1"},
	} {
		server.Runs = []apitest.Run{push(t, 1, "success"), push(t, 2, c.conclusion), push(t, 3, "")}
		server.Runs[1].Jobs = c.jobs
		wantHistory(t, client, 3, c.want, c.want)
	}
}

func TestHistoryAsksForTheJobsOfFewRuns(t *testing.T) {
	server, client := connect(t)
	server.Runs = []apitest.Run{push(t, 1, "success")}
	for id := range int64(90) {
		server.Runs = append(server.Runs, push(t, id+2, "cancelled"))
	}
	wantHistory(t, client, 91, "1", "1")
	if len(server.Requests) != 4+maxRunsTried {
		t.Errorf("%d requests", len(server.Requests))
	}
}

func TestHistoryReadsEveryPage(t *testing.T) {
	server, client := connect(t)
	green := push(t, 1, "success")
	for id := range int64(150) {
		green.Artifacts = append(green.Artifacts, apitest.Artifact{ID: id + 1, Name: "leg"})
	}
	green.Artifacts = append(green.Artifacts,
		apitest.Artifact{ID: 1002, Name: artifactName, Zip: apitest.Zip(t, map[string]string{ResultsFile: "last attempt"})},
		apitest.Artifact{ID: 1001, Name: artifactName})
	server.Runs = []apitest.Run{green}
	for id := range int64(150) {
		server.Runs = append(server.Runs, push(t, id+2, "failure"))
	}
	wantHistory(t, client, 151, "last attempt", "150")
}

func TestNewestArtifactIsTheLastCreatedWhateverItsID(t *testing.T) {
	server, client := connect(t)
	attempt := func(id int64, minute int) apitest.Artifact {
		return apitest.Artifact{
			ID: id, Name: artifactName, Created: time.Date(2026, 1, 1, 0, minute, 0, 0, time.UTC),
			Zip: apitest.Zip(t, map[string]string{ResultsFile: fmt.Sprint("minute ", minute)}),
		}
	}
	first, second, third := attempt(30, 1), attempt(20, 2), attempt(10, 3)
	first.Expired = true
	server.Runs = []apitest.Run{push(t, 1, "success"), push(t, 2, "")}
	for _, listed := range [][]apitest.Artifact{{first, second, third}, {third, second, first}, {second, third}} {
		server.Runs[0].Artifacts = listed
		wantHistory(t, client, 2, "minute 3", "minute 3")
	}
}

func TestHistoryGivesUpOnABranchWithoutResults(t *testing.T) {
	server, client := connect(t)
	for id := range int64(300) {
		server.Runs = append(server.Runs, apitest.Run{ID: id + 1, Workflow: 1, Branch: "main", Event: "push", Conclusion: "success"})
	}
	wantHistory(t, client, 300, "none", "none")
	if len(server.Requests) != 2+maxRunsTried {
		t.Errorf("%d requests", len(server.Requests))
	}
}

func TestAnArtifactThatExpiresAfterBeingListedIsSkipped(t *testing.T) {
	server, client := connect(t)
	server.Runs = []apitest.Run{push(t, 1, "success"), push(t, 2, "success"), push(t, 3, "")}
	server.Intercept = func(_ http.ResponseWriter, r *http.Request) bool {
		server.Runs[1].Artifacts[0].Expired = strings.HasSuffix(r.URL.Path, "/zip")
		return false
	}
	wantHistory(t, client, 3, "1", "1")
}

func TestEntriesCannotLeaveTheFolder(t *testing.T) {
	server, client := connect(t)
	server.Runs = []apitest.Run{push(t, 1, "failure")}
	outer := t.TempDir()
	dir := filepath.Join(outer, "inner")
	if err := os.Mkdir(dir, 0o777); err != nil {
		t.Fatal(err)
	}
	server.Runs[0].Artifacts[0].Zip = apitest.Zip(t, map[string]string{
		ResultsFile: "wanted", "../" + ResultsFile: "x", `..\up`: "x", filepath.Join(outer, "absolute"): "x",
	})
	run, err := client.RunResults(t.Context(), 1, artifactName, dir)
	if err != nil || content(t, run) != "wanted" {
		t.Fatal(run, err)
	}
	for _, folder := range []string{outer, dir} {
		if entries, _ := os.ReadDir(folder); len(entries) != 1 {
			t.Errorf("%s holds %v", folder, entries)
		}
	}
}

// zipWithDeclaredSize is an archive whose results, ten bytes, claim to have size.
func zipWithDeclaredSize(t *testing.T, size uint64) []byte {
	var buffer bytes.Buffer
	archive := zip.NewWriter(&buffer)
	entry, err := archive.CreateRaw(&zip.FileHeader{Name: ResultsFile, CompressedSize64: 10, UncompressedSize64: size})
	if err != nil {
		t.Fatal(err)
	}
	if _, err := entry.Write(make([]byte, 10)); err != nil || archive.Close() != nil {
		t.Fatal(err)
	}
	return buffer.Bytes()
}

func TestUnusableArtifactsLeaveNothingBehind(t *testing.T) {
	server, client := connect(t)
	whole := push(t, 1, "").Artifacts[0].Zip
	for cause, artifact := range map[string]apitest.Artifact{
		"has expired":                  {Expired: true},
		"larger than the limit of 256": {Zip: whole, ListedSize: maxArchiveSize + 1},
		"unpacks to more than":         {Zip: zipWithDeclaredSize(t, maxUnpackedSize+1)},
		"not a valid zip":              {Zip: zipWithDeclaredSize(t, 5)},
		"zip: not a valid zip":         {Zip: whole[:len(whole)/2]},
		"holds no results.json":        {Zip: apitest.Zip(t, map[string]string{"a.txt": ""})},
	} {
		artifact.ID, artifact.Name = 1, artifactName
		server.Runs = []apitest.Run{{ID: 1, Artifacts: []apitest.Artifact{artifact}}}
		dir := t.TempDir()
		_, err := client.RunResults(t.Context(), 1, artifactName, dir)
		wantError(t, err, cause)
		if entries, _ := os.ReadDir(dir); len(entries) != 0 {
			t.Errorf("%s: left %v", cause, entries)
		}
	}
	_, err := client.RunResults(t.Context(), 2, artifactName, t.TempDir())
	wantError(t, err, "no run 2")
}

func TestABrokenDownloadDoesNotShowItsSignedAddress(t *testing.T) {
	server, client := connect(t)
	server.Runs = []apitest.Run{push(t, 1, "success")}
	server.Intercept = func(w http.ResponseWriter, r *http.Request) bool {
		if r.FormValue("sig") != "" {
			panic(http.ErrAbortHandler)
		}
		if !strings.HasSuffix(r.URL.Path, "/zip") {
			return false
		}
		http.Redirect(w, r, "/blob?sig=signature", http.StatusFound)
		return true
	}
	_, err := client.RunResults(t.Context(), 1, artifactName, t.TempDir())
	wantError(t, err, "could not be reached")
	if strings.Contains(fmt.Sprint(err), "signature") {
		t.Error(err)
	}
}
