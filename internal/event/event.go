// Package event is the runner's only output. Every format is a function of these events,
// so a recorded log replays to the same bytes.
package event

import (
	"slices"
	"strings"
	"time"

	"github.com/jlci/jlci/internal/result"
)

// Version is the version of the event log's format.
const Version = 1

// Type says which of an Event's fields are set.
type Type string

// The event types. The log calls a job an item.
const (
	// RunStarted is first. It sets Version and Run.
	RunStarted Type = "run_started"
	// Waiting says, in Text, what the run has been waiting for for a while. It sets Profile, and Item if that is a script's test set.
	Waiting Type = "waiting"
	// ItemStarted sets Item, Profile, Attempt and Process. A job that never runs has none.
	ItemStarted Type = "item_started"
	// ItemOutput is live output, sent only under --stream and to an editor. It sets Item, Profile and Text.
	ItemOutput Type = "item_output"
	// AttemptFailed sets Item, Profile, Attempt and Failure. Another attempt is queued.
	AttemptFailed Type = "attempt_failed"
	// CaseFinished sets Item, Profile, Case and Outcome. It comes only from a job that reports cases, before its ItemFinished.
	CaseFinished Type = "case_finished"
	// CaseWithdrawn sets Item, Profile and Case. It takes back a CaseFinished, because the script has since discarded or
	// changed that test set's results. The case may then finish again.
	CaseWithdrawn Type = "case_withdrawn"
	// PartFinished sets Item, Profile and Part, before the ItemFinished of a script that did not run whole in one process.
	PartFinished Type = "part_finished"
	// ItemFinished sets Item, Profile and Outcome, exactly once per selected job and profile. It may set SumOfCases.
	ItemFinished Type = "item_finished"
	// ProcessOutput is what a process printed outside any job. It sets Process, Profile and Text.
	ProcessOutput Type = "process_output"
	// Warning sets Warning.
	Warning Type = "warning"
	// Note sets Profile and Text, which joins that leg's notes.
	Note Type = "note"
	// Coverage sets Profile and Coverage. The hits of several such events add up.
	Coverage Type = "coverage"
	// RunFinished is last. It sets Complete, and may set Fresh, CompileCache and ProcessOrders.
	RunFinished Type = "run_finished"
)

// Event is one line of the log. All its text is valid UTF-8, with secrets masked.
type Event struct {
	Type Type      `json:"type"`
	Time time.Time `json:"time"`

	Version int  `json:"version,omitempty"`
	Run     *Run `json:"run,omitempty"`

	// Item is a job's id, and Profile a profile's name.
	Item    string `json:"item,omitempty"`
	Profile string `json:"profile,omitempty"`
	Attempt int    `json:"attempt,omitempty"`
	Process string `json:"process,omitempty"`
	Text    string `json:"text,omitempty"`
	// OutputFile holds a failure's output, if that is longer than a terminal shows.
	OutputFile string `json:"output_file,omitempty"`
	// Subject is what a Waiting event waits for, unless that is a job. It is for the progress bar, and is not logged.
	Subject string `json:"-"`
	// MayLack, for PartFinished, reports whether the script may have a case of this name that the part did not run. It is not logged.
	MayLack func(name string, hasCase bool) bool `json:"-"`
	// SumOfCases says that Outcome only sums up the job's cases. Otherwise the job is a case itself.
	SumOfCases bool `json:"sum_of_cases,omitempty"`

	Case     *Item                 `json:"case,omitempty"`
	Part     *result.ScriptPart    `json:"part,omitempty"`
	Failure  *result.Attempt       `json:"failure,omitempty"`
	Outcome  *result.Outcome       `json:"outcome,omitempty"`
	Warning  *result.Diagnostic    `json:"warning,omitempty"`
	Coverage []result.FileCoverage `json:"coverage,omitempty"`
	Complete *bool                 `json:"complete,omitempty"`
	// Fresh is false if the run had workers from an earlier one, whose state may have decided an outcome. Nil means true.
	Fresh *bool `json:"fresh,omitempty"`
	// CompileCache is nil unless the run found something in its compile cache.
	CompileCache *CompileCache `json:"compile_cache,omitempty"`
	// ProcessOrders is as in result.Result.
	ProcessOrders map[string][]string `json:"process_orders,omitempty"`
}

// CompileCache counts methods, each once for every list of argument types that it was compiled for.
type CompileCache struct {
	Reused int `json:"reused"`
	// Outdated could not be reused, since the code that they were compiled from or against has changed.
	Outdated int `json:"outdated"`
	// Compiled were compiled while the tests ran.
	Compiled int `json:"compiled"`
	// Emptied says that the outcome of a test may depend on what was compiled before it. The next run starts without a cache.
	Emptied bool `json:"emptied,omitempty"`
}

// EndsCase reports whether the event's Outcome is that of a case: one that a job reported, or the job itself.
func (e Event) EndsCase() bool {
	return e.Type == CaseFinished || e.Type == ItemFinished && !e.SumOfCases
}

// The most lines and bytes of a failure's output that a terminal shows.
const (
	MaxShownLines = 200
	MaxShownBytes = 32 << 10
)

// IsLong reports whether a terminal shows only the ends of text.
func IsLong(text string) bool {
	return len(text) > MaxShownBytes || strings.Count(text, "\n") > MaxShownLines
}

// Run is what is known before any job starts.
type Run struct {
	ID   string `json:"id"`
	Root string `json:"root"`
	// Profiles have Complete false; run_finished gives the real value.
	Profiles []result.Leg `json:"profiles"`
	// Found counts jobs before selection, and Items are those that were selected.
	Found            int                 `json:"found"`
	Items            []Item              `json:"items"`
	DefinitionErrors []result.Diagnostic `json:"definition_errors"`
	AllowEmpty       bool                `json:"allow_empty"`
	// CoverageChecks has the changed lines too, so that a replay needs no repository.
	CoverageChecks result.CoverageChecks `json:"coverage_checks,omitzero"`
	// Echo is which captured output the human format shows: issues, all or none.
	Echo string `json:"echo"`
	// Rerun is the shell command that runs this run's failures again.
	Rerun string `json:"rerun"`
	// Seed is that of each job's first attempt. It is nil in the logs of earlier releases.
	Seed *int64 `json:"seed,omitempty"`
	// OnRunner says that the run's history stays behind on a CI runner, so its reader cannot use Rerun.
	OnRunner bool `json:"on_runner,omitempty"`
}

// Item names a selected job, or a case that one reported. No two have the same id.
type Item struct {
	ID   string   `json:"id"`
	Name string   `json:"name"`
	URI  string   `json:"uri"`
	Line int      `json:"line"`
	Tags []string `json:"tags"`
	// Kind is empty in the logs of earlier releases.
	Kind result.Kind `json:"kind,omitempty"`
	// Profiles names those that it runs on. Where it is empty, it runs on all.
	Profiles []string `json:"profiles,omitempty"`
	// ReportsCases says that the job's cases are not known until it runs.
	ReportsCases bool `json:"reports_cases,omitempty"`
	// Whole is the shell command that runs all of a script in one process. It is empty if that is what this run does.
	Whole string `json:"whole,omitempty"`
}

// RunsOn reports whether the job is selected on a profile.
func (item *Item) RunsOn(profile string) bool {
	return len(item.Profiles) == 0 || slices.Contains(item.Profiles, profile)
}

// Reporter consumes a run's events. It is called from one goroutine.
type Reporter interface {
	Report(Event) error
	// Close ends the report. It is called even if run_finished never came.
	Close() error
}
