package protocol

// RunScript runs a test/runtests.jl. The worker answers with Started, then sends Failure and the messages below until
// its process ends. It waits for no answer to them, which would cost more than a small test set does.
type RunScript struct {
	File string `field:"file"`
	// Text, if not empty, is run in place of what File holds.
	Text string `field:"text"`
	// Marker is what the worker writes into its output just before it sends a message that IsMarked.
	Marker          string `field:"marker"`
	SkipsItemRunner bool   `field:"skips_item_runner"`
	// IsPart makes the worker send the messages of part.go too.
	IsPart   bool  `field:"is_part"`
	FailFast bool  `field:"failfast"`
	Seed     int64 `field:"seed"`
}

// SetStarted says that a test set has started.
type SetStarted struct {
	// Set is its id, from 1. Parent is that of the set around it, or 0.
	Set    int    `field:"set"`
	Parent int    `field:"parent"`
	Name   string `field:"name"`
	// File is empty if the set is not in the package's source.
	File string `field:"file"`
	Line int    `field:"line"`
	// IsOrdinary says that Test is expected to count its tests. Any other set may be one that the suite throws away.
	IsOrdinary bool `field:"is_ordinary"`
	// IsUncaught says that a failure in it is expected to fail the script.
	IsUncaught bool `field:"is_uncaught"`
	IsInTask   bool `field:"is_in_task"`
	IsMarked   bool `field:"is_marked"`
}

// SetEnded follows the set's failures. That of an outermost set also follows each SetFound and SetDropped under it.
type SetEnded struct {
	Set int `field:"set"`
	// Counts leave out the sets inside it, and Elapsed does not.
	Counts  Counts `field:"counts"`
	Elapsed int64  `field:"elapsed"`
	// IsComplete is false for a set that was still running when the process began to exit.
	IsComplete bool `field:"is_complete"`
	IsMarked   bool `field:"is_marked"`
}

// SetFound follows the failures of a set that Test counts, and that ran unseen or has changed since its SetEnded.
// It comes before those of the sets inside it.
type SetFound struct {
	Set     int    `field:"set"`
	Parent  int    `field:"parent"`
	Name    string `field:"name"`
	File    string `field:"file"`
	Line    int    `field:"line"`
	Counts  Counts `field:"counts"`
	Elapsed int64  `field:"elapsed"`
}

// SetDropped says that Test does not count a set that has ended.
type SetDropped struct {
	Set int `field:"set"`
}

// LooseTests are tests outside any set: some that passed, or one that failed, or none but an exception.
// It follows its Failure, which has its id.
type LooseTests struct {
	Set      int    `field:"set"`
	File     string `field:"file"`
	Line     int    `field:"line"`
	Counts   Counts `field:"counts"`
	Elapsed  int64  `field:"elapsed"`
	IsInTask bool   `field:"is_in_task"`
	IsMarked bool   `field:"is_marked"`
}

// SummaryPrinted follows a marker. It keeps what Test prints of an outermost set out of the next case's output.
type SummaryPrinted struct{}

// FileEnded says that the script, or a file that its top level includes, has run to its end.
type FileEnded struct {
	File string `field:"file"`
}

// TestsFailed says that the script did not catch the failure of an outermost set, or of LooseTests.
type TestsFailed struct {
	Set int `field:"set"`
}

// ScriptThrew names the LooseTests that have the exception which ends the script.
type ScriptThrew struct {
	Set int `field:"set"`
}

// ScriptExits has the top-level statement during which the process began to exit.
type ScriptExits struct {
	File string `field:"file"`
	Line int    `field:"line"`
}

// ScriptEnded says that nothing is left of the script but its atexit hooks.
type ScriptEnded struct {
	Cost Cost `field:"cost"`
}
