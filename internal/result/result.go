// Package result is the model of a finished run, of one leg or of many merged.
// Its JSON form is the test item framework's results file, with jlci's additions.
package result

import "time"

// Result holds everything that one or more legs reported.
type Result struct {
	DefinitionErrors []Diagnostic      `json:"definition_errors"`
	Items            []Item            `json:"testitems"`
	ProcessOutputs   map[string]string `json:"process_outputs"`
	Coverage         []FileCoverage    `json:"coverage"`
	Legs             []Leg             `json:"legs"`
	Warnings         []Diagnostic      `json:"warnings"`
	// ProcessOrders has, for each process, the ids of the jobs that it ran, in order.
	ProcessOrders map[string][]string `json:"process_orders,omitempty"`
	// Unreadable lists, in merged results, the files that could not be read.
	Unreadable []Diagnostic `json:"unreadable_files,omitempty"`
	// Merged marks a file that a report wrote. See IsMerged.
	Merged bool `json:"merged,omitempty"`
	// InferredRoots are repository roots that the reader of a file recognised in its paths, whether or not a leg has them.
	InferredRoots []string `json:"-"`
}

// Diagnostic is a definition error or a warning. URI is empty and Line 0 when it has no place.
type Diagnostic struct {
	Message string `json:"message"`
	URI     string `json:"uri"`
	Line    int    `json:"line"`
	Column  int    `json:"column"`
	// AllowFailure marks, in merged results, what only legs that may fail reported.
	AllowFailure bool `json:"allow_failure,omitempty"`
}

// Leg describes one profile of one run: a Julia on a machine, or a shard of it.
type Leg struct {
	Name string `json:"name"`
	// Root is the repository root, as an absolute path in the leg's own system's form.
	Root string `json:"root"`
	// Path is what was searched for items, from Root, with slashes.
	Path string `json:"path"`
	// Filter describes every selector in force; it is empty when there is none.
	Filter       string `json:"filter"`
	JuliaVersion string `json:"julia_version"`
	// OS is linux, windows, macos or freebsd.
	OS string `json:"os"`
	// Arch is in juliaup's terms: x64, x86 or aarch64.
	Arch         string `json:"arch"`
	AllowFailure bool   `json:"allow_failure"`
	Complete     bool   `json:"complete"`
	RunAttempt   int    `json:"run_attempt"`
	Shard        *Shard `json:"shard"`
	// Missing marks, in merged results, a leg that was expected and sent nothing.
	Missing bool `json:"missing,omitempty"`
	// Empty marks, in merged results, a leg that finished without an item and is not just an empty shard.
	Empty bool `json:"empty,omitempty"`
	// Profile is, in merged results, the name that the leg ran under, if Name was qualified to tell it from other legs.
	Profile string `json:"profile,omitempty"`
	// Variant is the name of the settings' variant that ran, if one did.
	Variant string `json:"variant,omitempty"`
	// DownstreamRoot is the folder that holds the downstream package's own, if the tests are of one.
	DownstreamRoot string `json:"downstream_root,omitempty"`
	// Notes say what a reader of its results should know, such as the versions that --resolve oldest chose.
	Notes []string `json:"notes,omitempty"`
	// Parts has an entry for each script that did not run whole in one process.
	Parts []ScriptPart `json:"parts,omitempty"`
}

// Shard says which part of a selection a leg ran. Index counts from 1.
type Shard struct {
	Index           int    `json:"index"`
	Count           int    `json:"count"`
	SelectionDigest string `json:"selection_digest"`
	// Selected is the number of jobs in all shards together.
	Selected int `json:"selected"`
	// Split has the ids of those among them of which every shard runs a part.
	Split []string `json:"split,omitempty"`
	// Items is, in merged results, the number of the other jobs that this shard has a result for.
	Items int `json:"items,omitempty"`
}

// Item is a case, such as a test item, with its outcome on each profile.
type Item struct {
	Name     string    `json:"name"`
	URI      string    `json:"uri"`
	ID       string    `json:"id"`
	Line     int       `json:"line"`
	Tags     []string  `json:"tags"`
	Profiles []Outcome `json:"profiles"`
	// Job is the id of the job that reported the case. It is empty if the case is a job itself.
	Job string `json:"job,omitempty"`
	// JobURI is the file of that job, which a case may be far from: in an included file, or in another package.
	JobURI string `json:"job_uri,omitempty"`
	// Kind is empty in the files of other tools and of earlier releases, whose cases are taken for items.
	Kind Kind `json:"kind,omitempty"`
}

// Kind is what a case is in the source.
type Kind string

// The kinds of case.
const (
	TestItem Kind = "item"
	// TestSet is any part of a script: a test set, or a file's tests that are in none.
	TestSet Kind = "testset"
)

// Outcome is the final result of an item on one profile. A skipped item's reason is its only message.
type Outcome struct {
	ProfileName string `json:"profile_name"`
	Status      Status `json:"status"`
	// Duration is in milliseconds, over all attempts.
	Duration *float64  `json:"duration"`
	Messages []Message `json:"messages"`
	Output   *string   `json:"output"`
	Perf     *Perf     `json:"perf"`
	// Attempts is 0 for an item that never ran.
	Attempts        int       `json:"attempts"`
	Flaky           bool      `json:"flaky"`
	EarlierAttempts []Attempt `json:"earlier_attempts"`
	// Counts are those of the last attempt. They are nil in the files of other tools and of earlier releases.
	Counts *TestCounts `json:"counts,omitempty"`
	// Seed and Circumstances are those of the attempt that Messages come from, or for a flaky item of its last failure.
	Seed *int64 `json:"seed,omitempty"`
	*Circumstances
	Repeats *Repeats `json:"repeats,omitempty"`
}

// Attempt is a failed try that was followed by another.
type Attempt struct {
	Status   Status    `json:"status"`
	Duration *float64  `json:"duration"`
	Messages []Message `json:"messages"`
	Output   *string   `json:"output"`
	// Seed and Circumstances are nil in the files of other tools and of earlier releases. Only a failure has Circumstances.
	Seed *int64 `json:"seed,omitempty"`
	*Circumstances
}

// Message is one failure or error.
type Message struct {
	Message        string  `json:"message"`
	ExpectedOutput *string `json:"expected_output"`
	ActualOutput   *string `json:"actual_output"`
	URI            string  `json:"uri"`
	Line           int     `json:"line"`
	Column         int     `json:"column"`
	StackFrames    []Frame `json:"stack_frames"`
	// TestSet names the nested test sets around the failure, joined by " / ".
	TestSet *string `json:"test_set"`
	// Source is the text of the line at URI, so that a report needs no checkout.
	Source *string `json:"source"`
}

// Frame is one line of a stack trace, innermost first.
type Frame struct {
	Label  string `json:"label"`
	URI    string `json:"uri"`
	Line   int    `json:"line"`
	Column int    `json:"column"`
}

// Perf is what the last attempt cost. Times are in milliseconds.
type Perf struct {
	Elapsed       *float64 `json:"elapsed"`
	Bytes         *int64   `json:"bytes"`
	Allocs        *int64   `json:"allocs"`
	GCTime        *float64 `json:"gctime"`
	CompileTime   *float64 `json:"compile_time"`
	RecompileTime *float64 `json:"recompile_time"`
}

// FileCoverage has the hits of each line of a file, nil for a line that holds no code.
type FileCoverage struct {
	URI      string   `json:"uri"`
	Coverage []*int64 `json:"coverage"`
}

// Milliseconds is a duration as the results file holds it, to the microsecond.
func Milliseconds(duration time.Duration) *float64 {
	milliseconds := float64(duration.Microseconds()) / 1000
	return &milliseconds
}
