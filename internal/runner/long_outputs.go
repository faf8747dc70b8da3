package runner

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/jlci/jlci/internal/event"
	"github.com/jlci/jlci/internal/result"
)

// longOutputs keeps, in a temporary folder that outlives the run, the outputs of which a terminal shows only the ends.
type longOutputs struct {
	isOff bool
	dir   string
	count int
}

// save returns a file that has all of a failed attempt's output, if that is long. The worker's log serves, where it has one.
func (l *longOutputs) save(attempt result.Attempt, logFile string) string {
	if l.isOff || !attempt.Status.Failing() || attempt.Output == nil || !event.IsLong(*attempt.Output) {
		return ""
	}
	if logFile != "" {
		return logFile
	}
	if l.dir == "" {
		dir, err := os.MkdirTemp("", "jlci-output-")
		if err != nil {
			return ""
		}
		l.dir = dir
	}
	l.count++
	file := filepath.Join(l.dir, fmt.Sprintf("%d.log", l.count))
	if os.WriteFile(file, []byte(*attempt.Output), 0o600) != nil {
		return ""
	}
	return file
}
