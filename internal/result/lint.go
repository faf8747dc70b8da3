package result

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
