package discover

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/jlci/jlci/internal/paths"
)

// source is a Julia file that is to be searched.
type source struct {
	path  string
	owner *owner
}

// sourcesUnder lists the files to search, in order. A configuration file above path applies unless it excludes
// everything there: a user who names an excluded file or folder wants it searched.
func (s *search) sourcesUnder(ctx context.Context, path string, isDir bool) ([]source, error) {
	above := s.ownerOf(filepath.Dir(path))
	if !isDir {
		return []source{{path, above}}, nil
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return nil, err
	}
	if configs := s.configsAbove(path); len(configs) > 0 {
		errorCount, warningCount := len(s.Errors), len(s.Warnings)
		if sources := s.walk(ctx, nil, path, entries, above, configs); len(sources) > 0 {
			return sources, nil
		}
		s.Errors, s.Warnings, s.projects = s.Errors[:errorCount], s.Warnings[:warningCount], nil
	}
	return s.walk(ctx, nil, path, entries, above, nil), nil
}

// walk appends the sources under dir. configs are those above it, outermost first.
func (s *search) walk(ctx context.Context, sources []source, dir string, entries []fs.DirEntry, owner *owner, configs []*config) []source {
	if slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return strings.HasSuffix(entry.Name(), "Project.toml") }) {
		owner = s.ownerOf(dir)
		s.projects = append(s.projects, dir)
	}
	if own := s.configAmong(dir, entries); own != nil {
		configs = append(slices.Clip(configs), own)
	}
	prefix := strings.TrimSuffix(dir, separator) + separator
	for _, entry := range s.withoutDepotFolders(dir, entries) {
		name := entry.Name()
		path := prefix + name
		switch {
		case !entry.IsDir():
			if paths.IsJuliaFile(name) && isRegular(path, entry) && (len(configs) == 0 || configs[len(configs)-1].includesFile(path)) {
				sources = append(sources, source{path, owner})
			}
		case ctx.Err() != nil:
			return nil
		case name[0] == '.' || name == "node_modules" || s.isOnlyDepot(path):
		case slices.ContainsFunc(configs, func(c *config) bool { return c.excludesFolder(path) }):
		default:
			inner, err := os.ReadDir(path)
			if err != nil {
				s.Warnings = append(s.Warnings, unreadable(path, err))
			}
			sources = s.walk(ctx, sources, path, inner, owner, configs)
		}
	}
	return sources
}

const separator = string(filepath.Separator)

// isRegular leaves out pipes, which would block, and dangling links, which editors make as locks.
func isRegular(path string, entry fs.DirEntry) bool {
	return entry.Type().IsRegular() || paths.IsRegularFile(path)
}

// relativeSlashPath makes a path under dir relative to dir, with forward slashes.
func relativeSlashPath(dir, path string) string {
	return filepath.ToSlash(strings.TrimPrefix(path[len(dir):], separator))
}
