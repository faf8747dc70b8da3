package server

import (
	"encoding/json"

	"github.com/jlci/jlci/internal/result"
)

// The messages, with the protocol's names. A field without omitempty or omitzero is required.
// One that has no value is left out, since the protocol's Julia client cannot read a null there.

type createTestRunParams struct {
	TestRunID        string            `json:"testRunId"`
	TestEnvironments []testEnvironment `json:"testEnvironments"`
	TestItems        []testItem        `json:"testItems"`
	WorkUnits        []workUnit        `json:"workUnits"`
	TestSetups       []testSetup       `json:"testSetups"`
	MaxProcessCount  int               `json:"maxProcessCount"`
	CoverageRootURIs []string          `json:"coverageRootUris,omitempty"`
}

type createTestRunResult struct {
	Status   string                `json:"status"`
	Coverage []result.FileCoverage `json:"coverage,omitzero"`
	// Fresh is jlci's own. It is false if a process had served an earlier run.
	Fresh bool `json:"fresh"`
}

type testEnvironment struct {
	ID              string             `json:"id"`
	JuliaCmd        string             `json:"juliaCmd"`
	JuliaArgs       []string           `json:"juliaArgs"`
	JuliaNumThreads string             `json:"juliaNumThreads,omitempty"`
	JuliaEnv        map[string]*string `json:"juliaEnv"`
	Mode            string             `json:"mode"`
	PackageName     string             `json:"packageName"`
	PackageURI      string             `json:"packageUri"`
	ProjectURI      string             `json:"projectUri,omitempty"`
	EnvContentHash  string             `json:"envContentHash,omitempty"`
	CheckBounds     string             `json:"checkBounds,omitempty"`
	Color           bool               `json:"color,omitempty"`
}

const (
	normalMode   = "Normal"
	coverageMode = "Coverage"
	debugMode    = "Debug"
)

type testItem struct {
	ID               string   `json:"id"`
	URI              string   `json:"uri"`
	Label            string   `json:"label"`
	PackageName      string   `json:"packageName"`
	PackageURI       string   `json:"packageUri"`
	UseDefaultUsings bool     `json:"useDefaultUsings"`
	TestSetups       []string `json:"testSetups"`
	Line             int      `json:"line"`
	Column           int      `json:"column"`
	Code             string   `json:"code"`
	CodeLine         int      `json:"codeLine"`
	CodeColumn       int      `json:"codeColumn"`
	// OptionSkip is a boolean, or the text of a condition.
	OptionSkip any `json:"optionSkip,omitempty"`

	// These are jlci's own. The timeout is in seconds.
	OptionTags     []string `json:"optionTags,omitempty"`
	OptionRetries  int      `json:"optionRetries,omitempty"`
	OptionTimeout  float64  `json:"optionTimeout,omitempty"`
	OptionFailfast bool     `json:"optionFailfast,omitempty"`
}

type workUnit struct {
	TestItemID string `json:"testitemId"`
	TestEnvID  string `json:"testEnvId"`
	// Timeout is in seconds.
	Timeout  float64 `json:"timeout,omitempty"`
	LogLevel string  `json:"logLevel"`
}

// testSetup has the line and column at which its code starts.
type testSetup struct {
	PackageURI string `json:"packageUri"`
	Name       string `json:"name"`
	Kind       string `json:"kind"`
	URI        string `json:"uri"`
	Line       int    `json:"line"`
	Column     int    `json:"column"`
	Code       string `json:"code"`
}

const (
	moduleKind  = "module"
	snippetKind = "snippet"
)

// itemParams are those of testItemStarted, of the four verdicts and of appendOutput.
type itemParams struct {
	TestRunID  string        `json:"testRunId"`
	TestItemID string        `json:"testItemId,omitempty"`
	TestEnvID  string        `json:"testEnvId"`
	Messages   []testMessage `json:"messages,omitempty"`
	Duration   *float64      `json:"duration,omitempty"`
	Perf       *perfStats    `json:"perf,omitempty"`
	Reason     string        `json:"reason,omitempty"`
	Output     string        `json:"output,omitempty"`
}

// location counts from 1.
type location struct {
	URI    string `json:"uri,omitempty"`
	Line   int    `json:"line,omitempty"`
	Column int    `json:"column,omitempty"`
}

type testMessage struct {
	Message        string  `json:"message"`
	ExpectedOutput *string `json:"expectedOutput,omitempty"`
	ActualOutput   *string `json:"actualOutput,omitempty"`
	location
	StackTrace []stackFrame `json:"stackTrace,omitempty"`
}

type stackFrame struct {
	Label string `json:"label"`
	location
}

// perfStats has the fields of a result.Perf.
type perfStats struct {
	Elapsed       *float64 `json:"elapsed,omitempty"`
	Bytes         *int64   `json:"bytes,omitempty"`
	Allocs        *int64   `json:"allocs,omitempty"`
	GCTime        *float64 `json:"gctime,omitempty"`
	CompileTime   *float64 `json:"compileTime,omitempty"`
	RecompileTime *float64 `json:"recompileTime,omitempty"`
}

type launchDebuggerParams struct {
	TestRunID     string `json:"testRunId"`
	DebugPipeName string `json:"debugPipeName"`
}

type processCreatedParams struct {
	ID          string `json:"id"`
	PackageName string `json:"packageName"`
	PackageURI  string `json:"packageUri"`
	// ProjectURI alone is null when there is none.
	ProjectURI *string            `json:"projectUri"`
	Coverage   bool               `json:"coverage"`
	Env        map[string]*string `json:"env"`
}

// processParams are those of the other notifications of a process.
type processParams struct {
	ID     string `json:"id"`
	Status string `json:"status,omitempty"`
	Output string `json:"output,omitempty"`
}

type terminateParams struct {
	TestProcessID string `json:"testProcessId"`
}

type cancelParams struct {
	ID json.RawMessage `json:"id"`
}

type discoverParams struct {
	RootURI string `json:"rootUri"`
}

type discoverResult struct {
	TestItems        []testItem        `json:"testItems"`
	TestSetups       []testSetup       `json:"testSetups"`
	TestEnvironments []testEnvironment `json:"testEnvironments"`
	DefinitionErrors []testMessage     `json:"definitionErrors"`
	Warnings         []testMessage     `json:"warnings"`
}
