// Package report turns what the legs of a run wrote into one Report. It reads no file and calls no service.
package report

import "github.com/jlci/jlci/internal/result"

// Input is all that a report is made from.
type Input struct {
	Files []File
	// Expected lists the legs that should have reported. It is nil when nobody said,
	// and empty but not nil when the matrix was chosen to have no legs.
	Expected []ExpectedProfile
	// Policy is passed on to result.Judge, with LintErrors counted from Files.
	Policy result.Policy
	// Workspace is the repository root on this machine, for files that do not give theirs.
	Workspace string
	Links     Links
	// WhyLegsMayFail, if set, is asked for a place to point at when all the legs may fail. It may give none.
	WhyLegsMayFail func([]result.Leg) Place

	// Baseline is the run to compare with, and Newest the base branch's newest run whatever its verdict.
	// Without Newest, Baseline also says which failures are old.
	Baseline *Baseline
	Newest   *Baseline
	// NoBaseline is one sentence on why Baseline is nil. It is empty if none was asked for.
	NoBaseline string
}

// Kind is what a file turned out to be.
type Kind string

// The kinds of file. One that is something else has none.
const (
	KindResults Kind = "results"
	KindJUnit   Kind = "JUnit"
	KindLCOV    Kind = "LCOV"
	KindSARIF   Kind = "SARIF"
)

// A report opens its JUnit and LCOV with these where it writes them into a folder that it reads, to know them next time.
const (
	JUnitMark = "<!-- Merged by jlci report -->"
	LCOVMark  = "TN:jlci_report"
)

// File is a file that was looked at. It has at most one of Result, Lint, Err, Notice and Remark.
type File struct {
	// Path is how the report names the file.
	Path   string
	Size   int64
	SHA256 string
	Kind   Kind
	// AllowFailure is set for a file from the folder of legs that may fail.
	AllowFailure bool

	// Result needs no legs: they are made up from its profile names. Its URIs may be paths from the
	// repository root. That of an LCOV file holds only Coverage. Build does not change it.
	Result *result.Result
	Lint   []Finding
	// Err is why the file could not be read, without its path.
	Err error
	// Notice is why the file was passed over, without its path.
	Notice string
	// Remark is why the file adds nothing, where that is normal and deserves no notice.
	Remark string
}

// Level is how serious a finding or an annotation is, in the words of GitHub's workflow commands.
type Level string

// The levels.
const (
	LevelError   Level = "error"
	LevelWarning Level = "warning"
	LevelNotice  Level = "notice"
)

// Finding is one result of a linter. URI is a file: URI or a path from the repository root.
type Finding struct {
	Level   Level
	Rule    string
	Message string
	URI     string
	Line    int
	Column  int
}

// ExpectedProfile is an entry of expected-profiles.
type ExpectedProfile struct {
	Name string `json:"name"`
	// AllowFailure is nil where the entry does not say.
	AllowFailure *bool `json:"allowFailure"`
	Shards       int   `json:"shards"`
}

// Links is what a report needs to point at things. Any field may be empty.
type Links struct {
	// Repository is a URL such as https://github.com/OWNER/REPO.
	Repository string
	Commit     string
	// Run is the URL of the workflow run.
	Run string
	// LogsArtifact names the artifact with the full process logs, and LogsURL is its address.
	LogsArtifact string
	LogsURL      string
}

// Baseline is an earlier run's merged results.
type Baseline struct {
	Result *result.Result
	// Branch is the branch that it ran on, if that is known.
	Branch string
	// Label names it in a few words, such as "run 1234" or a path, and URL is its page, if it has one.
	Label string
	URL   string
}
