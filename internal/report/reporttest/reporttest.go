// Package reporttest makes up the results of legs, for tests of the report.
package reporttest

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/jlci/jlci/internal/ingest"
	"github.com/jlci/jlci/internal/merge"
	"github.com/jlci/jlci/internal/report"
	"github.com/jlci/jlci/internal/result"
)

var (
	roots  = map[string]string{"linux": "/home/runner/work/P/P", "windows": `D:\a\P\P`, "macos": "/Users/runner/work/P/P"}
	labels = map[string]string{"linux": "ubuntu-latest", "windows": "windows-latest", "macos": "macos-26"}
)

// Run is the results of one leg, being put together.
type Run struct {
	result.Result
}

// NewRun is a complete leg with no items, in the hosted layout of its system.
func NewRun(version, os, arch string) *Run {
	return &Run{result.Result{Legs: []result.Leg{{
		Name: fmt.Sprintf("Julia %s~%s:%s", version, arch, labels[os]), Root: roots[os], Path: ".",
		JuliaVersion: version, OS: os, Arch: arch, Complete: true, RunAttempt: 1,
	}}}}
}

// Linux is a run of a new Julia on 64-bit Linux.
func Linux() *Run { return NewRun("1.12.7", "linux", "x64") }

// Windows is a run of an old Julia on 32-bit Windows.
func Windows() *Run { return NewRun("1.6.7", "windows", "x86") }

// Matrix is a run for each of the versions on each of six platforms.
func Matrix(versions ...string) []*Run {
	var runs []*Run
	for _, version := range versions {
		for _, platform := range []string{"linux x64", "linux x86", "windows x64", "windows x86", "macos x64", "macos aarch64"} {
			os, arch, _ := strings.Cut(platform, " ")
			runs = append(runs, NewRun(version, os, arch))
		}
	}
	return runs
}

// Leg is the run's leg.
func (r *Run) Leg() *result.Leg {
	return &r.Legs[0]
}

// Native is a repository path as the leg's system writes it.
func (r *Run) Native(path string) string {
	if r.Leg().OS == "windows" {
		return r.Leg().Root + `\` + strings.ReplaceAll(path, "/", `\`)
	}
	return r.Leg().Root + "/" + path
}

// URI is the URI of a repository path.
func (r *Run) URI(path string) string {
	return result.FileURI(r.Native(path))
}

// Add adds an item on the first line of a file, and returns its outcome.
func (r *Run) Add(path, name string, status result.Status, messages ...result.Message) *result.Outcome {
	milliseconds := 10.0
	r.Items = append(r.Items, result.Item{
		Name: name, URI: r.URI(path), ID: "P@0123abcd/" + path + "::" + name, Line: 1,
		Profiles: []result.Outcome{{ProfileName: r.Leg().Name, Status: status, Messages: messages, Duration: &milliseconds, Attempts: 1}},
	})
	return &r.Items[len(r.Items)-1].Profiles[0]
}

// Pass adds passing items to test/a.jl.
func (r *Run) Pass(names ...string) *Run {
	for _, name := range names {
		r.Add("test/a.jl", name, result.Passed)
	}
	return r
}

// Fail adds an item to test/a.jl whose assertion at a line fails.
func (r *Run) Fail(name string, line int) *Run {
	r.Add("test/a.jl", name, result.Failed, r.Unequal("test/a.jl", line, "f(1)", "2", "3"))
	return r
}

// ScriptID is the job whose cases Set adds.
const ScriptID = "P@0123abcd/test/runtests.jl::runtests.jl"

// Set adds a test set of test/runtests.jl, on the first line of test/a.jl, and returns it.
func (r *Run) Set(name string, status result.Status, counts result.TestCounts, messages ...result.Message) *result.Item {
	r.Add("test/a.jl", name, status, messages...).Counts = &counts
	set := &r.Items[len(r.Items)-1]
	set.ID, set.Kind, set.Job, set.JobURI = ScriptID+" / "+name, result.TestSet, ScriptID, r.URI("test/runtests.jl")
	return set
}

// PassSets adds test sets with two passing tests each.
func (r *Run) PassSets(names ...string) *Run {
	for _, name := range names {
		r.Set(name, result.Passed, result.TestCounts{Passed: 2})
	}
	return r
}

// FailSet adds a test set with a passing test, and one that fails at a line.
func (r *Run) FailSet(name string, line int) *Run {
	r.Set(name, result.Failed, result.TestCounts{Passed: 1, Failed: 1}, r.Unequal("test/a.jl", line, "f(1)", "2", "3"))
	return r
}

// CrashSet adds a test set in which the process died.
func (r *Run) CrashSet(name string) *Run {
	r.Set(name, result.Crash, result.TestCounts{}, result.Message{Message: "The script's process ended with signal 6. The rest of the script did not run.", URI: r.URI("test/a.jl"), Line: 1})
	return r
}

// ThrowInSet adds a test set that an exception outside any @test ended.
func (r *Run) ThrowInSet(name string) *Run {
	r.Set(name, result.Errored, result.TestCounts{Errored: 1}, r.Thrown("test/a.jl", 8, "boom"))
	return r
}

// ThrowInScript adds the case of an exception outside all test sets.
func (r *Run) ThrowInScript() *Run {
	r.Set("runtests.jl", result.Errored, result.TestCounts{}, r.Thrown("test/runtests.jl", 9, "boom")).URI = r.URI("test/runtests.jl")
	return r
}

// Unequal is the message of a failed `@test call == expected`.
func (r *Run) Unequal(path string, line int, call, actual, expected string) result.Message {
	text := fmt.Sprintf("Test Failed at %s:%d\n  Expression: %s == %s\n   Evaluated: %s == %s", r.Native(path), line, call, expected, actual, expected)
	return result.Message{Message: text, URI: r.URI(path), Line: line, ExpectedOutput: &expected, ActualOutput: &actual}
}

// Thrown is the message of an exception thrown at a line.
func (r *Run) Thrown(path string, line int, text string) result.Message {
	frames := []result.Frame{{Label: "error", URI: "file:///opt/julia/base/error.jl", Line: 35}, {Label: "f", URI: r.URI(path), Line: line}}
	return result.Message{Message: text, URI: r.URI(path), Line: line, StackFrames: frames}
}

// File is the run as it is after being written and read.
func (r *Run) File() merge.File {
	return FileOf(&r.Result)
}

// FileOf is a result as it is after being written and read.
func FileOf(r *result.Result) merge.File {
	data, err := json.Marshal(r)
	digest := fmt.Sprintf("%x", sha256.Sum256(data))
	file := ingest.File{Path: digest[:8] + ".json", Size: int64(len(data)), SHA256: digest, Kind: ingest.KindResults, Err: err}
	if err == nil {
		file.Err = json.Unmarshal(data, &file.Result)
	}
	return merge.File{File: file}
}

// Request is all that a test makes a report from.
type Request struct {
	report.Options
	Files     []merge.File
	Expected  []merge.ExpectedProfile
	Workspace string
}

// RequestFor is the request for a report of runs.
func RequestFor(runs ...*Run) *Request {
	request := &Request{}
	request.Links = report.Links{Repository: "https://github.com/OWNER/P", Commit: "c0ffee"}
	for _, run := range runs {
		request.Files = append(request.Files, run.File())
	}
	return request
}

// Build makes the report of runs.
func Build(runs ...*Run) *report.Report {
	return RequestFor(runs...).Build()
}

// Add adds files.
func (r *Request) Add(files ...ingest.File) {
	for _, file := range files {
		r.Files = append(r.Files, merge.File{File: file})
	}
}

// Build merges the files and makes their report.
func (r *Request) Build() *report.Report {
	return report.Build(merge.Files(r.Files, merge.Options{Expected: r.Expected, Workspace: r.Workspace}), r.Options)
}
