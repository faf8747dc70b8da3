// Package protocol declares the messages between jlci and a worker, and their encoding.
// julia/protocol.jl declares the same messages, and a test compares the two.
//
// A worker sends Ready once. It answers each request with Started, any number of Warning and Failure,
// then Finished (or Memory), and last Idle. A Warning or a Failure can also follow Finished. script.go has what follows RunScript.
//
// To add a field, declare it here and in protocol.jl, at any position. To add a message, also list it on both sides.
// Both sides ship in one binary, so a difference between them is a bug. Each side therefore rejects an unknown
// message, and an unknown, missing or repeated field, since whatever it skipped could have been a failure.
// The worker then ends, and its job does not pass.
package protocol

// Requests are the messages that jlci sends.
var Requests = []any{Activate{}, LoadPackage{}, CheckSkip{}, DefineSetup{}, RunItem{}, MeasureMemory{}, Reload{}, RunScript{}, Answer{}}

// Responses are the messages that a worker sends.
var Responses = []any{
	Ready{}, Started{}, Warning{}, Failure{}, Finished{}, Memory{}, Idle{}, DebuggerListens{},
	SetStarted{}, SetEnded{}, SetFound{}, SetDropped{}, LooseTests{}, SummaryPrinted{}, FileEnded{}, TestsFailed{}, ScriptThrew{}, ScriptExits{}, ScriptEnded{},
	FileIncluded{}, SetExpands{}, SetReached{},
}

// Activate puts the worker in a package's environment and runs the user's start-up file.
type Activate struct {
	PackageName string `field:"package_name"`
	// PackageDir ends with a separator.
	PackageDir     string   `field:"package_dir"`
	IsReTestItems  bool     `field:"is_retestitems"`
	GCBetweenItems bool     `field:"gc_between_items"`
	LogLevel       string   `field:"log_level"`
	InitFile       string   `field:"init_file"`
	Arguments      []string `field:"arguments"`
	// An empty Project leaves the load path to decide the active one.
	Project  string   `field:"project"`
	LoadPath []string `field:"load_path"`
	// LoadPathVariable and ProjectVariable are JULIA_LOAD_PATH and JULIA_PROJECT, for processes that an item starts.
	// An empty ProjectVariable is left unset.
	LoadPathVariable string `field:"load_path_variable"`
	ProjectVariable  string `field:"project_variable"`
	// Images are the compile cache's. ImageNotes is the file that says what became of them, or empty without the cache.
	Images     []string `field:"images"`
	ImageNotes string   `field:"image_notes"`
}

// LoadPackage loads the package under test.
type LoadPackage struct {
	UsedInMain bool `field:"used_in_main"`
}

// Code is source text and the place where it starts.
type Code struct {
	File string `field:"file"`
	Line int    `field:"line"`
	Text string `field:"text"`
}

// CheckSkip evaluates an item's skip condition. The status is skipped if it is true.
type CheckSkip struct {
	WorkingDir string `field:"working_dir"`
	Condition  Code   `field:"condition"`
	// Seed is for Julia's default generator, here and in the other requests that run a test's code.
	Seed int64 `field:"seed"`
}

// DefineSetup evaluates a setup module.
type DefineSetup struct {
	WorkingDir string `field:"working_dir"`
	Name       string `field:"name"`
	Body       Code   `field:"body"`
	Seed       int64  `field:"seed"`
}

// ItemSetup is a snippet to evaluate before an item, or the name of a setup module that is already defined.
type ItemSetup struct {
	Name      string `field:"name"`
	IsSnippet bool   `field:"is_snippet"`
	Snippet   Code   `field:"snippet"`
}

// RunItem evaluates an item in a new module.
type RunItem struct {
	WorkingDir     string      `field:"working_dir"`
	Name           string      `field:"name"`
	Body           Code        `field:"body"`
	Setups         []ItemSetup `field:"setups"`
	DefaultImports bool        `field:"default_imports"`
	FailFast       bool        `field:"failfast"`
	Seed           int64       `field:"seed"`
	// DebugPipe, if not empty, is where the worker is to serve the debug adapter protocol while it runs the item.
	DebugPipe string `field:"debug_pipe"`
}

// MeasureMemory asks for a Memory.
type MeasureMemory struct{}

// Reload applies edits of loaded packages with Revise. If it has not, a Warning says why, and the status is skipped
// unless the worker can still take later edits.
type Reload struct {
	// Folders are those of the developed packages. Each ends with a separator.
	Folders []string `field:"folders"`
	Edits   []Edit   `field:"edits"`
	// IsRehearsal loads Revise, and has it go through the edits, which change nothing.
	IsRehearsal bool `field:"is_rehearsal"`
	// ToolsLoadPath is where Revise is looked for, after the tests' environment.
	ToolsLoadPath []string `field:"tools_load_path"`
}

// Edit has a file's text as it was loaded, and as it is now. That of a missing file is empty.
type Edit struct {
	File   string `field:"file"`
	Before string `field:"before"`
	After  string `field:"after"`
}

// Ready says that the worker has loaded its own code.
type Ready struct {
	PID     int    `field:"pid"`
	HomeDir string `field:"home_dir"`
	// BinDir is Sys.BINDIR.
	BinDir string `field:"bin_dir"`
}

// Started says that the worker has read a request.
type Started struct{}

// DebuggerListens says that the worker waits for a debugger to connect to the item's DebugPipe.
type DebuggerListens struct{}

// Warning is a remark that does not change a status.
type Warning struct {
	Text string `field:"text"`
	File string `field:"file"`
	Line int    `field:"line"`
}

// Failure is a failed test or an exception.
type Failure struct {
	// Set is the id of the script's test set that it belongs to. It is 0 outside a script.
	Set int `field:"set"`
	// IsProvisional marks a failure that is sent as it happens. It counts only if its set or request never
	// finishes: otherwise it is sent again, unless a test set has discarded it.
	IsProvisional bool   `field:"is_provisional"`
	IsError       bool   `field:"is_error"`
	Text          string `field:"text"`
	File          string `field:"file"`
	Line          int    `field:"line"`
	TestSet       string `field:"test_set"`
	// CorrectsFrame says that Line replaces the line of the outermost frame in Text.
	CorrectsFrame bool `field:"corrects_frame"`
	// Callers are the package's frames that led to the failure, as the lines of a stack trace.
	Callers string `field:"callers"`
}

// Outcome is how a request ended.
type Outcome struct {
	// Status is passed, failed, errored or skipped.
	Status string `field:"status"`
	// UnsentFailures counts those beyond the worker's limit.
	UnsentFailures int    `field:"unsent_failures"`
	Counts         Counts `field:"counts"`
	Cost           Cost   `field:"cost"`
}

// Counts count single tests.
type Counts struct {
	Passed  int64 `field:"passed"`
	Failed  int64 `field:"failed"`
	Errored int64 `field:"errored"`
	Broken  int64 `field:"broken"`
}

// Cost is what a request took. Times are in nanoseconds.
type Cost struct {
	Elapsed        int64 `field:"elapsed"`
	AllocatedBytes int64 `field:"allocated_bytes"`
	Allocations    int64 `field:"allocations"`
	GCTime         int64 `field:"gc_time"`
	// CompileTime and RecompileTime are nil on a Julia that does not measure them.
	CompileTime   *int64 `field:"compile_time"`
	RecompileTime *int64 `field:"recompile_time"`
}

// Finished ends a request.
type Finished struct {
	Outcome Outcome `field:"outcome"`
}

// Memory is the machine's memory, as Julia sees it. It takes the place of Finished.
type Memory struct {
	FreeBytes  uint64 `field:"free_bytes"`
	TotalBytes uint64 `field:"total_bytes"`
}

// Idle says that all of a request's output is written, and that the worker waits for the next.
type Idle struct {
	// CanPrint is false if an item has closed the output stream.
	CanPrint bool `field:"can_print"`
}
