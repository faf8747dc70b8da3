package discover

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/jlci/jlci/internal/julia/project"
	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/textfile"
)

const configName = "JuliaTestItems.toml"

// config is a JuliaTestItems.toml. One that cannot be read excludes nothing.
type config struct {
	dir              string
	include, exclude globs
}

func (c *config) includesFile(file string) bool {
	path := relativeSlashPath(c.dir, file)
	return !c.exclude.matchFile(path) && (len(c.include) == 0 || c.include.matchFile(path))
}

func (c *config) excludesFolder(folder string) bool {
	matched, _ := c.exclude.match(relativeSlashPath(c.dir, folder), true)
	return matched
}

// configsAbove reads the configuration files above dir in its git work tree, outermost first.
func (s *search) configsAbove(dir string) []*config {
	parent := filepath.Dir(dir)
	if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil || parent == dir {
		return nil
	}
	configs := s.configsAbove(parent)
	if _, err := os.Lstat(filepath.Join(parent, configName)); err == nil {
		configs = append(configs, s.readConfig(filepath.Join(parent, configName)))
	}
	// A file that excludes dir itself is ignored, since the user named dir.
	return slices.DeleteFunc(configs, func(c *config) bool { return c.excludesFolder(dir) })
}

func (s *search) configAmong(dir string, entries []fs.DirEntry) *config {
	for _, entry := range entries {
		if strings.EqualFold(entry.Name(), configName) && !entry.IsDir() {
			return s.readConfig(filepath.Join(dir, entry.Name()))
		}
	}
	return nil
}

func (s *search) readConfig(path string) *config {
	c := &config{dir: filepath.Dir(path)}
	text, err := textfile.Read(path, project.MaxFileSize)
	var values map[string]any
	if err == nil {
		values, err = project.DecodeTOML(string(text))
	}
	var invalid toml.ParseError
	if errors.As(err, &invalid) {
		s.Errors = append(s.Errors, diagnostic(path, invalid.Position.Line, invalid.Position.Col, "not valid TOML: %s", invalid.Message))
		return c
	} else if err != nil {
		s.Errors = append(s.Errors, diagnostic(path, 0, 0, "%v", err))
		return c
	}
	keyLines := keyLines(string(text))
	for _, key := range slices.Sorted(maps.Keys(values)) {
		atKey := func(format string, args ...any) result.Diagnostic {
			return diagnostic(path, keyLines[key], min(keyLines[key], 1), format, args...)
		}
		var err error
		switch value := values[key]; key {
		case "include":
			c.include, err = parseGlobs(value)
		case "exclude":
			c.exclude, err = parseGlobs(value)
		case "config-version":
			if value != int64(1) {
				err = fmt.Errorf("is %#v; this version of jlci reads only version 1", value)
			}
		case "jlci": // The package settings reads it.
		default:
			s.Warnings = append(s.Warnings, atKey("unknown key %q; the keys are include, exclude and config-version, and settings go under [jlci]", key))
		}
		if err != nil {
			s.Errors = append(s.Errors, atKey("%s %v", key, err))
		}
	}
	return c
}

var keyAtLineStart = regexp.MustCompile(`^[\s\["']*([\w-]+)["']?\s*[=.\]]`)

// keyLines is the first line of each plain key, which the TOML library does not give.
func keyLines(text string) map[string]int {
	lines := map[string]int{}
	for i, line := range slices.Backward(strings.Split(text, "\n")) {
		if key := keyAtLineStart.FindStringSubmatch(line); key != nil {
			lines[key[1]] = i + 1
		}
	}
	return lines
}
