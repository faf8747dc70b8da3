package cli

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/jlci/jlci/internal/command"
	"github.com/jlci/jlci/internal/github/migrate"
	"github.com/jlci/jlci/internal/julia/project"
	"github.com/jlci/jlci/internal/matrix"
	"github.com/jlci/jlci/internal/settings"
	"github.com/jlci/jlci/internal/textfile"
)

// newSettings is the file that jlci init has settings for. It never changes one that exists.
type newSettings struct {
	path, text string
	isNew      bool
	// hidden is a file above the package, which the new one keeps from applying.
	hidden string
}

func placeSettings(h *command.Host, dir string, plan *migrate.Plan) (*newSettings, error) {
	found, err := h.FindSettings(dir)
	if err != nil {
		return nil, err
	}
	s := &newSettings{text: plan.Settings}
	if found.File != nil && filepath.Dir(found.File.Path) == dir {
		s.path = found.File.Path
		return s, nil
	}
	// The legs of a package above this one are not this one's.
	if s.text == "" && len(plan.Replaced) > 0 && choosesLegs(found.File) {
		s.text = "[jlci]\n"
	}
	if s.text == "" {
		return s, nil
	}
	if found.File != nil {
		s.hidden = found.File.Path
	}
	shared, own := settings.FileNames[0], settings.FileNames[1]
	switch {
	case entryNamed(dir, own) != "":
		s.path = entryNamed(dir, own)
	// The tools that read test items object to a table that they do not know.
	case entryNamed(dir, shared) != "" || usesTestItems(dir):
		s.path, s.isNew = filepath.Join(dir, own), true
	default:
		s.path, s.isNew = filepath.Join(dir, shared), true
	}
	return s, nil
}

func choosesLegs(file *settings.File) bool {
	var options matrix.Options
	file.Matrix(&options)
	return len(options.Variants) > 0 || options.Plain.Legs != nil
}

// entryNamed disregards letter case, as the search for settings does. It gives a path, or "".
func entryNamed(dir, name string) string {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if strings.EqualFold(entry.Name(), name) {
			return filepath.Join(dir, entry.Name())
		}
	}
	return ""
}

func usesTestItems(dir string) (found bool) {
	for _, folder := range []string{"test", "src"} {
		_ = filepath.WalkDir(filepath.Join(dir, folder), func(path string, _ fs.DirEntry, _ error) error {
			if !found && filepath.Ext(path) == ".jl" {
				text, _ := textfile.Read(path, project.MaxFileSize)
				found = bytes.Contains(text, []byte("@testitem")) || bytes.Contains(text, []byte("TestItemRunner"))
			}
			return nil
		})
	}
	return found
}

func (s *newSettings) write() error {
	if !s.isNew {
		return nil
	}
	return createFile(s.path, s.text)
}

func (s *newSettings) takeBack() error {
	if !s.isNew {
		return nil
	}
	return os.Remove(s.path)
}

func (s *newSettings) isLeftToUser() bool {
	return s.text != "" && !s.isNew
}

func (s *newSettings) printAdvice(out io.Writer) {
	if s.isLeftToUser() {
		fmt.Fprintf(out, "\n%s exists, and is left as it is. To get the old jobs' legs in place of those above, merge these lines into it:\n\n%s", s.path, s.text)
	}
	if s.hidden != "" {
		fmt.Fprintf(out, "\n%s takes the place of %s for this package. Copy any setting that it needs from there.\n", s.path, s.hidden)
	}
}
