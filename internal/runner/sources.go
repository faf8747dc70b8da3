package runner

import (
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/textfile"
)

const maxQuotedFile = 16 << 20

// sources quotes the lines that ran, which an edit during the run must not change.
type sources struct {
	// discovered has the text of the files that jlci itself sends to the workers.
	discovered map[string]string
	started    time.Time
	lines      map[string][]string
}

func newSources(discovered map[string]string) *sources {
	return &sources{discovered: discovered, started: time.Now(), lines: map[string][]string{}}
}

// line is the text of a line of a file, or nil if that is not known.
func (s *sources) line(uri string, line int) *string {
	path := filepath.FromSlash(result.URIPath(uri))
	text, isDiscovered := s.discovered[path]
	if !isDiscovered && s.editedDuringRun(path) {
		return nil
	}
	lines, known := s.lines[path]
	if !known {
		if !isDiscovered {
			content, _ := textfile.Read(path, maxQuotedFile)
			text = string(content)
		}
		if text != "" {
			lines = strings.Split(text, "\n")
		}
		s.lines[path] = lines
	}
	if line < 1 || line > len(lines) {
		return nil
	}
	quoted := strings.TrimSuffix(lines[line-1], "\r")
	return &quoted
}

// editedDuringRun is true of a file that Julia may have read before its last change, or after.
func (s *sources) editedDuringRun(path string) bool {
	info, err := os.Stat(path)
	return err != nil || info.ModTime().After(s.started) && info.ModTime().Before(time.Now())
}
