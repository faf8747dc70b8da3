// Package suite describes a package's tests as plain data. A job is what is scheduled, and a case is what is
// reported: a test item is a job whose one case is itself.
package suite

import (
	"strings"
	"time"

	"github.com/jlci/jlci/internal/result"
)

// Suite is everything found under one path. All paths in it are absolute.
type Suite struct {
	// Jobs are in order of file, then line. Their ids are unique.
	Jobs     []*Job
	Errors   []result.Diagnostic
	Warnings []result.Diagnostic
	// OwnFilters warn of each test/runtests.jl that selects items itself. They apply when jlci is given no selector.
	OwnFilters []result.Diagnostic
	// Sources has the text, as it was read and decoded, of each file that holds an item or a setup.
	Sources map[string]string
}

// Dialect is the framework whose semantics a package's items expect.
type Dialect int

// The dialects.
const (
	TestItems Dialect = iota
	ReTestItems
)

// Package is the Julia package that a job belongs to.
type Package struct {
	Name    string
	UUID    string
	Dir     string
	Dialect Dialect
	// Setups holds the whole package's setups by name, even when the path searched is a part of it.
	Setups map[string]*Setup
	// UsedInMain is whether Pkg.test would have the package's exports in Main, which changes how its types print.
	UsedInMain bool
}

// Code is Julia source to be evaluated as top-level statements.
type Code struct {
	Text string
	// Line and Column are where Text starts in its file.
	Line, Column int
}

// Job is code that one worker runs from start to end, such as a @testitem. Timeouts and retries apply to a whole job.
type Job struct {
	ID      string
	Name    string
	File    string
	Line    int
	Column  int
	Package *Package
	// Body is what stands between begin and end.
	Body           Code
	Tags           []string
	Setups         []string
	DefaultImports bool
	// Skip is the skip keyword's expression. Its Text is empty when there is none or it is false.
	Skip    Code
	Retries int
	// Timeout is 0 when the item sets none.
	Timeout  time.Duration
	FailFast bool
	// Script is nil for a test item. Otherwise the job runs all of File or, if it has a Body, that in its place.
	Script *Script
}

// Script is a package's test/runtests.jl. Its cases are its test sets, which are known only as it runs.
type Script struct {
	// SkipsItemRunner says that its calls of TestItemRunner or ReTestItems are left out, since jlci runs those items.
	SkipsItemRunner bool
}

// ScriptName is the name of a script's job.
const ScriptName = "runtests.jl"

// Kind is that of the job's cases.
func (j *Job) Kind() result.Kind {
	if j.Script != nil {
		return result.TestSet
	}
	return result.TestItem
}

// LastLine is that of an item's end.
func (j *Job) LastLine() int {
	return j.Body.Line + strings.Count(j.Body.Text, "\n")
}

// Setup is a @testmodule, @testsetup or @testsnippet.
type Setup struct {
	Name    string
	File    string
	Line    int
	Snippet bool
	// Body is what stands inside the begin or module block.
	Body Code
}
