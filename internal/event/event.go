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

// The event types.
const (
	// RunStarted is first. It sets Version and Run.
	RunStarted Type = "run_started"
	// Waiting says, in Text, what the run has been waiting for for a while. It sets Profile.
	Waiting Type = "waiting"
	// ItemStarted sets Item, Profile, Attempt and Process. An item that never runs has none.
	ItemStarted Type = "item_started"
	// ItemOutput is live output, sent only under --stream. It sets Item, Profile and Text.
	ItemOutput Type = "item_output"
	// AttemptFailed sets Item, Profile, Attempt and Failure. Another attempt is queued.
	AttemptFailed Type = "attempt_failed"
	// ItemFinished sets Item, Profile and Outcome, exactly once per selected item and profile.
	ItemFinished Type = "item_finished"
	// ProcessOutput is what a process printed outside any item. It sets Process, Profile and Text.
	ProcessOutput Type = "process_output"
	// Warning sets Warning.
	Warning Type = "warning"
	// Coverage sets Profile and Coverage. The hits of several such events add up.
	Coverage Type = "coverage"
	// RunFinished is last. It sets Complete.
	RunFinished Type = "run_finished"
)

// Event is one line of the log. All its text is valid UTF-8, with secrets masked.
type Event struct {
	Type Type      `json:"type"`
	Time time.Time `json:"time"`

	Version int  `json:"version,omitempty"`
	Run     *Run `json:"run,omitempty"`

	// Item is an item's id, and Profile a profile's name.
	Item    string `json:"item,omitempty"`
	Profile string `json:"profile,omitempty"`
	Attempt int    `json:"attempt,omitempty"`
	Process string `json:"process,omitempty"`
	Text    string `json:"text,omitempty"`
	// OutputFile holds a failure's output, if that is longer than a terminal shows.
	OutputFile string `json:"output_file,omitempty"`

	Failure  *result.Attempt       `json:"failure,omitempty"`
	Outcome  *result.Outcome       `json:"outcome,omitempty"`
	Warning  *result.Diagnostic    `json:"warning,omitempty"`
	Coverage []result.FileCoverage `json:"coverage,omitempty"`
	Complete *bool                 `json:"complete,omitempty"`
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

// Run is what is known before any item starts.
type Run struct {
	ID   string `json:"id"`
	Root string `json:"root"`
	// Profiles have Complete false; run_finished settles it.
	Profiles []result.Leg `json:"profiles"`
	// Found counts items before selection.
	Found            int                 `json:"found"`
	Items            []Item              `json:"items"`
	DefinitionErrors []result.Diagnostic `json:"definition_errors"`
	AllowEmpty       bool                `json:"allow_empty"`
	// Echo is which captured output the human format shows: issues, all or none.
	Echo string `json:"echo"`
	// Rerun is the shell command that runs this run's failures again.
	Rerun string `json:"rerun"`
}

// Item is a selected test item.
type Item struct {
	ID   string   `json:"id"`
	Name string   `json:"name"`
	URI  string   `json:"uri"`
	Line int      `json:"line"`
	Tags []string `json:"tags"`
	// Profiles names those that it runs on. Where it is empty, it runs on all.
	Profiles []string `json:"profiles,omitempty"`
}

// RunsOn reports whether the item is selected on a profile.
func (item *Item) RunsOn(profile string) bool {
	return len(item.Profiles) == 0 || slices.Contains(item.Profiles, profile)
}

// Reporter consumes a run's events. It is called from one goroutine.
type Reporter interface {
	Report(Event) error
	// Close ends the report. It is called even if run_finished never came.
	Close() error
}
